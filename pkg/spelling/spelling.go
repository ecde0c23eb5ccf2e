// Package spelling finds the name that someone probably meant.
package spelling

import "strings"

// maxEdits is how far a typing mistake goes.
const maxEdits = 2

// Closest returns the first of the names that is nearest to name, ignoring case, or "" if none is near.
func Closest(name string, names []string) string {
	best, least := "", maxEdits+1
	for _, candidate := range names {
		if d := editDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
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
