package template

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// Templates paste values between quotes, or with none, so no escaping suits every place. Instead each action is
// rewritten to print a harmless token in place of the value, and tokens are swapped back once the YAML is parsed.
// Only the template's own text and the output of encoders such as toYaml give the document its structure.

// The functions that rewriting inserts.
const (
	valueFunc  = "_value"
	linesFunc  = "_lines"
	markupFunc = "_markup"
)

var (
	// encoders print well-formed YAML with every string quoted on one line.
	encoders = []string{"quote", "toYaml", "toJson", "toRawJson", "toPrettyJson", "mustToJson", "mustToRawJson", "mustToPrettyJson"}
	// joiners copy their arguments into their result, so each argument is protected on its own.
	joiners = []string{"squote", "cat", "join", "print", "println", "default", "coalesce", "ternary"}
	// wholeVerbs is a printf format that neither cuts nor encodes its arguments.
	wholeVerbs = regexp.MustCompile(`^(?:[^%]|%[%sqvt]|%\d*d)*$`)
)

// protector rewrites the actions of one tree.
type protector struct {
	// markupVariables says of each variable whether all its assignments are markup.
	markupVariables map[string]bool
	work            *effort
}

func protectValues(tree *parse.Tree, work *effort) {
	p := protector{markupVariables: map[string]bool{"$": false}, work: work}
	// A loop can carry a later assignment to an earlier one, so repeat until nothing is demoted.
	for demoted := true; demoted && work.left(); {
		demoted = false
		walk(tree.Root, func(node parse.Node) { demoted = work.left() && p.classify(node) || demoted })
	}
	walk(tree.Root, func(node parse.Node) {
		if action, ok := node.(*parse.ActionNode); ok && len(action.Pipe.Decl) == 0 {
			action.Pipe.Cmds = p.protect(action.Pipe.Cmds, valueFunc)
		}
	})
}

// classify notes the variables that a node assigns, and reports whether one of them ceased to be markup.
func (p protector) classify(node parse.Node) (demoted bool) {
	var assigned []*parse.VariableNode
	markup := false
	switch node := node.(type) {
	case *parse.PipeNode:
		assigned, markup = node.Decl, len(node.Decl) > 0 && p.isMarkup(node.Cmds)
	case *parse.RangeNode:
		assigned = node.Pipe.Decl
	}
	for _, variable := range assigned {
		was, seen := p.markupVariables[variable.Ident[0]]
		p.markupVariables[variable.Ident[0]] = markup && (was || !seen)
		demoted = demoted || was && !markup
	}
	return demoted
}

// protect returns a pipeline that prints the same text, with each value passed through the function hide.
func (p protector) protect(commands []*parse.CommandNode, hide string) []*parse.CommandNode {
	piped, last := slices.Clip(commands[:len(commands)-1]), commands[len(commands)-1]
	function := functionOf(last)
	inner, nested := last.Args[0].(*parse.PipeNode)
	switch {
	case p.isMarkup(commands):
		return append(commands, call(last.Pos, markupFunc))
	case nested && len(commands) == 1 && len(last.Args) == 1 && len(inner.Decl) == 0:
		return p.protect(inner.Cmds, hide)
	case function == "indent" || function == "nindent":
		hide = linesFunc
	case function == "printf" && len(last.Args) > 1 && isText(last.Args[1], wholeVerbs.MatchString):
	case !slices.Contains(joiners, function):
		return append(commands, call(last.Pos, hide))
	}
	for i, arg := range last.Args {
		if i > 0 && !isLiteral(arg) {
			last.Args[i] = pipe(last.Pos, p.protect([]*parse.CommandNode{command(last.Pos, arg)}, hide)...)
		}
	}
	if len(piped) > 0 {
		piped = p.protect(piped, hide)
	}
	return append(piped, last)
}

// isMarkup reports whether a pipeline yields only the template's own text or an encoder's, at most laid out anew.
func (p protector) isMarkup(commands []*parse.CommandNode) bool {
	if !p.work.left() {
		return false
	}
	piped, last := commands[:len(commands)-1], commands[len(commands)-1]
	function := functionOf(last)
	if function == "" {
		switch operand := last.Args[0].(type) {
		case *parse.PipeNode:
			return p.isMarkup(operand.Cmds)
		case *parse.VariableNode:
			return len(operand.Ident) == 1 && p.markupVariables[operand.Ident[0]]
		}
		return isText(last.Args[0], func(string) bool { return true })
	}
	if slices.Contains(encoders, function) {
		return true
	}
	args := last.Args[1:]
	if len(piped) == 0 && len(args) > 0 {
		piped, args = []*parse.CommandNode{command(last.Pos, args[len(args)-1])}, args[:len(args)-1]
	}
	return len(piped) > 0 && keepsQuoting(function, args) && p.isMarkup(piped)
}

// keepsQuoting reports whether a call leaves the strings in its last argument quoted.
func keepsQuoting(function string, otherArgs []parse.Node) bool {
	switch function {
	case "indent", "nindent", "trim", "toString":
		return true
	case "replace", "trimPrefix", "trimSuffix", "trimAll":
		return !slices.ContainsFunc(otherArgs, func(arg parse.Node) bool {
			return !isText(arg, func(text string) bool { return !strings.ContainsAny(text, `"'\`) })
		})
	}
	return false
}

func isText(node parse.Node, accept func(string) bool) bool {
	text, ok := node.(*parse.StringNode)
	return ok && accept(text.Text)
}

func isLiteral(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil}, node.Type())
}
