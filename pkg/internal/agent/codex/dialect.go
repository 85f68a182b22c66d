package codex

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// Codex refuses some Starlark that the library here accepts, and then drops every rule.
// This file finds such programs, so that their guards are not counted on.

// nextToken finds a string, a comment, a bracket or a run of tabs.
var nextToken = lazy.Regexp(`(?s)"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|#[^\n]*|[][(){}]|\t[ \t]*`)

// refusedTab returns the offset of a tab that Codex refuses, in a program that parses.
// It takes one only in a string, in a comment, or on a line between statements that holds no code.
func refusedTab(data []byte) (offset int, found bool) {
	last, depth := bytes.LastIndexByte(data, '\t'), 0
	for end := 0; end <= last; {
		token := nextToken().FindIndex(data[end:])
		offset, end = end+token[0], end+token[1]
		switch data[offset] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\t':
			if depth > 0 || !startsLine(data[:offset]) || end < len(data) && !strings.ContainsRune("#\r\n", rune(data[end])) {
				return offset, true
			}
		}
	}
	return 0, false
}

// startsLine reports whether what follows the text is the first thing on a line that continues no other.
func startsLine(before []byte) bool {
	before = bytes.TrimRight(before, " ")
	earlier, isNewLine := bytes.CutSuffix(before, []byte("\n"))
	return len(before) == 0 || isNewLine && !bytes.HasSuffix(bytes.TrimSuffix(earlier, []byte("\r")), []byte(`\`))
}

// smallNumber matches the numbers that both dialects spell alike, and that any function takes.
var smallNumber = lazy.Regexp(`^(?:0|[1-9]\d{0,8})$`)

// isCommonDialect reports whether a program keeps to the names, numbers and tuples that both dialects have.
func isCommonDialect(file *syntax.File) bool {
	isBareTuple := func(expression syntax.Expr) bool {
		tuple, isTuple := expression.(*syntax.TupleExpr)
		return isTuple && len(tuple.List) > 0
	}
	common := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Ident:
			common = common && node.Name != "assert" && !strings.ContainsFunc(node.Name, func(char rune) bool { return char > unicode.MaxASCII })
		case *syntax.Literal:
			common = common && (node.Token == syntax.STRING || smallNumber().MatchString(node.Raw))
		case *syntax.ForStmt:
			common = common && !isBareTuple(node.X)
		case *syntax.ExprStmt:
			common = common && !isBareTuple(node.X)
		}
		return common
	})
	return common
}

// rebinds reports whether a resolved program takes a built-in's name. Codex then fails on the uses above that place too.
func rebinds(file *syntax.File, builtins starlark.StringDict) bool {
	return slices.ContainsFunc(file.Module.(*resolve.Module).Globals, func(global *resolve.Binding) bool {
		return builtins.Has(global.First.Name) || starlark.Universe.Has(global.First.Name)
	})
}
