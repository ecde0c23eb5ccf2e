package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// The functions of a budget that an instrumented template calls.
const (
	blockFunction = "axleBlock"
	printFunction = "axlePrint"
	weighFunction = "axleWeigh"
	tplFunction   = "axleTpl"
)

// encoders are Helm's own, so they cannot be wrapped: their argument is weighed on its way in.
var encoders = []string{"toYaml", "mustToYaml", "toYamlPretty", "toJson", "mustToJson", "toToml", "mustToToml"}

// instrumentChart instruments the templates of a chart and its dependencies, until restore is called.
func instrumentChart(c *chart.Chart) (restore func()) {
	original := c.Templates
	c.Templates = make([]*common.File, len(original))
	for i, file := range original {
		counted := *file
		counted.Data = instrument(file.Data)
		c.Templates[i] = &counted
	}
	var below []func()
	for _, dependency := range c.Dependencies() {
		below = append(below, instrumentChart(dependency))
	}
	return func() {
		for _, restore := range slices.Backward(below) {
			restore()
		}
		c.Templates = original
	}
}

// instrument makes a template pay a budget as it runs. Helm takes only text, so calls are inserted into the text,
// which keeps its output and its line numbers.
func instrument(source []byte) []byte {
	tree, trees := parse.New(""), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	e := &editor{source: string(source)}
	if _, err := tree.Parse(e.source, "", "", trees); err != nil {
		return source // Helm reports it
	}
	for _, t := range trees {
		// A definition that is empty must stay so, or it would replace another of its name.
		if !parse.IsEmptyTree(t.Root) {
			e.list(t.Root, true)
		}
	}
	slices.SortStableFunc(e.insertions, func(a, b insertion) int { return a.at - b.at })
	var edited bytes.Buffer
	done := 0
	for _, i := range e.insertions {
		edited.Write(source[done:i.at])
		edited.WriteString(i.text)
		done = i.at
	}
	edited.Write(source[done:])
	return edited.Bytes()
}

type insertion struct {
	at   int
	text string
}

// editor collects the insertions into one source.
type editor struct {
	source     string
	insertions []insertion
}

const blanks = " \t\r\n"

func (e *editor) insert(at int, text string) {
	e.insertions = append(e.insertions, insertion{at, text})
}

// list instruments a block. One that repeats pays as it starts; a branch pays only if it has text, at the first.
func (e *editor) list(list *parse.ListNode, repeats bool) {
	if list == nil {
		return
	}
	at, text := int(list.Pos), 0
	for _, node := range list.Nodes {
		if node, isText := node.(*parse.TextNode); isText {
			if text == 0 && !repeats {
				at = int(node.Pos)
			}
			text += len(node.Text)
		}
	}
	if rest := e.source[at:]; repeats && len(rest) > 3 && strings.HasPrefix(rest, "{{-") && strings.ContainsAny(rest[3:4], blanks) {
		// The space before an action that trims must still be trimmed.
		e.insert(at, fmt.Sprintf("{{- %s %d}}", blockFunction, text))
	} else if repeats || text > 0 {
		e.insert(at, fmt.Sprintf("{{%s %d}}", blockFunction, text))
	}
	for _, node := range list.Nodes {
		e.node(node)
	}
}

func (e *editor) node(node parse.Node) {
	switch node := node.(type) {
	case *parse.ActionNode:
		if e.pipe(node.Pipe); len(node.Pipe.Decl) == 0 {
			e.insert(e.pipelineEnd(int(node.Pos)), "|"+printFunction)
		}
	case *parse.RangeNode:
		e.branch(&node.BranchNode, true)
	case *parse.IfNode:
		e.branch(&node.BranchNode, false)
	case *parse.WithNode:
		e.branch(&node.BranchNode, false)
	case *parse.TemplateNode:
		e.pipe(node.Pipe)
	case *parse.PipeNode:
		e.pipe(node)
	case *parse.ChainNode:
		e.node(node.Node)
	}
}

func (e *editor) branch(branch *parse.BranchNode, repeats bool) {
	e.pipe(branch.Pipe)
	e.list(branch.List, repeats)
	e.list(branch.ElseList, false)
}

func (e *editor) pipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for i, command := range pipe.Cmds {
		for _, arg := range command.Args {
			e.node(arg)
		}
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		switch hasOperand := len(command.Args) > 1; {
		case !isCall:
		case function.Ident == "tpl" && hasOperand:
			e.wrapOperand(function, tplFunction)
		case !slices.Contains(encoders, function.Ident):
		case hasOperand:
			e.wrapOperand(function, weighFunction)
		case i > 0:
			e.insert(int(function.Pos), weighFunction+"|")
		}
	}
}

// wrapOperand passes the first operand of a function through wrapper.
func (e *editor) wrapOperand(function *parse.IdentifierNode, wrapper string) {
	start := len(e.source) - len(strings.TrimLeft(e.source[int(function.Pos)+len(function.Ident):], blanks))
	e.insert(start, "("+wrapper+" ")
	e.insert(e.scan(start, blanks+"|)}"), ")")
}

// pipelineEnd finds the end of an action's last command. A trim marker or an idle "|" may follow it.
func (e *editor) pipelineEnd(start int) int {
	pipeline := e.source[:e.scan(start, "}")]
	if before, found := strings.CutSuffix(pipeline, "-"); found && strings.ContainsAny(before[len(before)-1:], blanks) {
		pipeline = before
	}
	return len(strings.TrimRight(pipeline, blanks+"|"))
}

// scan returns the offset of the first of stops outside quotes and parentheses: the parser records no ends.
func (e *editor) scan(at int, stops string) int {
	var quote byte
	for depth := 0; at < len(e.source); at++ {
		switch c := e.source[at]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			if c == '\\' && quote != '`' {
				at++
			}
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return at
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return len(e.source)
}
