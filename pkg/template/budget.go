package template

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// MaxSteps is the budget of one run, worth about a second. A step is one node evaluated or a few bytes handled.
const MaxSteps = 2_000_000

const (
	bytesPerStep = 16
	// stepsPerCall keeps recursion far from the stack's limit.
	stepsPerCall = 200
	stepsPerKey  = MaxSteps / 5
	maxNesting   = 200

	stepFunc  = "_step"
	weighFunc = "_weigh"
)

// ErrSteps reports a run that passed MaxSteps.
var ErrSteps = errors.New("over the step limit of about a second's work: look for an endless loop or a huge list")

var (
	errNesting = fmt.Errorf("a value contains itself, or is over the nesting limit of %d levels", maxNesting)
	verbFlags  = regexp.MustCompile(`%[^a-zA-Z%]*`)
	digits     = regexp.MustCompile(`\d+|\*`)
)

// effort counts the nodes visited to rewrite a template, which is quadratic in one that nests absurdly.
type effort int

func (e *effort) left() bool {
	*e++
	return *e <= MaxSteps
}

// meter makes every template call and every turn of a loop pay for its body.
func meter(tree *parse.Tree, work *effort) {
	walk(tree.Root, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.RangeNode:
			if work.left() {
				*work += effort(charge(node.List, 1))
			}
		case *parse.CommandNode:
			// These built-ins cannot be wrapped, and print their operands in full when they cannot compare them.
			if function := functionOf(node); function == "eq" || function == "ne" {
				weighOperands(node)
			}
		case *parse.PipeNode:
			for i := len(node.Cmds) - 1; i > 0; i-- {
				if function := functionOf(node.Cmds[i]); function == "eq" || function == "ne" {
					node.Cmds = slices.Insert(node.Cmds, i, call(node.Pos, weighFunc))
				}
			}
		}
	})
	charge(tree.Root, stepsPerCall)
}

func weighOperands(cmd *parse.CommandNode) {
	for i, arg := range cmd.Args {
		if i > 0 && !isLiteral(arg) {
			cmd.Args[i] = pipe(cmd.Pos, call(cmd.Pos, weighFunc, arg))
		}
	}
}

func charge(body *parse.ListNode, steps int) int {
	walk(body, func(parse.Node) { steps++ })
	amount := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: body.Pos, IsInt: true, Int64: int64(steps), Text: strconv.Itoa(steps)}
	payment := &parse.ActionNode{NodeType: parse.NodeAction, Pos: body.Pos, Pipe: pipe(body.Pos, call(body.Pos, stepFunc, amount))}
	body.Nodes = slices.Insert(body.Nodes, 0, parse.Node(payment))
	return steps
}

// Budget counts the work of one run of a template. Past a limit its methods panic: they are for template functions,
// whose panics text/template returns as errors.
type Budget struct {
	// Limit is in steps.
	Limit int
	// Over is the error at that limit.
	Over error
	// Stopped is the limit that ended the run, if one did.
	Stopped error

	steps int
}

// Stop ends the run at a limit.
func (b *Budget) Stop(limit error) {
	b.Stopped = limit
	panic(limit)
}

// Spend pays for steps.
func (b *Budget) Spend(steps int) {
	if b.steps += steps; b.steps > b.Limit {
		b.Stop(b.Over)
	}
}

// Weigh pays for a value as if it were printed, which also stops a list that holds itself or doubles at each level.
// It returns roughly the bytes that would be.
func (b *Budget) Weigh(value reflect.Value) int {
	before := b.steps
	b.weigh(value, 0)
	return (b.steps - before) * bytesPerStep
}

// Functions returns the named functions of Sprig and text/template, made to pay.
func (b *Budget) Functions(names ...string) map[string]any {
	functions := make(map[string]any, len(names))
	for _, name := range names {
		functions[name] = b.metered(name, library[name])
	}
	return functions
}

func (b *Budget) step(steps int) string {
	b.Spend(steps)
	return ""
}

func (b *Budget) weighed(v any) any {
	b.weigh(reflect.ValueOf(v), 0)
	return v
}

func (b *Budget) weigh(value reflect.Value, depth int) {
	if depth > maxNesting {
		b.Stop(errNesting)
	}
	b.Spend(1)
	switch value.Kind() {
	case reflect.String:
		b.Spend(value.Len() / bytesPerStep)
	case reflect.Interface, reflect.Pointer:
		b.weigh(value.Elem(), depth)
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			b.Spend(value.Len() / bytesPerStep)
			return
		}
		for i := range value.Len() {
			b.weigh(value.Index(i), depth+1)
		}
	case reflect.Map:
		for entry := value.MapRange(); entry.Next(); {
			b.weigh(entry.Key(), depth+1)
			b.weigh(entry.Value(), depth+1)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			b.weigh(value.Field(i), depth+1)
		}
	default:
	}
}

// metered wraps a function so that it pays for its arguments, its work and its result.
func (b *Budget) metered(name string, function any) any {
	inner := reflect.ValueOf(function)
	invoke := inner.Call
	if inner.Type().IsVariadic() {
		invoke = inner.CallSlice
	}
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		before := b.steps
		for _, arg := range args {
			b.weigh(arg, 0)
		}
		b.Spend(int(min(max(price(name, args, float64(b.steps-before)), 0), float64(b.Limit+1))))
		results := invoke(args)
		b.weigh(results[0], 0)
		return results
	}).Interface()
}

// price estimates, before a call, the steps of a function that can do far more work than its arguments weigh.
func price(name string, args []reflect.Value, weight float64) float64 {
	amount := func(i int) float64 { return float64(args[i].Int()) }
	length := func(i int) float64 { return float64(args[i].Len()) }
	switch name {
	case "until":
		return max(amount(0), -amount(0))
	case "untilStep":
		return span(amount(0), amount(1), amount(2))
	case "seq":
		return sequence(args[0].Interface().([]int))
	case "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes":
		return amount(0)
	case "repeat":
		return amount(0) * length(1) / bytesPerStep
	case "indent", "nindent":
		return amount(0) * float64(strings.Count(args[1].String(), "\n")+1) / bytesPerStep
	case "replace":
		return float64(strings.Count(args[2].String(), args[0].String())) * length(1) / bytesPerStep
	case "wrapWith":
		return length(1) * length(2) / bytesPerStep
	case "join":
		return length(0) * weight / bytesPerStep
	case "printf":
		return formatted(args[0].String(), weight)
	case "uniq", "mustUniq", "without", "mustWithout":
		return weight * weight / bytesPerStep
	case "toYaml":
		return weight * 10
	case "round", "addf", "add1f", "subf", "mulf", "divf":
		return weight * weight * 10
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return (length(0) + length(2)) * length(1) / bytesPerStep
	case "regexMatch", "mustRegexMatch", "regexFind", "mustRegexFind", "regexFindAll", "mustRegexFindAll", "regexSplit", "mustRegexSplit":
		return length(0) * (length(1) + 100) / bytesPerStep
	}
	if strings.HasPrefix(name, "gen") || name == "bcrypt" || name == "htpasswd" || name == "derivePassword" {
		return stepsPerKey
	}
	return 0
}

// span is the length of a counted list. Bounds that could overflow while counting cost more than any budget.
func span(from, to, stride float64) float64 {
	const farthest = 1 << 53
	if max(from, -from, to, -to, stride, -stride) > farthest {
		return farthest
	}
	return max(to-from, from-to) / max(stride, -stride, 1)
}

func sequence(bounds []int) float64 {
	switch len(bounds) {
	case 1:
		return span(1, float64(bounds[0]), 1)
	case 2:
		return span(float64(bounds[0]), float64(bounds[1]), 1)
	case 3:
		return span(float64(bounds[0]), float64(bounds[2]), float64(bounds[1]))
	}
	return 0
}

// formatted bounds printf: a width pads each item, and an index such as %[1]s repeats an argument.
func formatted(format string, weight float64) (steps float64) {
	const widest = 1e6 // fmt refuses more
	for _, flags := range verbFlags.FindAllString(format, -1) {
		if strings.Contains(flags, "[") {
			steps += weight
		}
		for _, found := range digits.FindAllString(flags, -1) {
			width, err := strconv.ParseFloat(found, 64)
			if err != nil {
				width = widest
			}
			steps += min(width, widest) * weight / bytesPerStep
		}
	}
	return steps
}
