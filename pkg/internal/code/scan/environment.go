package scan

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

// A child process inherits the environment anyway, so handing it on reads nothing.
// A copy counts as reading every variable, unless a child is seen to be its only use.

// childOption is the option of a call that gives a child its environment.
const childOption = "env"

// maxSearched bounds the fields that are searched for copies.
const maxSearched = 1 << 20

// environmentCopy is what became of one copy of the environment.
type environmentCopy struct {
	at site
	// inherited says that a child was given it, and exposed that it also went elsewhere.
	inherited, exposed bool
}

// holdsEnvironment reports whether t is the environment, or a copy of it.
func (in *interpreter) holdsEnvironment(t term) bool {
	return in.findsAccesses() && in.isEnvironment(t) || t.kind == objectTerm && len(t.copies) > 0
}

// merge adds the fields of t to an object, as a spread does.
func (in *interpreter) merge(into, t term, n *syntax.Node) {
	if in.findsAccesses() && in.isEnvironment(t) {
		made := &environmentCopy{at: in.site(n)}
		in.copies, into.copies = append(in.copies, made), append(into.copies, made)
	}
	if t.kind != objectTerm || !in.spend(len(t.keys)+len(t.copies)*len(into.copies)) {
		into.open = true
		in.expose(value{t})
		return
	}
	into.open = into.open || t.open
	for _, copied := range t.copies {
		if !slices.Contains(into.copies, copied) {
			into.copies = append(into.copies, copied)
		}
	}
	for _, key := range t.keys {
		into.set(key, t.fields[key])
	}
}

// copyEnvironment follows the calls that copy the environment, such as dict(os.environ, A="1").
func (in *interpreter) copyEnvironment(callee term, args arguments, n *syntax.Node) (_ value, handled bool) {
	sources := args.positional
	if !in.findsAccesses() || !in.library.Copiers.has(callee.name) {
		return nil, false
	}
	if callee.name == in.library.Environments+".copy" {
		sources = []value{named(in.library.Environments)}
	}
	// Object.assign(a, b) changes a, which is a copy only where the call makes it.
	changesOther := in.language == JavaScript && len(sources) > 1 && (len(n.Kids) < 2 || n.Kids[1].Kind != syntax.Object)
	if changesOther || !slices.ContainsFunc(slices.Concat(sources...), in.holdsEnvironment) {
		return nil, false
	}
	made := in.merged(slices.Concat(sources...), n)
	for _, keyword := range args.keywords {
		made[0].set(keyword.name, keyword.value)
	}
	return made, true
}

func (in *interpreter) merged(sources value, n *syntax.Node) value {
	made := newObject()
	for _, t := range sources {
		in.merge(made, t, n)
	}
	return value{made}
}

// filterEnvironment follows Python's {k: v for k, v in os.environ.items() if ...}, where no call is given v.
func (in *interpreter) filterEnvironment(n *syntax.Node, s *scope) (_ value, handled bool) {
	if !in.findsAccesses() || in.language != Python || len(n.Kids) < 2 {
		return nil, false
	}
	loop, conditions, result := n.Kids[0], n.Kids[1:len(n.Kids)-1], n.Kids[len(n.Kids)-1]
	if loop.Kind != syntax.Declare || loop.Kids[1].Kind != syntax.Element || len(loop.Kids[0].Kids) != 2 {
		return nil, false
	}
	pair, items := loop.Kids[0].Kids, loop.Kids[1].Kids[0]
	if items.Kind != syntax.Call || items.Kids[0].Kind != syntax.Member || items.Kids[0].Text != "items" || !keepsPair(result, pair) {
		return nil, false
	}
	source := items.Kids[0].Kids[0]
	if dotted(source) == "" || source.Kind == syntax.Call || slices.ContainsFunc(conditions, func(c *syntax.Node) bool { return givesAway(c, pair[1].Text) }) {
		return nil, false
	}
	sources := in.evaluate(source, s)
	if !slices.ContainsFunc(sources, in.holdsEnvironment) {
		return nil, false
	}
	local := s.child()
	in.assign(loop.Kids[0], unknown(), local, true)
	for _, condition := range conditions {
		in.evaluate(condition, local)
	}
	return in.merged(sources, items), true
}

// keepsPair reports whether a comprehension's result is k: v, for the two names of its loop.
func keepsPair(result *syntax.Node, names []*syntax.Node) bool {
	if result.Kind != syntax.List || len(result.Kids) != 1 || result.Kids[0].Kind != syntax.Pair {
		return false
	}
	return slices.EqualFunc(result.Kids[0].Kids[0].Kids, names, func(a, b *syntax.Node) bool { return a.Kind == syntax.Name && a.Text == b.Text })
}

// givesAway reports whether code both uses a name and calls something.
func givesAway(code *syntax.Node, name string) bool {
	uses, calls := false, false
	for n := range code.All() {
		uses = uses || n.Kind == syntax.Name && n.Text == name
		calls = calls || n.Kind == syntax.Call
	}
	return uses && calls
}

// copyMethod follows the methods of a copy. Any other exposes it.
func (in *interpreter) copyMethod(receiver term, name string, args arguments, n *syntax.Node) (_ value, handled bool) {
	if receiver.kind != objectTerm || len(receiver.copies) == 0 {
		return nil, false
	}
	switch name {
	case "get", "pop", "setdefault":
		if in.dropped == n { // it only changes the copy
			return nil, true
		}
		return in.index(value{receiver}, args.at(0), n).or(args.at(1)), true
	case "copy":
		return in.merged(value{receiver}, n), true
	case "update":
		for _, t := range args.at(0) {
			in.merge(receiver, t, n)
		}
		return nil, true
	}
	in.expose(value{receiver})
	return nil, false
}

// inherit returns the arguments of a call that starts a child, without the environment that they give it.
func (in *interpreter) inherit(args arguments) arguments {
	given, _ := args.option(childOption)
	if last := len(args.positional) - 1; in.language == Python && last >= 2 && slices.ContainsFunc(args.positional[last], in.holdsEnvironment) {
		given, args.positional = args.positional[last], args.positional[:last] // as in os.execve
	}
	for _, t := range given {
		if t.kind == objectTerm {
			for _, copied := range t.copies {
				copied.inherited = true
			}
		}
	}
	rest := arguments{keywords: slices.DeleteFunc(slices.Clone(args.keywords), func(k keyword) bool { return k.name == childOption })}
	for _, argument := range args.positional {
		rest.positional = append(rest.positional, argument.each(func(t term) value {
			if t.kind != objectTerm || t.fields[childOption] == nil {
				return value{t}
			}
			options := newObject()
			options.copies = t.copies
			for _, key := range t.keys {
				if key != childOption {
					options.set(key, t.fields[key])
				}
			}
			return value{options}
		}))
	}
	return rest
}

// expose notes that the copies in v, at any depth, go where they are not followed.
func (in *interpreter) expose(v value) {
	if len(in.copies) == 0 || in.exposedAll {
		return
	}
	seen := map[*composite]bool{}
	for pending := slices.Clone(v); len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if t.composite == nil || seen[t.composite] {
			continue
		}
		seen[t.composite] = true
		if in.searched += len(t.keys) + len(t.items); in.searched > maxSearched { // there is no time to tell which
			in.exposedAll = true
			return
		}
		for _, copied := range t.copies {
			copied.exposed = true
		}
		pending = append(pending, slices.Concat(t.items...)...)
		for _, key := range t.keys {
			pending = append(pending, t.fields[key]...)
		}
	}
}

func (in *interpreter) exposeAll(args arguments) {
	in.expose(slices.Concat(args.positional...))
	for _, keyword := range args.keywords {
		in.expose(keyword.value)
	}
}

// finishCopies records the copies that were not made for a child alone.
func (in *interpreter) finishCopies() {
	for _, copied := range in.copies {
		if in.exposedAll || copied.exposed || !copied.inherited {
			copied.at.variable(permission.Read, permission.Any)
		}
	}
}
