// Package source turns Git repositories, Helm charts, OCI artifacts and S3
// buckets into immutable snapshots.
//
// A controller reads them through a [Store], which fetches each source once
// however many objects use it and never makes a reconciler wait. A command
// calls [Fetch]. The package has no cluster client: callers read Secrets and
// pass their contents as [Credentials].
package source

import (
	"crypto/sha256"
	"fmt"
)

// Kind says how a Spec's URL is read.
type Kind string

const (
	// Git is one commit of a repository, with its submodules. The revision is
	// the commit's full hash.
	Git Kind = "Git"
	// Chart is one Helm chart, with Chart.yaml at the snapshot's root. The URL is
	// a chart repository, an oci:// address or an archive. The revision is the
	// chart's version.
	Chart Kind = "Chart"
	// ChartIndex lists a chart repository in [Snapshot.Charts].
	ChartIndex Kind = "ChartIndex"
	// Artifact is the unpacked layers of an OCI artifact, at oci://HOST/NAME. The
	// revision is its digest.
	Artifact Kind = "Artifact"
	// Bucket is the objects of an S3 bucket, at http(s)://ENDPOINT/BUCKET. The
	// revision is a digest of the listing.
	Bucket Kind = "Bucket"
	// ImageTags lists the tags of an image, such as quay.io/org/app, in
	// [Snapshot.Tags].
	ImageTags Kind = "ImageTags"
	// ImageDigest has no files. Its revision is the digest of the image's Tag.
	ImageDigest Kind = "ImageDigest"
)

// Spec names a source. Equal Specs share one fetch; Specs that differ in any
// way, credentials included, share nothing.
type Spec struct {
	Kind Kind
	URL  string

	// Commit, Tag, Branch and Revision select what Git reads; the first that is
	// set wins, and with none it is the remote's HEAD. Commit may be abbreviated.
	// Revision is a tag, a branch or a commit, tried in that order. Tag also
	// applies to Artifact and ImageDigest, where it defaults to latest.
	Commit, Tag, Branch, Revision string

	// Chart is a chart's name in the repository at URL. It is empty when URL
	// names the chart itself.
	Chart string
	// Version is an exact version or a semver constraint, of which the highest
	// match wins. It applies to Chart, where empty means the newest release, and
	// to Artifact.
	Version string

	// Prefix is the folder of a Bucket that becomes the snapshot's root.
	Prefix string

	Credentials Credentials
}

// Credentials say how to reach, trust and log in to a source. What identifies
// the caller is sent only to the host of the Spec's URL, whatever a redirect, a
// submodule or a chart index points to.
type Credentials struct {
	// Username and Password are HTTP basic authentication, a registry login or,
	// for a Bucket, the access key's ID and secret. A token goes in Password.
	Username, Password string
	// AuthHeader is the whole value of an Authorization header.
	AuthHeader string
	// DockerConfig is a .dockerconfigjson, for registries.
	DockerConfig string
	// GitHubApp logs in to Git with an installation token.
	GitHubApp GitHubApp
	// Region is a Bucket's region. Empty asks the server.
	Region string

	// SSHKey is a PEM private key, which SSHPassphrase may unlock.
	SSHKey, SSHPassphrase string
	// KnownHosts holds the trusted SSH host keys, in OpenSSH's format.
	KnownHosts string
	// PinFirstHostKey trusts the first key that a host absent from KnownHosts
	// shows, and no other from then on. To keep the pin over a restart, save
	// [Snapshot.HostKey] and pass it as KnownHosts.
	PinFirstHostKey bool

	// CA holds PEM certificates that are trusted besides the system's.
	CA string
	// ClientCert and ClientKey are a PEM key pair for mutual TLS.
	ClientCert, ClientKey string
	// InsecureSkipVerify accepts any TLS certificate.
	InsecureSkipVerify bool
	// PlainHTTP reaches a registry without TLS.
	PlainHTTP bool
	// Proxy is the URL of a proxy. Empty follows HTTPS_PROXY, HTTP_PROXY and
	// NO_PROXY.
	Proxy string
}

// String keeps credentials out of anything that prints a Spec.
func (Credentials) String() string { return "(credentials)" }

// GoString keeps credentials out of %#v.
func (c Credentials) GoString() string { return c.String() }

// MarshalJSON keeps credentials out of structured logs.
func (Credentials) MarshalJSON() ([]byte, error) { return []byte(`"(credentials)"`), nil }

// GitHubApp identifies an installation of a GitHub App.
type GitHubApp struct {
	ID, InstallationID string
	// PrivateKey is the app's RSA key, in PEM.
	PrivateKey string
}

// digestOf names content that has no revision of its own.
func digestOf(content []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(content))
}
