// Package escape keeps text from a repository as text in each kind of output.
package escape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Terminal returns text as one line that cannot move the cursor, reorder or
// hide characters, or issue a CI runner's command.
func Terminal(text string) string {
	text = Visible(text)
	// GitHub and Azure runners act on these anywhere in a line.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "##[", `#\x23[`), "##vso[", `#\x23vso[`)
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return text[:len(text)-len(rest)] + `\x3a` + rest[1:]
	}
	return text
}

// Visible spells out control characters, invisible ones and invalid UTF-8 as Go would.
func Visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return hidden(r) || r == utf8.RuneError }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if hidden(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", text[:size]), `"`))
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// hidden reports whether a character acts on a terminal, shows as nothing or passes for a plain space.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Markdown returns text as one line of plain Markdown, also fit for a table
// cell: it forms no markup, HTML, link or mention.
func Markdown(text string) string {
	text = Terminal(text)
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '<', r == '>', r == '&':
			out.WriteString(html.EscapeString(string(r)))
		case r == '@':
			out.WriteString("@&#8203;") // a mention is found after entities and escapes are resolved
		case strings.ContainsRune("\\`*_[]|~#$!", r),
			i == 0 && strings.ContainsRune("-+=", r),
			r == ':' && strings.HasPrefix(text[i:], "://"),
			r == '.' && strings.HasSuffix(text[:i], "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// MarkdownCode returns text as inline code for a table cell, or anywhere else on a line.
func MarkdownCode(text string) string {
	text = Terminal(text)
	switch {
	case strings.TrimSpace(text) == "":
		return ""
	case strings.ContainsAny(text, "`|<"):
		// A code span has no spelling of these that is right both inside and outside a table or HTML block.
		return "<code>" + Markdown(text) + "</code>"
	}
	return "`" + text + "`"
}

// WriteJSON writes value as indented JSON, escaped as by JSON.
func WriteJSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, JSON(encoded.String()))
	return err
}

// JSON returns encoded JSON with \u escapes for whatever a terminal or a CI runner would act on. Readers get the exact text.
func JSON(encoded string) string {
	var out strings.Builder
	out.Grow(len(encoded))
	previous := rune(0)
	for _, r := range encoded {
		if r != '\n' && hidden(r) || r == '#' && previous == '#' {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// YAML returns encoded YAML with escapes for the hidden characters that its encoder leaves as they are.
// Each string that has one must be in double quotes.
func YAML(encoded string) string {
	var out strings.Builder
	out.Grow(len(encoded))
	for _, r := range encoded {
		switch {
		case r < utf8.RuneSelf || !hidden(r):
			out.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}
