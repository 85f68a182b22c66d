package codex

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The language of a rules file is Starlark. A program that only builds lists and strings is run here, within bounds.

const (
	maxSteps = 2_000_000
	// maxBuilt bounds the bytes and elements that + and split make.
	maxBuilt   = 4 << 20
	chargeName = "$charge"
)

// errOpaque stands for a program that Codex may well accept, and whose effect is not known.
var errOpaque = errors.New("the program is more than lists, strings, loops and functions")

// laterSyntax finds what Codex's dialect has and this one lacks: f-strings and types.
var laterSyntax = lazy.Regexp(`\b[fF]["']|\)\s*->|(?m)^\s*\w+\s*:\s*\w.*=|\bdef\b[^)]*:`)

// refusal is a call for which Codex drops its rules.
type refusal struct{ error }

// unreadable is a file that Codex may read otherwise than it is read here.
type unreadable struct{ error }

// run executes a program. The error is errOpaque, unreadable or a *document.Error.
func run(text *document.Text, builtins starlark.StringDict) error {
	offsetOf := func(at syntax.Position) int { return text.Offset(int(at.Line), int(at.Col)) }
	placed := func(offset int, message string) error {
		return &document.Error{Span: text.Span(offset, offset+1), Message: message}
	}
	// This parser ends the file at a NUL and a comment at a lone CR. Codex does neither.
	if err := text.CheckPlain(); err != nil {
		return unreadable{err}
	}
	if bytes.HasPrefix(text.Data, []byte("\ufeff")) {
		return &document.Error{Span: document.Start(text.Path), Message: "the file starts with a byte order mark"}
	}
	// The parser has no limit of its own on nesting.
	if isTooDeep(text.Data) {
		return errOpaque
	}
	file, err := parse(text)
	invalid, failed := errors.AsType[syntax.Error](err)
	// Codex keeps a backslash that starts no escape, as in "\d".
	if failed && !laterSyntax().Match(text.Data) && !strings.Contains(invalid.Msg, "escape") {
		return text.SyntaxError(offsetOf(invalid.Pos), "this is not valid Starlark", "")
	} else if err != nil {
		return errOpaque
	}
	if load, loads := collect.First(file.Stmts, func(s syntax.Stmt) bool { _, is := s.(*syntax.LoadStmt); return is }); loads {
		return placed(offsetOf(load.(*syntax.LoadStmt).Load), "a rules file cannot load another")
	}
	if offset, found := refusedTab(text.Data); found {
		return placed(offset, "a tab stands here, and Codex takes only spaces")
	}
	if !isCommonDialect(file) || !makeBounded(file) {
		return errOpaque
	}
	builtins[chargeName] = charger()
	compiled, err := starlark.FileProgram(file, builtins.Has)
	if err != nil || rebinds(file, builtins) {
		return errOpaque
	}
	thread := &starlark.Thread{}
	thread.SetMaxExecutionSteps(maxSteps)
	_, err = compiled.Init(thread, builtins)
	failure, failed := errors.AsType[*starlark.EvalError](err)
	if refused, isRefused := errors.AsType[refusal](err); failed && isRefused {
		return placed(offsetOf(failure.CallStack.At(1).Pos), refused.Error())
	} else if err != nil {
		return errOpaque
	}
	return nil
}

var (
	formatString = lazy.Regexp(`\bf(?:"(?:[^"'\\{}\n]|\{\w+\})*"|'(?:[^"'\\{}\n]|\{\w+\})*')$`)
	formatName   = lazy.Regexp(`\{(\w+)\}`)
)

// parse respells each simple f-string as a sum. It does so only where the parser stops, so that no comment or other string is touched.
func parse(text *document.Text) (*syntax.File, error) {
	// Each costs a parse of the whole text.
	const mostRespelt, mostParsedBytes = 100, 8 << 20
	options := &syntax.FileOptions{TopLevelControl: true, GlobalReassign: true}
	for respelt := 0; ; respelt++ {
		file, err := options.Parse(text.Path, text.Data, 0)
		invalid, failed := errors.AsType[syntax.Error](err)
		if !failed || respelt == mostRespelt || respelt*len(text.Data) > mostParsedBytes {
			return file, err
		}
		start, _ := text.Line(int(invalid.Pos.Line))
		end := text.Offset(int(invalid.Pos.Line), int(invalid.Pos.Col))
		found := formatString().Find(text.Data[start:end])
		if found == nil {
			return nil, err
		}
		quote := string(found[1])
		sum := "(" + formatName().ReplaceAllString(string(found[1:]), quote+"+$1+"+quote) + ")"
		text = document.NewText(text.Path, slices.Concat(text.Data[:end-len(found)], []byte(sum), text.Data[end:]))
	}
}

// isTooDeep counts brackets wherever they stand, and the characters of a line that could be prefix operators.
func isTooDeep(data []byte) bool {
	const deepest, longestLine = 1000, 100_000
	// Each elif lies inside the branch before it.
	if bytes.Count(data, []byte("elif")) > deepest {
		return true
	}
	depth, line := 0, 0
	for _, char := range data {
		if line++; char == '\n' && depth == 0 {
			line = 0
		}
		switch char {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
		if depth > deepest || line > longestLine {
			return true
		}
	}
	return false
}

// makeBounded reports whether a program is of the kind that is run. It makes each + and split pay for its operands first.
func makeBounded(file *syntax.File) bool {
	charged := func(operand syntax.Expr) syntax.Expr {
		return &syntax.CallExpr{Fn: &syntax.Ident{Name: chargeName}, Args: []syntax.Expr{operand}}
	}
	bounded := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryExpr:
			if node.Op == syntax.PLUS {
				node.X, node.Y = charged(node.X), charged(node.Y)
			}
			bounded = bounded && (node.Op == syntax.PLUS || node.Op == syntax.EQ) // the second names an argument
		case *syntax.DotExpr:
			node.X, bounded = charged(node.X), bounded && node.Name.Name == "split"
		case *syntax.Ident:
			bounded = bounded && (!starlark.Universe.Has(node.Name) || wordlist.Has("True False None", node.Name))
		case *syntax.AssignStmt:
			bounded = bounded && node.Op == syntax.EQ
		case nil, *syntax.File, *syntax.ExprStmt, *syntax.CallExpr, *syntax.Literal, *syntax.ListExpr, *syntax.TupleExpr, *syntax.ParenExpr,
			*syntax.ForStmt, *syntax.IfStmt, *syntax.DefStmt, *syntax.ReturnStmt, *syntax.BranchStmt, *syntax.Comprehension, *syntax.ForClause:
		default:
			bounded = false
		}
		return bounded
	})
	return bounded
}

func charger() *starlark.Builtin {
	left := maxBuilt
	return starlark.NewBuiltin(chargeName, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		size := starlark.Len(args[0])
		if left -= size; size < 0 || left < 0 {
			return nil, errOpaque
		}
		return args[0], nil
	})
}
