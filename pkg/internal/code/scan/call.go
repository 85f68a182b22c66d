package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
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
	given, found := collect.First(a.keywords, func(k keyword) bool { return k.name == name })
	return given.value, found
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
		callees, args := in.evaluate(callee, s), in.arguments(n.Kids[1:], s)
		in.guessLoads(args, n)
		return in.invoke(callees, args, n)
	}
	receivers := in.evaluate(callee.Kids[0], s)
	args := in.arguments(n.Kids[1:], s)
	in.guessLoads(args, n)
	return receivers.each(func(receiver term) value {
		if result, handled := in.copyMethod(receiver, callee.Text, args, n); handled {
			return result
		}
		if result, handled := in.passedMethod(receiver, callee.Text, args, n); handled {
			return result
		}
		if result, handled := in.method(receiver, callee.Text, args); handled {
			in.exposeAll(args)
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
		if callee.kind != namedTerm {
			in.escapeAll(args, n)
			return unknown()
		}
		if copied, handled := in.copyEnvironment(callee, args, n); handled {
			return copied
		}
		known, method := in.library.calls[callee.name], callee.name[strings.LastIndexByte(callee.name, '.')+1:]
		if known == nil {
			known, callee.self = in.library.calls["*."+method], hole
		}
		if known != nil && known.Run != nil && in.findsAccesses() {
			in.escapeAll(in.inherit(args), n)
		} else {
			in.escapeAll(args, n)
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

func (in *interpreter) escapeAll(args arguments, n *syntax.Node) {
	for _, argument := range args.positional {
		in.escape(argument, n, 0)
	}
	for _, keyword := range args.keywords {
		in.escape(keyword.value, n, 0)
	}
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

// listed returns the entry of a library's function, leaving out methods that are known by their name alone.
func (in *interpreter) listed(t term) *entry {
	if t.kind != namedTerm || strings.HasPrefix(t.name, "*.") {
		return nil
	}
	return in.library.calls[t.name]
}

// handOver records what a library's function reaches when it is given to an unlisted one, as
// in map(open, names) or Thread(target=os.remove, args=(name,)). What follows it is taken for its arguments.
func (in *interpreter) handOver(taker string, args arguments, n *syntax.Node) {
	if wordlist.Has("isinstance issubclass callable hasattr cast type print", taker) {
		return
	}
	give := func(functions value, rest []value) {
		for _, function := range functions {
			if known := in.listed(function); known != nil {
				in.apply(known, arguments{positional: rest, keywords: args.keywords, open: args.open || len(rest) == 0, self: function.self}, n)
			}
		}
	}
	for i, argument := range args.positional {
		give(argument, args.positional[i+1:])
	}
	var packed []value
	if tuple, given := args.keyword("args"); given {
		packed = spread(tuple)
	}
	for _, keyword := range args.keywords {
		give(keyword.value, packed)
	}
}

// borrow follows JavaScript's call, apply and bind on a library's function.
func (in *interpreter) borrow(function term, method string, args arguments, n *syntax.Node) (result value, handled bool) {
	if in.language != JavaScript || in.listed(function) == nil {
		return nil, false
	}
	args.positional = args.positional[min(1, len(args.positional)):] // this
	switch {
	case method == "bind" && len(args.positional) == 0:
		return value{function}, true
	case method == "apply" && len(args.positional) > 0:
		args.positional = spread(args.positional[0])
	case method != "call" && method != "bind":
		return nil, false
	}
	return in.invoke(value{function}, args, n), true
}

// calledOn reports whether n calls a method of something whose name holds one of the words.
func calledOn(n *syntax.Node, names words) bool {
	callee := n.Kids[0]
	return callee.Kind == syntax.Member && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(callee.Kids[0].Text), name) })
}

// apply records what a library's function reaches, and returns its result where the entry gives one.
func (in *interpreter) apply(e *entry, args arguments, n *syntax.Node) value {
	if in.loader != nil {
		return in.applyForLoads(e, args, n)
	}
	at := in.site(n)
	files := func(level permission.Level, s selector) {
		for _, name := range targets(args.pick(s)) {
			if !e.Guess || strings.HasPrefix(name, passed) || len(path.Ext(name)) > 1 && !strings.Contains(path.Ext(name), hole) {
				at.touch(level, name)
			}
		}
	}
	files(permission.Read, e.Read)
	files(permission.Write, e.Write)
	files(permission.Delete, e.Delete)
	reads, writes := modeAllows(args.pick(e.Mode))
	if reads {
		files(permission.Read, e.Open)
	}
	if writes {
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
		at.run(Access{Permission: permission.Running("eval"), Runs: evalLine(code.text)})
		in.scan(in.language, code.text, in.where.inside(n.Offset))
	}
	if names := args.pick(e.Getenv); names != nil {
		return in.getenv(names, n).or(args.pick(e.With))
	}
	return in.result(e, args, n)
}

// modeAllows says what opening a file in any of the modes allows. An unknown mode allows both.
func modeAllows(modes value) (reads, writes bool) {
	for _, mode := range modes {
		// This drops the compression from tarfile's r:xz and r|xz.
		letters, _, _ := strings.Cut(strings.ReplaceAll(mode.text, "|", ":"), ":")
		reads = reads || strings.Contains(letters, "+") || !strings.ContainsAny(letters, "wax")
		writes = writes || strings.ContainsAny(letters, "wax+") || !strings.Contains(letters, "r")
	}
	return reads, writes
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
			if isURL(t.text) || isOpaque(base.text) && !strings.HasPrefix(t.text, "/") {
				at.connect(t.text)
			} else {
				at.connect(base.text)
			}
		}
	}
}

// commandWords returns the words of a command, and those of extra if that is a list of arguments.
func commandWords(command term, extra value) []value {
	words := []value{{command}}
	if command.kind == listTerm {
		words = slices.Clone(command.items)
	}
	if slices.ContainsFunc(extra, func(t term) bool { return t.kind == listTerm }) {
		words = append(words, spread(extra)...)
	}
	return words
}

// spawn scans a command line, or a program with its arguments, as shell.
func (in *interpreter) spawn(command term, extra value, n *syntax.Node) {
	where := in.where.inside(n.Offset)
	where.spawned = true
	switch words := commandWords(command, extra); {
	case len(words) == 0:
		in.site(n).startUnknown()
	case len(words) == 1 || slices.ContainsFunc(words[0], func(t term) bool { return strings.Contains(t.text, " ") }):
		in.embedded(Shell, in.join(words, text(" ")), where)
	case in.affords(commandLine(words), where):
		newShell(in.scanner, where).command(invocation{words: words, line: commandLine(words)})
	}
}
