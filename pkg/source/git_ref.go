package source

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

const (
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
)

var commitPattern = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)

// gitTarget is the commit to read.
type gitTarget struct {
	// commit is its hash, perhaps abbreviated.
	commit string
	// tip is the value of a ref that leads to it, if one is known.
	tip plumbing.Hash
}

// resolve finds what spec selects among a server's refs.
func resolve(refs *packp.AdvRefs, spec Spec) (gitTarget, error) {
	switch {
	case spec.Commit != "":
		if !commitPattern.MatchString(spec.Commit) {
			return gitTarget{}, fmt.Errorf("commit %q is not 4 to 40 hexadecimal digits", spec.Commit)
		}
		return resolveCommit(refs, spec.Commit), nil
	case spec.Tag != "":
		return resolveName(refs, "tag", spec.Tag, tagPrefix)
	case spec.Branch != "":
		return resolveName(refs, "branch", spec.Branch, branchPrefix)
	case spec.Revision != "" && spec.Revision != "HEAD":
		target, err := resolveName(refs, "revision", spec.Revision, tagPrefix, branchPrefix)
		if err != nil && commitPattern.MatchString(spec.Revision) {
			return resolveCommit(refs, spec.Revision), nil
		}
		return target, err
	case refs.Head == nil:
		return gitTarget{}, errors.New("the repository has no default branch; name one" + suggest("", refNames(refs, branchPrefix)))
	}
	return gitTarget{refs.Head.String(), *refs.Head}, nil
}

func targetOf(refs *packp.AdvRefs, ref string) gitTarget {
	tip := refs.References[ref]
	if commit, annotated := refs.Peeled[ref]; annotated {
		return gitTarget{commit.String(), tip}
	}
	return gitTarget{tip.String(), tip}
}

func resolveCommit(refs *packp.AdvRefs, commit string) gitTarget {
	commit = strings.ToLower(commit)
	for ref := range refs.References {
		if target := targetOf(refs, ref); target.commit == commit {
			return target
		}
	}
	return gitTarget{commit: commit}
}

func resolveName(refs *packp.AdvRefs, what, name string, prefixes ...string) (gitTarget, error) {
	for _, prefix := range append(prefixes, "") {
		if _, ok := refs.References[prefix+name]; ok {
			return targetOf(refs, prefix+name), nil
		}
	}
	return gitTarget{}, fmt.Errorf("%s %q not found%s", what, name, suggest(name, refNames(refs, prefixes...)))
}

func refNames(refs *packp.AdvRefs, prefixes ...string) []string {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(refs.References)) {
		for _, prefix := range prefixes {
			if name, ok := strings.CutPrefix(ref, prefix); ok {
				names = append(names, name)
			}
		}
	}
	return names
}
