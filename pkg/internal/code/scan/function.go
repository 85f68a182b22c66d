package scan

import (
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

// class returns one object that stands for the class and all its instances.
func (in *interpreter) class(n *syntax.Node, s *scope) value {
	made, body := newObject(), s.child()
	made.class = true
	if in.language == JavaScript {
		s = s.child()
		in.set(s, "this", value{made})
		body = s.child()
	}
	first := len(in.functions)
	in.sequence(n.Kids, body)
	for _, method := range in.functions[first:] {
		if method.scope != body {
			continue
		}
		method.method = true
		method.scope = s // a method does not see its siblings by their bare names
		if parameters := method.function.Kids[0].Kids; len(parameters) > 0 && (parameters[0].Text == "self" || parameters[0].Text == "cls") && in.language == Python {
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
	if in.budget <= 0 || len(in.active) == maxCallDepth || slices.Contains(in.active, f.function) {
		f.escaped = true
		return unknown()
	}
	if !in.areBlind(args) {
		return in.run(f, args)
	}
	if f.blindCalls++; f.blindCalls <= maxBlindCalls {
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
	positional := args.positional
	if f.receiver != nil {
		positional = append([]value{f.receiver}, positional...)
	}
	for i, parameter := range f.function.Kids[0].Kids {
		target, given := parameter, value(nil)
		if parameter.Kind == syntax.Assign || parameter.Kind == syntax.Spread {
			target = parameter.Kids[0]
		}
		switch keyword, found := args.keyword(target.Text); {
		case parameter.Kind == syntax.Spread && !args.open && len(args.keywords) == 0:
			given = list(slices.Clone(positional[min(i, len(positional)):])...)
		case i < len(positional):
			given = positional[i]
		case found:
			given = keyword
		default:
			if args.open || parameter.Kind == syntax.Spread {
				given = unknown()
			}
			if parameter.Kind == syntax.Assign {
				given = given.or(in.evaluate(parameter.Kids[1], local))
			}
		}
		if target.Kind == syntax.Name && len(target.Kids) == 1 && slices.Equal(given, unknown()) {
			given = in.instance(in.evaluate(target.Kids[0], f.scope))
		}
		in.assign(target, given, local, true)
	}
	in.evaluate(f.function.Kids[1], local)
	in.active = in.active[:len(in.active)-1]
	return local.returned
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

// finishFunctions reads, with unknown arguments, each function that no known call
// reaches or that others may call. Those without parameters go first, since they
// tend to call the rest with known values, and constructors before methods.
func (in *interpreter) finishFunctions() {
	finished := map[*syntax.Node]bool{}
	stages := []func(*composite) bool{
		func(f *composite) bool { return !f.method && len(f.function.Kids[0].Kids) == 0 },
		func(f *composite) bool { return f.constructor },
		func(f *composite) bool { return len(f.function.Kids[0].Kids) == len(f.receiver) },
		func(*composite) bool { return true },
	}
	var resting []*composite // called, and so far only from known places
	for len(in.functions) > 0 {
		batch := in.functions
		in.functions = nil
		for _, due := range stages {
			// Backwards, because helpers tend to be defined before their callers.
			for _, f := range slices.Backward(batch) {
				if !finished[f.function] && (!f.called || f.escaped) && due(f) {
					finished[f.function] = true
					in.escape(in.run(f, arguments{open: true}), f.function, 0)
				}
			}
		}
		if resting = append(resting, batch...); len(in.functions) == 0 {
			resting = slices.DeleteFunc(resting, func(f *composite) bool { return finished[f.function] })
			if slices.ContainsFunc(resting, func(f *composite) bool { return f.escaped }) {
				in.functions, resting = resting, nil
			}
		}
	}
}
