package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Hole stands, in the texts of a Load, for what only running the code would tell.
const Hole = hole

// contentOf starts a text that stands for a file's content; the path follows.
const contentOf = hole + "<"

// Load is one way in which code brings in other code.
type Load struct {
	Kind LoadKind
	// Words holds the possible texts of each word. Only a Command has more than one word.
	Words [][]string
	// Dirs are the folders that a command may run in, where the call names one.
	Dirs []string
	// Guessed marks a call that has only the name of one that loads, so that it may be something else.
	Guessed bool
	Line    int
	// Function is the name that is called, or "" for a statement.
	Function string
}

// LoadKind says what the words of a Load are.
type LoadKind int

// The kinds of load.
const (
	// Import names a module, and ImportAll one whose every name is imported.
	Import LoadKind = iota
	ImportAll
	// Search is a folder that Python imports from, and Site one whose .pth files it runs too.
	Search
	Site
	// Script is the path of a file in the same language.
	Script
	// Eval is code in the same language that is not known, or is Hole, "<" and the path of a file that holds it.
	Eval
	// Command is a program and its arguments, and CommandLine is shell text.
	Command
	CommandLine
	// EnvFile is a file of environment variables.
	EnvFile
	// Chdir is a new working directory.
	Chdir
)

// Surroundings are what a script can find out about where it runs.
type Surroundings struct {
	// File is the script's absolute path, or "" for code that is in no file.
	File string
	// Variable returns the possible values of an environment variable, or nil. PWD is the working directory.
	Variable func(name string) []string
	// Plain asks only for the loads that are written plainly: see isPlain.
	Plain bool
}

// Loads is what one piece of Python or JavaScript brings in.
type Loads struct {
	All []Load
	// Defect says why the code was not read in full.
	Defect *document.Error
}

// FindLoads returns what source imports, evaluates and starts.
func FindLoads(language Language, source string, around Surroundings) Loads {
	s := newScanner(document.NewText("", []byte(source)), cmp.Or(around.File, hole), len(source))
	s.loader = &loader{Surroundings: around, seen: map[string]bool{}}
	interpret(s, language, source, place{})
	return Loads{All: s.loader.loads, Defect: s.defect}
}

// findsAccesses is false in a search for loads. Stored approvals depend on what that search
// finds, so a rule that only makes accesses more exact asks this first.
func (s *scanner) findsAccesses() bool { return s.loader == nil }

// loader collects the loads of one scan.
type loader struct {
	Surroundings
	loads []Load
	seen  map[string]bool
}

func (l *loader) variable(name string) value {
	var values value
	for _, known := range l.Variable(name) {
		values = values.or(text(known))
	}
	return values.orUnknown()
}

func texts(v value) []string {
	return collect.Unique(collect.Map(v.orUnknown(), func(t term) string { return t.text }))
}

func (in *interpreter) note(load Load, n *syntax.Node, words ...value) {
	load.Words = collect.Map(words, texts)
	offset := in.where.at(n.Offset)
	key := fmt.Sprint(offset, load)
	if in.loader.seen[key] {
		return
	}
	if len(in.loader.loads) == maxSightings {
		in.fail(offset, "the code exceeds the limit on analysis")
		return
	}
	in.loader.seen[key] = true
	load.Line = in.text.Span(offset, offset).Line
	if n.Kind == syntax.Call {
		load.Function = cmp.Or(dotted(n), "a call")
	}
	in.loader.loads = append(in.loader.loads, load)
}

// noteImports walks the tree for import statements, so that none depends on how values are followed.
func (in *interpreter) noteImports(tree *syntax.Node) {
	for n := range tree.All() {
		switch n.Kind {
		case syntax.Module:
			in.note(Load{Kind: Import}, n, text(n.Text))
		case syntax.ImportAll:
			in.note(Load{Kind: ImportAll}, n, text(n.Text))
		}
	}
}

// noteSearchPath finds the folders in an assignment to Python's sys.path, or to a slice of it.
func (in *interpreter) noteSearchPath(n *syntax.Node, s *scope) {
	target := n.Kids[0]
	if target.Kind == syntax.Index {
		target = target.Kids[0]
	}
	if in.loader == nil || target.Kind != syntax.Member || dotted(target) != "sys.path" {
		return
	}
	for pending := []*syntax.Node{n.Kids[1]}; len(pending) > 0; pending = pending[1:] {
		switch part := pending[0]; {
		case part.Kind == syntax.Binary && part.Text == "+", part.Kind == syntax.List, part.Kind == syntax.Spread:
			pending = append(pending, part.Kids...)
		case dotted(part) != "sys.path":
			in.note(Load{Kind: Search}, n, in.evaluate(part, s).each(itemsOrItself))
		}
	}
}

// guessLoads goes by the name that a call is written with. That finds a run or an exec that another file defines.
func (in *interpreter) guessLoads(args arguments, n *syntax.Node) {
	if in.loader == nil || len(args.positional) == 0 {
		return
	}
	if e := cmp.Or(in.library.guesses[dotted(n)], in.library.guesses[n.Kids[0].Text]); e != nil {
		in.noteLoads(e, args, true, n)
	}
}

// applyForLoads is apply where the scan looks for loads.
func (in *interpreter) applyForLoads(e *entry, args arguments, n *syntax.Node) value {
	if !in.loader.Plain {
		in.noteLoads(e, args, e.Guess, n)
	}
	names := args.pick(e.Getenv)
	if names == nil {
		return in.result(e, args, n)
	}
	values := in.getenv(names, n)
	if slices.Contains(values, unknown()[0]) { // a default counts only where the variable may be unset
		values = values.or(args.pick(e.With))
	}
	return values
}

func (in *interpreter) noteLoads(e *entry, args arguments, guessed bool, n *syntax.Node) {
	note := func(kind LoadKind, s selector) {
		if v := args.pick(s); v != nil {
			in.note(Load{Kind: kind, Guessed: guessed}, n, v.each(itemsOrItself))
		}
	}
	note(Import, e.Import)
	note(Search, e.Search)
	note(Site, e.Site)
	note(Script, e.Script)
	note(EnvFile, e.EnvFile)
	note(Chdir, e.Chdir)
	for _, code := range args.pick(e.Eval) {
		if strings.Contains(code.text, hole) {
			in.note(Load{Kind: Eval, Guessed: guessed}, n, value{code})
		}
		if !guessed && !strings.HasPrefix(code.text, hole) {
			in.scan(in.language, code.text, in.where.inside(n.Offset))
		}
	}
	for _, command := range args.pick(e.Run) {
		in.noteCommand(command, e, args, guessed, n)
	}
}

func itemsOrItself(t term) value {
	if t.kind == listTerm {
		return value{t}.elements()
	}
	return value{t}
}

func (in *interpreter) noteCommand(command term, e *entry, args arguments, guessed bool, n *syntax.Node) {
	load, words := Load{Kind: Command, Guessed: guessed}, commandWords(command, args.pick(e.With))
	if len(words) == 0 {
		return
	}
	if dirs, given := args.option("cwd"); given && dirs != nil && !in.loader.Plain {
		load.Dirs = texts(dirs)
	}
	if program := args.pick(e.Program); program != nil {
		words[0] = program
	}
	// A line that was split into words stays one text, and may have more words after it.
	isLine := func(t term) bool { return strings.Contains(t.text, " ") && !isAbsolute(t.text) }
	if len(words) == 1 && command.kind != listTerm || !in.loader.Plain && slices.ContainsFunc(words[0], isLine) {
		load.Kind, words = CommandLine, []value{in.join(words, text(" "))}
	}
	in.note(load, n, words...)
}
