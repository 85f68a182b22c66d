package secret

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

func isIdentifierByte(c byte) bool { return isAlnum(c) || c == '_' }
func isNameByte(c byte) bool       { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isBase64Byte(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// isBoundary reports whether c ends an unquoted value in a shell, a list or a query.
func isBoundary(c byte) bool {
	switch c {
	case ';', '&', '|', '<', '>', '(', ')', ',', '"', '\'', '`', '}', ']', 0x7f:
		return true
	}
	return c <= ' '
}

// isInert reports whether c means nothing to a shell or a pattern inside a word. Only such bytes are masked.
func isInert(c byte) bool {
	switch c {
	case '*', '?', '$', '\\', '{', '[':
		return false
	}
	return !isBoundary(c)
}

// skip returns the end of the run of accepted bytes that starts at i.
func skip(text string, i int, accept func(byte) bool) int {
	for i < len(text) && accept(text[i]) {
		i++
	}
	return i
}

func all(text string, accept func(byte) bool) bool { return skip(text, 0, accept) == len(text) }

func some(text string, accept func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !accept(c) })
}

// at returns text[i], or 0 outside text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}
