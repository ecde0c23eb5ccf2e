package command

import (
	"strconv"
	"strings"
	"unicode"
)

// Text escapes whatever a terminal would act on rather than show, but for newlines and tabs.
// Messages and labels come from clusters and files that the reader does not control.
func Text(text string) string {
	acts := func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if acts(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var breaks = strings.NewReplacer("\n", `\n`, "\t", " ")

// Line is Text for what must stay on one line, so that it cannot pose as another.
func Line(text string) string { return breaks.Replace(Text(text)) }
