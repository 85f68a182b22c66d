package document

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// SyntaxError is the error for a parser that stopped at offset. If what stands there
// came from pasting or saving, and is hard to see, it names that. Otherwise it gives cause, which may be empty.
func (t *Text) SyntaxError(offset int, lead, cause string) *Error {
	if cause = cmp.Or(t.stray(offset), cause); cause == "" {
		return t.errorAt(offset, "%s", lead)
	}
	return t.errorAt(offset, "%s: %s", lead, cause)
}

const noBreakSpace = "a no-break space (U+00A0) stands in place of a space"

func (t *Text) stray(offset int) string {
	rest := t.Data[min(max(offset, 0), len(t.Data)):]
	switch char, size := utf8.DecodeRune(rest); {
	case char == utf8.RuneError && size == 1 && !utf8.Valid(t.Data): // an offset may also lie inside a character
		return "the file is not saved as UTF-8"
	case char == '\r' && !bytes.HasPrefix(rest, []byte("\r\n")):
		return "line ending U+000D is neither LF nor CRLF"
	case char == '\u00a0':
		return noBreakSpace
	case unicode.In(char, unicode.Pi, unicode.Pf):
		return "a curly quote stands in place of a straight one"
	case bytes.HasPrefix(rest, []byte("```")):
		return "this line is a Markdown fence; remove it"
	case size > 0 && !unicode.IsPrint(char) && char != '\t' && char != '\r' && char != '\n':
		return fmt.Sprintf("the invisible character %U stands here", char)
	}
	return ""
}

// CheckPlain refuses what parsers disagree on even in a comment: a NUL, a lone CR, and bytes that are not UTF-8.
func (t *Text) CheckPlain() error {
	if err := t.CheckEncoding(); err != nil {
		return err
	}
	for offset, char := range string(t.Data) {
		if char != 0 && char != '\r' && char != utf8.RuneError {
			continue
		}
		if cause := t.stray(offset); cause != "" {
			return t.errorAt(offset, "%s", cause)
		}
	}
	return nil
}
