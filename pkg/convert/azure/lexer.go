package azure

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/axlefleet/axle/pkg/manifest"
)

// lexer reads Bicep, or an ARM expression, whose syntax is a part of Bicep's but for its strings.
// After the first fault it acts as if the text had ended, so that a parser need check only once.
type lexer struct {
	place
	rest  string
	arm   bool
	depth int
	err   error
}

var (
	blanks     = regexp.MustCompile(`\A(?:[ \t\r]+|//[^\n]*|(?s:/\*.*?\*/)|#[^\n]*)*`)
	identifier = regexp.MustCompile(`\A[A-Za-z_][A-Za-z0-9_]*`)
	integer    = regexp.MustCompile(`\A[0-9]+`)
	armString  = regexp.MustCompile(`\A'(?:[^']|'')*'`)
	longString = regexp.MustCompile(`\A'''(?s:.*?)'''`)
	plainText  = regexp.MustCompile(`\A(?:[^'\\$\n]+|\$)`)
	codePoint  = regexp.MustCompile(`\A\\u\{[0-9A-Fa-f]+\}`)
	restOfLine = regexp.MustCompile(`\A[^\n]*`)
)

var escapes = map[string]string{`\\`: `\`, `\'`: `'`, `\n`: "\n", `\r`: "\r", `\t`: "\t", `\$`: "$"}

func (l *lexer) failf(format string, args ...any) {
	if l.err == nil {
		l.err = &manifest.Error{File: l.file, Line: l.line, Message: fmt.Sprintf(format, args...)}
	}
	l.rest = ""
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	if !l.arm {
		l.line += strings.Count(taken, "\n")
	}
	return taken
}

func (l *lexer) match(pattern *regexp.Regexp) string { return l.take(len(pattern.FindString(l.rest))) }

// sees reports whether token comes next on this line.
func (l *lexer) sees(token string) bool {
	l.match(blanks)
	for l.arm && strings.HasPrefix(l.rest, "\n") {
		l.take(1)
		l.match(blanks)
	}
	if identifier.MatchString(token) {
		return identifier.FindString(l.rest) == token
	}
	return strings.HasPrefix(l.rest, token)
}

func (l *lexer) accept(token string) bool {
	seen := l.sees(token)
	if seen {
		l.take(len(token))
	}
	return seen
}

// acceptBelow is accept for a token that may start the next line.
func (l *lexer) acceptBelow(token string) bool {
	before := *l
	if l.skipLines(); l.accept(token) {
		return true
	}
	*l = before
	return false
}

func (l *lexer) skipLines() {
	for l.sees("\n") {
		l.take(1)
	}
}

func (l *lexer) expect(token string) {
	if !l.acceptBelow(token) {
		l.unexpected(strconv.Quote(token))
	}
}

func (l *lexer) unexpected(wanted string) {
	l.skipLines()
	l.failf("expected %s, found %.20q", wanted, restOfLine.FindString(l.rest))
}

func (l *lexer) name() string {
	l.sees("")
	name := l.match(identifier)
	if name == "" {
		l.unexpected("a name")
	}
	return name
}

// sequence calls item for each entry up to closer. Commas and line ends both separate entries.
func (l *lexer) sequence(closer string, item func()) {
	for l.skipLines(); l.rest != "" && !l.sees(closer); l.skipLines() {
		item()
		l.acceptBelow(",")
	}
	l.expect(closer)
}

// quoted reads a string, with its interpolations.
func (l *lexer) quoted() expr {
	if l.arm {
		if literal := l.match(armString); literal != "" {
			return constant(strings.ReplaceAll(literal[1:len(literal)-1], "''", "'"))
		}
		l.failf("a string is not closed")
		return constant(nil)
	}
	if literal := l.match(longString); literal != "" {
		return constant(strings.TrimPrefix(literal[3:len(literal)-3], "\n"))
	}
	var parts []expr
	for l.take(1); l.err == nil && !strings.HasPrefix(l.rest, "'"); {
		parts = append(parts, l.stringPart())
	}
	l.expect("'")
	return bounded(l.place, func(s *scope) any { return join(evalAll(s, parts)...) })
}

func (l *lexer) stringPart() expr {
	if strings.HasPrefix(l.rest, "${") {
		l.take(2)
		part := l.expression()
		l.expect("}")
		return part
	}
	if escaped, ok := escapes[l.rest[:min(2, len(l.rest))]]; ok {
		l.take(2)
		return constant(escaped)
	}
	if escape := l.match(codePoint); escape != "" {
		number, _ := strconv.ParseInt(escape[3:len(escape)-1], 16, 32)
		return constant(string(rune(number)))
	}
	plain := l.match(plainText)
	if plain == "" {
		l.failf("a string is not closed, or has an unknown escape")
	}
	return constant(plain)
}
