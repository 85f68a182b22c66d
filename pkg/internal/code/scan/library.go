package scan

import (
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// library is what is known of one language's libraries. Names are dotted paths
// from a module or a global, in which () stands for the result of a call.
type library struct {
	// Aliases gives the name under which another is listed; "" is the global object.
	Aliases map[string]string
	// Environments is the object whose members are the environment's variables.
	Environments string
	// Copiers are the functions that copy an object, or merge several.
	Copiers words
	// CommandLine gives each list of the script's arguments the position of the first that the caller passes.
	CommandLine map[string]int `yaml:"command_line"`
	// Imports gives the file that importing a module reads.
	Imports map[string]string
	// Readers are how the names of unlisted functions that read a file start.
	Readers words
	// Constants are texts, in which {file} and {folder} locate the script.
	Constants  map[string]string
	Properties []entry
	Calls      []entry
	// Guesses are calls that are known by how they are written, whatever they turn out to call.
	Guesses []entry

	properties, calls, guesses map[string]*entry
}

// entry describes the functions or properties that behave alike.
type entry struct {
	// Names may use {a,b} for alternatives, and *.name for a method of any object.
	Names string

	// What is reached.
	Read, Write, Delete, Connect, Run, Eval, Getenv, Setenv, Unsetenv selector
	// Open is read or written according to Mode.
	Open, Mode selector
	Keychain   permission.Level
	// Guess marks a name that other libraries use too: it counts only for what looks like a file name.
	Guess bool
	// Receivers limits Connect to whole URLs, and to objects whose name holds one of these words.
	Receivers words

	// What is loaded, as the kinds of Load say. Program replaces the first word of Run.
	Import, Search, Site, Script, EnvFile, Chdir, Program selector

	// Returns names a function of Of and With in interpreter.result. With is also
	// the arguments of Run and the default of Getenv.
	Returns  string
	Of, With selector
	// Type is the name of the result, where it has methods of interest.
	Type string
}

// selector picks an argument: the first that exists of a position (0), all from
// a position on (1...), a keyword or option (url), the receiver (self) and a text (=text).
type selector []choice

type choice struct {
	position   int // or -1
	rest       bool
	word, text string
}

func (s *selector) UnmarshalText(text []byte) error {
	for field := range strings.FieldsSeq(string(text)) {
		digits, rest := strings.CutSuffix(field, "...")
		switch {
		case field[0] == '=':
			*s = append(*s, choice{position: -1, text: field[1:]})
		case field[0] > '9':
			*s = append(*s, choice{position: -1, word: field})
		default:
			position, err := strconv.Atoi(digits)
			if err != nil {
				return err
			}
			*s = append(*s, choice{position: position, rest: rest})
		}
	}
	return nil
}

// pick returns the argument that s selects, or nil where the call has none.
func (a arguments) pick(s selector) value {
	obscured := a.open
	for _, c := range s {
		switch {
		case c.word == "self":
			return text(a.self)
		case c.word != "":
			if v, found := a.option(c.word); found {
				return v.orUnknown()
			}
		case c.position < 0 && a.open && s[0].position >= 0:
			return unknown()
		case c.position < 0:
			return text(c.text)
		case c.position >= len(a.positional):
		case c.rest:
			return list(a.positional[c.position:]...)
		case len(a.positional[c.position]) == 1 && a.positional[c.position][0].kind >= objectTerm:
			obscured = true // options or a callback
		default:
			return a.positional[c.position].orUnknown()
		}
	}
	if obscured && len(s) > 0 && s[0].position >= 0 {
		return unknown()
	}
	return nil
}

var (
	pythonLibrary     = sync.OnceValue(func() *library { return loadLibrary(Python) })
	javaScriptLibrary = sync.OnceValue(func() *library { return loadLibrary(JavaScript) })
)

func libraryOf(language Language) *library {
	if language == Python {
		return pythonLibrary()
	}
	return javaScriptLibrary()
}

func loadLibrary(language Language) *library {
	l := document.Embedded[library]("skill-" + string(language) + ".yml")
	l.properties, l.calls = indexEntries(l.Properties), indexEntries(l.Calls)
	return l
}

var (
	pythonLoading     = sync.OnceValue(func() *library { return loadLoadingLibrary(Python) })
	javaScriptLoading = sync.OnceValue(func() *library { return loadLoadingLibrary(JavaScript) })
)

// loadingLibraryOf is libraryOf with what only the search for loads needs, which wins where both list a name.
func loadingLibraryOf(language Language) *library {
	if language == Python {
		return pythonLoading()
	}
	return javaScriptLoading()
}

func loadLoadingLibrary(language Language) *library {
	l, more := *libraryOf(language), document.Embedded[library]("script-"+string(language)+".yml")
	l.Aliases, l.Constants = overlay(l.Aliases, more.Aliases), overlay(l.Constants, more.Constants)
	l.calls, l.guesses = overlay(l.calls, indexEntries(more.Calls)), indexEntries(more.Guesses)
	return &l
}

func overlay[T any](below, above map[string]T) map[string]T {
	both := maps.Clone(below)
	maps.Copy(both, above)
	return both
}

func indexEntries(entries []entry) map[string]*entry {
	index := make(map[string]*entry, 8*len(entries))
	for i := range entries {
		for pattern := range strings.FieldsSeq(entries[i].Names) {
			for _, name := range expandBraces(pattern) {
				index[name] = &entries[i]
			}
		}
	}
	return index
}

func expandBraces(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var names []string
	for _, ending := range expandBraces(after) {
		for choice := range strings.SplitSeq(choices, ",") {
			names = append(names, before+choice+ending)
		}
	}
	return names
}

func (l *library) canonical(name string) string {
	if alias, found := l.Aliases[name]; found {
		return alias
	}
	return name
}
