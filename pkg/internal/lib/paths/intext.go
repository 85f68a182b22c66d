package paths

import (
	"strings"
	"unicode/utf8"
)

// FindHome returns the first home folder in text, such as /home/me or C:\Users\me; start is -1 if there is none.
func FindHome(text string) (start, end int) {
	for i := range len(text) {
		if text[i] != '/' && text[i] != '\\' {
			continue
		}
		start = i
		if i >= 2 && text[i-1] == ':' && isWordByte(text[i-2]) && (i == 2 || !isWordByte(text[i-3])) {
			start = i - 2 // a drive
		}
		rest := text[i+1:]
		switch {
		case strings.HasPrefix(rest, "Users/"), strings.HasPrefix(rest, `Users\`):
			// WSL and Git Bash put a drive's folder before it, so anything may precede.
			end = i + len("/Users/")
		case start > 0 && (isWordByte(text[start-1]) || text[start-1] == '.' || text[start-1] == '~'):
			continue
		case strings.HasPrefix(rest, "home/"):
			end = i + len("/home/")
		case rest == "root" || strings.HasPrefix(rest, "root/"):
			return start, i + len("/root")
		default:
			continue
		}
		for end < len(text) && text[end] == '\\' {
			end++
		}
		name := end
		for end < len(text) && (isWordByte(text[end]) || strings.IndexByte("._-@", text[end]) >= 0) {
			end++
		}
		if end > name {
			return start, end
		}
	}
	return -1, -1
}

// ReplaceHomes puts home in place of each home folder in text.
func ReplaceHomes(text, home string) string {
	var out strings.Builder
	for {
		start, end := FindHome(text)
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start] + home)
		text = text[end:]
	}
}

func isWordByte(c byte) bool { return '0' <= c && c <= '9' || isLetter(c) || c >= utf8.RuneSelf }
