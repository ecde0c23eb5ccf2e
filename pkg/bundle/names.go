// Package bundle holds Fleet's rules as functions of values: which directories are bundles, what fleet.yaml says,
// which clusters a bundle goes to, and the Release that each of them gets. It has no cluster client, so the hub and the
// command line run the same code.
package bundle

import (
	"crypto/md5" //nolint:gosec // Fleet's names use it, and a takeover needs the same names.
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxReleaseName = 53
	maxLabelValue  = 63
)

var (
	unsafeRun = regexp.MustCompile(`[^a-z0-9-]+`)
	dashRun   = regexp.MustCompile(`-+`)
)

// SafeName turns any text, such as a path, into the name that Fleet gives its bundle or release.
func SafeName(text string) string {
	name := strings.ReplaceAll(text, "/", "-")
	if unsafeRun.MatchString(name) {
		name += "-" + md5Hex(name)[:8]
	}
	name = unsafeRun.ReplaceAllString(strings.ToLower(name), "-")
	name = strings.Trim(dashRun.ReplaceAllString(name, "-"), "-")
	switch {
	case name == "":
		return md5Hex(text)[:24]
	case len(name) > maxReleaseName:
		return strings.TrimSuffix(name[:47], "-") + "-" + md5Hex(name)[:5]
	}
	return name
}

// JoinName joins parts with dashes as Fleet does, and shortens the result to fit a label's value.
func JoinName(parts ...string) string {
	name := strings.Join(parts, "-")
	if len(name) <= maxLabelValue {
		return name
	}
	keep := 57
	if last := name[keep-1]; (last < 'a' || last > 'z') && (last < '0' || last > '9') {
		keep--
	}
	return name[:keep] + "-" + Digest([]byte(name))[:maxLabelValue-keep-1]
}

// ClusterNamespace is the hub namespace that holds a cluster's BundleDeployments.
func ClusterNamespace(workspace, cluster string) string {
	key := workspace + "::" + cluster
	return JoinName("cluster", workspace, strings.ReplaceAll(cluster, ".", "-"), Digest([]byte(key[:min(len(key), 100)]))[:12])
}

// QualifiedName is a DNS label for an object of a workspace. No other pair of names gives the same.
func QualifiedName(workspace, name string) string {
	readable := strings.ReplaceAll(workspace+"-"+name, ".", "-")
	return strings.TrimRight(readable[:min(len(readable), 50)], "-") + "-" + Digest([]byte(workspace + "/" + name))[:12]
}

// Digest is the SHA-256 of data, in hexadecimal.
func Digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func md5Hex(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) } //nolint:gosec // See the import.
