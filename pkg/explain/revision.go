package explain

import "regexp"

// commit does not match after the colon of a digest.
var commit = regexp.MustCompile(`((?:^| )[0-9a-f]{7})[0-9a-f]{33,57}\b`)

// Abbreviate cuts the commits in a text about revisions as Git does. An undo takes either form.
func Abbreviate(text string) string { return commit.ReplaceAllString(text, "$1") }
