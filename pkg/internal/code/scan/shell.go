package scan

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// maxRepairs bounds how many lines that do not parse are passed over.
const maxRepairs = 8

// Two entries of a script's variables that no variable's name can clash with.
const (
	workingFolder = "."
	parameters    = "@"
)

// shellScanner follows values through a shell script.
type shellScanner struct {
	*scanner
	variables
	where place
	scope *scope

	functions map[string]*shellFunction
	declared  []*shellFunction
	calls     int
	// bodyDepth is how many branches are open in the function's own statements, which run once.
	bodyDepth int
	// counters names the variables that arithmetic sets.
	counters map[string]bool
}

type shellFunction struct {
	body           *syntax.Stmt
	where          place
	called, active bool
}

func newShell(s *scanner, where place) *shellScanner {
	top := &scope{names: map[string]value{workingFolder: text(".")}}
	if where.depth == 0 {
		top.names[parameters] = text(passed)
	}
	return &shellScanner{scanner: s, where: where, scope: top, functions: map[string]*shellFunction{}, counters: map[string]bool{}}
}

func (sh *shellScanner) site(n syntax.Node) site {
	return site{scanner: sh.scanner, offset: sh.where.at(int(n.Pos().Offset()))}
}

func (sh *shellScanner) script(source string) {
	statements := sh.parse(source)
	for _, statement := range statements {
		sh.noteCounters(statement)
	}
	sh.statements(statements)
	for slices.ContainsFunc(sh.declared, func(f *shellFunction) bool { return !f.called }) {
		for _, f := range slices.Backward(sh.declared) {
			if !f.called {
				sh.enter(f, unknown())
			}
		}
	}
}

// parse blanks each line that does not parse and tries again, so that the rest is still read.
func (sh *shellScanner) parse(source string) []*syntax.Stmt {
	source = strings.ReplaceAll(source, "\\\r\n", " \\\n")
	if rest, marked := strings.CutPrefix(source, "\uFEFF"); marked {
		source = "   " + rest
	}
	for range maxRepairs {
		file, err := shell.Parse(source)
		if err == nil {
			return file.Stmts
		}
		if sh.where.embedded > 0 {
			site{scanner: sh.scanner, offset: sh.where.offset}.startUnknown()
			return nil
		}
		offset, message := describeError(err)
		offset = min(offset, len(source))
		sh.fail(sh.where.at(offset), message)
		start := strings.LastIndexByte(source[:offset], '\n') + 1
		line, _, _ := strings.Cut(source[start:], "\n")
		source = source[:start] + strings.Repeat(" ", len(line)) + source[start+len(line):]
	}
	return nil
}

// describeError leaves out the parser's own words, which may quote a secret.
func describeError(err error) (offset int, message string) {
	const notBash = "the syntax is not valid Bash"
	if invalid, is := errors.AsType[syntax.ParseError](err); is {
		return int(invalid.Pos.Offset()), notBash
	}
	if foreign, is := errors.AsType[syntax.LangError](err); is {
		return int(foreign.Pos.Offset()), notBash
	}
	return 0, err.Error()
}

// statements returns what the last statement prints.
func (sh *shellScanner) statements(statements []*syntax.Stmt) (output value) {
	for _, statement := range statements {
		output = sh.statement(statement)
	}
	return output
}

func (sh *shellScanner) maybe(statements ...*syntax.Stmt) (output value) {
	sh.branch(func() { output = sh.statements(statements) })
	return output
}

func (sh *shellScanner) subshell(statements []*syntax.Stmt) value {
	folder, args := sh.scope.names[workingFolder], sh.scope.names[parameters]
	output := sh.statements(statements)
	sh.scope.names[parameters] = args
	sh.set(sh.scope, workingFolder, folder)
	return output.orUnknown()
}

func (sh *shellScanner) statement(statement *syntax.Stmt) value {
	sh.spend(1)
	if call, simple := statement.Cmd.(*syntax.CallExpr); simple {
		return sh.call(call, statement.Redirs)
	}
	sh.redirects(statement.Redirs, "")
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		first := sh.statement(command.X)
		if command.Op == syntax.OrStmt {
			return first.or(sh.maybe(command.Y))
		}
		return sh.maybe(command.Y)
	case *syntax.Block:
		return sh.statements(command.Stmts)
	case *syntax.Subshell:
		return sh.subshell(command.Stmts)
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			sh.statements(clause.Cond)
			sh.maybe(clause.Then...)
		}
	case *syntax.WhileClause:
		sh.bodyDepth-- // the condition runs again and again
		sh.statements(command.Cond)
		sh.bodyDepth++
		sh.maybe(command.Do...)
	case *syntax.ForClause:
		if loop, overWords := command.Loop.(*syntax.WordIter); overWords {
			sh.set(sh.scope, loop.Name.Value, list(sh.fields(loop.Items)...).elements().orUnknown())
		} else {
			sh.expansions(command.Loop)
		}
		sh.maybe(command.Do...)
	case *syntax.CaseClause:
		sh.word(command.Word)
		for _, item := range command.Items {
			sh.maybe(item.Stmts...)
		}
	case *syntax.FuncDecl:
		sh.declare(command)
	case *syntax.DeclClause:
		sh.declaration(command)
	case nil:
	default:
		sh.expansions(command)
	}
	return nil
}

// expansions evaluates the words and statements in a node that has no other effect.
func (sh *shellScanner) expansions(root syntax.Node) {
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Word:
			sh.word(n)
			return false
		case *syntax.Stmt:
			sh.statement(n)
			return false
		}
		return true
	})
}

func (sh *shellScanner) declare(declaration *syntax.FuncDecl) {
	if declaration.Name == nil || sh.calls > 0 && sh.functions[declaration.Name.Value] != nil {
		return
	}
	f := &shellFunction{body: declaration.Body, where: sh.where}
	sh.functions[declaration.Name.Value], sh.declared = f, append(sh.declared, f)
}

func (sh *shellScanner) enter(f *shellFunction, args value) value {
	outerArgs, outerPlace, outerDepth := sh.scope.names[parameters], sh.where, sh.bodyDepth
	sh.scope.names[parameters], sh.where, sh.bodyDepth = args, f.where, len(sh.branches)+1
	f.called, f.active = true, true
	sh.calls++
	output := sh.maybe(f.body)
	sh.calls--
	f.active = false
	sh.scope.names[parameters], sh.where, sh.bodyDepth = outerArgs, outerPlace, outerDepth
	return output
}

func (sh *shellScanner) declaration(clause *syntax.DeclClause) {
	exports := clause.Variant.Value == "export"
	if len(clause.Args) == 0 && exports {
		sh.site(clause).variable(permission.Read, permission.Any)
	}
	for _, assignment := range clause.Args {
		sh.assign(assignment)
		if exports && assignment.Name != nil {
			sh.site(clause).variable(permission.Write, assignment.Name.Value)
		}
	}
}

func (sh *shellScanner) assign(assignment *syntax.Assign) {
	v := sh.word(assignment.Value)
	if assignment.Name == nil {
		return
	}
	old, existed := sh.scope.names[assignment.Name.Value]
	switch {
	case assignment.Naked && existed:
		return
	case assignment.Naked:
		v = nil
	case assignment.Array != nil:
		v = list()
		if assignment.Append {
			v[0].push(spread(old)...)
		}
		for _, element := range assignment.Array.Elems {
			v[0].push(sh.fields([]*syntax.Word{element.Value})...)
		}
	case assignment.Index != nil:
		v = list(old.elements(), v)
	case assignment.Append:
		v = sh.combine(old, v, concatenate)
	}
	sh.set(sh.scope, assignment.Name.Value, v)
}

func (sh *shellScanner) call(call *syntax.CallExpr, redirects []*syntax.Redirect) value {
	run := invocation{words: sh.fields(call.Args), offset: int(call.Pos().Offset())}
	for _, assignment := range call.Assigns {
		if len(run.words) == 0 {
			sh.assign(assignment)
		} else {
			sh.word(assignment.Value)
		}
	}
	run.line = commandLine(run.words)
	run.input, run.inputOffset = sh.redirects(redirects, run.line)
	if len(run.words) == 0 {
		return nil
	}
	args := list(run.words[1:]...)
	args[0].open = slices.ContainsFunc(call.Args, mayBeSeveral) && strings.Contains(run.line, "*")

	var programs, output value
	for _, first := range run.words[0].orUnknown() {
		if f := sh.functions[first.text]; f == nil || f.active {
			programs = append(programs, first)
		} else {
			output = output.or(sh.callFunction(f, args, run.offset))
		}
	}
	if programs == nil {
		return output
	}
	run.words[0] = programs
	return output.or(sh.command(run))
}

func (sh *shellScanner) callFunction(f *shellFunction, args value, offset int) value {
	if sh.budget > 0 && sh.calls < maxCallDepth {
		return sh.enter(f, args)
	}
	if f.called { // else script reads it last, with unknown arguments
		sh.fail(sh.where.at(offset), "calls of functions exceed the limit on analysis")
	}
	return nil
}

// redirects records the files that are opened. It returns the text of a here-document or
// here-string, and where that stands in the source if it stands there unchanged, or else 0.
func (sh *shellScanner) redirects(redirects []*syntax.Redirect, command string) (input value, offset int) {
	for _, redirect := range redirects {
		at := sh.site(redirect)
		at.command = command
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = text("")
			if redirect.Hdoc != nil {
				input = sh.parts(redirect.Hdoc.Parts, hereDocument)
				if len(redirect.Hdoc.Parts) == 1 {
					offset = int(redirect.Hdoc.Pos().Offset())
				}
			}
		case syntax.WordHdoc:
			input = sh.word(redirect.Word)
		case syntax.DplIn, syntax.DplOut:
			if strings.Trim(redirect.Word.Lit(), "0123456789-") != "" { // not a descriptor
				sh.touch(at, sh.word(redirect.Word), permission.Write)
			}
		case syntax.RdrIn:
			sh.touch(at, sh.word(redirect.Word), permission.Read)
		case syntax.RdrInOut:
			sh.touch(at, sh.word(redirect.Word), permission.Read, permission.Write)
		default:
			sh.touch(at, sh.word(redirect.Word), permission.Write)
		}
	}
	return input, offset
}

// located returns names as seen from the folder that the script started in.
func (sh *shellScanner) located(names value) value {
	return sh.combine(sh.scope.names[workingFolder], names, func(folder, name string) string {
		if folder == "." || name == "" || name == "-" || isURL(name) || strings.HasPrefix(name, hole) {
			return name
		}
		return joinPath(folder, name, true)
	})
}

func (sh *shellScanner) touch(at site, names value, levels ...permission.Level) {
	for _, level := range levels {
		for _, name := range sh.located(names) {
			at.touch(level, name.text)
		}
	}
}
