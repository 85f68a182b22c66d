package syntax

import (
	"slices"
	"strings"
)

// parser reads the tokens of one group. Both languages share its expressions.
type parser struct {
	*file
	tokens []token
	at     int
}

// file is what the parsers of one source share.
type file struct {
	defects
	python bool
	depth  int
	end    token
}

func (p *parser) done() bool { return p.at >= len(p.tokens) }

func (p *parser) peek(ahead int) *token {
	if p.at+ahead < len(p.tokens) {
		return &p.tokens[p.at+ahead]
	}
	if len(p.tokens) > 0 {
		p.end.offset = p.tokens[len(p.tokens)-1].offset
	}
	return &p.end
}

func (p *parser) next() *token {
	t := p.peek(0)
	p.at = min(p.at+1, len(p.tokens))
	return t
}

// accept takes the next token if it is one of texts.
func (p *parser) accept(texts ...string) bool {
	seen := slices.ContainsFunc(texts, p.peek(0).is)
	if seen {
		p.at++
	}
	return seen
}

// enter takes a group, and returns the parser of what it holds.
func (p *parser) enter() *parser { return p.within(p.next().inner) }

func (p *parser) within(tokens []token) *parser { return &parser{file: p.file, tokens: tokens} }

// descend counts a level of recursion, which the caller ends with ascend. At
// the limit it drops a token instead, so that parsing still advances.
func (p *parser) descend() bool {
	if p.depth == maxDepth {
		p.report(p.next().offset, "the code nests too deeply")
		return false
	}
	p.depth++
	return true
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) expression() *Node {
	if !p.descend() {
		return node(Opaque, p.peek(0).offset)
	}
	defer p.ascend()
	left := p.operation()
	switch t := p.peek(0); {
	case p.python && p.accept("if"):
		condition := p.operation()
		if !p.accept("else") { // the guard of a case or a comprehension
			return node(Opaque, left.Offset, left, condition)
		}
		return node(Block, left.Offset, condition, node(Either, left.Offset, left, p.expression()))
	case !p.python && p.accept("?"):
		first := p.expression()
		if !p.accept(":") { // an optional parameter of a type
			return node(Opaque, left.Offset, left, first)
		}
		return node(Block, left.Offset, left, node(Either, left.Offset, first, p.expression()))
	case p.accept(":="):
		return node(Declare, left.Offset, left, p.expression())
	case !p.python && isAssignment(t):
		p.at++
		return assignment(left, t.text, p.assigned(t))
	}
	return left
}

// assigned reads the value after one of JavaScript's assignment operators.
func (p *parser) assigned(operator *token) *Node {
	if after := p.peek(0); after.kind == endToken || after.is(";") || after.is("=") {
		p.report(operator.offset, "an assignment has no value")
	}
	return p.expression()
}

func isAssignment(t *token) bool {
	return t.kind == operatorToken && strings.HasSuffix(t.text, "=") && precedence(t, false) == 0
}

func assignment(target *Node, operator string, value *Node) *Node {
	operator = strings.TrimSuffix(operator, "=")
	switch {
	case operator == "":
	case target.Kind != Name && (target.Kind != Member || target.Kids[0].Kind != Name):
		value = node(Opaque, value.Offset, value) // evaluating such a target twice could take exponential time
	default:
		value = combine(operator, target, value)
	}
	return node(Assign, target.Offset, target, value)
}

func combine(operator string, left, right *Node) *Node {
	switch operator {
	case "or", "||", "??":
		return node(Either, left.Offset, left, right)
	case "and", "&&":
		return node(Block, left.Offset, left, node(Branch, right.Offset, right))
	}
	return named(Binary, left.Offset, operator, left, right)
}

// precedence is 0 for what is not a binary operator. Levels that make no
// difference to a path or a command are merged.
func precedence(t *token, python bool) int {
	foreign := []string{"or", "and", "is", "not", "@"} // the other language's operators
	if python {
		foreign = []string{"instanceof"}
	}
	if t.kind != operatorToken && t.kind != nameToken || slices.Contains(foreign, t.text) {
		return 0
	}
	switch t.text {
	case "or", "||", "??":
		return 1
	case "and", "&&":
		return 2
	case "is", "not", "instanceof", "in", "==", "!=", "===", "!==", "<", ">", "<=", ">=":
		return 3
	case "|", "&", "^", "<<", ">>", ">>>":
		return 4
	case "+", "-":
		return 5
	case "@", "*", "/", "%", "//", "**":
		return 6
	}
	return 0
}

// operation reads operands and operators, up to a condition or an assignment.
func (p *parser) operation() *Node { return p.binary(1) }

func (p *parser) binary(lowest int) *Node {
	left := p.unary()
	for {
		level := precedence(p.peek(0), p.python)
		if level < lowest {
			return left
		}
		operator := p.next().text
		if operator == "not" && p.accept("in") {
			operator = "in"
		}
		left = combine(operator, left, p.binary(level+1))
	}
}

func (p *parser) unary() *Node {
	if !p.descend() {
		return node(Opaque, p.peek(0).offset)
	}
	defer p.ascend()
	t := p.peek(0)
	switch {
	case p.accept("await"):
		return p.unary()
	case p.accept("yield"):
		p.accept("from")
		if p.done() {
			return node(Opaque, t.offset)
		}
		return node(Opaque, t.offset, p.expression())
	case p.accept("...", "*", "**"):
		if p.done() || p.peek(0).is(",") {
			return node(Opaque, t.offset)
		}
		return node(Spread, t.offset, p.operation())
	case p.python && p.accept("not"):
		return node(Opaque, t.offset, p.binary(3))
	case !p.python && p.accept("++", "--"):
		counter := p.unary()
		counter.Varies = true
		return node(Opaque, t.offset, counter)
	case p.accept("-", "+", "~"),
		!p.python && p.accept("!", "typeof", "void"):
		return node(Opaque, t.offset, p.unary())
	case !p.python && p.accept("delete"):
		return node(Delete, t.offset, p.unary())
	case !p.python && p.accept("new"):
		made := p.unary()
		if made.Kind == Name || made.Kind == Member && made.Kids[0].Kind == Name {
			return node(Call, t.offset, made)
		}
		return made
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(left *Node) *Node {
	for left.Kind != Function || p.peek(0).opens("(") && !p.peek(0).startsLine {
		switch t := p.peek(0); {
		case p.accept(".", "?."):
			if p.peek(0).kind == nameToken {
				left = named(Member, left.Offset, p.next().text, left)
			}
		case t.opens("("):
			left = node(Call, left.Offset, append([]*Node{left}, p.enter().items()...)...)
		case t.opens("["):
			left = node(Index, left.Offset, left, single(t.offset, p.enter().items()))
		case p.python:
			return left
		case t.kind == templateToken:
			left = node(Call, left.Offset, left, p.primary())
		case !p.skipJavaScriptSuffix():
			return left
		case t.is("++") || t.is("--"):
			left.Varies = true
		}
	}
	return left
}

// single returns the only node, or an unknown value that evaluates them all.
func single(offset int, nodes []*Node) *Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return node(Opaque, offset, nodes...)
}

func (p *parser) primary() *Node {
	if p.python && p.peek(0).is("lambda") {
		return p.lambda()
	}
	if !p.python {
		if made := p.javaScriptCallable(); made != nil {
			return made
		}
	}
	switch t := p.peek(0); t.kind {
	case nameToken:
		p.at++
		if t.text == "None" || t.text == "null" || t.text == "undefined" {
			return node(Nothing, t.offset)
		}
		return named(Name, t.offset, t.text)
	case numberToken:
		return named(Number, t.offset, p.next().text)
	case stringToken, templateToken:
		return p.text()
	case groupToken:
		return p.group(p.next())
	case otherToken:
		return node(Opaque, p.next().offset)
	default:
		if p.python {
			p.report(t.offset, "an expression is missing")
		}
		return node(Opaque, t.offset)
	}
}

// text reads a string or template, and in Python those that follow it.
func (p *parser) text() *Node {
	joined := node(Template, p.peek(0).offset)
	for more := true; more; {
		t := p.next()
		if t.kind == stringToken {
			joined.Kids = append(joined.Kids, named(String, t.offset, t.text))
		}
		for i := range t.inner {
			if part := &t.inner[i]; part.kind == stringToken {
				joined.Kids = append(joined.Kids, named(String, part.offset, part.text))
			} else {
				field := single(part.offset, p.within(part.inner).items())
				field.Varies = field.Varies || part.text == formattedField
				joined.Kids = append(joined.Kids, field)
			}
		}
		more = p.python && (p.peek(0).kind == stringToken || p.peek(0).kind == templateToken)
	}
	if len(joined.Kids) == 1 && joined.Kids[0].Kind == String {
		return joined.Kids[0]
	}
	return joined
}

func (p *parser) group(t *token) *Node {
	inner := p.within(t.inner)
	if t.opens("{") && !p.python {
		return node(Object, t.offset, inner.members(false)...)
	}
	items := inner.items()
	switch {
	case len(items) == 1 && items[0].Kind == Scope: // a comprehension
		return items[0]
	case t.opens("{") && (len(items) == 0 || items[0].Kind == Pair || items[0].Kind == Spread):
		return node(Object, t.offset, items...)
	case t.opens("(") && (!p.python || len(items) == 1 && !t.inner[len(t.inner)-1].is(",")):
		return node(Block, t.offset, items...)
	}
	skipped := slices.IndexFunc(t.inner, func(first token) bool { return !first.is(",") })
	return named(List, t.offset, strings.Repeat(",", max(skipped, 0)), items...)
}

// items reads a comma-separated list to the end of the group, passing over what it does not understand.
func (p *parser) items() []*Node {
	var items []*Node
	for !p.done() {
		start := p.at
		switch {
		case p.accept(",", ":"):
		case p.python:
			items = append(items, p.pythonItem())
		default:
			items = append(items, p.expression())
		}
		p.at = max(p.at, start+1) // always advance
	}
	return items
}
