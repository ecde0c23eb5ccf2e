package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Cause is one reason that several things share for not being ready.
type Cause struct {
	State State `json:"state"`
	// Message has <name> and <address> where the things differ.
	Message string `json:"message"`
	Count   int    `json:"count"`
	// Sample names the first three and counts the rest.
	Sample string `json:"sample"`
	// Names lists all of them, in order. A rollout records only the first three.
	Names []string `json:"names"`
	// Application is set if the things are the clusters of one application.
	Application *Ref `json:"application,omitempty"`
	// Next is the command that says more.
	Next string `json:"next,omitempty"`
}

// grouping collects things by cause.
type grouping map[causeKey]*Cause

type causeKey struct {
	state   State
	pattern string
}

// add counts one thing, unless it is ready. own are further names that are particular to it.
func (g grouping) add(ref Ref, state State, message string, own ...string) {
	if state == rollout.Ready {
		return
	}
	key := causeKey{state, generalize(message, append(own, ref.Name))}
	cause := g[key]
	if cause == nil {
		cause = &Cause{State: state, Message: message, Next: "axle why " + ref.Arg()}
		g[key] = cause
	} else if cause.Message != message {
		cause.Message = key.pattern
	}
	cause.Names = append(cause.Names, ref.Name)
}

func (g grouping) causes() []Cause {
	causes := make([]Cause, 0, len(g))
	for cause := range maps.Values(g) {
		slices.Sort(cause.Names)
		cause.Count, cause.Sample = len(cause.Names), kube.Names(cause.Names)
		causes = append(causes, *cause)
	}
	return sortCauses(causes)
}

// CompareCauses puts the worst first, and of those the commonest.
func CompareCauses(a, b Cause) int {
	return cmp.Or(rank(a.State)-rank(b.State), b.Count-a.Count, cmp.Compare(a.Message, b.Message))
}

func sortCauses(causes []Cause) []Cause {
	slices.SortStableFunc(causes, CompareCauses)
	return causes
}

var address = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b|\b([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}\b|\[[0-9A-Fa-f:]{3,}\](:\d+)?`)

// generalize takes out of a message what is particular to one thing, so that a fault which many share is one cause.
func generalize(message string, names []string) string {
	return address.ReplaceAllString(Anonymize(message, names...), "<address>")
}

// Anonymize puts <name> in the place of each of the names.
func Anonymize(text string, names ...string) string {
	for _, name := range names {
		text = replaceWord(text, name, "<name>")
	}
	return text
}

// replaceWord replaces word where no letter or digit adjoins it.
func replaceWord(text, word, with string) string {
	if word == "" || !strings.Contains(text, word) {
		return text
	}
	adjoins := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		if strings.HasPrefix(text[i:], word) && !adjoins(i-1) && !adjoins(i+len(word)) {
			out.WriteString(with)
			i += len(word)
		} else {
			out.WriteByte(text[i])
			i++
		}
	}
	return out.String()
}

// sampled returns the names in what [kube.Names] wrote.
func sampled(sample string) []string {
	names, _, _ := strings.Cut(sample, " and ")
	return strings.Split(names, ", ")
}
