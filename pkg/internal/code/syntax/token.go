package syntax

import (
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	operatorToken
	// otherToken is a value of no interest, such as a regular expression.
	otherToken
	// groupToken holds what a pair of brackets encloses; its text is the opening one.
	groupToken
	// templateToken holds string tokens, and a group for each interpolation.
	templateToken
)

type token struct {
	kind tokenKind
	// startsLine marks the first token of a line. One that follows a backslash or a closing bracket is not.
	startsLine bool
	indent     int32
	offset     int
	text       string
	inner      []token
}

func (t *token) is(text string) bool {
	return t.text == text && (t.kind == operatorToken || t.kind == nameToken)
}

func (t *token) opens(bracket string) bool { return t.kind == groupToken && t.text == bracket }

// nester turns a stream of tokens into a tree of bracketed groups.
type nester struct {
	*defects
	tokens []token
	// open holds the index in tokens of each group that is not yet closed.
	open []int
}

func (n *nester) add(t token) { n.tokens = append(n.tokens, t) }

func (n *nester) push(t token) {
	if len(n.open) == maxNesting {
		n.report(t.offset, "brackets nest deeper than the limit of "+strconv.Itoa(maxNesting))
		return
	}
	n.open = append(n.open, len(n.tokens))
	n.add(t)
}

// pop closes the innermost group, which opener should have opened.
func (n *nester) pop(opener string, offset int) {
	if len(n.open) == 0 {
		n.report(offset, "a closing bracket has no opening one")
		return
	}
	at := n.open[len(n.open)-1]
	if n.tokens[at].text != opener {
		n.report(offset, "a closing bracket does not match the opening one")
	}
	n.tokens[at].inner = append([]token(nil), n.tokens[at+1:]...)
	n.tokens, n.open = n.tokens[:at+1], n.open[:len(n.open)-1]
}

// siblings returns the tokens so far of the innermost group.
func (n *nester) siblings() []token {
	if len(n.open) == 0 {
		return n.tokens
	}
	return n.tokens[n.open[len(n.open)-1]+1:]
}

// finish leaves a group that was never closed empty, so that what follows it is read as usual.
func (n *nester) finish() []token {
	if len(n.open) > 0 {
		n.report(n.tokens[n.open[0]].offset, "a bracket is never closed")
	}
	return n.tokens
}

func opener(closer byte) string {
	i := strings.IndexByte(")]}", closer)
	return "([{"[i : i+1]
}

// unescape decodes a string literal's body. Python keeps the backslash of an
// escape that it does not know, and JavaScript drops it.
func unescape(body string, python bool) string {
	if !strings.Contains(body, `\`) {
		return body
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(body, `\`)
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		decoded, size := escaped(rest, python)
		out.WriteString(decoded)
		body = rest[size:]
	}
}

// escaped decodes the escape that rest starts with, after its backslash.
func escaped(rest string, python bool) (decoded string, size int) {
	switch c := rest[0]; {
	case strings.HasPrefix(rest, "\r\n"):
		return "", 2
	case c == '\n':
		return "", 1
	case c == '\'' || c == '"':
		return rest[:1], 1
	case strings.HasPrefix(rest, "u{"):
		digits, _, closed := strings.Cut(rest[2:min(len(rest), 10)], "}")
		if code, err := strconv.ParseInt(digits, 16, 32); closed && err == nil {
			return string(rune(code)), len(digits) + 3
		}
	}
	head := `\` + rest[:min(len(rest), 9)]
	if r, _, tail, err := strconv.UnquoteChar(head, 0); err == nil {
		return string(r), len(head) - len(tail) - 1
	}
	if python {
		return `\`, 0
	}
	return "", 0
}
