package scan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

const (
	maxCallDepth  = 12
	maxBlindCalls = 2
)

func (in *interpreter) function(n *syntax.Node, s *scope) value {
	made := &composite{function: n, scope: s}
	in.functions = append(in.functions, made)
	return value{{kind: functionTerm, text: hole, composite: made}}
}

func (c *composite) parameters() []*syntax.Node { return c.function.Kids[0].Kids }

// class returns one object that stands for the class and all its instances.
func (in *interpreter) class(n *syntax.Node, s *scope) value {
	made := newObject()
	made.class = true
	if in.language == JavaScript {
		s = s.child()
		in.set(s, "this", value{made})
	}
	body, first := s.child(), len(in.functions)
	in.sequence(n, body)
	for _, method := range in.functions[first:] {
		if method.scope != body {
			continue
		}
		method.method = true
		method.scope = s // a method does not see its siblings by their bare names
		if parameters := method.parameters(); len(parameters) > 0 && (parameters[0].Text == "self" || parameters[0].Text == "cls") && in.language == Python {
			method.receiver = value{made}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.names)) {
		made.set(name, body.names[name])
	}
	for _, constructor := range made.constructors() {
		constructor.constructor = true
	}
	return value{made}
}

func (c *composite) constructors() (functions []*composite) {
	for _, t := range c.fields["__init__"].or(c.fields["constructor"]) {
		if t.kind == functionTerm {
			functions = append(functions, t.composite)
		}
	}
	return functions
}

// construct runs a class's constructor. Without one, keywords become fields, as in a dataclass.
func (in *interpreter) construct(class term, args arguments) value {
	constructors := class.constructors()
	for _, constructor := range constructors {
		in.enter(constructor, args)
	}
	if len(constructors) == 0 {
		for _, keyword := range args.keywords {
			class.set(keyword.name, class.fields[keyword.name].or(keyword.value))
		}
	}
	return value{class}
}

// enter follows a call into a function of the same file.
func (in *interpreter) enter(f *composite, args arguments) value {
	if in.budget <= 0 || in.onlyPlain() || len(in.active) == maxCallDepth || slices.Contains(in.active, f.function) {
		f.escaped = true
		in.exposeAll(args)
		return unknown()
	}
	if !in.areBlind(args) {
		return in.run(f, args)
	}
	f.blindCalls++
	if f.blindCalls <= maxBlindCalls {
		f.blindResult = f.blindResult.or(in.run(f, args))
	}
	return f.blindResult
}

// areBlind reports whether a call has arguments and nothing is known of them, so that following it again would show nothing new.
func (in *interpreter) areBlind(args arguments) bool {
	telling := func(t term) bool {
		return t.text != hole && t.kind != numberTerm || t.composite != nil && !t.class ||
			t.kind == namedTerm && (t.self != hole || in.isEnvironment(t) || in.library.calls[t.name] != nil || in.library.calls[t.name+".get"] != nil)
	}
	return len(args.positional) > 0 && len(args.keywords) == 0 &&
		!slices.ContainsFunc(args.positional, func(v value) bool { return slices.ContainsFunc(v, telling) })
}

func (in *interpreter) run(f *composite, args arguments) value {
	f.called = true
	in.active = append(in.active, f.function)
	local := &scope{parent: f.scope, function: true}
	if f.receiver != nil {
		args.positional = append([]value{f.receiver}, args.positional...)
	}
	for i, parameter := range f.parameters() {
		target := parameter
		if parameter.Kind == syntax.Assign || parameter.Kind == syntax.Spread {
			target = parameter.Kids[0]
		}
		given, passed := args.passed(i, target.Text, parameter.Kind == syntax.Spread)
		if !passed && parameter.Kind == syntax.Assign {
			given = given.or(in.evaluate(parameter.Kids[1], local))
		}
		if target.Kind == syntax.Name && len(target.Kids) == 1 && slices.Equal(given, unknown()) {
			given = in.instance(in.evaluate(target.Kids[0], f.scope))
		}
		if in.onlyPlain() {
			given = namesOnly(given)
		}
		in.assign(target, given, local, true)
	}
	in.dropped = f.function.Kids[1]
	in.evaluate(f.function.Kids[1], local)
	in.active = in.active[:len(in.active)-1]
	return local.returned
}

// passed returns what a call gives a parameter, which may collect the rest, and whether it surely gives it.
func (a arguments) passed(position int, name string, rest bool) (value, bool) {
	switch keyword, found := a.keyword(name); {
	case rest && !a.open && len(a.keywords) == 0:
		return list(slices.Clone(a.positional[min(position, len(a.positional)):])...), true
	case position < len(a.positional):
		return a.positional[position], true
	case found:
		return keyword, true
	case a.open || rest:
		return unknown(), false
	}
	return nil, false
}

// instance returns an unknown object of the class that an annotation names, so that its methods are known.
func (in *interpreter) instance(class value) value {
	if len(class) != 1 || class[0].kind != namedTerm {
		return unknown()
	}
	if known := in.library.calls[class[0].name]; known != nil && known.Type != "" {
		return named(known.Type)
	}
	return named(in.library.canonical(class[0].name + "()"))
}

// finishingOrder puts functions without parameters first, since they tend to call
// the rest with known values, and constructors before methods.
var finishingOrder = []func(*composite) bool{
	func(f *composite) bool { return !f.method && len(f.parameters()) == 0 },
	func(f *composite) bool { return f.constructor },
	func(f *composite) bool { return len(f.parameters()) == len(f.receiver) },
	func(*composite) bool { return true },
}

// finishFunctions reads, with unknown arguments, each function that no known call reaches or that others may call.
func (in *interpreter) finishFunctions() {
	finished, read := map[*composite]bool{}, map[*syntax.Node]*views{}
	var resting []*composite // called, and so far only from known places
	for len(in.functions) > 0 {
		batch := in.functions
		in.functions = nil
		for _, due := range finishingOrder {
			// Backwards, because helpers tend to be defined before their callers.
			for _, f := range slices.Backward(batch) {
				if finished[f] || f.called && !f.escaped || !due(f) {
					continue
				}
				finished[f] = true
				read[f.function] = cmp.Or(read[f.function], &views{})
				if view := in.nextView(f, read[f.function]); view != nil {
					in.escape(in.run(view, arguments{open: true}), f.function, 0)
				}
			}
		}
		resting = append(resting, batch...)
		if len(in.functions) == 0 {
			resting = slices.DeleteFunc(resting, func(f *composite) bool { return finished[f] })
			if slices.ContainsFunc(resting, func(f *composite) bool { return f.escaped }) {
				in.functions, resting = resting, nil
			}
		}
	}
}
