package scan

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Lines that stand in for a command whose own words would mislead the tier catalogue.
const (
	// runsOwnCode is for inline code that is read here, like any other script of the skill.
	runsOwnCode = "./script"
	// runsAnyCode is for code or a program that comes from outside the skill.
	runsAnyCode = `eval "$code"`
)

// maxSpellings bounds the forms of one command that are rated.
const maxSpellings = 16

// evalLine returns what evaluating code runs.
func evalLine(code string) string {
	if strings.HasPrefix(strings.TrimSpace(code), hole) {
		return runsAnyCode
	}
	return runsOwnCode
}

// runsOf returns Access.Runs for one of the programs that a command may start.
func runsOf(program string, known *program, run invocation) string {
	if only(run.words[0]) == passed {
		return runsAnyCode
	}
	if code := inlineCode(program, known, run); code != nil {
		return strings.Join(collect.Unique(collect.Map(code, func(t term) string { return evalLine(t.text) })), "\n")
	}
	// Each alternative of a word gets a line, in which the other words have their first.
	words := append([]value{text(program)}, run.words[1:]...)
	first := collect.Map(words, func(word value) string { return spell(word.orUnknown()[0].text) })
	lines := []string{strings.Join(first, " ")}
	for i, word := range words {
		for _, other := range word.orUnknown()[1:] {
			if len(lines) == maxSpellings {
				return strings.Join(append(lines, spell(hole)), "\n")
			}
			lines = append(lines, strings.Join(slices.Replace(slices.Clone(first), i, i+1, spell(other.text)), " "))
		}
	}
	return strings.Join(lines, "\n")
}

// inlineCode returns the code that eval or an interpreter is given as text, or nil.
func inlineCode(program string, known *program, run invocation) (code value) {
	if program == "eval" && len(run.words) > 1 {
		return run.words[1].orUnknown()
	}
	if known.Language == "" {
		return nil
	}
	parsed := parseArguments(known, run.words[1:])
	for _, o := range parsed.options {
		if o.role == roleCode {
			code = code.or(o.value.orUnknown())
		}
	}
	if parsed.readsCode() {
		return run.input
	}
	return code
}

// spell writes a word as shell, with a variable for each unknown part.
func spell(word string) string {
	if word == substitutedFile {
		return "<(:)"
	}
	pieces := strings.Split(anonymous(word[:min(len(word), maxCommandLine)]), hole)
	for i, piece := range pieces {
		if piece != "" || len(pieces) == 1 {
			pieces[i] = shell.Quote(piece)
		}
	}
	return strings.Join(pieces, `"${x}"`)
}
