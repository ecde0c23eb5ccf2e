package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// marked finds a YAML value that is followed by a comment such as {"$imagescan": "web:tag"}.
var marked = regexp.MustCompile(`(?m)^([ \t]*(?:-[ \t]+)*(?:[^\s#][^#\n]*?:[ \t]+)?)("[^"\n]*"|'[^'\n]*'|[^\s#"']\S*)([ \t]+#[ \t]*\{[ \t]*"\$imagescan"[ \t]*:[ \t]*"([^"\n]+)"[ \t]*\})`)

// NewestTag picks an image's tag by a policy.
func NewestTag(tags []string, policy fleetv1.ImagePolicy) (string, error) {
	if len(tags) == 0 {
		return "", errors.New("the image has no tags")
	}
	if policy.SemVer == nil && policy.Alphabetical != nil {
		switch strings.ToLower(policy.Alphabetical.Order) {
		case "", "desc":
			return slices.Max(tags), nil
		case "asc":
			return slices.Min(tags), nil
		}
		return "", fmt.Errorf("spec.policy.alphabetical.order: %q is neither asc nor desc", policy.Alphabetical.Order)
	}
	wanted := deref(policy.SemVer).Range
	if wanted == "" {
		wanted = "*"
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fmt.Errorf("spec.policy.semver.range: %w", err)
	}
	var newest *semver.Version
	for _, tag := range tags {
		if version, err := semver.NewVersion(tag); err == nil && constraint.Check(version) && (newest == nil || version.GreaterThan(newest)) {
			newest = version
		}
	}
	if newest == nil {
		return "", fmt.Errorf("spec.policy.semver.range: no tag is in %q", wanted)
	}
	return newest.Original(), nil
}

// ImageValues gives the value of each marker that the scans of a GitRepo have an answer for.
func ImageValues(repo string, scans []fleetv1.ImageScan) map[string]string {
	slices.SortFunc(scans, func(a, b fleetv1.ImageScan) int { return strings.Compare(a.Name, b.Name) })
	values := map[string]string{}
	for i := range scans {
		spec, found := &scans[i].Spec, &scans[i].Status
		if spec.GitRepoName == repo && !spec.Suspend && found.LatestImage == spec.Image+":"+found.LatestTag {
			values[spec.TagName], values[spec.TagName+":name"], values[spec.TagName+":tag"] = found.LatestImage, spec.Image, found.LatestTag
			values[spec.TagName+":digest"] = found.LatestImage + "@" + found.LatestDigest
		}
	}
	return values
}

// SetImages returns the YAML files below dirs in which a marked value changes. Nothing else in a file is touched.
func SetImages(fsys fs.FS, dirs []string, values map[string]string) (Files, error) {
	changed := Files{}
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path.Ext(name) != ".yaml" && path.Ext(name) != ".yml" {
			return err
		}
		text, err := fs.ReadFile(fsys, name)
		if updated := setImages(text, values); !bytes.Equal(text, updated) {
			changed[name] = updated
		}
		return err
	}
	for _, dir := range dirs {
		if err := fs.WalkDir(fsys, dir, visit); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func setImages(text []byte, values map[string]string) []byte {
	return marked.ReplaceAllFunc(text, func(line []byte) []byte {
		parts := marked.FindSubmatch(line)
		value, known := values[string(parts[4])]
		if !known {
			return line
		}
		var plain any
		if quote := parts[2][0]; quote == '"' || quote == '\'' {
			value = string(quote) + value + string(quote)
		} else if yaml.Unmarshal([]byte(value), &plain) != nil || plain != any(value) {
			// A tag such as 1.10 must stay text.
			value = `"` + value + `"`
		}
		return slices.Concat(parts[1], []byte(value), parts[3])
	})
}
