package usage

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A log needs what JSON libraries do not offer together: reading an object that
// was cut off, and passing over megabytes of output without decoding or recursion.

// cursor steps through the members of an object or the elements of a list.
type cursor struct {
	data []byte
	at   int
	// key is as spelled, without its quotes, and value is the JSON text.
	key, value []byte
	// cut marks a value that the end of the data interrupts, and closed an object or list read to its end.
	cut, closed bool
	closer      byte
}

func object(data []byte) cursor { return open(data, '{', '}') }
func list(data []byte) cursor   { return open(data, '[', ']') }

func open(data []byte, opener, closer byte) cursor {
	at := skipSpace(data, 0)
	if at == len(data) || data[at] != opener {
		return cursor{}
	}
	return cursor{data: data, at: at + 1, closer: closer}
}

// next moves to the next member or element, and reports whether there is one.
func (c *cursor) next() bool {
	data := c.data
	at := skipSpace(data, c.at)
	switch {
	case at == len(data):
		return false
	case data[at] == c.closer:
		c.closed = skipSpace(data, at+1) == len(data)
		return false
	case c.value != nil:
		if data[at] != ',' {
			return false
		}
		at = skipSpace(data, at+1)
	}
	if c.closer == '}' {
		if at == len(data) || data[at] != '"' {
			return false
		}
		end := stringEnd(data, at)
		if end < 0 {
			return false
		}
		c.key = data[at+1 : end-1]
		if at = skipSpace(data, end); at == len(data) || data[at] != ':' {
			return false
		}
		at = skipSpace(data, at+1)
	}
	end := valueEnd(data, at)
	if c.cut = end < 0; c.cut {
		end = len(data)
	}
	c.value, c.at = data[at:end], end
	return end > at
}

// member returns the value of an object's member, or nil.
func member(data []byte, key string) (value []byte, cut bool) {
	for c := object(data); c.next(); {
		if string(c.key) == key {
			return c.value, c.cut
		}
	}
	return nil, false
}

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' {
		at++
	}
	return at
}

// stringEnd returns the offset after the string that opens at at, or -1.
func stringEnd(data []byte, at int) int {
	for {
		quote := bytes.IndexByte(data[at+1:], '"')
		if quote < 0 {
			return -1
		}
		at += quote + 1
		escapes := 0
		for data[at-escapes-1] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return at + 1
		}
	}
}

// valueEnd returns the offset after the value that starts at at, or -1.
func valueEnd(data []byte, at int) int {
	depth := 0
	for at < len(data) {
		switch data[at] {
		case '"':
			if at = stringEnd(data, at); at < 0 || depth == 0 {
				return at
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return at + depth + 1
			}
		case ',', ' ':
			if depth == 0 {
				return at
			}
		}
		at++
	}
	return -1
}

var controls = [...]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

// unquote returns the content of a string value, or nil for any other value. It
// decodes into buffer where there are escapes, and drops an escape that was cut off.
func unquote(value []byte, buffer *[]byte) []byte {
	if len(value) == 0 || value[0] != '"' {
		return nil
	}
	value = value[1:]
	if bytes.IndexByte(value, '\\') < 0 {
		return bytes.TrimSuffix(value, []byte{'"'})
	}
	out := (*buffer)[:0]
	for i := 0; i < len(value) && value[i] != '"'; i++ {
		if value[i] != '\\' {
			out = append(out, value[i])
			continue
		}
		if i++; i == len(value) {
			break
		}
		switch c := value[i]; c {
		case 'n', 't', 'r', 'b', 'f':
			out = append(out, controls[c])
		case 'u':
			r := codeUnit(value[i-1:])
			i += 4
			if i < len(value) && utf16.IsSurrogate(r) {
				if pair := utf16.DecodeRune(r, codeUnit(value[i+1:])); pair != utf8.RuneError {
					r, i = pair, i+6
				}
			}
			if i < len(value) {
				out = utf8.AppendRune(out, r)
			}
		default:
			out = append(out, c)
		}
	}
	*buffer = out
	return out
}

// codeUnit reads the \uXXXX that text starts with.
func codeUnit(text []byte) rune {
	if len(text) >= 6 && text[0] == '\\' && text[1] == 'u' {
		if unit, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return utf8.RuneError
}
