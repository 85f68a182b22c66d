package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// contentOf starts a value that stands for a file's text, as in "$(cat x)"; the path follows.
const contentOf = unknown + "<"

// expand returns the values that a word may have, at least one, and traces its substitutions.
func (w *walker) expand(word *syntax.Word, in *scope) []string {
	if word == nil {
		return []string{""}
	}
	return w.parts(word.Parts, in, false)
}

func (w *walker) expandAll(words []*syntax.Word, in *scope) []string {
	return union(nil, collect.Flat(words, func(word *syntax.Word) []string { return w.expandWord(word, in) }))
}

// expandWord is expand where the shell expands braces too.
func (w *walker) expandWord(word *syntax.Word, in *scope) []string {
	if word == nil || w.isVersion1() {
		return w.expand(word, in)
	}
	split := *word
	syntax.SplitBraces(&split)
	return w.expand(&split, in)
}

func (w *walker) parts(parts []syntax.WordPart, in *scope, quoted bool) []string {
	values := []string{""}
	for _, part := range parts {
		next := w.part(part, in, quoted)
		if len(next) == 0 {
			next = []string{unknown}
		}
		if !w.spend(len(values) * len(next) * (len(values[0]) + len(next[0]) + 10) / 4) {
			return []string{unknown}
		}
		values = combine(values, next, concatenate)
	}
	return values
}

func (w *walker) part(part syntax.WordPart, in *scope, quoted bool) []string {
	switch part := part.(type) {
	case *syntax.Lit:
		if quoted {
			return []string{shell.Unescape(part.Value, "$`\"\\")}
		}
		return []string{shell.Unescape(part.Value, "")}
	case *syntax.SglQuoted:
		return []string{part.Value}
	case *syntax.DblQuoted:
		return w.parts(part.Parts, in, true)
	case *syntax.ParamExp:
		return w.parameter(part, in)
	case *syntax.BraceExp:
		if part.Sequence {
			return []string{"*"}
		}
		return union(nil, collect.Flat(part.Elems, func(word *syntax.Word) []string { return w.expand(word, in) }))
	case *syntax.ExtGlob:
		if !w.isVersion1() {
			return []string{"*"}
		}
	case *syntax.CmdSubst:
		return w.output(part.Stmts, in.subshell())
	case *syntax.ProcSubst:
		return w.output(part.Stmts, in.subshell())
	}
	w.substitutions(part, in)
	return nil
}

// substitutions traces the commands anywhere below node.
func (w *walker) substitutions(node syntax.Node, in *scope) {
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, found := node.(*syntax.Stmt)
		if found {
			w.statement(statement, in.subshell(), input{})
		}
		return !found
	})
}

// document returns the text of a here-document.
func (w *walker) document(redirect *syntax.Redirect, in *scope) []string {
	if redirect.Hdoc == nil {
		return nil
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return []string{redirect.Hdoc.Lit()}
	}
	return w.parts(redirect.Hdoc.Parts, in, true)
}

func (w *walker) parameter(p *syntax.ParamExp, in *scope) []string {
	if p.Param == nil || p.Length || p.Excl || p.Slice != nil || p.Repl != nil {
		w.substitutions(p, in)
		return nil
	}
	values := in.lookUp(p.Param.Value)
	switch name := p.Param.Value; {
	case name == "0" && in.program != "":
		values = []string{path.Join(root, in.program)}
	case name == "BASH_SOURCE" && in.file != "":
		values = []string{path.Join(root, in.file)}
	case name == "PWD":
		values = in.dirs
	case in.args == nil:
	case name == "@" || name == "*":
		values = union(nil, in.args)
	case len(name) == 1 && '1' <= name[0] && name[0] <= '9':
		values = []string{""}
		if n := int(name[0] - '1'); n < len(in.args) {
			values[0] = in.args[n]
		}
	}
	if p.Exp == nil {
		return values
	}
	operand := w.expand(p.Exp.Word, in)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		// A default counts only where the variable may be unset, which a known path is not.
		if len(values) == 0 || slices.Contains(values, unknown) || slices.Contains(values, "") {
			values = union(values, operand)
		}
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			in.assign(p.Param.Value, values)
		}
		return values
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		switch suffix := operand[0]; {
		case suffix == "/*" && p.Exp.Op == syntax.RemSmallSuffix:
			return each(values, dirName)
		case !strings.ContainsAny(suffix, "*?[$"):
			return each(values, func(value string) string { return strings.TrimSuffix(value, suffix) })
		}
	}
	return nil
}

// output traces a substitution, and returns what it prints where that is a path.
func (w *walker) output(statements []*syntax.Stmt, in *scope) []string {
	var printed []string
	for _, s := range statements {
		printed = w.printed(s, in)
	}
	return printed
}

func (w *walker) printed(s *syntax.Stmt, in *scope) []string {
	switch node := s.Cmd.(type) {
	case nil:
		if len(s.Redirs) == 1 && s.Redirs[0].Op == syntax.RdrIn {
			return combine([]string{contentOf}, w.expand(s.Redirs[0].Word, in), concatenate)
		}
	case *syntax.BinaryCmd:
		switch node.Op {
		case syntax.AndStmt:
			w.printed(node.X, in)
			return w.printed(node.Y, in)
		case syntax.OrStmt:
			return union(w.printed(node.X, in), w.printed(node.Y, in))
		}
	case *syntax.Subshell:
		return w.output(node.Stmts, in.subshell())
	case *syntax.CallExpr:
		if values, known := w.pathCommand(node.Args, in); known {
			return values
		}
	}
	w.statement(s, in, input{})
	if patterns := w.listed(s, in); patterns != nil {
		return patterns
	}
	return []string{unknown}
}

// pathCommand evaluates the programs that scripts use to find their own files.
func (w *walker) pathCommand(words []*syntax.Word, in *scope) (values []string, known bool) {
	if len(words) == 0 {
		return nil, false
	}
	last := func() []string {
		var values []string
		for _, word := range words[1:] {
			values = w.expand(word, in)
		}
		return values
	}
	has := func(flag string) bool {
		return slices.ContainsFunc(words, func(word *syntax.Word) bool { return word.Lit() == flag })
	}
	switch path.Base(words[0].Lit()) {
	case "true", ":", "exit":
		last()
		return nil, true
	case "pwd":
		return in.dirs, true
	case "dirname":
		return each(last(), dirName), true
	case "echo", "printf", "cygpath", "which":
		return last(), true
	case "cat":
		return combine([]string{contentOf}, last(), concatenate), true
	case "realpath", "readlink", "greadlink":
		for _, value := range last() {
			values = union(values, each(in.resolve(value), w.realPath))
		}
		return values, true
	case "command":
		if has("-v") {
			return last(), true
		}
	case "git":
		if has("rev-parse") && has("--show-toplevel") {
			last()
			return []string{root}, true
		}
	}
	return nil, false
}
