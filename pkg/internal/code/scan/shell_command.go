package scan

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

const maxCommandLine = 1 << 10

// invocation is one command with its words expanded.
type invocation struct {
	words  []value
	offset int
	// line is the outermost command, where this one is run by a wrapper.
	line     string
	wrappers int
	// input is a here-document, and inputOffset its place, if it stands in the source unchanged.
	input       value
	inputOffset int
}

// only returns the text of a word that has one alternative, or else a hole.
func only(word value) string {
	if len(word) != 1 {
		return hole
	}
	return word[0].text
}

func commandLine(words []value) string {
	var line strings.Builder
	for i, word := range words {
		if i > 0 {
			line.WriteByte(' ')
		}
		if line.Len()+len(only(word)) > maxCommandLine {
			line.WriteString(hole)
			break
		}
		line.WriteString(only(word))
	}
	return starred(line.String())
}

// command records what a command reaches, and returns what it prints where that is a path.
func (sh *shellScanner) command(run invocation) (output value) {
	at := site{scanner: sh.scanner, offset: sh.where.at(run.offset), command: run.line}
	for i, first := range run.words[0].orUnknown() {
		if i > 0 && !sh.spend(len(run.words)) {
			at.startUnknown()
			break
		}
		if first.text == "" {
			continue
		}
		name := programName(first.text)
		known := cmp.Or(shellTable().find(name), &program{Wrapper: true}) // one that is not listed may run another
		incidental := known.Utility && !sh.where.spawned || inSkill(name)
		process := Access{Permission: permission.Running(name), Incidental: incidental}
		if !incidental {
			process.Runs = runsOf(first.text, known, run)
		}
		at.run(process)

		wrapped := known.Wrapper && name != "eval" && sh.wrapped(name, run, at)
		if !wrapped || known.Expression {
			sh.arguments(known, run, at)
			output = output.or(sh.builtin(name, run, at))
		}
	}
	return output
}

// programName drops the folder of a program that is installed, and keeps that of a script.
func programName(word string) string {
	name := basename(word)
	switch {
	case strings.Contains(name, hole) || name == "":
		return permission.Unknown
	case name == word || strings.HasSuffix(dirname(word), "bin") && !inSkill(word):
		return name
	}
	return pathTarget(anonymous(word))
}

// wrapped scans what a wrapper such as sudo or xargs runs, and reports whether there is any.
func (sh *shellScanner) wrapped(name string, outer invocation, at site) bool {
	if len(outer.words) == 1 {
		return false
	}
	// The catalogue sees plain words. One with several values passes through it as a numbered hole.
	words, values := []shell.Word{{Text: name, Value: name, Literal: true}}, map[string]value{"{}": unknown()}
	for i, word := range outer.words[1:] {
		spelled := only(word)
		if len(word) > 1 {
			spelled = hole + strconv.Itoa(i) + hole
			values[spelled] = word
		}
		words = append(words, shell.Word{Text: shell.Quote(spelled), Value: spelled, Literal: true})
	}
	commands := sh.catalogue.Inner(shell.FromWords(words))
	for _, command := range commands {
		if outer.wrappers == maxEmbedding {
			at.startUnknown()
			break
		}
		inner := outer
		inner.words, inner.wrappers = nil, outer.wrappers+1
		for _, word := range command.Words {
			v, found := values[word.Value]
			if !found {
				v = text(word.Value)
			}
			if !word.Literal {
				v = unknown()
			}
			inner.words = append(inner.words, v)
		}
		if name == "xargs" && !strings.Contains(outer.line, "{}") {
			inner.words = append(inner.words, unknown())
		}
		if len(inner.words) > 0 {
			sh.command(inner)
		}
	}
	return len(commands) > 0
}

// builtin follows the commands that change the shell's state or print a path.
func (sh *shellScanner) builtin(name string, run invocation, at site) value {
	operands := collect.Where(run.words[1:], func(word value) bool { return !strings.HasPrefix(only(word), "-") })
	first := unknown()
	if len(operands) > 0 {
		first = operands[0]
	}
	switch name {
	case "cd", "pushd":
		if len(run.words) == 1 {
			first = text("~")
		}
		sh.set(sh.scope, workingFolder, sh.located(first))
	case "popd":
		sh.set(sh.scope, workingFolder, text("."))
	case "shift":
		sh.shift(run.words[1:])
	case "set":
		if len(operands) > 0 && !strings.HasSuffix(only(run.words[1]), "o") { // not set -o pipefail
			sh.scope.names[parameters] = unknown()
		}
	case "source", ".":
		if only(first) == substitutedFile {
			at.run(Access{Permission: permission.Running("eval"), Runs: runsAnyCode})
		}
	case "read", "mapfile", "readarray", "getopts":
		for _, operand := range operands {
			sh.set(sh.scope, only(operand), unknown())
		}
		if name == "getopts" && len(operands) == 2 && arePassed(sh.scope.names[parameters]) {
			sh.set(sh.scope, "OPTARG", text(passed))
		}
	case "unset":
		for _, operand := range operands {
			if _, own := sh.scope.names[only(operand)]; !own && only(operand) != strings.ToLower(only(operand)) {
				at.variable(permission.Delete, only(operand))
			}
		}
	case "env":
		at.variable(permission.Read, permission.Any)
	case "trap":
		if len(operands) > 1 {
			sh.evaluate(first, run)
		}
	case "eval":
		sh.evaluate(sh.join(run.words[1:], text(" ")), run)
	case "pwd":
		return sh.scope.names[workingFolder]
	case "dirname":
		return first.mapText(dirname)
	case "basename":
		return first.mapText(basename)
	case "realpath", "readlink", "echo", "which", "command":
		if len(operands) == 1 {
			return first
		}
	case "mktemp":
		return text("/tmp/" + hole)
	case "git":
		if strings.HasSuffix(run.line, "rev-parse --show-toplevel") {
			return text(".")
		}
	}
	return nil
}

// shift drops parameters. Where it may run any number of times, those that are left are unknown.
func (sh *shellScanner) shift(operands []value) {
	args, count := sh.scope.names[parameters], 1
	if len(operands) > 0 {
		count, _ = strconv.Atoi(only(operands[0]))
	}
	runsOnce := len(sh.branches) == sh.bodyDepth
	switch {
	case arePassed(args):
		args = text(passed)
	case runsOnce && len(args) == 1 && args[0].kind == listTerm && !args[0].open && count > 0 && count <= len(args[0].items):
		args = list(args[0].items[count:]...)
	default:
		args = unknown()
	}
	sh.scope.names[parameters] = args
}

// evaluate scans code that runs in this same shell.
func (sh *shellScanner) evaluate(code value, run invocation) {
	outer := sh.where
	sh.where = outer.inside(run.offset)
	for _, source := range code {
		if sh.affords(source.text, sh.where) {
			sh.maybe(sh.parse(source.text)...)
		}
	}
	sh.where = outer
}
