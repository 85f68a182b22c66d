package codex

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// isPlain reports whether Codex takes a character outside quotes for itself.
func isPlain(char rune) bool {
	return char > ' ' && !strings.ContainsRune("*?[]{}~\\$`#^!'\"()<>|&;", char)
}

// split returns the commands of a line that is only plain words, joined by &&, ||, ; or |.
// For any other line the rules see just the shell that runs it.
func split(line string) (commands [][]string, isSplit bool) {
	file, err := shell.Parse(line)
	if err != nil {
		return nil, false
	}
	s := splitter{rest: []byte(line)}
	for _, statement := range file.Stmts {
		if !s.statement(statement, nil) {
			return nil, false
		}
	}
	return s.commands, len(s.commands) > 0 && !bytes.ContainsRune(s.rest, '#')
}

type splitter struct {
	commands [][]string
	// rest is the line without its words, where a # can only start a comment.
	rest []byte
}

// statement takes the words that stand before the command, as Codex knows no keyword "time".
func (s *splitter) statement(statement *syntax.Stmt, words []string) bool {
	if statement == nil || statement.Background || statement.Negated || len(statement.Redirs) > 0 {
		return false
	}
	switch node := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return node.Op != syntax.PipeAll && s.statement(node.X, words) && s.statement(node.Y, nil)
	case *syntax.TimeClause:
		return s.statement(node.Stmt, append(words, "time"))
	case *syntax.CallExpr:
		for _, word := range node.Args {
			value, isLiteral := literal(word)
			if !isLiteral || len(words) == 0 && !shell.IsOnly[*syntax.Lit](word) {
				return false
			}
			words = append(words, value)
			clear(s.rest[word.Pos().Offset():min(int(word.End().Offset()), len(s.rest))])
		}
		s.commands = append(s.commands, words)
		return len(node.Assigns) == 0
	}
	return false
}

func literal(word *syntax.Word) (string, bool) {
	var value strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if value.WriteString(part.Value); strings.ContainsFunc(part.Value, func(char rune) bool { return !isPlain(char) && char != '!' }) {
				return "", false
			}
		case *syntax.SglQuoted:
			if value.WriteString(part.Value); part.Dollar {
				return "", false
			}
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				text, isText := inner.(*syntax.Lit)
				if !isText || part.Dollar || shell.Unescape(text.Value, "$`\"\\") != text.Value {
					return "", false
				}
				value.WriteString(text.Value)
			}
		default:
			return "", false
		}
	}
	return value.String(), true
}

// isDangerous is Codex's own check for commands that no rule matches. It knows only a forced rm.
func isDangerous(words []string, depth int) bool {
	const deepest = 8
	if len(words) < 2 || depth > deepest {
		return false
	}
	switch rest := words[1:]; path.Base(words[0]) {
	case "rm":
		if end := slices.Index(rest, "--"); end >= 0 {
			rest = rest[:end]
		}
		return slices.ContainsFunc(rest, func(word string) bool {
			return word == "--force" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "f")
		})
	case "sudo":
		return isDangerous(rest, depth+1)
	case "env":
		program := slices.IndexFunc(rest, func(word string) bool { return !strings.Contains(word, "=") && !wordlist.Has("-i --", word) })
		return program >= 0 && isDangerous(rest[program:], depth+1)
	case "bash", "sh", "zsh":
		if len(rest) == 2 && wordlist.Has("-c -lc", rest[0]) {
			commands, _ := shell.Commands(rest[1]) // what does not parse holds none
			return slices.ContainsFunc(commands, func(inner shell.Command) bool {
				isTimed := strings.HasSuffix(strings.TrimRight(rest[1][:inner.Offset], " "), "time")
				return !isTimed && isDangerous(inner.Values(), depth+1)
			})
		}
	}
	return false
}
