package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/axlefleet/axle/pkg/spelling"
)

// suggest returns the end of a "not found" message: the likeliest of names, or
// else the first few.
func suggest(name string, names []string) string {
	if other := map[string]string{"master": "main", "main": "master"}[name]; other != "" && slices.Contains(names, other) {
		return fmt.Sprintf("; did you mean %q?", other)
	}
	switch best := spelling.Closest(name, names); {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(names) > 3:
		return fmt.Sprintf("; there are %s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	case len(names) > 0:
		return "; there is only " + strings.Join(names, ", ")
	}
	return ""
}
