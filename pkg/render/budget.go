package render

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/axlefleet/axle/pkg/template"
)

// Limits on one render of a chart. A template cannot be cancelled, so the chart is made to ask as it goes.
const (
	maxSteps = 10 * template.MaxSteps
	// maxPrinted counts text again at each include that passes it on.
	maxPrinted = 64 << 20
	// maxFrames of the Go stack are about 600 templates that call each other. Helm does not limit tpl's recursion.
	maxFrames = 8192
	// maxRenderTime ends a loop around a slow function, which costs few steps.
	maxRenderTime = 2 * time.Minute

	stepsPerBlock = 20
	// stepsPerTpl pays for the copy of all templates and functions that Helm makes.
	stepsPerTpl = 1000
)

var (
	errSteps   = fmt.Errorf("the chart is over the step limit of %d: look for an endless loop or a huge list", maxSteps)
	errPrinted = fmt.Errorf("the chart is over the output limit of %d MiB", maxPrinted>>20)
	errFrames  = errors.New("the chart is over the recursion limit: a template calls itself without end")
	errTime    = fmt.Errorf("the chart is over the time limit of %s", maxRenderTime)
)

// growing are the functions that Helm takes unchanged from Sprig and text/template, and that can return much more than they are given.
var growing = []string{
	"until", "untilStep", "seq", "repeat", "indent", "nindent", "replace", "wrapWith", "split", "splitList",
	"print", "printf", "println", "cat", "join", "quote", "squote", "toString", "toStrings", "html", "js", "urlquery",
	"b64enc", "b32enc", "toPrettyJson", "toRawJson", "mustToPrettyJson", "mustToRawJson", "deepCopy", "mustDeepCopy",
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes",
}

var concat = sprig.GenericFuncMap()["concat"].(func(...any) any)

// budget is what one render has used. Past a limit its functions panic, which text/template returns as an error.
type budget struct {
	template.Budget
	deadline        time.Time
	printed, blocks int
	stack           []uintptr
}

func newBudget() *budget {
	return &budget{Budget: template.Budget{Limit: maxSteps, Over: errSteps}, deadline: time.Now().Add(maxRenderTime)}
}

// functions returns those that instrument calls, and metered ones in place of the growing.
func (b *budget) functions() map[string]any {
	functions := b.Functions(growing...)
	functions[blockFunction], functions[printFunction] = b.block, b.print
	functions[weighFunction], functions[tplFunction] = b.weigh, b.tpl
	functions["concat"] = b.concat
	return functions
}

// block pays for entering a template, a branch or a turn of a loop, with the text that it prints.
func (b *budget) block(text int) string {
	b.Spend(stepsPerBlock)
	b.output(text)
	if b.blocks++; b.blocks%256 == 0 {
		b.frames()
	}
	if time.Now().After(b.deadline) {
		b.Stop(errTime)
	}
	return ""
}

func (b *budget) output(bytes int) {
	if b.printed += max(bytes, 0); b.printed > maxPrinted || b.printed < 0 {
		b.Stop(errPrinted)
	}
}

func (b *budget) frames() int {
	if b.stack == nil {
		b.stack = make([]uintptr, maxFrames)
	}
	frames := runtime.Callers(0, b.stack)
	if frames == maxFrames {
		b.Stop(errFrames)
	}
	return frames
}

// print takes and returns a reflect.Value, as weigh does, so that the value prints just as it would have.
func (b *budget) print(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.String {
		b.output(value.Len())
	} else {
		b.output(b.Weigh(value))
	}
	return value
}

func (b *budget) weigh(value reflect.Value) reflect.Value {
	b.Weigh(value)
	return value
}

// tpl instruments text on its way to Helm's tpl. It costs more with depth, since an error quotes the text at every level.
func (b *budget) tpl(text string) string {
	b.Spend(stepsPerTpl + len(text)*b.frames()/64)
	return string(instrument([]byte(text)))
}

// concat pays by length and not by weight, as charts build long lists with it one item at a time.
func (b *budget) concat(lists ...any) any {
	for _, list := range lists {
		if value := reflect.ValueOf(list); value.Kind() == reflect.Slice {
			b.Spend(4 * value.Len())
		}
	}
	return concat(lists...)
}
