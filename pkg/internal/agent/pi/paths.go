package pi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// file is a path as it is typed, and where it leads.
type file struct{ text, typed, absolute string }

func resolve(dir, text string) file {
	typed := expandHome(strings.TrimPrefix(withoutKeyQuotes(strings.TrimSpace(text)), "@"))
	return file{text: text, typed: typed, absolute: agent.Absolute(dir, typed)}
}

func (f file) look(table *lastmatch.Table, tool string) lastmatch.Lookup {
	return table.Look(tool, f.text, f.absolute, f.typed)
}

// gate returns the lookup of the path gate, if one of its rules matches.
func (f file) gate(table *lastmatch.Table) []lastmatch.Lookup {
	if lookup := f.look(table, pathGate); !lookup.Winner().IsBuiltin() {
		return []lastmatch.Lookup{lookup}
	}
	return nil
}

func (f file) isOutside() bool {
	return !agent.Inside(agent.Root, f.absolute) && !wordlist.Has("/dev/null /dev/stdin /dev/stdout /dev/stderr", f.absolute)
}

// argumentWalker puts what looks like a path in a command line to the two path gates.
type argumentWalker struct {
	line    *lastmatch.Line
	table   *lastmatch.Table
	lookups []lastmatch.Lookup
}

// sequence follows cd through statements, and returns the folder that they end in, or "" if that is unknown.
func (w *argumentWalker) sequence(stmts []*syntax.Stmt, dir string) string {
	for _, stmt := range stmts {
		if after := w.statement(stmt, dir); !stmt.Background {
			dir = after
		}
	}
	return dir
}

func (w *argumentWalker) statement(stmt *syntax.Stmt, dir string) string {
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
			dir = w.statement(cmd.Y, w.statement(cmd.X, dir))
		} else {
			w.statement(cmd.X, dir)
			w.statement(cmd.Y, dir)
		}
	case *syntax.Block:
		dir = w.sequence(cmd.Stmts, dir)
	case *syntax.Subshell:
		w.sequence(cmd.Stmts, dir)
	default:
		if command, ok := w.line.Simple(stmt); ok {
			dir = w.command(command.Words, dir)
		} else {
			w.nested(cmd, dir)
		}
	}
	for _, redirect := range stmt.Redirs {
		isText := redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc || redirect.Op == syntax.WordHdoc
		if text, ok := w.token(redirect.Word); ok && !isText {
			w.judge(text, dir)
		}
	}
	return dir
}

// nested judges the statements inside a node, whose changes of folder do not count.
func (w *argumentWalker) nested(node syntax.Node, dir string) {
	syntax.Walk(node, func(node syntax.Node) bool {
		stmt, isStmt := node.(*syntax.Stmt)
		if isStmt {
			w.statement(stmt, dir)
		}
		return !isStmt
	})
}

func (w *argumentWalker) command(words []*syntax.Word, dir string) string {
	program, _ := w.token(words[0])
	var tokens []string
	for _, word := range words[1:] {
		if text, ok := w.token(word); ok {
			tokens = append(tokens, text)
		} else {
			w.nested(word, dir)
		}
	}
	for _, text := range withoutScript(path.Base(program), tokens) {
		w.judge(text, dir)
	}
	if path.Base(program) != "cd" {
		return dir
	}
	tokens = slices.DeleteFunc(tokens, func(text string) bool { return text == "--" })
	unknown := len(tokens) == 0 || tokens[0] == "-" || strings.HasPrefix(tokens[0], "~") || strings.ContainsAny(tokens[0], "$`")
	if unknown || dir == "" && !path.IsAbs(tokens[0]) {
		return ""
	}
	return agent.Absolute(dir, tokens[0])
}

// token returns a word without its quotes. A word that is one expansion is none.
func (w *argumentWalker) token(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part.(type) {
		case *syntax.SglQuoted, *syntax.DblQuoted:
			text.WriteString(lastmatch.Unquote(w.line.Text(part)))
		case *syntax.Lit:
			text.WriteString(w.line.Text(part))
		default:
			if len(word.Parts) == 1 {
				return "", false
			}
			text.WriteString(w.line.Text(part))
		}
	}
	return text.String(), true
}

// valueFlags lists, for each program that takes a pattern or script first, the flags that take a value.
var valueFlags = map[string]string{
	"sed": "-e -i", "sd": "-n -f", "rg": "-e -A -B -C -m -g -t -T -j -M -r -E",
	"awk": "-e -F -v", "gawk": "-e -F -v", "nawk": "-e -F -v",
	"grep": "-e -A -B -C -m", "egrep": "-e -A -B -C -m", "fgrep": "-e -A -B -C -m",
}

// withoutScript drops the pattern or script, and the values of flags, from the arguments of such a program.
func withoutScript(program string, tokens []string) []string {
	if valueFlags[program] == "" {
		return tokens
	}
	scripts := 1
	if program == "sd" {
		scripts = 2
	}
	var kept []string
	flags := true
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i]; {
		case flags && text == "--":
			flags = false
		case flags && len(text) > 1 && text[0] == '-':
			if text == "-e" || text == "-f" {
				scripts = 0
			}
			if wordlist.Has(valueFlags[program], text) {
				i++
			}
		case scripts > 0:
			scripts--
		default:
			kept = append(kept, text)
		}
	}
	return kept
}

func (w *argumentWalker) judge(text, dir string) {
	if !mayBePath(text) {
		return
	}
	f := resolve(cmp.Or(dir, agent.Root), text)
	goesUp := strings.Contains(text, "..")
	if text[0] == '.' || strings.Contains(text, "/") || goesUp || w.isGuardedName(text) {
		w.lookups = append(w.lookups, f.gate(w.table)...)
	}
	mayLeave := path.IsAbs(text) || strings.HasPrefix(text, "~/") || goesUp
	fromUnknown := dir == "" && !path.IsAbs(text) && text[0] != '~'
	if mayLeave && (fromUnknown || f.isOutside()) {
		w.lookups = append(w.lookups, f.look(w.table, outside))
	}
}

// isGuardedName reports whether a specific guard of the gate matches a bare word as it is, which makes it count as a path.
func (w *argumentWalker) isGuardedName(word string) bool {
	return slices.ContainsFunc(w.table.Look(pathGate, word, path.Join(agent.Root, word)).Matches, func(r *lastmatch.Rule) bool {
		return r.Tool == pathGate && r.Pattern != "*" && r.Action != agent.Allow && wildcard.StarsAndMarks(r.Pattern).Match(word)
	})
}

// mayBePath turns down flags, assignments, addresses, scoped packages and regular expressions.
func mayBePath(text string) bool {
	if text == "" || text[0] == '-' || text[0] == '@' && !strings.HasPrefix(text, "@/") {
		return false
	}
	first, rest, _ := strings.Cut(text, "/")
	if strings.Contains(first, "=") || len(first) > 1 && strings.HasSuffix(first, ":") && strings.HasPrefix(rest, "/") {
		return false
	}
	_, class, _ := strings.Cut(text, "[")
	holds := func(mark string) bool { return strings.Contains(text, mark) }
	return !strings.Contains(class, "]") && !slices.ContainsFunc([]string{".*", ".+", `\|`, `\(`, `\)`, "^/"}, holds)
}
