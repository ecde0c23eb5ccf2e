package source

import (
	"fmt"
	"slices"
	"strings"
)

// suggest returns the end of a "not found" message: the likeliest of names, or
// else the first few.
func suggest(name string, names []string) string {
	if other := map[string]string{"master": "main", "main": "master"}[name]; other != "" && slices.Contains(names, other) {
		return fmt.Sprintf("; did you mean %q?", other)
	}
	best, least := "", 3
	for _, candidate := range names {
		if d := editDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(names) > 3:
		return fmt.Sprintf("; there are %s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	case len(names) > 0:
		return "; there is only " + strings.Join(names, ", ")
	}
	return ""
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
