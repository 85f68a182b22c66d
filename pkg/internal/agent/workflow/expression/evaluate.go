package expression

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Chance says whether the sender of an event can bring something about.
type Chance int

// The chances, in rising order.
const (
	Never Chance = iota
	// Perhaps depends on what a step computes.
	Perhaps
	Surely
)

// Value is what is known of a value.
type Value struct {
	// True and False are the chances that it counts as either.
	True, False Chance

	// known is the value itself, or nil.
	known *document.Node
	// ours marks what the repository sets, and theirs an outsider's name. The two are never equal.
	ours, theirs bool
	// filled marks a value that is not known, but is not empty.
	filled bool
}

// The values that are not known.
var (
	// Free is whatever the sender needs it to be.
	Free = Value{True: Surely, False: Surely}
	// Ours is set by the repository: it may equal any literal, but no outsider's name.
	Ours = Value{True: Surely, False: Surely, ours: true}
	// Computed is the output of a step, and Filled one that is taken not to be empty.
	Computed = Value{True: Perhaps, False: Perhaps}
	Filled   = Value{True: Perhaps, False: Perhaps, filled: true}
)

// Null is the value of what an event does not have.
var Null = known(&document.Node{})

// Text returns a known string.
func Text(text string) Value { return known(&document.Node{Kind: document.String, Text: text}) }

// Bool returns a known boolean.
func Bool(truth bool) Value {
	return known(&document.Node{Kind: document.Bool, Text: strconv.FormatBool(truth)})
}

// Theirs returns the name of an outsider, or of an outsider's fork.
func Theirs(name string) Value {
	value := Text(name)
	value.theirs = true
	return value
}

// Scalar returns a value that a workflow spells out.
func Scalar(node *document.Node) Value { return known(node) }

// AsText returns the value as an output or a variable holds it.
func (v Value) AsText() Value {
	if v.known == nil || v.known.Is(document.String) {
		return v
	}
	return Text(textOf(v.known))
}

func known(node *document.Node) Value {
	truth := node.Text != ""
	if !node.Is(document.String) {
		truth = numberOf(node) != 0
	}
	if truth {
		return Value{known: node, True: Surely}
	}
	return Value{known: node, False: Surely}
}

// Evaluate returns the expression's value. lookUp gives that of each of its References.
func (e Expression) Evaluate(lookUp func(path string) Value) Value { return evaluate(e.node, lookUp) }

func evaluate(node actionlint.ExprNode, lookUp func(string) Value) Value {
	if path, isPath := pathOf(node); isPath {
		return lookUp(path)
	}
	of := func(operand actionlint.ExprNode) Value { return evaluate(operand, lookUp) }
	switch node := node.(type) {
	case *actionlint.NullNode:
		return Null
	case *actionlint.BoolNode:
		return Bool(node.Value)
	case *actionlint.StringNode:
		return Text(node.Value)
	case *actionlint.IntNode:
		return known(&document.Node{Kind: document.Number, Text: strconv.Itoa(node.Value)})
	case *actionlint.ObjectDerefNode:
		return unknownLike(of(node.Receiver))
	case *actionlint.NotOpNode:
		return not(of(node.Operand))
	case *actionlint.LogicalOpNode:
		if node.Kind == actionlint.LogicalOpNodeKindAnd {
			return and(of(node.Left), of(node.Right))
		}
		return or(of(node.Left), of(node.Right))
	case *actionlint.CompareOpNode:
		return compare(node.Kind, of(node.Left), of(node.Right))
	case *actionlint.FuncCallNode:
		return call(strings.ToLower(node.Callee), collect.Map(node.Args, of))
	}
	return Free
}

func outcome(ifTrue, ifFalse Chance) Value {
	if ifTrue == Never || ifFalse == Never {
		return Bool(ifFalse == Never)
	}
	return Value{True: ifTrue, False: ifFalse}
}

func not(v Value) Value { return outcome(v.False, v.True) }

// Like JavaScript's, these operators give one of their operands.
func and(a, b Value) Value {
	switch {
	case a.True == Never:
		return a
	case a.False == Never:
		return b
	case b.True == Never:
		return Bool(false)
	}
	return Value{True: min(a.True, b.True), False: max(a.False, b.False)}
}

func or(a, b Value) Value {
	switch {
	case a.False == Never:
		return a
	case a.True == Never:
		return b
	}
	return Value{True: max(a.True, b.True), False: min(a.False, b.False), ours: a.ours && (b.ours || b.known != nil && !b.theirs)}
}

// unknownLike returns a value that is made from others, and so is as much in doubt as they are.
func unknownLike(from ...Value) Value {
	switch {
	case slices.ContainsFunc(from, func(v Value) bool { return v.True == Perhaps || v.False == Perhaps }):
		return Computed
	case len(from) == 1 && from[0].ours:
		return Ours
	}
	return Free
}

func compare(kind actionlint.CompareOpNodeKind, a, b Value) Value {
	if !kind.IsEqualityOp() {
		return unknownLike(a, b)
	}
	same := test(a, b, equal)
	if a.filled && b.True == Never {
		same = Bool(false)
	}
	if kind == actionlint.CompareOpNodeKindNotEq {
		return not(same)
	}
	return same
}

// test applies a comparison where both sides are known.
func test(a, b Value, holds func(a, b *document.Node) bool) Value {
	switch {
	case a.known != nil && b.known != nil:
		return Bool(holds(a.known, b.known))
	case a.ours && b.theirs, a.theirs && b.ours:
		return Bool(false)
	}
	return unknownLike(a, b)
}

func equal(a, b *document.Node) bool {
	if a.Is(document.String) && b.Is(document.String) {
		return strings.EqualFold(a.Text, b.Text)
	}
	return numberOf(a) == numberOf(b)
}

// numberOf converts as GitHub does where two types differ.
func numberOf(node *document.Node) float64 {
	switch {
	case node.IsTrue():
		return 1
	case node.Is(document.Null), node.Is(document.Bool), node.Is(document.String) && node.Text == "":
		return 0
	}
	if number, err := strconv.ParseFloat(node.Text, 64); err == nil {
		return number
	}
	return math.NaN()
}

func textOf(node *document.Node) string {
	if node.Is(document.Null) {
		return ""
	}
	return node.Text
}

var textTests = map[string]func(whole, part string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}

func call(name string, args []Value) Value {
	if holds := textTests[name]; holds != nil && len(args) == 2 {
		return test(args[0], args[1], func(whole, part *document.Node) bool {
			if whole.Is(document.Array) {
				return slices.ContainsFunc(whole.Items, func(element *document.Node) bool { return equal(element, part) })
			}
			return holds(strings.ToLower(textOf(whole)), strings.ToLower(textOf(part)))
		})
	}
	if name == "fromjson" && len(args) == 1 && args[0].known != nil {
		if parsed, err := document.ParseJSON("", []byte(args[0].known.Text), document.JSONC); err == nil {
			return known(parsed.Root)
		}
	}
	if name == "format" && len(args) == 2 && args[0].known != nil && args[1].theirs {
		return Theirs(strings.ReplaceAll(args[0].known.Text, "{0}", args[1].known.Text))
	}
	return unknownLike(args...)
}
