package syntax

import "github.com/permgate/permgate/pkg/internal/lib/wordlist"

// maxTypeTokens bounds the look-ahead that tells f<T>(x) from a comparison.
const maxTypeTokens = 64

// skipJavaScriptSuffix passes over what follows an operand and leaves its value alone.
func (p *parser) skipJavaScriptSuffix() bool {
	switch start := p.at; {
	case p.peek(0).startsLine:
		return false
	case p.accept("!", "++", "--"):
		return true
	case p.accept("as", "satisfies"):
		p.skipType()
		return true
	default:
		p.skipTypeArguments()
		if !p.peek(0).opens("(") {
			p.at = start
		}
		return p.at > start
	}
}

// skipTypeArguments passes over <...> where that can be a list of types.
func (p *parser) skipTypeArguments() {
	if !p.peek(0).is("<") {
		return
	}
	for ahead, depth := 0, 0; ahead < maxTypeTokens; ahead++ {
		switch t := p.peek(ahead); {
		case t.is("<"):
			depth++
		case t.is(">") || t.is(">>") || t.is(">>>"):
			depth -= len(t.text)
			if depth <= 0 {
				p.at += ahead + 1
				return
			}
		case t.opens("(") && ahead > 0 && p.peek(ahead-1).kind == nameToken && !p.peek(ahead+1).is("=>"),
			t.kind == endToken, t.kind == operatorToken && !wordlist.Has(", . | & = => ? :", t.text):
			return
		}
	}
}

func (p *parser) skipAnnotation() {
	p.accept("?", "!")
	if p.accept(":") {
		p.skipType()
	}
}

func (p *parser) skipType() {
	for start, more := p.at, true; more && p.at-start < maxTypeTokens; {
		for p.accept("|", "&", "typeof", "keyof", "readonly", "new", "asserts") {
			continue
		}
		p.skipTypeArguments()
		if p.peek(0).kind == operatorToken {
			return
		}
		function := p.next().opens("(")
		p.skipTypeArguments()
		for p.peek(0).opens("[") && !p.peek(0).startsLine {
			p.at++
		}
		more = p.accept(".", "|", "&", "is") || function && p.accept("=>")
	}
}

// skipTypeDeclaration passes over an interface or a type alias.
func (p *parser) skipTypeDeclaration() bool {
	if name := p.peek(1); name.kind != nameToken || name.startsLine || name.is("in") || name.is("instanceof") {
		return false
	}
	switch {
	case p.accept("interface"):
		for !p.done() && !p.next().opens("{") {
			p.skipTypeArguments()
		}
	case p.accept("type"):
		p.at++
		p.skipTypeArguments()
		if p.accept("=") {
			p.skipType()
		}
	default:
		return false
	}
	return true
}

// skipModifiers passes over the keywords before a member's or a parameter's name.
func (p *parser) skipModifiers() {
	for after := p.peek(1); after.kind == nameToken || after.is("*") || after.opens("[") || after.opens("{"); after = p.peek(1) {
		if !wordlist.Has("async get set static public private protected readonly abstract override declare *", p.peek(0).text) {
			return
		}
		p.at++
	}
}
