package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// isPlain reports whether a line is bare words, as most are. Those are read without the parser,
// which takes several kilobytes to start on each. FuzzPlain holds the two ways to the same result.
func isPlain(line string) bool {
	program, _, _ := strings.Cut(line, " ")
	isName := program != "" && !strings.Contains(program, "=") && !startsClause(program)
	return isName && len(line) <= 1000 && !strings.ContainsFunc(line, isSpecial)
}

// parsePlain returns the parser's own tree for a plain line.
func parsePlain(line string) *syntax.File {
	type word struct {
		word  syntax.Word
		parts [1]syntax.WordPart
		text  syntax.Lit
	}
	count := strings.Count(line, " ") + 1
	words := make([]word, count)
	tree := &struct {
		file       syntax.File
		statements [1]*syntax.Stmt
		statement  syntax.Stmt
		call       syntax.CallExpr
	}{}
	at := func(offset int) syntax.Pos { return syntax.NewPos(uint(offset), 1, uint(offset)+1) }
	tree.call.Args = make([]*syntax.Word, 0, count)
	offset := 0
	for text := range strings.SplitSeq(line, " ") {
		if text != "" {
			w := &words[len(tree.call.Args)]
			w.text = syntax.Lit{ValuePos: at(offset), ValueEnd: at(offset + len(text)), Value: text}
			w.parts[0], w.word.Parts = &w.text, w.parts[:]
			tree.call.Args = append(tree.call.Args, &w.word)
		}
		offset += len(text) + 1
	}
	tree.statement = syntax.Stmt{Cmd: &tree.call, Position: at(0)}
	tree.statements[0], tree.file.Stmts = &tree.statement, tree.statements[:]
	return &tree.file
}

func isSpecial(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(" -_./:,=+@%~", r)
	return !plain
}

func startsClause(word string) bool {
	return syntax.IsKeyword(word) || wordlist.Has("declare export let local nameref readonly typeset elif @test", word)
}
