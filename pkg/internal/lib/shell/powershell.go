package shell

import (
	"errors"
	"slices"
	"strings"
)

var errUnclosed = errors.New("a quotation or bracket is not closed")

// PowerShellCommands returns the commands of a PowerShell or cmd.exe line, also those
// in script blocks and subexpressions. It reads words, quotes, separators and redirects,
// not the whole language: an expression is left out, and a method call becomes a command of that name.
func PowerShellCommands(line string) ([]Command, error) {
	if len(line) > maxBytes {
		return nil, errTooLong
	}
	r := powerShellReader{line: line}
	if err := r.block(0, 0); err != nil {
		return nil, err
	}
	return r.commands, nil
}

type powerShellReader struct {
	line     string
	at       int
	commands []Command
}

// block reads statements up to closer, or to the end of the line if closer is 0.
func (r *powerShellReader) block(closer byte, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	var piped *Command
	for {
		position := len(r.commands)
		r.commands = append(r.commands, Command{})
		cmd, err := r.statement(depth)
		if err != nil {
			return err
		}
		cmd.Piped, cmd.Substituted = piped, depth > 0
		if r.commands[position] = cmd; len(cmd.Words)+len(cmd.Redirects) == 0 {
			r.commands = append(r.commands[:position], r.commands[position+1:]...)
		}
		if r.at == len(r.line) {
			if closer != 0 {
				return errUnclosed
			}
			return nil
		}
		separator := r.line[r.at]
		r.at++
		switch piped = nil; {
		case separator == closer:
			return nil
		case separator == ')' || separator == '}':
			return errUnclosed
		case separator == '|' && len(cmd.Words) > 0 && !strings.HasPrefix(r.line[r.at:], "|"):
			piped = &cmd
		}
	}
}

func (r *powerShellReader) statement(depth int) (Command, error) {
	cmd := Command{Offset: r.at}
	called := r.at > 0 && r.line[r.at-1] == '&' // & "C:\Program Files\tool.exe"
	redirect := ""
	for r.at < len(r.line) && !strings.ContainsRune(";|&\n)}", rune(r.line[r.at])) {
		rest := r.line[r.at:]
		if strings.IndexByte(" \t\r", rest[0]) >= 0 {
			r.at++
			continue
		}
		if rest[0] == '#' {
			comment, _, _ := strings.Cut(rest, "\n")
			r.at += len(comment)
			continue
		}
		if op := strings.TrimLeft(rest[:1], "123456*") + rest[1:min(3, len(rest))]; strings.HasPrefix(op, ">") {
			r.at += len(rest) - len(strings.TrimLeft(rest[strings.IndexByte(rest, '>'):], ">"))
			if redirect = ">"; strings.HasPrefix(r.line[r.at:], "&") {
				r.at, redirect = r.at+1, ">&"
			}
			continue
		}
		start := r.at
		word, err := r.word(depth)
		switch {
		case err != nil:
			return cmd, err
		case redirect != "":
			cmd.Redirects, redirect = append(cmd.Redirects, Redirect{redirect, word}), ""
		case len(cmd.Words) == 1 && cmd.Words[0].Text[0] == '$' && (word.Text == "=" || word.Text == "+="):
			cmd.Words = nil // what is assigned is a statement
		default:
			if len(cmd.Words) == 0 {
				cmd.Offset = start
			}
			cmd.Words, cmd.Text = append(cmd.Words, word), r.line[cmd.Offset:r.at]
		}
	}
	if len(cmd.Words) > 0 && !called && isExpression(cmd.Words) {
		cmd.Words, cmd.Text = nil, ""
	}
	return cmd, nil
}

// isExpression reports whether a statement only computes a value or steers the commands in its brackets.
func isExpression(words []Word) bool {
	if slices.ContainsFunc(words, func(word Word) bool { return callsMethod(word.Text) }) {
		return false
	}
	first := words[0].Text
	keyword, _, _ := strings.Cut(strings.ToLower(first), "(")
	steers := slices.Contains([]string{"if", "else", "elseif", "for", "foreach", "while", "try", "catch", "finally"}, keyword)
	return steers || strings.IndexAny(first, `$'"({@[-`) == 0 || strings.Trim(first, "0123456789.") == "" && first != "."
}

// callsMethod recognises $file.Delete(), [IO.File]::Delete($path) and (Get-Item a).Delete().
func callsMethod(word string) bool {
	if strings.HasPrefix(word, "(") {
		return strings.Contains(word, ").") && strings.HasSuffix(word, ")")
	}
	before, _, found := strings.Cut(word, "(")
	return found && strings.ContainsAny(before, ".:") && !strings.ContainsAny(before, `'"`)
}

func (r *powerShellReader) word(depth int) (Word, error) {
	start, word := r.at, Word{Literal: true}
	var value strings.Builder
	var quote byte
	for r.at < len(r.line) {
		char := r.line[r.at]
		if quote == 0 && r.at > start && strings.IndexByte(" \t\r\n;|&)}>", char) >= 0 {
			break
		}
		r.at++
		switch {
		case char == quote:
			quote = 0
		case quote == '\'':
			value.WriteByte(char)
		case char == '`' && r.at < len(r.line):
			value.WriteByte(r.line[r.at])
			r.at++
		case quote == 0 && (char == '\'' || char == '"'):
			quote = char
		case char == '(' && (quote == 0 || r.line[r.at-2] == '$'), char == '{' && quote == 0:
			from, closer := r.at-1, byte(')')
			if char == '{' {
				closer = '}'
			}
			if err := r.block(closer, depth+1); err != nil {
				return word, err
			}
			word.Literal = false
			value.WriteString(r.line[from:r.at])
		default:
			word.Literal = word.Literal && char != '$'
			value.WriteByte(char)
		}
	}
	if quote != 0 {
		return word, errUnclosed
	}
	word.Text, word.Value = r.line[start:r.at], value.String()
	return word, nil
}
