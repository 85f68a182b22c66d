package syntax

import "strings"

// pythonLexer follows Python 3.12, where an f-string may hold any expression.
// No pure-Go lexer that is kept up reads those.
type pythonLexer struct {
	*defects
	source string
	at     int
	// fields counts the f-string fields that enclose the position.
	fields int
}

// tokens reads to the end of the source, or of the expression in an f-string's field.
func (l *pythonLexer) tokens() []token {
	out := nester{defects: l.defects}
	lineStart, fresh := l.at, l.fields == 0
	for l.at < len(l.source) {
		c, start := l.source[l.at], l.at
		switch {
		case c == '\n' || c == '\r':
			l.at++
			lineStart, fresh = l.at, l.fields == 0
			continue
		case c == ' ' || c == '\t' || c == '\f':
			l.at++
			continue
		case c == '#':
			l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
			continue
		case l.skip("\\\n") || l.skip("\\\r\n"):
			continue
		case !l.admits(start):
			l.at = len(l.source)
			continue
		case l.fields > 0 && len(out.open) == 0 && (c == '}' || c == ':' || c == '!' && !l.sees("!=")):
			return out.finish()
		case c == ')' || c == ']' || c == '}':
			l.at++
			out.pop(opener(c), start)
			fresh = false
			continue
		}
		t := l.token()
		t.offset, t.startsLine, t.indent = start, fresh, int32(start-lineStart)
		fresh = false
		if t.kind == groupToken {
			out.push(t)
		} else {
			out.add(t)
		}
	}
	return out.finish()
}

func (l *pythonLexer) sees(text string) bool { return strings.HasPrefix(l.source[l.at:], text) }

func (l *pythonLexer) skip(text string) bool {
	seen := l.sees(text)
	if seen {
		l.at += len(text)
	}
	return seen
}

// skipWhile returns the bytes that it passes over.
func (l *pythonLexer) skipWhile(belongs func(byte) bool) string {
	start := l.at
	for l.at < len(l.source) && belongs(l.source[l.at]) {
		l.at++
	}
	return l.source[start:l.at]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *pythonLexer) token() token {
	c, start := l.source[l.at], l.at
	switch {
	case c == '(' || c == '[' || c == '{':
		l.at++
		return token{kind: groupToken, text: l.source[start:l.at]}
	case c == '"' || c == '\'':
		return l.quoted("")
	case isDigit(c) || c == '.' && l.at+1 < len(l.source) && isDigit(l.source[l.at+1]):
		return token{kind: numberToken, text: l.skipWhile(func(c byte) bool { return isWordByte(c) || c == '.' })}
	case isWordByte(c):
		word := l.skipWhile(isWordByte)
		if len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" && (l.sees(`"`) || l.sees("'")) {
			return l.quoted(strings.ToLower(word))
		}
		return token{kind: nameToken, text: word}
	case l.skip("..."):
		return token{kind: otherToken, text: "..."}
	case l.skip("->"):
	case strings.IndexByte("+-*/%&|^~<>=!:@", c) >= 0:
		l.at++
		if strings.IndexByte("*/<>", c) >= 0 {
			l.skip(l.source[start:l.at])
		}
		l.skip("=")
	case c == '.' || c == ',' || c == ';':
		l.at++
	default:
		l.report(start, "a character is not valid in Python")
		l.at++
	}
	return token{kind: operatorToken, text: l.source[start:l.at]}
}

// quoted reads a string from its opening quote.
func (l *pythonLexer) quoted(prefix string) token {
	start := l.at
	quote := l.source[start : start+1]
	if l.sees(`"""`) || l.sees(`'''`) {
		quote = l.source[start : start+3]
	}
	l.at += len(quote)
	raw, formatted := strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")
	var parts []token
	from := l.at
	literal := func(end int) token {
		text := l.source[from:end]
		if !raw {
			text = unescape(text, true)
		}
		return token{kind: stringToken, offset: from, text: text}
	}
	for !l.sees(quote) {
		switch {
		case l.at == len(l.source) || len(quote) == 1 && l.sees("\n"):
			l.report(start, "a string is never closed")
			quote = ""
		case l.skip("\\\r\n"):
		case formatted && !raw && l.skip(`\N{`):
		case l.skip(`\`):
			if l.at < len(l.source) && (!formatted || !l.sees("{") && !l.sees("}")) {
				l.at++
			}
		case formatted && (l.skip("{{") || l.skip("}}")):
			parts, from = append(parts, literal(l.at-1)), l.at
		case formatted && l.skip("{"):
			parts = append(parts, literal(l.at-1))
			parts = append(parts, l.field(quote))
			from = l.at
		default:
			l.at++
		}
	}
	last := literal(l.at)
	l.at += len(quote)
	if parts == nil {
		return last
	}
	return token{kind: templateToken, inner: append(parts, last)}
}

// formattedField is the text of an f-string's field that has a format, as {n:03} does.
const formattedField = ":"

// field reads an f-string's field after its opening brace.
func (l *pythonLexer) field(quote string) token {
	group := token{kind: groupToken, text: "(", offset: l.at}
	if l.fields == maxNesting {
		l.report(l.at, "f-strings nest too deeply")
		return group
	}
	l.fields++
	defer func() { l.fields-- }()
	group.inner = l.tokens()
	if n := len(group.inner); n > 0 && group.inner[n-1].is("=") {
		group.inner = group.inner[:n-1]
	}
	for l.at < len(l.source) && !l.sees(quote) && !l.skip("}") {
		group.text = formattedField
		if l.skip("{") { // a field inside the format
			group.inner = append(group.inner, token{kind: operatorToken, text: ",", offset: l.at}, l.field(quote))
		} else {
			l.at++
		}
	}
	return group
}
