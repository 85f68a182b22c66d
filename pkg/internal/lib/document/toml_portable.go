package document

import (
	"bytes"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// UnportableTOML returns the first part of a valid file that a parser of TOML 0.5 may refuse, or nil.
// The message is a noun phrase. Dates and odd floats count, as such parsers differ on them.
func UnportableTOML(text *Text) *Error {
	var parser unstable.Parser
	parser.Reset(text.parserInput(""))
	for parser.NextExpression() {
		if doubt := text.unportable(parser.Expression(), 0); doubt != nil {
			return doubt
		}
	}
	return nil
}

// unportable searches a node. A list has no place of its own, so it gets the offset of what holds it.
func (t *Text) unportable(node *unstable.Node, offset int) *Error {
	if node.Raw.Length > 0 {
		offset = int(node.Raw.Offset)
	}
	raw := t.Data[offset : offset+int(node.Raw.Length)]
	what := ""
	switch node.Kind {
	case unstable.Key, unstable.String:
		what = unportableString(string(raw))
	case unstable.Float:
		if lower := bytes.ToLower(raw); bytes.HasPrefix(lower, []byte("0e")) || bytes.ContainsRune(lower, 'n') {
			what = "inf, nan or a zero with an exponent"
		}
	case unstable.LocalDate, unstable.LocalTime, unstable.LocalDateTime, unstable.DateTime:
		what = "a date or time without quotes"
	case unstable.Array:
		if isMixed(node) {
			what = "a list of mixed types"
		}
	case unstable.InlineTable:
		if t.breaksLine(node) {
			what = "a line break between braces"
		}
	default:
	}
	if what != "" {
		return t.errorAt(offset, "%s", what)
	}
	for children := node.Children(); children.Next(); {
		if doubt := t.unportable(children.Node(), offset); doubt != nil {
			return doubt
		}
	}
	return nil
}

// blankEscapes hides the escapes that could pass for the start of another, or for a quote.
var blankEscapes = strings.NewReplacer(`\\`, "__", `\"`, "__")

func unportableString(raw string) string {
	if strings.HasPrefix(raw, `"`) {
		if raw = blankEscapes.Replace(raw); strings.Contains(raw, `\e`) || strings.Contains(raw, `\x`) {
			return `the escape \e or \x`
		}
	}
	for _, quote := range []string{`"`, `'`} {
		if rest, isLong := strings.CutPrefix(raw, strings.Repeat(quote, 3)); isLong && strings.HasSuffix(rest, strings.Repeat(quote, 4)) {
			return "a quote just before the closing three"
		}
	}
	return ""
}

func isMixed(list *unstable.Node) bool {
	for items := list.Children(); items.Next(); {
		if items.Node().Kind != list.Child().Kind {
			return true
		}
	}
	return false
}

// breaksLine reports whether a line ends after an inline table's opening brace, or after one of its pairs.
func (t *Text) breaksLine(table *unstable.Node) bool {
	endsLine := func(node *unstable.Node) bool {
		rest := bytes.TrimLeft(t.Data[node.Raw.Offset+node.Raw.Length:], " \t,")
		return bytes.ContainsAny(rest[:1], "#\r\n") // the closing brace is yet to come
	}
	for pairs := table.Children(); pairs.Next(); {
		if endsLine(pairs.Node()) {
			return true
		}
	}
	return endsLine(table)
}
