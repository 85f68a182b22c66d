package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

type arguments struct {
	positional []value
	keywords   []keyword
	// open marks a call that may have other arguments too.
	open bool
	self string
}

type keyword struct {
	name  string
	value value
}

func (a arguments) keyword(name string) (value, bool) {
	for _, keyword := range a.keywords {
		if keyword.name == name {
			return keyword.value, true
		}
	}
	return nil, false
}

// at returns a positional argument, or nil.
func (a arguments) at(position int) value {
	if position < len(a.positional) {
		return a.positional[position]
	}
	return nil
}

// option is keyword, and also looks in the objects that JavaScript passes instead.
func (a arguments) option(name string) (value, bool) {
	found, exists := a.keyword(name)
	for _, argument := range a.positional {
		for _, t := range argument {
			if t.kind != objectTerm {
				continue
			}
			if field, has := t.fields[name]; has {
				found, exists = found.or(field), true
			}
		}
	}
	return found, exists
}

// pick returns the argument that s selects, or nil where the call has none.
func (a arguments) pick(s selector) value {
	obscured := a.open
	for _, c := range s {
		switch {
		case c.word == "self":
			return text(a.self)
		case c.word != "":
			if v, found := a.option(c.word); found {
				return v.orUnknown()
			}
		case c.position < 0 && a.open && s[0].position >= 0:
			return unknown()
		case c.position < 0:
			return text(c.text)
		case c.position >= len(a.positional):
		case c.rest:
			return list(a.positional[c.position:]...)
		case len(a.positional[c.position]) == 1 && a.positional[c.position][0].kind >= objectTerm:
			obscured = true // options or a callback
		default:
			return a.positional[c.position].orUnknown()
		}
	}
	if obscured && len(s) > 0 && s[0].position >= 0 {
		return unknown()
	}
	return nil
}

func (in *interpreter) arguments(nodes []*syntax.Node, s *scope) arguments {
	var args arguments
	for _, n := range nodes {
		if len(args.positional)+len(args.keywords) > maxItems {
			args.open = true
			in.use(n, s)
			continue
		}
		switch n.Kind {
		case syntax.Pair:
			args.keywords = append(args.keywords, keyword{n.Text, in.evaluate(n.Kids[0], s)})
		case syntax.Spread:
			switch v := in.use(n.Kids[0], s); {
			case len(v) == 1 && v[0].kind == listTerm:
				args.positional = append(args.positional, v[0].items...)
			case len(v) == 1 && v[0].kind == objectTerm:
				args.open = args.open || v[0].open
				for _, key := range v[0].keys {
					args.keywords = append(args.keywords, keyword{key, v[0].fields[key]})
				}
			default:
				args.open = true
			}
		default:
			args.positional = append(args.positional, in.evaluate(n, s))
		}
	}
	return args
}

func (in *interpreter) call(n *syntax.Node, s *scope) value {
	callee := n.Kids[0]
	if callee.Kind != syntax.Member {
		return in.invoke(in.evaluate(callee, s), in.arguments(n.Kids[1:], s), n)
	}
	receivers := in.evaluate(callee.Kids[0], s)
	args := in.arguments(n.Kids[1:], s)
	return receivers.each(func(receiver term) value {
		if result, handled := in.method(receiver, callee.Text, args); handled {
			return result
		}
		if result, handled := in.borrow(receiver, callee.Text, args, n); handled {
			return result
		}
		return in.invoke(in.member(value{receiver}, callee.Text, n), args, n)
	})
}

func (in *interpreter) invoke(callees value, args arguments, n *syntax.Node) value {
	return callees.each(func(callee term) value {
		switch {
		case callee.kind == functionTerm:
			return in.enter(callee.composite, args)
		case callee.kind == objectTerm && callee.class:
			return in.construct(callee, args)
		}
		for _, argument := range args.positional {
			in.escape(argument, n, 0)
		}
		for _, keyword := range args.keywords {
			in.escape(keyword.value, n, 0)
		}
		if callee.kind != namedTerm {
			return unknown()
		}
		known, method := in.library.calls[callee.name], callee.name[strings.LastIndexByte(callee.name, '.')+1:]
		if known == nil {
			known, callee.self = in.library.calls["*."+method], hole
		}
		args.self = callee.self
		if known == nil {
			in.guessRead(method, args, n)
			in.handOver(method, args, n)
		} else if result := in.apply(known, args, n); result != nil {
			return result
		}
		return in.resolve(callee.name+"()", hole, n)
	})
}

// guessRead records a credential or memory file that is given to an unlisted function with a name such as load_config.
func (in *interpreter) guessRead(function string, args arguments, n *syntax.Node) {
	if !slices.ContainsFunc(in.library.Readers, func(start string) bool { return strings.HasPrefix(function, start) }) {
		return
	}
	for _, name := range targets(args.at(0)) {
		if name != hole && !strings.ContainsAny(name, " \n") && !isURL(name) && isSensitive(name) {
			in.site(n).touch(permission.Read, name)
		}
	}
}

// calledOn reports whether n calls a method of something whose name holds one of the words.
func calledOn(n *syntax.Node, names words) bool {
	callee := n.Kids[0]
	return callee.Kind == syntax.Member && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(callee.Kids[0].Text), name) })
}

// apply records what a library's function reaches, and returns its result where the entry gives one.
func (in *interpreter) apply(e *entry, args arguments, n *syntax.Node) value {
	at := in.site(n)
	files := func(level permission.Level, s selector) {
		for _, name := range targets(args.pick(s)) {
			if !e.Guess || len(path.Ext(name)) > 1 && !strings.Contains(path.Ext(name), hole) {
				at.touch(level, name)
			}
		}
	}
	files(permission.Read, e.Read)
	files(permission.Write, e.Write)
	files(permission.Delete, e.Delete)
	modes := args.pick(e.Mode)
	if slices.ContainsFunc(modes, modeReads) {
		files(permission.Read, e.Open)
	}
	if slices.ContainsFunc(modes, modeWrites) {
		files(permission.Write, e.Open)
	}
	for _, address := range args.pick(e.Connect) {
		if e.Receivers == nil || isURL(address.text) && calledOn(n, e.Receivers) {
			in.connect(address, args, at)
		}
	}
	for _, name := range targets(args.pick(e.Setenv)) {
		at.variable(permission.Write, name)
	}
	for _, name := range targets(args.pick(e.Unsetenv)) {
		at.variable(permission.Delete, name)
	}
	if e.Keychain != "" {
		at.record(permission.Credential, e.Keychain, permission.Keychain)
	}
	for _, command := range args.pick(e.Run) {
		in.spawn(command, args.pick(e.With), n)
	}
	for _, code := range args.pick(e.Eval) {
		at.start("eval")
		in.scan(in.language, code.text, in.where.inside(n.Offset))
	}
	if names := args.pick(e.Getenv); names != nil {
		return in.getenv(names, n).or(args.pick(e.With))
	}
	return in.result(e, args, n)
}

// targets returns the texts of v and of its items, leaving out descriptors and open files.
func targets(v value) (texts []string) {
	for _, t := range v {
		items := value{t}
		if t.kind == listTerm {
			items = items.elements().orUnknown()
		}
		for _, item := range items {
			if item.kind != numberTerm && item.name != handleType {
				texts = append(texts, item.text)
			}
		}
	}
	return texts
}

// modeReads and modeWrites say what opening a file in a mode allows. An unknown mode allows both.
func modeReads(mode term) bool {
	letters := modeLetters(mode)
	return strings.Contains(letters, "+") || !strings.ContainsAny(letters, "wax")
}

func modeWrites(mode term) bool {
	letters := modeLetters(mode)
	return strings.ContainsAny(letters, "wax+") || !strings.Contains(letters, "r")
}

// modeLetters drops the compression from tarfile's r:xz and r|xz.
func modeLetters(mode term) string {
	letters, _, _ := strings.Cut(strings.ReplaceAll(mode.text, "|", ":"), ":")
	return letters
}

func (in *interpreter) connect(address term, args arguments, at site) {
	addresses := value{address}
	if address.kind == listTerm && len(address.items) > 0 { // (host, port)
		addresses = address.items[0].orUnknown()
	}
	bases := text(args.self)
	if base, given := args.option("baseURL"); given {
		bases = base.orUnknown()
	}
	for _, t := range addresses {
		for _, base := range bases {
			if isURL(t.text) || base.text == hole && !strings.HasPrefix(t.text, "/") {
				at.connect(t.text)
			} else {
				at.connect(base.text)
			}
		}
	}
}

// spawn scans a command line, or a program with its arguments, as shell.
func (in *interpreter) spawn(command term, extra value, n *syntax.Node) {
	where := in.where.inside(n.Offset)
	where.spawned = true
	words := []value{{command}}
	if command.kind == listTerm {
		words = slices.Clone(command.items)
	}
	if slices.ContainsFunc(extra, func(t term) bool { return t.kind == listTerm }) {
		words = append(words, spread(extra)...)
	}
	switch {
	case len(words) == 0:
		in.site(n).start(permission.Unknown)
	case len(words) == 1 || slices.ContainsFunc(words[0], func(t term) bool { return strings.Contains(t.text, " ") }):
		for _, line := range in.join(words, text(" ")) {
			in.scan(Shell, line.text, where)
		}
	case in.affords(commandLine(words), where):
		newShell(in.scanner, where).command(invocation{words: words})
	}
}
