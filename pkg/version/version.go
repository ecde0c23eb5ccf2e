// Package version says which build is running.
package version

import (
	"runtime/debug"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// Development is the version of a build that Go could not name.
const Development = "dev"

const repository = "axlefleet/axle"

// Axle is the module version that Go stamped into the binary.
func Axle() string {
	if info, ok := debug.ReadBuildInfo(); ok && semver.IsValid(info.Main.Version) {
		return info.Main.Version
	}
	return Development
}

// Image is the container image of this release. It holds axle-hub and klusterlet.
func Image() string {
	if v := Axle(); v == semver.Canonical(v) && !module.IsPseudoVersion(v) {
		return repository + ":" + v
	}
	return repository + ":" + Development
}

// Of is the version of a module linked into the binary, or empty.
func Of(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == path {
				return dependency.Version
			}
		}
	}
	return ""
}
