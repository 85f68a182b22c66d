// Package expression reads the ${{ }} expressions of GitHub Actions, and evaluates them as far as their inputs are known.
package expression

import (
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

const (
	opening, closing = "${{", "}}"
	// maxBytes is GitHub's own limit. It also bounds the parser's recursion.
	maxBytes = 21000
)

// Expression is what stands between ${{ and }}.
type Expression struct {
	// Text has its white space collapsed.
	Text string
	// node is nil where the text does not parse.
	node actionlint.ExprNode
}

// Parse reads an expression without its braces. One that does not parse may have any value.
func Parse(source string) Expression {
	parsed := Expression{Text: strings.Join(strings.Fields(source), " ")}
	if len(source) <= maxBytes {
		if node, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + closing)); err == nil {
			parsed.node = node
		}
	}
	return parsed
}

func (e Expression) String() string { return opening + " " + e.Text + " " + closing }

// Found is an expression with its range in a text, braces included.
type Found struct {
	Expression
	Start, End int
}

// In returns the expressions of a text.
func In(text string) []Found {
	var all []Found
	for from := 0; ; {
		at := strings.Index(text[from:], opening)
		if at < 0 {
			return all
		}
		start := from + at
		end, quoted := start, false
		for ; end < len(text) && (quoted || !strings.HasPrefix(text[end:], closing)); end++ {
			quoted = quoted != (text[end] == '\'')
		}
		from = min(end+len(closing), len(text))
		all = append(all, Found{Parse(text[start+len(opening) : end]), start, from})
	}
}

// Whole returns the expression that is all of a text.
func Whole(text string) (Expression, bool) {
	text = strings.TrimSpace(text)
	if all := In(text); len(all) == 1 && all[0].Start == 0 && all[0].End == len(text) {
		return all[0].Expression, true
	}
	return Expression{}, false
}

// Condition reads an if. Text around its braces makes it a string, which is always true.
func Condition(text string) Expression {
	if whole, isWhole := Whole(text); isWhole {
		return whole
	}
	if strings.Contains(text, opening) || strings.TrimSpace(text) == "" {
		return Parse("true")
	}
	return Parse(text)
}

// pathOf spells a reference such as github.event['issue'].number with dots, in lower case.
func pathOf(node actionlint.ExprNode) (string, bool) {
	var owner actionlint.ExprNode
	name := "*"
	switch node := node.(type) {
	case *actionlint.VariableNode:
		return node.Name, true
	case *actionlint.ObjectDerefNode:
		owner, name = node.Receiver, node.Property
	case *actionlint.ArrayDerefNode:
		owner = node.Receiver
	case *actionlint.IndexAccessNode:
		owner = node.Operand
		switch index := node.Index.(type) {
		case *actionlint.StringNode:
			name = strings.ToLower(index.Value)
		case *actionlint.IntNode:
			name = strconv.Itoa(index.Value)
		}
	default:
		return "", false
	}
	path, isPath := pathOf(owner)
	return path + "." + name, isPath
}

func (e Expression) visit(visit func(node, parent actionlint.ExprNode)) {
	if e.node == nil {
		return
	}
	actionlint.VisitExprNode(e.node, func(node, parent actionlint.ExprNode, entering bool) {
		if entering {
			visit(node, parent)
		}
	})
}

// References returns the paths that the expression reads, such as "secrets.token".
func (e Expression) References() []string {
	var paths []string
	e.visit(func(node, parent actionlint.ExprNode) {
		_, goesOn := pathOf(parent)
		if access, isAccess := parent.(*actionlint.IndexAccessNode); isAccess && access.Index == node {
			goesOn = false
		}
		if path, isPath := pathOf(node); isPath && !goesOn {
			paths = append(paths, path)
		}
	})
	return paths
}

// Literals returns the expression's strings.
func (e Expression) Literals() []string {
	var literals []string
	e.visit(func(node, _ actionlint.ExprNode) {
		if literal, isLiteral := node.(*actionlint.StringNode); isLiteral {
			literals = append(literals, literal.Value)
		}
	})
	return literals
}

// OutlivesSkips reports whether a condition lets its job run although a job that it needs did not.
func (e Expression) OutlivesSkips() (outlives bool) {
	e.visit(func(node, _ actionlint.ExprNode) {
		if call, isCall := node.(*actionlint.FuncCallNode); isCall && len(call.Args) == 0 {
			outlives = outlives || !strings.EqualFold(call.Callee, "success")
		}
	})
	return outlives
}

// Choice is one side of a ||. It is a reference, or else a literal.
type Choice struct{ Path, Literal string }

// Choices returns the sides of "a || b || 'c'", or nil for an expression of any other form.
func (e Expression) Choices() []Choice { return choicesOf(e.node) }

func choicesOf(node actionlint.ExprNode) []Choice {
	if path, isPath := pathOf(node); isPath {
		return []Choice{{Path: path}}
	}
	switch node := node.(type) {
	case *actionlint.StringNode:
		return []Choice{{Literal: node.Value}}
	case *actionlint.IntNode:
		return []Choice{{Literal: strconv.Itoa(node.Value)}}
	case *actionlint.LogicalOpNode:
		left, right := choicesOf(node.Left), choicesOf(node.Right)
		if node.Kind == actionlint.LogicalOpNodeKindOr && left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// IsTest reports whether the expression gives only true or false.
func (e Expression) IsTest() bool {
	switch e.node.(type) {
	case *actionlint.CompareOpNode, *actionlint.NotOpNode, *actionlint.BoolNode:
		return true
	}
	return false
}
