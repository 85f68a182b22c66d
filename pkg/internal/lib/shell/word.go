package shell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one argument.
type Word struct {
	Text     string    // as written
	Value    string    // without quotes and escapes; expansions stay as written
	Literal  bool      // it holds no variable, substitution or arithmetic
	Glob     bool      // it holds an unquoted *, ? or [
	Commands []Command // what its substitutions run
}

func (c *collector) word(node *syntax.Word) Word {
	word := Word{Text: c.text(node), Literal: true}
	if len(node.Parts) == 1 {
		word.Value = c.part(node.Parts[0], &word)
	} else {
		var value strings.Builder
		for _, part := range node.Parts {
			value.WriteString(c.part(part, &word))
		}
		word.Value = value.String()
	}
	if !word.Literal {
		word.Commands = c.substitutions(node)
	}
	return word
}

// document returns the body of a here-document, in which quotes are plain text.
func (c *collector) document(node *syntax.Word) Word {
	word := Word{Literal: true}
	var value strings.Builder
	for _, part := range node.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			value.WriteString(literal.Value)
		} else {
			value.WriteString(c.text(part))
			word.Literal = false
		}
	}
	word.Text, word.Value, word.Commands = value.String(), value.String(), c.substitutions(node)
	return word
}

// part returns the value of one part of word, and notes in word what kind it was.
func (c *collector) part(node syntax.WordPart, word *Word) string {
	switch node := node.(type) {
	case *syntax.Lit:
		word.Glob = word.Glob || hasGlob(node.Value)
		return Unescape(node.Value, "")
	case *syntax.SglQuoted:
		if node.Dollar {
			return decodeEscapes(node.Value)
		}
		return node.Value
	case *syntax.DblQuoted:
		var value strings.Builder
		for _, inner := range node.Parts {
			if literal, ok := inner.(*syntax.Lit); ok {
				value.WriteString(Unescape(literal.Value, "$`\"\\"))
			} else {
				value.WriteString(c.part(inner, word))
			}
		}
		return value.String()
	case *syntax.ExtGlob:
		word.Glob = true
	default:
		word.Literal = false
	}
	return c.text(node)
}

func hasGlob(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			return strings.ContainsAny(text[i:], "]*?")
		}
	}
	return false
}

// Unescape drops the backslash before each byte in only, or before any byte if only is empty.
func Unescape(text, only string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var value strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
		}
		value.WriteByte(text[i])
	}
	return value.String()
}

// hexDigits says how many digits may follow each letter.
var hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// decodeEscapes reads the inside of $'...'.
func decodeEscapes(text string) string {
	const letters, bytes = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var value []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			value = append(value, text[i])
			continue
		}
		if at := strings.IndexByte(letters, text[i+1]); at >= 0 {
			value = append(value, bytes[at])
			i++
			continue
		}
		from, width, base := i+1, 3, 8
		if digits, isHex := hexDigits[text[i+1]]; isHex {
			from, width, base = i+2, digits, 16
		}
		code, size := leadingNumber(text[from:min(from+width, len(text))], base)
		switch {
		case size == 0:
			value = append(value, '\\')
			continue
		case width > 3:
			value = utf8.AppendRune(value, rune(code))
		default:
			value = append(value, byte(code))
		}
		i = from + size - 1
	}
	decoded, _, _ := strings.Cut(string(value), "\x00")
	return decoded
}

func leadingNumber(text string, base int) (number uint64, size int) {
	for size = len(text); size > 0; size-- {
		if number, err := strconv.ParseUint(text[:size], base, 32); err == nil {
			return number, size
		}
	}
	return 0, 0
}

// Quote returns word so that a shell reads it as one argument, on one line and
// without control characters. It uses single quotes where it can, and none where none are needed.
func Quote(word string) string {
	switch {
	case word != "" && !syntax.IsKeyword(word) && !strings.ContainsFunc(word, isSpecial) && !strings.ContainsAny(word, " =~"):
		return word
	case utf8.ValidString(word) && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var quoted strings.Builder
	quoted.WriteString("$'")
	for len(word) > 0 {
		r, size := utf8.DecodeRuneInString(word)
		switch {
		case r == '\'' || r == '\\':
			quoted.WriteString(`\` + word[:size])
		case r == '\n':
			quoted.WriteString(`\n`)
		case unicode.IsPrint(r) && r != utf8.RuneError:
			quoted.WriteString(word[:size])
		default:
			for i := range size {
				fmt.Fprintf(&quoted, `\x%02x`, word[i])
			}
		}
		word = word[size:]
	}
	return quoted.String() + "'"
}

// IsOnly reports whether a word is a single part of that type, such as a variable outside quotes.
func IsOnly[T syntax.WordPart](word *syntax.Word) bool {
	if word == nil || len(word.Parts) != 1 {
		return false
	}
	_, is := word.Parts[0].(T)
	return is
}
