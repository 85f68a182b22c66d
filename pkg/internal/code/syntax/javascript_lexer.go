package syntax

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// maxLexerErrors keeps lexing linear: the lexer rereads the file to describe each error.
const maxLexerErrors = 50

func javaScriptTokens(source string, found *defects) []token {
	// After an error the lexer steps over a whole character, which must not take it past the end.
	data := []byte(source + "\n\n\n\n")
	if strings.HasPrefix(source, "#!") {
		copy(data, "//")
	}
	input := parse.NewInputBytes(data)
	lexer, out := js.NewLexer(input), nester{defects: found}
	for fresh, failures := true, 0; failures < maxLexerErrors && input.Offset() < len(source); {
		start := input.Offset()
		if input.Peek(0) == '@' { // the lexer has no token for a decorator
			if !found.admits(start) {
				break
			}
			input.Move(1)
			input.Skip()
			out.add(token{kind: operatorToken, text: "@", offset: start, startsLine: fresh})
			continue
		}
		kind, _ := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && expectsOperand(out.siblings()) {
			kind, _ = lexer.RegExp()
		}
		t := token{offset: start, startsLine: fresh, text: source[start:min(input.Offset(), len(source))]}
		switch kind {
		case js.ErrorToken:
			found.report(start, "a string, comment or character is not valid in JavaScript")
			input.Skip()
			failures++
		case js.WhitespaceToken, js.CommentToken:
		case js.LineTerminatorToken, js.CommentLineTerminatorToken:
			fresh = true
		default:
			if !found.admits(start) {
				return out.finish()
			}
			addJavaScriptToken(&out, kind, t)
			fresh = false
		}
	}
	return out.finish()
}

func addJavaScriptToken(out *nester, kind js.TokenType, t token) {
	switch {
	case kind == js.OpenParenToken || kind == js.OpenBracketToken || kind == js.OpenBraceToken:
		t.kind = groupToken
		out.push(t)
		return
	case kind == js.CloseParenToken || kind == js.CloseBracketToken || kind == js.CloseBraceToken:
		out.pop(opener(t.text[0]), t.offset)
		return
	case kind == js.TemplateToken || kind == js.TemplateStartToken || kind == js.TemplateMiddleToken || kind == js.TemplateEndToken:
		addTemplatePiece(out, kind, t)
		return
	case kind == js.StringToken:
		t.kind, t.text = stringToken, unescape(t.text[1:len(t.text)-1], false)
	case kind == js.RegExpToken:
		t.kind = otherToken
	case js.IsNumeric(kind):
		t.kind = numberToken
	case js.IsIdentifierName(kind) || kind == js.PrivateIdentifierToken:
		t.kind, t.text = nameToken, unescape(t.text, false)
	default:
		t.kind = operatorToken
	}
	out.add(t)
}

func addTemplatePiece(out *nester, kind js.TokenType, t token) {
	if kind == js.TemplateToken || kind == js.TemplateStartToken {
		out.push(token{kind: templateToken, text: "`", offset: t.offset, startsLine: t.startsLine})
	} else {
		out.pop("(", t.offset)
	}
	if kind == js.TemplateToken || kind == js.TemplateEndToken {
		out.add(token{kind: stringToken, offset: t.offset, text: unescape(t.text[1:len(t.text)-1], false)})
		out.pop("`", t.offset)
	} else {
		out.add(token{kind: stringToken, offset: t.offset, text: unescape(t.text[1:len(t.text)-2], false)})
		out.push(token{kind: groupToken, text: "(", offset: t.offset})
	}
}

// expectsOperand reports whether a slash after these tokens starts a regular expression.
func expectsOperand(before []token) bool {
	n := len(before)
	if n == 0 {
		return true
	}
	switch last := &before[n-1]; last.kind {
	case operatorToken:
		if last.is("!") && !last.startsLine && n > 1 { // TypeScript's x! / 2
			return before[n-2].is("!") || before[n-2].kind == operatorToken || expectsOperand(before[max(n-3, 0):n-1])
		}
		return !last.is("++") && !last.is("--")
	case nameToken:
		switch last.text {
		case "return", "typeof", "case", "in", "of", "instanceof", "void", "delete", "throw", "new", "else", "do", "yield", "await":
			return n == 1 || !before[n-2].is(".")
		}
	case groupToken:
		return last.opens("{") || n > 1 && (before[n-2].is("if") || before[n-2].is("while") || before[n-2].is("for"))
	}
	return false
}
