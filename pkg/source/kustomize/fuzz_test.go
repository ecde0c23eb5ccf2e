package kustomize

import (
	"net/url"
	"testing"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// FuzzGuards holds checkLocal to refusing whatever Kustomize's loader would download, and checkAliases to passing
// only YAML that expands in bounded room. It builds nothing.
func FuzzGuards(f *testing.F) {
	for _, seed := range []string{"HTTP://files.test/a", "../base", "a: &a [b]\nc: [*a, *a]", "a: &a [*a]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if u, err := url.Parse(text); err == nil && (u.Scheme == "http" || u.Scheme == "https") && checkLocal([]string{text}) == nil {
			t.Errorf("%q passes as local", text)
		}
		var root kyaml.Node
		if checkAliases(text) == nil && kyaml.Unmarshal([]byte(text), &root) == nil && expanded(&root, 0) > maxAliased+2*len(text)+2 {
			t.Error("its aliases expand past the limit")
		}
	})
}

func expanded(n *kyaml.Node, depth int) int {
	if depth > 100_000 {
		return 2 * maxAliased
	}
	if n.Alias != nil {
		return expanded(n.Alias, depth+1)
	}
	count := 1
	for i := 0; i < len(n.Content) && count < 2*maxAliased; i++ {
		count += expanded(n.Content[i], depth+1)
	}
	return count
}
