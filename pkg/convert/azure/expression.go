package azure

import (
	"slices"
	"strconv"
)

type operator struct {
	token, function string
	negated         bool
}

// operators are Bicep's, loosest first, each as the function that it stands for.
var operators = [][]operator{
	{{token: "??", function: "coalesce"}},
	{{token: "||", function: "or"}},
	{{token: "&&", function: "and"}},
	{{token: "==", function: "equals"}, {token: "!=", function: "equals", negated: true}, {token: "=~", function: "=~"}, {token: "!~", function: "!~"}},
	{{token: "<=", function: "lessOrEquals"}, {token: ">=", function: "greaterOrEquals"}, {token: "<", function: "less"}, {token: ">", function: "greater"}},
	{{token: "+", function: "add"}, {token: "-", function: "sub"}},
	{{token: "*", function: "mul"}, {token: "/", function: "div"}, {token: "%", function: "mod"}},
}

var keywords = map[string]any{"true": true, "false": false, "null": nil}

// nested guards a parser that can reach itself.
func (l *lexer) nested(parse func() expr) expr {
	if l.depth++; l.depth > maxNesting {
		l.failf("passes the limit of %d levels of nesting", maxNesting)
		return constant(nil)
	}
	defer func() { l.depth-- }()
	return parse()
}

func (l *lexer) expression() expr {
	return l.nested(func() expr {
		l.skipLines()
		at, value := l.place, l.binary(0)
		if l.accept("=>") {
			l.expression()
			return constant(at.unresolved("a lambda is not supported"))
		}
		if !l.acceptBelow("?") {
			return value
		}
		yes := l.expression()
		l.expect(":")
		return choose(at, value, yes, l.expression())
	})
}

func (l *lexer) binary(level int) expr {
	if level == len(operators) {
		return l.unary()
	}
	left := l.binary(level + 1)
	for {
		i := slices.IndexFunc(operators[level], func(o operator) bool { return l.accept(o.token) })
		if i < 0 {
			return left
		}
		l.skipLines()
		if left = call(l.place, operators[level][i].function, []expr{left, l.binary(level + 1)}); operators[level][i].negated {
			left = call(l.place, "not", []expr{left})
		}
	}
}

func (l *lexer) unary() expr {
	switch {
	case l.accept("!"):
		return call(l.place, "not", []expr{l.nested(l.unary)})
	case l.accept("-"):
		return call(l.place, "sub", []expr{constant(int64(0)), l.nested(l.unary)})
	}
	value := l.primary()
	for {
		switch at := l.place; {
		case l.accept("["):
			optional := l.accept("?")
			value = index(at, value, l.expression(), optional)
			l.expect("]")
		case l.accept("::"):
			value = constant(at.unresolved("the nested resource %s is known only to Azure", l.name()))
		case !l.sees("...") && l.accept("."):
			optional, name := l.accept("?"), l.name()
			if l.accept("(") {
				// sys.concat(…) and the like name a function's namespace. Methods of resources are all unknown here.
				value = call(at, name, l.list(")"))
			} else {
				value = index(at, value, constant(name), optional)
			}
		case l.sees("!=") || l.sees("!~") || !l.accept("!"):
			return value
		}
	}
}

func (l *lexer) primary() expr {
	switch at := l.place; {
	case l.sees("'"):
		return l.quoted()
	case l.accept("{"):
		return l.object(nil)
	case l.accept("["):
		if l.acceptBelow("for") {
			return l.loop(l.expression)
		}
		return listOf(l.list("]"))
	case l.accept("("):
		if items := l.list(")"); len(items) == 1 {
			return items[0]
		}
		return constant(at.unresolved("a lambda is not supported"))
	case integer.MatchString(l.rest):
		number, err := strconv.ParseInt(l.match(integer), 10, 64)
		if err != nil {
			l.failf("a number is too large")
		}
		return constant(number)
	case !identifier.MatchString(l.rest):
		l.unexpected("a value")
	}
	at, name := l.place, l.name()
	if l.accept("(") {
		return call(at, name, l.list(")"))
	}
	if value, ok := keywords[name]; ok {
		return constant(value)
	}
	return func(s *scope) any { return s.resolve(at, name) }
}

func (l *lexer) list(closer string) []expr {
	var items []expr
	l.sequence(closer, func() {
		if l.sees("...") {
			l.failf("spreading into a list is not supported; use concat()")
		}
		items = append(items, l.expression())
	})
	return items
}

// object reads up to the closing brace. In a resource's body, child reads the resources declared inside it.
func (l *lexer) object(child func() bool) expr {
	var members []member
	l.sequence("}", func() {
		if child != nil && child() {
			return
		}
		var key expr
		if at := l.place; l.accept("...") {
			l.expression()
			members = append(members, member{key: constant(at.unresolved("spreading into an object is not supported; use union()"))})
			return
		} else if l.sees("'") {
			key = l.quoted()
		} else {
			key = constant(l.name())
		}
		l.expect(":")
		members = append(members, member{key, l.expression()})
	})
	return objectOf(members)
}

// loop reads what follows "[for".
func (l *lexer) loop(parseBody func() expr) expr {
	at, paired := l.place, l.accept("(")
	item, counter := l.name(), ""
	if paired {
		l.expect(",")
		counter = l.name()
		l.expect(")")
	}
	l.expect("in")
	items := l.expression()
	l.expect(":")
	body := l.conditional(parseBody)
	l.expect("]")
	return loopOver(at, items, func(value any, i int64) map[string]any { return map[string]any{item: value, counter: i} }, body)
}

// conditional reads a body that "if (…)" may precede.
func (l *lexer) conditional(parseBody func() expr) expr {
	if !l.acceptBelow("if") {
		return parseBody()
	}
	at := l.place
	l.expect("(")
	condition := l.expression()
	l.expect(")")
	return choose(at, condition, parseBody(), constant(omitted{}))
}
