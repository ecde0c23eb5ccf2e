package azure

import (
	"maps"
	"strings"
)

// expr is a parsed expression of an ARM template or a Bicep file, which share their values and functions.
type expr func(*scope) any

func constant(value any) expr { return func(*scope) any { return value } }

// scope is what an expression can see.
type scope struct {
	*template
	// loop holds the variables of the enclosing loops.
	loop map[string]any
}

// template holds a file's declarations, each evaluated when first needed.
type template struct {
	declared map[string]expr
	known    map[string]any
	steps    int
}

func newScope() *scope {
	return &scope{template: &template{declared: map[string]expr{}, known: map[string]any{}}}
}

func (s *scope) with(variables map[string]any) *scope {
	loop := map[string]any{}
	maps.Copy(loop, s.loop)
	maps.Copy(loop, variables)
	return &scope{s.template, loop}
}

// resolve returns the value of a name.
func (s *scope) resolve(at place, name string) any {
	if value, ok := s.loop[name]; ok {
		return value
	}
	if value, ok := s.known[name]; ok {
		return value
	}
	declaration, ok := s.declared[name]
	if !ok {
		return at.unresolved("%s is not declared", name)
	}
	s.known[name] = at.unresolved("%s refers to itself", name)
	s.known[name] = bounded(at, declaration)(&scope{template: s.template})
	return s.known[name]
}

// bounded charges an expression's result to the file's budget.
func bounded(at place, e expr) expr {
	return func(s *scope) any {
		if s.steps > maxSteps {
			return at.unresolved("the file passes the limit of %d evaluation steps", maxSteps)
		}
		value, budget := e(s), maxTextBytes
		within := fits(value, &budget)
		s.steps += 1 + (maxTextBytes-budget)/64
		if !within {
			return at.unresolved("the value passes the limit of %d MiB", maxTextBytes>>20)
		}
		return value
	}
}

func evalAll(s *scope, exprs []expr) []any {
	values := make([]any, len(exprs))
	for i, e := range exprs {
		values[i] = e(s)
	}
	return values
}

func listOf(items []expr) expr { return func(s *scope) any { return evalAll(s, items) } }

type member struct{ key, value expr }

func objectOf(members []member) expr {
	return func(s *scope) any {
		object := map[string]any{}
		for _, m := range members {
			key := join(m.key(s))
			name, known := key.(string)
			if !known {
				return key
			}
			object[name] = m.value(s)
		}
		return object
	}
}

// choose evaluates only the branch that the condition picks.
func choose(at place, condition, yes, no expr) expr {
	return func(s *scope) any {
		switch holds := condition(s).(type) {
		case unresolved:
			holds.tail = ""
			return holds
		case bool:
			if holds {
				return yes(s)
			}
			return no(s)
		}
		return at.unresolved("the condition is not true or false")
	}
}

// index is object.key or list[number]. With optional, a missing one is null.
func index(at place, of, key expr, optional bool) expr {
	return func(s *scope) any {
		container, k := of(s), key(s)
		for _, part := range []any{container, k} {
			if u, is := part.(unresolved); is {
				u.tail = ""
				return u
			}
		}
		object, _ := container.(map[string]any)
		if value, ok := lookup(object, text(k)); ok {
			return value
		}
		list, _ := container.([]any)
		if i, ok := k.(int64); ok && i >= 0 && i < int64(len(list)) {
			return list[i]
		}
		if optional {
			return nil
		}
		return at.unresolved("there is no element %q", text(k))
	}
}

// omitted is what a loop's body gives for an item that its condition leaves out.
type omitted struct{}

// loopOver evaluates body for each item, with the variables that bind gives it.
func loopOver(at place, items expr, bind func(item any, i int64) map[string]any, body expr) expr {
	return bounded(at, func(s *scope) any {
		value := items(s)
		if u, is := value.(unresolved); is {
			u.tail = ""
			return u
		}
		list, ok := value.([]any)
		if !ok || len(list) > maxLoop {
			return at.unresolved("a loop needs a list of at most %d items", maxLoop)
		}
		results := []any{}
		for i, item := range list {
			if result := bounded(at, body)(s.with(bind(item, int64(i)))); result != any(omitted{}) {
				results = append(results, result)
			}
		}
		return results
	})
}

// call applies one of Azure's functions.
func call(at place, name string, args []expr) expr {
	lower := strings.ToLower(name)
	if lower == "if" && len(args) == 3 {
		return choose(at, args[0], args[1], args[2])
	}
	return bounded(at, func(s *scope) any {
		values := evalAll(s, args)
		if result, ok := callLoosely(s, at, lower, values); ok {
			return result
		}
		function, ok := functions[lower]
		if !ok {
			return at.unresolved("%s() is known only to Azure, or is not supported", name)
		}
		if u, found := firstUnresolved(values...); found {
			return u
		}
		if result, ok := function(values); ok {
			return result
		}
		return at.unresolved("%s() cannot take these arguments", name)
	})
}
