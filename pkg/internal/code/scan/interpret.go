package scan

import (
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

const (
	maxEvaluationDepth = 4000
	maxNameLength      = 200
)

// interpreter follows values through Python or JavaScript. It takes every branch and each loop once.
type interpreter struct {
	*scanner
	variables
	language Language
	library  *library
	where    place

	depth int
	// starImports are the modules whose names are all visible.
	starImports []string
	functions   []*composite
	active      []*syntax.Node
	// dropped is the statement being read, if nothing uses its value.
	dropped *syntax.Node
	// counters names the variables and fields whose numbers vary.
	counters map[string]bool
	// options is the object in which argparse returns the command line.
	options term
	// copies are those made of the environment. exposedAll says that any of them may be exposed.
	copies     []*environmentCopy
	exposedAll bool
	// searched counts the fields in which copies were looked for.
	searched int
}

func interpret(s *scanner, language Language, source string, where place) {
	tree, defect := parse(language, source)
	if defect != nil && where.embedded == 0 {
		s.fail(where.at(defect.Offset), defect.Message)
	}
	in := &interpreter{scanner: s, language: language, library: libraryOf(language), where: where, options: newObject()}
	if in.findsAccesses() {
		in.counters = countersIn(tree)
	} else {
		in.library = loadingLibraryOf(language)
		in.noteImports(tree)
	}
	in.dropped = tree
	in.evaluate(tree, &scope{function: true})
	in.finishFunctions()
	in.finishCopies()
}

func (in *interpreter) site(n *syntax.Node) site {
	return site{scanner: in.scanner, offset: in.where.at(n.Offset)}
}

func (in *interpreter) evaluate(n *syntax.Node, s *scope) value {
	if in.depth == maxEvaluationDepth {
		in.fail(in.where.at(n.Offset), "an expression is too long to follow")
		return unknown()
	}
	in.depth++
	in.spend(1)
	v := in.expression(n, s)
	if in.onlyPlain() && !in.isPlain(n) {
		v = namesOnly(v)
	}
	if (n.Kind == syntax.Name || n.Kind == syntax.Member) && in.counters[n.Text] {
		v = withoutNumbers(v)
	}
	in.depth--
	return v
}

func (in *interpreter) expression(n *syntax.Node, s *scope) value {
	switch n.Kind {
	case syntax.Name:
		return in.lookup(n, s)
	case syntax.String:
		return text(n.Text)
	case syntax.Number:
		return value{{kind: numberTerm, text: n.Text}}
	case syntax.Nothing:
		return nil
	case syntax.Template:
		joined := text("")
		for _, part := range n.Kids {
			joined = in.combine(joined, in.use(part, s), concatenate)
		}
		return joined
	case syntax.Member:
		return in.member(in.evaluate(n.Kids[0], s), n.Text, n)
	case syntax.Index:
		return in.index(in.evaluate(n.Kids[0], s), in.evaluate(n.Kids[1], s), n)
	case syntax.Call:
		return in.call(n, s)
	case syntax.List:
		return in.list(n.Kids, s)
	case syntax.Object:
		return in.object(n, s)
	case syntax.Binary:
		return in.binary(n, in.evaluate(n.Kids[0], s), in.evaluate(n.Kids[1], s))
	case syntax.Either:
		return in.evaluate(n.Kids[0], s).or(in.evaluate(n.Kids[1], s))
	case syntax.Element:
		return in.use(n.Kids[0], s).elements()
	case syntax.Function:
		return in.function(n, s)
	case syntax.Class:
		return in.class(n, s)
	case syntax.Module:
		return in.module(n.Text, n)
	}
	return in.statement(n, s)
}

func (in *interpreter) statement(n *syntax.Node, s *scope) (last value) {
	switch n.Kind {
	case syntax.Assign, syntax.Declare:
		last = in.evaluate(n.Kids[1], s)
		if in.onlyPlain() {
			in.assignPlainly(n, last, s)
		} else {
			in.noteSearchPath(n, s)
			in.assign(n.Kids[0], last, s, n.Kind == syntax.Declare)
		}
	case syntax.Return:
		returned := in.evaluate(n.Kids[0], s)
		for !s.function {
			s = s.parent
		}
		s.returned = s.returned.or(returned)
	case syntax.ImportAll:
		if len(in.starImports) < maxAlternatives {
			in.starImports = append(in.starImports, n.Text)
		}
	case syntax.Outer:
		for _, name := range n.Kids[:min(len(n.Kids), maxItems-len(s.outer))] {
			s.outer = append(s.outer, name.Text)
		}
	case syntax.Delete:
		in.store(n.Kids[0], nil, s, permission.Delete)
	case syntax.Scope:
		if copied, handled := in.filterEnvironment(n, s); handled {
			return copied
		}
		if words := textsOf(n); words != nil && in.findsAccesses() {
			return in.use(words, s).each(func(t term) value { return joinLists(value{t}, list()) })
		}
		last = in.sequence(n, s.child())
	case syntax.Branch:
		in.branch(func() { last = in.sequence(n, s) })
	case syntax.Block:
		last = in.sequence(n, s)
	default:
		for _, kid := range n.Kids {
			in.use(kid, s)
		}
		last = unknown()
	}
	return last
}

func (in *interpreter) sequence(block *syntax.Node, s *scope) (last value) {
	dropsLast := in.dropped == block
	for i, n := range block.Kids {
		if dropsLast || i < len(block.Kids)-1 {
			in.dropped = n
		}
		last = in.evaluate(n, s)
	}
	return last
}

// use evaluates n for a use that is not followed further.
func (in *interpreter) use(n *syntax.Node, s *scope) value {
	v := in.evaluate(n, s)
	in.escape(v, n, 0)
	return v
}

// escape notes that v goes where it is not followed: a function may be called
// with anything, and the environment may be read whole.
func (in *interpreter) escape(v value, n *syntax.Node, depth int) {
	if depth == 0 {
		in.expose(v)
	}
	for _, t := range v {
		switch {
		case t.kind == functionTerm:
			t.escaped = true
		case in.isEnvironment(t):
			in.site(n).variable(permission.Read, permission.Any)
		case t.kind == objectTerm && !t.class && depth < 2 && in.spend(len(t.keys)):
			for _, key := range t.keys {
				in.escape(t.fields[key], n, depth+1)
			}
		}
	}
}

func (in *interpreter) list(nodes []*syntax.Node, s *scope) value {
	made := list()
	for _, n := range nodes {
		if n.Kind == syntax.Spread {
			made[0].push(spread(in.use(n.Kids[0], s))...)
		} else {
			made[0].push(in.use(n, s))
		}
	}
	return made
}

func joinLists(left, right value) value {
	joined := list()
	joined[0].push(spread(left)...)
	joined[0].push(spread(right)...)
	return joined
}

// textsOf returns the list in Python's [str(word) for word in words], which keeps its order, or nil.
func textsOf(n *syntax.Node) *syntax.Node {
	if len(n.Kids) != 2 || n.Kids[0].Kind != syntax.Declare || n.Kids[1].Kind != syntax.List || len(n.Kids[1].Kids) != 1 {
		return nil
	}
	name, each, item := n.Kids[0].Kids[0], n.Kids[0].Kids[1], n.Kids[1].Kids[0]
	isText := item.Kind == syntax.Call && dotted(item) == "str" && len(item.Kids) == 2 && item.Kids[1].Kind == syntax.Name
	if each.Kind != syntax.Element || !isText || item.Kids[1].Text != name.Text {
		return nil
	}
	return each.Kids[0]
}

// spread returns the items of a list, or one that stands for them all.
func spread(v value) []value {
	if len(v) == 1 && v[0].kind == listTerm {
		return v[0].items
	}
	return []value{v.elements()}
}

func (in *interpreter) object(n *syntax.Node, s *scope) value {
	made := newObject()
	for _, member := range n.Kids {
		if member.Kind == syntax.Pair {
			made.set(member.Text, in.evaluate(member.Kids[0], s))
			made.open = made.open || member.Text == ""
			continue
		}
		if member.Kind == syntax.Spread {
			member = member.Kids[0]
		}
		for _, t := range in.evaluate(member, s) {
			if !in.holdsEnvironment(t) {
				in.escape(value{t}, member, 0)
			}
			in.merge(made, t, member)
		}
	}
	return value{made}
}

func (in *interpreter) binary(n *syntax.Node, left, right value) value {
	switch {
	case n.Text == "+" && slices.ContainsFunc(left, func(t term) bool { return t.kind == listTerm }):
		return left.each(func(t term) value {
			if in.findsAccesses() && in.spend(len(right)) { // each list keeps the order of its words
				return right.each(func(other term) value { return joinLists(value{t}, value{other}) })
			}
			return joinLists(value{t}, right)
		})
	case n.Text == "+" && len(left) > 0 && left[0].kind != numberTerm:
		return in.plus(left, right)
	case n.Text == "|" && slices.ContainsFunc(left.or(right), in.holdsEnvironment):
		return in.merged(left.or(right), n)
	case n.Text == "|" && in.language == Python:
		return in.combine(left, right, concatenate)
	case n.Text == "/" && in.language == Python && (len(right) == 0 || right[0].kind != numberTerm):
		return in.combine(left, right, func(a, b string) string { return joinPath(a, b, true) }).typed(pathType)
	case n.Text == "%" && in.language == Python:
		if in.findsAccesses() {
			in.escape(right, n, 0)
		}
		return in.percent(left, right)
	case n.Text == "in" && slices.ContainsFunc(right, in.isEnvironment):
		in.getenv(left, n)
	}
	return unknown()
}

const (
	pathType = "pathlib.Path()"
	// handleType is a file that is already open, or a buffer: using it is no new access.
	handleType = "handle"
)

// assign stores v in a name, a member or a pattern.
func (in *interpreter) assign(target *syntax.Node, v value, s *scope, declare bool) {
	switch target.Kind {
	case syntax.Name:
		holder, outside := s.find(target.Text)
		switch {
		case declare || holder == nil || in.language == Python && !slices.Contains(s.outer, target.Text):
			in.set(s, target.Text, v)
		case outside: // other calls may come before or after this one
			in.set(holder, target.Text, holder.names[target.Text].or(v))
		default:
			in.set(holder, target.Text, v)
		}
	case syntax.Assign:
		in.assign(target.Kids[0], v.or(in.evaluate(target.Kids[1], s)), s, declare)
	case syntax.List:
		for i, element := range target.Kids {
			if in.findsAccesses() {
				i += len(target.Text)
			}
			in.assign(element, in.index(v, value{{kind: numberTerm, text: strconv.Itoa(i)}}, target), s, declare)
		}
	case syntax.Object:
		for _, pair := range target.Kids {
			if pair.Kind == syntax.Pair {
				in.assign(pair.Kids[0], in.member(v, pair.Text, pair), s, declare)
			} else {
				in.assign(pair, v, s, declare)
			}
		}
	case syntax.Spread:
		in.escape(v, target, 0)
		in.assign(target.Kids[0], unknown(), s, declare)
	default:
		in.store(target, v, s, permission.Write)
	}
}

// store writes or deletes a member.
func (in *interpreter) store(target *syntax.Node, v value, s *scope, level permission.Level) {
	if target.Kind != syntax.Member && target.Kind != syntax.Index {
		in.evaluate(target, s)
		return
	}
	owners, keys := in.evaluate(target.Kids[0], s), text(target.Text)
	if target.Kind == syntax.Index {
		keys = in.evaluate(target.Kids[1], s)
	}
	for _, owner := range owners {
		for _, key := range keys.orUnknown() {
			switch {
			case in.isEnvironment(owner):
				in.site(target).variable(level, key.text)
			case owner.kind == objectTerm:
				owner.set(key.text, owner.fields[key.text].or(v))
			case owner.kind == listTerm:
				owner.push(v)
			default:
				in.escape(v, target, 0)
			}
		}
	}
}
