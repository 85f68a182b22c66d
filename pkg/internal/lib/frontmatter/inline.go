package frontmatter

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// InlineCommand is a shell command that Claude Code runs when it loads a skill.
type InlineCommand struct {
	// Text has LF line endings.
	Text string
	// Start and End are its byte offsets in the file.
	Start, End int
}

// InlineCommands returns, in file order, each !`command` and each fence opened
// with ```! from the offset body on. An enclosing fence or comment stops neither.
func InlineCommands(data []byte, body int) []InlineCommand {
	var commands []InlineCommand
	collect := func(text []byte, opener, closer string, opens func(before []byte) bool) {
		for at := 0; ; {
			found := bytes.Index(text[at:], []byte(opener))
			if found < 0 {
				return
			}
			start := at + found + len(opener)
			if !opens(text[:at+found]) {
				at = start
				continue
			}
			length := bytes.Index(text[start:], []byte(closer))
			if length < 0 {
				return
			}
			at = start + length + len(closer)
			padded := bytes.TrimRightFunc(text[start:start+length], IsSpace)
			if command := bytes.TrimLeftFunc(padded, IsSpace); len(command) > 0 {
				end := body + start + len(padded)
				commands = append(commands, InlineCommand{strings.ReplaceAll(string(command), "\r\n", "\n"), end - len(command), end})
			}
		}
	}
	collect(data[body:], "```!", "```", func([]byte) bool { return true })
	if bytes.Contains(data[body:], []byte("!`")) {
		collect(blankCodeSpans(data[body:]), "!`", "`", func(before []byte) bool {
			last, _ := utf8.DecodeLastRune(before)
			return len(before) == 0 || IsSpace(last)
		})
	}
	slices.SortStableFunc(commands, func(a, b InlineCommand) int { return a.Start - b.Start })
	return commands
}

// blankCodeSpans empties ordinary one-line code spans as the client does, so that `a !` starts no command.
func blankCodeSpans(text []byte) []byte {
	blanked := bytes.Clone(text)
	for open := 0; open < len(text); open++ {
		if text[open] != '`' {
			continue
		}
		length := bytes.IndexAny(text[open+1:], "`\n")
		if length <= 0 || text[open+1+length] != '`' {
			continue
		}
		if open == 0 || text[open-1] != '!' && text[open-1] != '`' {
			copy(blanked[open+1:], bytes.Repeat([]byte(" "), length))
		}
		open += length + 1
	}
	return blanked
}
