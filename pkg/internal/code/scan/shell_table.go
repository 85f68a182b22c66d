package scan

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// words is a list that is written as one string.
type words []string

func (w *words) UnmarshalText(text []byte) error {
	*w = strings.Fields(string(text))
	return nil
}

func (w words) has(word string) bool { return slices.Contains(w, word) }

// role is what a program does with an argument.
type role string

const (
	roleText     role = "text" // nothing
	roleRead     role = "read"
	roleWrite    role = "write"
	roleDelete   role = "delete"
	roleEdit     role = "edit" // read and write
	roleMove     role = "move" // read and delete
	roleList     role = "list" // read a folder, or a file's name alone
	roleConnect  role = "connect"
	roleVariable role = "variable"
	roleData     role = "data"  // text, or a file to read after an @
	roleGuess    role = "guess" // a URL or a credential's full path, if it looks like one
	roleCode     role = "code"
	// A script is the first operand, unless an option gives it or the file that holds it.
	roleScript     role = "script"
	roleScriptFile role = "script-file"
	// roleTarget is the option that gives what is otherwise the last operand.
	roleTarget role = "target"
	// These options take a name, and then a text or a file.
	rolePair     role = "pair"
	rolePairFile role = "pair-file"
)

// program describes the commands that behave alike.
type program struct {
	Names words
	// Utility marks a program all of whose effects are listed, so that a script needs no leave to run it.
	Utility bool
	// Wrapper marks one that may run another; the tier catalogue knows how.
	Wrapper bool
	// Language is what an interpreter runs.
	Language Language

	// Operands gives a role to each operand; the last role repeats. Last overrides it for the last operand.
	Operands words
	Last     role
	// Default is the operand where there is none.
	Default string
	// Options lists the options that take a value, and Keys the operands of the form key=value.
	Options, Keys namesByRole
	// Flags and Touches give what is reached with a flag, and always.
	Flags   map[string]map[role]string
	Touches map[role]string
	// InPlace lists the flags that make it write what it reads.
	InPlace words `yaml:"in_place"`
	// Online lists the subcommands that use the network, and Secrets, between commas, those that print a stored secret.
	Online  words
	Secrets string
	// Remote operands may be host:path. Expression is find's syntax, and Archive tar's.
	Remote, Expression, Archive bool
}

type namesByRole map[role]words

// roleOf returns "" for a name that is not listed.
func (n namesByRole) roleOf(name string) role {
	for r, names := range n {
		if names.has(name) {
			return r
		}
	}
	return ""
}

type programTable struct {
	Ambient  words
	Programs []program

	byName map[string]*program
}

var shellTable = sync.OnceValue(func() *programTable {
	table := document.Embedded[programTable]("skill-shell.yml")
	table.byName = map[string]*program{}
	for i := range table.Programs {
		for _, name := range table.Programs[i].Names {
			table.byName[name] = &table.Programs[i]
		}
	}
	return table
})

// find returns the entry for a program, with or without a version such as the 3.12 of python3.12, or nil.
func (t *programTable) find(name string) *program {
	return cmp.Or(t.byName[name], t.byName[strings.TrimRight(name, "0123456789.")])
}
