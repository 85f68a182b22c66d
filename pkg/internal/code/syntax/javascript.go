package syntax

// JavaScript parses source as JavaScript or TypeScript. The tree is whole apart
// from what the error, if any, made unreadable.
func JavaScript(source string) (*Node, *Error) {
	f := &file{}
	p := &parser{file: f, tokens: javaScriptTokens(source, &f.defects)}
	return p.statements(), f.first
}

// statements reads to the end of the group, and moves function declarations and imports to the front.
func (p *parser) statements() *Node {
	var hoisted, body []*Node
	offset := p.peek(0).offset
	for !p.done() {
		start := p.at
		switch statement := p.statement(); {
		case statement.Kind == Declare && (statement.Kids[1].Kind == Function || statement.Kids[1].Kind == Module):
			hoisted = append(hoisted, statement)
		case statement.Kind != Opaque || len(statement.Kids) > 0:
			body = append(body, statement)
		}
		p.at = max(p.at, start+1) // always advance
	}
	return node(Scope, offset, append(hoisted, body...)...)
}

func (p *parser) statement() *Node {
	t := p.peek(0)
	if !p.descend() {
		return node(Opaque, t.offset)
	}
	defer p.ascend()
	switch after := p.peek(1); {
	case t.opens("{"):
		return p.enter().statements()
	case t.kind != nameToken:
	case t.is("import") && !after.opens("(") && !after.is("."):
		return p.importDeclaration()
	case t.is("export") && p.exportsFromModule():
		for !p.next().is("from") || p.peek(0).kind != stringToken {
			continue
		}
		return named(Module, t.offset, p.next().text)
	case t.is("export") && after.is("default"):
		p.at += 2
		return p.statement()
	case p.skipTypeDeclaration():
		return node(Opaque, t.offset)
	case p.accept("export", "do", "throw"):
		return p.statement()
	case p.acceptDeclarator():
		return p.declarations()
	case p.accept("return"):
		if p.peek(0).startsLine {
			return node(Opaque, t.offset)
		}
		return node(Return, t.offset, p.expression())
	case p.accept("else", "try", "finally"):
		return node(Branch, t.offset, p.statement())
	case p.accept("case"):
		return p.expression()
	case p.accept("catch"):
		caught := node(Scope, t.offset)
		if p.peek(0).opens("(") {
			caught.Kids = append(caught.Kids, p.enter().declarations())
		}
		caught.Kids = append(caught.Kids, p.statement())
		return node(Branch, t.offset, caught)
	case p.accept("for"):
		p.accept("await")
		head := p.enter().statements()
		head.Kids = append(head.Kids, node(Branch, t.offset, p.statement()))
		return head
	case after.opens("(") && p.accept("if", "while", "switch"):
		return node(Block, t.offset, p.group(p.next()), node(Branch, t.offset, p.statement()))
	case t.is("function") || t.is("class") || t.is("async") && after.is("function"):
		if made := p.javaScriptCallable(); made != nil {
			return node(Declare, t.offset, named(Name, t.offset, made.Text), made)
		}
	}
	value := p.expression()
	if p.accept("of") {
		return node(Assign, t.offset, value, node(Element, t.offset, p.expression()))
	}
	return value
}

// exportsFromModule reports whether an export is of the form export * from "x" or export {a} from "x".
func (p *parser) exportsFromModule() bool {
	at := 1
	if p.peek(at).is("type") {
		at++
	}
	switch {
	case p.peek(at).is("*") && p.peek(at+1).is("as"):
		at += 2
	case !p.peek(at).is("*") && !p.peek(at).opens("{"):
		return false
	}
	return p.peek(at+1).is("from") && p.peek(at+2).kind == stringToken
}

func (p *parser) acceptDeclarator() bool {
	if after := p.peek(1); after.kind != nameToken && !after.opens("{") && !after.opens("[") {
		if p.peek(0).is("const") {
			p.report(after.offset, "a declaration has no name")
		}
		return false
	}
	return p.accept("const", "let", "var", "using")
}

func (p *parser) declarations() *Node {
	block := node(Block, p.peek(0).offset)
	for more := true; more; more = p.accept(",") {
		target := p.pattern()
		value := node(Nothing, target.Offset)
		switch t := p.peek(0); {
		case p.accept("="):
			value = p.assigned(t)
		case p.accept("of"):
			value = node(Element, target.Offset, p.expression())
		case p.accept("in"):
			value = node(Opaque, target.Offset, node(Element, target.Offset, p.expression()))
		}
		block.Kids = append(block.Kids, node(Declare, target.Offset, target, value))
	}
	return block
}

// pattern reads a name or a destructuring pattern, and passes over its type.
func (p *parser) pattern() *Node {
	t := p.next()
	target := named(Name, t.offset, t.text)
	if t.kind == groupToken {
		target = p.group(t)
	}
	p.skipAnnotation()
	return target
}

func (p *parser) importDeclaration() *Node {
	offset := p.next().offset
	pattern := node(Object, offset) // its key "default" stands for the module itself
	for !p.done() && p.peek(0).kind != stringToken && !p.peek(0).is(";") {
		switch t := p.next(); {
		case t.opens("{"):
			for names := p.within(t.inner); !names.done(); names.accept(",") {
				if names.peek(1).kind == nameToken && !names.peek(1).is("as") {
					names.accept("type")
				}
				imported := names.next()
				local := imported
				if names.accept("as") {
					local = names.next()
				}
				pattern.Kids = append(pattern.Kids, named(Pair, offset, imported.text, named(Name, offset, local.text)))
			}
		case t.kind == nameToken && p.accept("="): // TypeScript's import x = require("x")
			return declare(t, p.expression())
		case t.kind == nameToken && !t.is("from") && !t.is("as") && !t.is("type"):
			pattern.Kids = append(pattern.Kids, named(Pair, offset, "default", named(Name, offset, t.text)))
		}
	}
	return node(Declare, offset, pattern, named(Module, offset, p.next().text))
}

// javaScriptCallable reads a function, an arrow function or a class, or returns nil and reads nothing.
func (p *parser) javaScriptCallable() *Node {
	start, offset := p.at, p.peek(0).offset
	if !p.peek(1).is("=>") {
		p.accept("async")
	}
	switch {
	case p.accept("function"):
		p.accept("*")
		name := ""
		if p.peek(0).kind == nameToken {
			name = p.next().text
		}
		made := p.method(offset)
		made.Text = name
		return made
	case p.peek(0).is("class") && (p.peek(1).kind == nameToken || p.peek(1).opens("{")):
		p.at++
		class := named(Class, offset, p.peek(0).text)
		for p.skipTypeArguments(); !p.done() && !p.peek(0).opens("{"); p.skipTypeArguments() {
			if p.accept("extends") {
				class.Kids = append(class.Kids, p.postfix(p.pattern()))
			} else {
				p.at++
			}
		}
		class.Kids = append(class.Kids, p.enter().members(true)...)
		return class
	}
	p.skipTypeArguments()
	head := p.next()
	if head.opens("(") && p.accept(":") {
		p.skipType()
	}
	if head.kind != nameToken && !head.opens("(") || !p.accept("=>") {
		p.at = start
		return nil
	}
	parameters := node(List, offset, named(Name, head.offset, head.text))
	if head.kind == groupToken {
		parameters = p.within(head.inner).parameters()
	}
	if p.peek(0).opens("{") {
		return node(Function, offset, parameters, p.statement())
	}
	return node(Function, offset, parameters, node(Return, offset, p.expression()))
}

// method reads a function from its parameters on. A TypeScript signature has no body.
func (p *parser) method(offset int) *Node {
	p.skipTypeArguments()
	parameters := p.enter().parameters()
	p.skipAnnotation()
	if !p.peek(0).opens("{") {
		return node(Function, offset, parameters, node(Opaque, offset))
	}
	return node(Function, offset, parameters, p.statement())
}

func (p *parser) parameters() *Node {
	list := node(List, p.peek(0).offset)
	for !p.done() {
		p.skipModifiers()
		rest := p.accept("...")
		parameter := p.pattern()
		if rest {
			parameter = node(Spread, parameter.Offset, parameter)
		}
		for !p.done() && !p.accept(",") {
			if p.next().is("=") {
				parameter = node(Assign, parameter.Offset, parameter, p.expression())
			}
		}
		list.Kids = append(list.Kids, parameter)
	}
	return list
}

// members reads an object literal as Pair and Spread nodes, or a class body as Declare nodes.
func (p *parser) members(class bool) []*Node {
	var members []*Node
	for !p.done() {
		if p.peek(0).is("...") || p.accept("@") {
			members = append(members, p.unary())
			continue
		}
		p.skipModifiers()
		key := p.next()
		var value *Node
		switch {
		case key.kind == operatorToken:
			continue
		case key.opens("{"): // a static block
			members = append(members, p.within(key.inner).statements())
			continue
		case key.kind == groupToken && !class:
			members = append(members, node(Pair, key.offset, node(Opaque, key.offset, p.group(key))))
		}
		if class {
			p.skipAnnotation()
		}
		switch {
		case p.peek(0).opens("(") || p.peek(0).is("<"):
			value = p.method(key.offset)
		case p.accept(":") || class && p.accept("="):
			value = p.expression()
		case class:
			continue
		case p.accept("="):
			value = node(Assign, key.offset, named(Name, key.offset, key.text), p.expression())
		default:
			value = named(Name, key.offset, key.text)
		}
		if class {
			members = append(members, declare(key, value))
		} else {
			members = append(members, named(Pair, key.offset, key.text, value))
		}
	}
	return members
}
