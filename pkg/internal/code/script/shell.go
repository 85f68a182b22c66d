package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// walker traces one shell text.
type walker struct {
	*tracer
	text string
	// declared are this text's functions.
	declared []*function
}

// function is a shell function. One that is never seen to be called is traced at the end of its text.
type function struct {
	walker *walker
	body   *syntax.Stmt
	// calls holds the arguments that it has been traced with.
	calls   map[string]bool
	running bool
}

func (f *function) call(args []string, in *scope) {
	const mostCalls = 64
	if len(f.calls) >= mostCalls {
		args = nil
	}
	key := strings.Join(slices.Concat(args, in.dirs), "\x00")
	if f.running || f.calls[key] {
		return
	}
	outer := in.args
	f.calls[key], f.running, in.args = true, true, args
	f.walker.nested(func() { in.maybe(func() { f.walker.statement(f.body, in, input{}) }) })
	f.running, in.args = false, outer
}

// shell traces shell code. What Bash would refuse is tried line by line, since another shell may accept it.
func (t *tracer) shell(text string, in *scope) {
	if t.bash(text, in) {
		return
	}
	t.giveUp(cmp.Or(in.file, text))
	t.loosely(text, in)
}

func (t *tracer) bash(text string, in *scope) (parsed bool) {
	if !t.spend(len(text) + 200) {
		return true
	}
	file, err := shell.Parse(text)
	if err != nil {
		return false
	}
	w := &walker{tracer: t, text: text}
	w.statements(file.Stmts, in)
	for i := 0; i < len(w.declared); i++ {
		if f := w.declared[i]; len(f.calls) == 0 {
			f.call(nil, in.subshell())
		}
	}
	return true
}

var foreignAssignment = lazy.Regexp(`^\$(\w+)\s*=\s*`)

// loosely traces the pieces of PowerShell, or of broken shell code, that read as simple commands.
func (t *tracer) loosely(text string, in *scope) {
	folder := unknown
	if in.file != "" {
		folder = dirName(root + "/" + in.file)
	}
	text = strings.NewReplacer(`\`, "/", "$env:", "$", "$Env:", "$", "${env:", "${", "$PSScriptRoot", folder, "%CLAUDE_PROJECT_DIR%", "${CLAUDE_PROJECT_DIR}").Replace(text)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, piece := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
			if _, inside, opened := strings.Cut(piece, "{ "); opened {
				piece = strings.TrimSuffix(strings.TrimSpace(inside), "}")
			}
			piece = strings.TrimSpace(piece)
			for _, keyword := range []string{"if ", "then ", "else ", "do "} {
				piece = strings.TrimPrefix(piece, keyword)
			}
			t.bash(foreignAssignment().ReplaceAllString(piece, "$1="), in)
		}
	}
}

func (w *walker) statements(statements []*syntax.Stmt, in *scope) {
	for _, statement := range statements {
		w.statement(statement, in, input{})
	}
}

func (w *walker) statement(s *syntax.Stmt, in *scope, stdin input) {
	if !w.spend(50) {
		return
	}
	for _, redirect := range s.Redirs {
		target := w.expand(redirect.Word, in)
		switch redirect.Op {
		case syntax.RdrIn:
			stdin = input{files: target}
			if shell.IsOnly[*syntax.ProcSubst](redirect.Word) && !w.isVersion1() {
				stdin.paths = target
			}
		case syntax.WordHdoc:
			stdin = input{texts: target}
			if !w.isVersion1() {
				stdin.paths = target
			}
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = input{texts: w.document(redirect, in)}
		}
	}
	switch node := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.call(node, in, stdin)
	case *syntax.DeclClause:
		w.assign(node.Args, in)
	case *syntax.BinaryCmd:
		w.chain(node, in, stdin)
	case *syntax.Block:
		w.statements(node.Stmts, in)
	case *syntax.Subshell:
		w.statements(node.Stmts, in.subshell())
	case *syntax.FuncDecl:
		f := &function{walker: w, body: node.Body, calls: map[string]bool{}}
		if w.declared = append(w.declared, f); node.Name != nil {
			in.functions[node.Name.Value] = f
		}
	case *syntax.IfClause:
		w.conditional(node, in)
	default:
		in.maybe(func() { w.compound(node, in, input{paths: stdin.paths}) })
	}
}

func (w *walker) conditional(clause *syntax.IfClause, in *scope) {
	for ; clause != nil; clause = clause.Else {
		in.maybe(func() {
			w.statements(clause.Cond, in)
			w.statements(clause.Then, in)
		})
	}
}

// compound traces loops, cases and tests.
func (w *walker) compound(command syntax.Command, in *scope, stdin input) {
	syntax.Walk(command, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			values := w.expandAll(node.Items, in)
			if len(node.Items) == 0 {
				values = []string{unknown}
			}
			in.variables[node.Name.Value] = values
		case *syntax.Stmt:
			w.statement(node, in, stdin)
		case *syntax.Word:
			w.expand(node, in)
		default:
			return true
		}
		return false
	})
}

// chain traces commands joined by operators. After a && b it is open whether b ran, but not inside the chain.
func (w *walker) chain(node *syntax.BinaryCmd, in *scope, stdin input) {
	if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
		w.statement(node.X, in.subshell(), stdin)
		w.statement(node.Y, in.subshell(), w.piped(node.X, in))
		return
	}
	links := []*syntax.BinaryCmd{node}
	for {
		left, ok := links[len(links)-1].X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != syntax.AndStmt && left.Op != syntax.OrStmt {
			break
		}
		links = append(links, left)
	}
	w.statement(links[len(links)-1].X, in, stdin)
	in.maybe(func() {
		for i := len(links) - 1; i >= 0; i-- {
			if links[i].Op == syntax.OrStmt {
				in.maybe(func() { w.statement(links[i].Y, in, input{}) })
			} else {
				w.statement(links[i].Y, in, input{})
			}
		}
	})
}

// piped returns what the next command of a pipeline reads from s.
func (w *walker) piped(s *syntax.Stmt, in *scope) input {
	if node, ok := s.Cmd.(*syntax.CallExpr); ok && len(node.Args) > 1 {
		switch node.Args[0].Lit() {
		case "cat":
			return input{files: w.expandAll(node.Args[1:], in)}
		case "echo":
			return input{texts: w.expandAll(node.Args[1:], in)}
		}
	}
	return input{paths: w.listed(s, in)}
}

func (w *walker) assign(assignments []*syntax.Assign, in *scope) {
	for _, assignment := range assignments {
		values := w.expand(assignment.Value, in)
		if assignment.Array != nil {
			elements := collect.Map(assignment.Array.Elems, func(element *syntax.ArrayElem) *syntax.Word { return element.Value })
			values = w.expandAll(elements, in)
		}
		if assignment.Name == nil || assignment.Naked {
			continue
		}
		name := assignment.Name.Value
		if assignment.Append && assignment.Array == nil && in.lookUp(name) != nil {
			values = combine(in.lookUp(name), values, concatenate)
		} else if assignment.Append {
			values = union(in.lookUp(name), values)
		}
		in.assign(name, values)
		w.preload(name, values, in)
	}
}

func (w *walker) call(node *syntax.CallExpr, in *scope, stdin input) {
	if len(node.Args) == 0 {
		w.assign(node.Assigns, in)
		return
	}
	words := collect.Map(node.Args, func(word *syntax.Word) []string { return w.expandWord(word, in) })
	if len(node.Assigns) > 0 {
		in = in.subshell()
		w.assign(node.Assigns, in)
	}
	text := w.text[min(int(node.Pos().Offset()), len(w.text)):min(int(node.End().Offset()), len(w.text))]
	before, after := in.dirs, []string(nil)
	for _, values := range variants(words) {
		c := call{text: text, stdin: stdin}
		for i, value := range values {
			switch {
			case in.args != nil && isAllArguments(node.Args[i].Parts):
				c.args = append(c.args, in.args...)
			case shell.IsOnly[*syntax.ParamExp](node.Args[i]):
				c.args = append(c.args, strings.Fields(value)...)
			default:
				c.args = append(c.args, value)
			}
		}
		in.dirs = before
		w.run(c, in)
		after = union(after, in.dirs)
	}
	in.dirs = after
}

// isAllArguments reports whether a word is "$@" or $*.
func isAllArguments(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	switch part := parts[0].(type) {
	case *syntax.DblQuoted:
		return isAllArguments(part.Parts)
	case *syntax.ParamExp:
		return part.Param != nil && (part.Param.Value == "@" || part.Param.Value == "*") && part.Slice == nil && !part.Length
	}
	return false
}
