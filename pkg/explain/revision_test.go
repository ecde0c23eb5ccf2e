package explain_test

import (
	"strings"
	"testing"

	"github.com/axlefleet/axle/pkg/explain"
)

func TestAbbreviateCutsOnlyCommits(t *testing.T) {
	commit := "4f2a9c1" + strings.Repeat("e", 33)
	for text, want := range map[string]string{
		commit:                                   "4f2a9c1",
		"revision " + commit + ", not " + commit: "revision 4f2a9c1, not 4f2a9c1",
		"1.4.0":                                  "1.4.0",
		"web:" + commit:                          "web:" + commit,
	} {
		if got := explain.Abbreviate(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
