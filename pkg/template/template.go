// Package template runs untrusted Go templates, with Sprig's functions less those that reach outside the process.
//
// A run has a budget, because text/template cannot be cancelled. In a template of Kubernetes objects,
// what an action prints stays one YAML value, whatever it holds.
package template

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/axlefleet/axle/pkg/manifest"
)

// MaxOutput is the most text that one run may print, in bytes.
const MaxOutput = 4 << 20

// ErrOutput reports a run that passed MaxOutput.
var ErrOutput = errors.New("over the output limit of 4 MiB")

// Template prints Kubernetes objects. It is safe for concurrent use.
type Template struct{ *program }

// Parse reads a template. Its errors, and those of its runs, begin with name.
func Parse(name, text string) (*Template, error) {
	p, err := compile(name, text, Dialect{}, protectValues)
	if err != nil {
		return nil, err
	}
	return &Template{p}, nil
}

// Run returns the objects that the template prints for data, and the steps that it took.
func (t *Template) Run(data any) (objects []*unstructured.Unstructured, steps int, err error) {
	result, err := t.execute(data)
	if err != nil {
		return nil, 0, err
	}
	if objects, err = manifest.Objects("output of "+t.name, result.output.Bytes()); err != nil {
		return nil, 0, errors.New(result.values.reveal(err.Error()))
	}
	for _, obj := range objects {
		result.values.revealIn(obj.Object)
	}
	return objects, result.steps + result.output.Len()/bytesPerStep, nil
}

// Dialect adapts a Text to another API's templates.
type Dialect struct {
	// Left and Right delimit actions. Empty means "{{" and "}}".
	Left, Right string
	// Strict makes a missing map key an error.
	Strict bool
	// Functions add to the usual ones, or replace them. They are metered too.
	Functions map[string]any
}

// Text prints plain text, with values pasted as they are. It is safe for concurrent use.
type Text struct{ *program }

// ParseText reads a template of plain text.
func ParseText(name, text string, dialect Dialect) (*Text, error) {
	p, err := compile(name, text, dialect, func(*parse.Tree, *effort) {})
	if err != nil {
		return nil, err
	}
	return &Text{p}, nil
}

// Run returns what the template prints for data. The template may change maps in data.
func (t *Text) Run(data any) (string, error) {
	result, err := t.execute(data)
	return result.output.String(), err
}

// program is a parsed and metered template.
type program struct {
	name      string
	dialect   Dialect
	trees     map[string]*parse.Tree
	functions sets.Set[string]
	fields    sets.Set[string]
	runs      sync.Pool
}

func compile(name, text string, dialect Dialect, rewrite func(*parse.Tree, *effort)) (*program, error) {
	trees, err := parse.Parse(name, text, dialect.Left, dialect.Right, library, builtins, dialect.Functions)
	if err != nil {
		return nil, err
	}
	p := &program{name: name, dialect: dialect, trees: trees, functions: sets.New[string](), fields: sets.New[string]()}
	var work effort
	for _, tree := range trees {
		rewrite(tree, &work)
		meter(tree, &work)
		walk(tree.Root, p.note)
	}
	if !work.left() {
		return nil, fmt.Errorf("template: %s: over the step limit before it runs: its loops or pipelines nest too deeply", name)
	}
	return p, nil
}

func (p *program) note(node parse.Node) {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		p.functions.Insert(node.Ident)
	case *parse.FieldNode:
		p.fields.Insert(node.Ident...)
	case *parse.VariableNode:
		p.fields.Insert(node.Ident[1:]...)
	case *parse.ChainNode:
		p.fields.Insert(node.Field...)
	}
}

// Mentions reports whether the template names a field, at any depth.
func (p *program) Mentions(field string) bool { return p.fields.Has(field) }

// Volatile reports whether two runs on the same data may differ.
func (p *program) Volatile() bool { return p.functions.HasAny(volatile...) }

// result is the state of one execution.
type result struct {
	Budget
	values hidden
	output bytes.Buffer
}

// run has functions bound to its state, so runs are pooled rather than made each time.
type run struct {
	result
	template *template.Template
}

func (p *program) execute(data any) (result, error) {
	r, pooled := p.runs.Get().(*run)
	if !pooled {
		var err error
		if r, err = p.newRun(); err != nil {
			return result{}, err
		}
	}
	defer func() {
		r.result = result{}
		p.runs.Put(r)
	}()
	r.Budget = Budget{Limit: MaxSteps, Over: ErrSteps}
	err := r.template.Execute(r, data)
	if err == nil {
		return r.result, nil
	}
	if r.Stopped != nil {
		return result{}, fmt.Errorf("template: %s: %w", p.name, r.Stopped)
	}
	return result{}, errors.New(r.values.reveal(err.Error()))
}

func (p *program) newRun() (*run, error) {
	r := &run{}
	bound := template.FuncMap{
		valueFunc: r.value, linesFunc: r.lines, markupFunc: r.markup, stepFunc: r.step, weighFunc: r.weighed,
	}
	for name := range p.functions {
		if function, ok := p.dialect.Functions[name]; ok {
			bound[name] = r.metered("", function)
		} else if function, ok := library[name]; ok {
			bound[name] = r.metered(name, function)
		}
	}
	r.template = template.New(p.name).Funcs(bound)
	if p.dialect.Strict {
		r.template.Option("missingkey=error")
	}
	for name, tree := range p.trees {
		if _, err := r.template.AddParseTree(name, tree); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *run) Write(text []byte) (int, error) {
	if r.output.Len()+len(text) > MaxOutput {
		r.Stopped = ErrOutput
		return 0, ErrOutput
	}
	return r.output.Write(text)
}

// walk visits a node and everything below it, children first.
func walk(node parse.Node, visit func(parse.Node)) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node == nil {
			return
		}
		walkAll(node.Nodes, visit)
	case *parse.PipeNode:
		if node == nil {
			return
		}
		walkAll(node.Cmds, visit)
	case *parse.CommandNode:
		walkAll(node.Args, visit)
	case *parse.ActionNode:
		walk(node.Pipe, visit)
	case *parse.TemplateNode:
		walk(node.Pipe, visit)
	case *parse.ChainNode:
		walk(node.Node, visit)
	case *parse.IfNode:
		walkAll([]parse.Node{node.Pipe, node.List, node.ElseList}, visit)
	case *parse.WithNode:
		walkAll([]parse.Node{node.Pipe, node.List, node.ElseList}, visit)
	case *parse.RangeNode:
		walkAll([]parse.Node{node.Pipe, node.List, node.ElseList}, visit)
	}
	visit(node)
}

func walkAll[N parse.Node](nodes []N, visit func(parse.Node)) {
	for _, node := range nodes {
		walk(node, visit)
	}
}

func call(at parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	return command(at, append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, args...)...)
}

func command(at parse.Pos, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: args}
}

func pipe(at parse.Pos, commands ...*parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: commands}
}

// functionOf names the function that a command calls, or is empty.
func functionOf(cmd *parse.CommandNode) string {
	if identifier, ok := cmd.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}
