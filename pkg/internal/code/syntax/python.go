package syntax

import (
	"slices"
	"strings"
)

// Python parses source. The tree is whole apart from what the error, if any, made unreadable.
func Python(source string) (*Node, *Error) {
	f := &file{python: true}
	lexer := pythonLexer{defects: &f.defects, source: source}
	lexer.skip("\uFEFF")
	p := &parser{file: f, tokens: lexer.tokens()}
	return node(Block, 0, p.suite(-1)...), f.first
}

// suite reads the lines that are indented further than outer.
func (p *parser) suite(outer int32) []*Node {
	if !p.descend() {
		return nil
	}
	defer p.ascend()
	var body []*Node
	for !p.done() && p.peek(0).indent > outer {
		start := p.at
		for p.at++; !p.done() && !p.peek(0).startsLine; {
			p.at++
		}
		line := p.within(p.tokens[start:p.at])
		if compound := line.compound(p); compound != nil {
			body = append(body, compound)
		} else {
			body = append(body, line.simpleStatements()...)
		}
	}
	return body
}

// compound reads a line that opens a block, and takes the block from rest. It returns nil for any other line.
func (p *parser) compound(rest *parser) *Node {
	first := p.peek(0)
	body := func() []*Node {
		if !p.accept(":") {
			p.report(p.peek(0).offset, "a colon is missing")
		}
		if !p.done() {
			return p.simpleStatements()
		}
		return rest.suite(first.indent)
	}
	p.accept("async")
	switch {
	case p.accept("def"):
		name := p.next()
		if p.peek(0).opens("[") {
			p.at++
		}
		parameters := p.enter().pythonParameters(true)
		if p.accept("->") {
			p.expression()
		}
		return declare(name, node(Function, first.offset, parameters, node(Block, first.offset, body()...)))
	case p.accept("class"):
		name := p.peek(0)
		bases := p.expression()
		if bases.Kind == Call {
			bases = node(Opaque, bases.Offset, bases.Kids[1:]...)
		}
		return node(Block, first.offset, bases, declare(name, node(Class, first.offset, body()...)))
	case p.accept("for"):
		each := p.forClause(p.tuple)
		return node(Branch, first.offset, append([]*Node{each}, body()...)...)
	case p.accept("with"):
		return node(Block, first.offset, append(p.header(), body()...)...)
	case p.accept("if", "elif", "else", "while", "try", "except", "finally") || p.acceptSoftKeyword():
		return node(Block, first.offset, append(p.header(), node(Branch, first.offset, body()...))...)
	}
	return nil
}

// acceptSoftKeyword takes match or case where it opens a block and is not a variable.
func (p *parser) acceptSoftKeyword() bool {
	after := p.peek(1)
	if after.is(":") || after.is(".") || after.is(",") || isAssignment(after) {
		return false
	}
	hasColon := slices.ContainsFunc(p.tokens, func(t token) bool { return t.is(":") })
	return hasColon && p.accept("match", "case")
}

// header reads the expressions before a block's colon.
func (p *parser) header() []*Node {
	var items []*Node
	for !p.done() && !p.peek(0).is(":") {
		start := p.at
		if !p.accept(",") {
			items = append(items, p.alias(p.expression()))
		}
		p.at = max(p.at, start+1) // always advance
	}
	return items
}

func (p *parser) alias(value *Node) *Node {
	if p.accept("as") {
		return node(Declare, value.Offset, p.unary(), value)
	}
	return value
}

func declare(name *token, value *Node) *Node {
	return node(Declare, name.offset, named(Name, name.offset, name.text), value)
}

// forClause reads "targets in", and then what is iterated.
func (p *parser) forClause(iterated func() *Node) *Node {
	name := func() *Node {
		if offset := p.peek(0).offset; p.accept("*") {
			return node(Spread, offset, p.unary())
		}
		return p.unary()
	}
	target := name()
	if p.peek(0).is(",") {
		target = node(List, target.Offset, target)
		for p.accept(",") && !p.peek(0).is("in") {
			target.Kids = append(target.Kids, name())
		}
	}
	p.accept("in")
	return node(Declare, target.Offset, target, node(Element, target.Offset, iterated()))
}

func (p *parser) simpleStatements() []*Node {
	var body []*Node
	for !p.done() {
		start := p.at
		body = append(body, p.simpleStatement())
		if !p.done() && !p.accept(";") {
			p.report(p.peek(0).offset, "the statement is not valid Python")
		}
		p.at = max(p.at, start+1) // always advance
	}
	return body
}

func (p *parser) endsStatement() bool { return p.done() || p.peek(0).is(";") }

func (p *parser) simpleStatement() *Node {
	offset := p.peek(0).offset
	switch {
	case p.accept("import"):
		return p.imports("")
	case p.accept("from"):
		module := p.dottedName()
		p.accept("import")
		if p.accept("*") {
			return named(ImportAll, offset, module)
		}
		if !strings.HasSuffix(module, ".") {
			module += "."
		}
		if p.peek(0).opens("(") {
			return p.enter().imports(module)
		}
		return p.imports(module)
	case p.accept("return"):
		if p.endsStatement() {
			return node(Opaque, offset)
		}
		return node(Return, offset, p.tuple())
	case p.accept("del"):
		return node(Delete, offset, p.tuple())
	case p.accept("global", "nonlocal"):
		names := p.tuple()
		return node(Outer, offset, append([]*Node{names}, names.Kids...)...)
	case p.accept("raise", "assert", "@"):
		evaluated := node(Opaque, offset)
		for more := !p.endsStatement(); more; more = p.accept("from") {
			evaluated.Kids = append(evaluated.Kids, p.tuple())
		}
		return evaluated
	case p.peek(0).is("type") && p.peek(1).kind == nameToken && precedence(p.peek(1), true) == 0 && !p.peek(1).is("if"):
		p.at++
	}
	return p.assignments()
}

func (p *parser) assignments() *Node {
	sides := []*Node{p.tuple()}
	if p.accept(":") {
		p.expression()
	}
	for p.accept("=") {
		sides = append(sides, p.tuple())
	}
	if isAssignment(p.peek(0)) {
		return assignment(sides[0], p.next().text, p.tuple())
	}
	value := sides[len(sides)-1]
	for _, target := range sides[:len(sides)-1] {
		value = node(Assign, target.Offset, target, value)
	}
	return value
}

func (p *parser) tuple() *Node {
	first := p.expression()
	if !p.peek(0).is(",") {
		return first
	}
	list := node(List, first.Offset, first)
	for p.accept(",") && !p.endsStatement() && !p.peek(0).is("=") && !p.peek(0).is(":") {
		list.Kids = append(list.Kids, p.expression())
	}
	return list
}

func (p *parser) dottedName() string {
	var name strings.Builder
	for afterDot := true; ; {
		switch t := p.peek(0); {
		case t.is(".") || t.kind == otherToken:
			name.WriteString(t.text)
			afterDot = true
		case afterDot && t.kind == nameToken && !t.is("import"):
			name.WriteString(t.text)
			afterDot = false
		default:
			return name.String()
		}
		p.at++
	}
}

func (p *parser) imports(prefix string) *Node {
	block := node(Block, p.peek(0).offset)
	for more := true; more && !p.done(); more = p.accept(",") {
		offset, name := p.peek(0).offset, p.dottedName()
		local, _, _ := strings.Cut(name, ".")
		if p.accept("as") {
			local = p.next().text
		} else if name != local { // import a.b loads a.b, and names a
			block.Kids, name = append(block.Kids, named(Module, offset, prefix+name)), local
		}
		block.Kids = append(block.Kids, node(Declare, offset, named(Name, offset, local), named(Module, offset, prefix+name)))
	}
	return block
}

func (p *parser) pythonParameters(annotated bool) *Node {
	list := node(List, p.peek(0).offset)
	for !p.done() && (annotated || !p.peek(0).is(":")) {
		rest := p.accept("*", "**")
		t := p.next()
		if t.kind != nameToken {
			continue
		}
		parameter := named(Name, t.offset, t.text)
		if annotated && p.accept(":") {
			parameter.Kids = []*Node{p.expression()}
		}
		if rest {
			parameter = node(Spread, t.offset, parameter)
		} else if p.accept("=") {
			parameter = node(Assign, t.offset, parameter, p.expression())
		}
		list.Kids = append(list.Kids, parameter)
	}
	return list
}

func (p *parser) lambda() *Node {
	offset := p.next().offset
	parameters := p.pythonParameters(false)
	p.accept(":")
	return node(Function, offset, parameters, node(Return, offset, p.expression()))
}

// pythonItem reads an argument, or an element of a list, dictionary, slice or comprehension.
func (p *parser) pythonItem() *Node {
	if t := p.peek(0); t.kind == nameToken && p.peek(1).is("=") {
		p.at += 2
		return named(Pair, t.offset, t.text, p.expression())
	}
	item := p.alias(p.expression())
	if p.accept(":") {
		switch {
		case p.done() || p.peek(0).is(":") || p.peek(0).is(","):
			item = node(Opaque, item.Offset, item)
		case item.Kind == String:
			item = named(Pair, item.Offset, item.Text, p.expression())
		default:
			item = node(Pair, item.Offset, node(Block, item.Offset, item, p.expression()))
		}
	}
	var clauses []*Node
	for {
		switch {
		case p.accept("async"):
		case p.accept("for"):
			clauses = append(clauses, p.forClause(p.operation))
		case clauses == nil:
			return item
		case p.accept("if"):
			clauses = append(clauses, p.operation())
		default:
			return node(Scope, item.Offset, append(clauses, node(List, item.Offset, item))...)
		}
	}
}
