package scan

import (
	"slices"

	bash "mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

// Arithmetic is not computed, and a loop is read once. So a number that code
// changes is unknown, or part_1.txt would be reported for every part.

func isNumber(t term) bool { return t.kind == numberTerm }

// withoutNumbers returns v with its numbers unknown.
func withoutNumbers(v value) value {
	if !slices.ContainsFunc(v, isNumber) {
		return v
	}
	return v.each(func(t term) value {
		if isNumber(t) {
			return unknown()
		}
		return value{t}
	})
}

// plus joins two values as text, unless + may be adding numbers.
func (in *interpreter) plus(left, right value) value {
	mayBeNumber := func(t term) bool { return isNumber(t) || isOpaque(t.text) }
	if in.findsAccesses() && slices.ContainsFunc(left, mayBeNumber) {
		left, right = withoutNumbers(left), withoutNumbers(right)
	}
	return in.combine(left, right, concatenate)
}

// formatted returns what a format such as 03d makes of v.
func (in *interpreter) formatted(v value, format string) value {
	if in.findsAccesses() && format != "" {
		return withoutNumbers(v)
	}
	return v
}

// countersIn returns the names of the variables and fields whose numbers vary.
func countersIn(tree *syntax.Node) map[string]bool {
	counters := map[string]bool{}
	for n := range tree.All() {
		switch {
		case n.Varies:
			counters[n.Text] = true
		case (n.Kind == syntax.Assign || n.Kind == syntax.Declare) && n.Kids[1].Kind == syntax.Binary:
			counters[n.Kids[0].Text] = true
		}
	}
	delete(counters, "")
	return counters
}

// noteCounters finds the variables that a shell script's arithmetic sets.
func (sh *shellScanner) noteCounters(statement *bash.Stmt) {
	note := func(operand bash.ArithmExpr) {
		if name, isWord := operand.(*bash.Word); isWord {
			sh.counters[name.Lit()] = true
		}
	}
	bash.Walk(statement, func(n bash.Node) bool {
		switch n := n.(type) {
		case *bash.UnaryArithm:
			note(n.X)
		case *bash.BinaryArithm:
			if slices.Contains([]bash.BinAritOperator{bash.Assgn, bash.AddAssgn, bash.SubAssgn, bash.MulAssgn, bash.QuoAssgn}, n.Op) {
				note(n.X)
			}
		case *bash.Assign:
			if n.Name != nil && n.Value != nil && slices.ContainsFunc(n.Value.Parts, isArithmetic) {
				sh.counters[n.Name.Value] = true
			}
		}
		return true
	})
}

func isArithmetic(part bash.WordPart) bool {
	if quoted, is := part.(*bash.DblQuoted); is {
		return slices.ContainsFunc(quoted.Parts, isArithmetic)
	}
	_, is := part.(*bash.ArithmExp)
	return is
}
