package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// maxChoices bounds the values that one word may have; further ones become unknown.
const maxChoices = 32

// maxValue bounds a value's length, which a few assignments could otherwise double without end.
const maxValue = 64 << 10

// scope is what a running program knows. Where branches disagree, it holds every possibility.
type scope struct {
	parent *scope
	// dirs are the possible working directories.
	dirs      []string
	variables map[string][]string
	outer     func(name string) []string
	// program is $0 and file the one being read, from the root; they differ in a sourced file.
	program, file string
	sourcing      []string
	// sourced holds the files that this shell has read, each of which needs tracing once.
	sourced map[string]bool
	// args are $1 and on, or nil where unknown. passed are those of the next program to start.
	args, passed []string
	functions    map[string]*function
	// branches counts the conditions and loops around the current command.
	branches int
	// modules are the folders that Python imports from.
	modules []string
	// readsTSConfig marks an interpreter that applies tsconfig.json to JavaScript too.
	readsTSConfig bool
}

// describe names the code that is being read.
func (s *scope) describe() string { return cmp.Or(s.file, "inline code") }

// child returns the scope of a program that this one starts.
func (s *scope) child(program string) *scope {
	child := s.subshell()
	child.program, child.file, child.args, child.functions = program, program, s.passed, map[string]*function{}
	return child
}

// subshell returns a scope whose changes do not reach this one.
func (s *scope) subshell() *scope {
	return &scope{
		parent: s, dirs: s.dirs, variables: map[string][]string{}, outer: s.lookUp,
		program: s.program, file: s.file, args: s.args, functions: s.functions, modules: s.modules, readsTSConfig: s.readsTSConfig,
	}
}

// passing returns the scope from which a program is started with args.
func (s *scope) passing(args []string) *scope {
	sub := s.subshell()
	sub.passed, sub.modules = append([]string{}, args...), nil
	return sub
}

// source runs read as the shell does a sourced file.
func (s *scope) source(name string, read func()) {
	for same := s; same != nil && same.program == s.program; same = same.parent {
		if same.sourced[name] {
			return
		}
	}
	if s.sourced == nil {
		s.sourced = map[string]bool{}
	}
	s.sourced[name] = true
	s.sourcing = append(s.sourcing, s.file)
	s.file = name
	read()
	s.file, s.sourcing = s.sourcing[len(s.sourcing)-1], s.sourcing[:len(s.sourcing)-1]
}

// reading reports whether name is already running further up.
func (s *scope) reading(name string) bool {
	return s != nil && (s.file == name || slices.Contains(s.sourcing, name) || s.parent.reading(name))
}

// maybe runs a step that may not happen.
func (s *scope) maybe(step func()) {
	before := s.dirs
	s.branches++
	step()
	s.branches--
	s.dirs = union(before, s.dirs)
}

func (s *scope) lookUp(name string) []string {
	if values, set := s.variables[name]; set {
		return values
	}
	return s.outer(name)
}

func (s *scope) assign(name string, values []string) {
	if s.branches > 0 {
		values = union(s.lookUp(name), values)
	}
	s.variables[name] = values
}

// resolve returns the absolute paths that a value may name.
func (s *scope) resolve(value string) []string {
	if value == "" || strings.ContainsAny(value[:1], "~$%") || strings.Contains(value, "://") || len(value) > 1 && value[1] == ':' {
		return []string{"/" + unknown}
	}
	if path.IsAbs(value) {
		return []string{join("/", value)}
	}
	return each(s.dirs, func(dir string) string { return join(dir, value) })
}

// join is path.Join, except that .. does not cancel an unknown folder.
func join(dir, name string) string {
	if strings.Contains(dir, unknown) || strings.Contains(name, unknown) {
		return "/" + unknown
	}
	return path.Join(dir, name)
}

// fill replaces each ${NAME} and ${NAME:-default} that is known, and leaves the rest as written.
func (s *scope) fill(text string) string {
	var filled strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return filled.String() + text
		}
		name, fallback, hasDefault := strings.Cut(inside, ":-")
		switch values := s.lookUp(name); {
		case len(values) > 0 && filled.Len() < maxValue:
			filled.WriteString(before + values[0])
		case hasDefault:
			filled.WriteString(before + fallback)
		default:
			filled.WriteString(before + "${" + inside + "}")
		}
		text = after
	}
}

func union(a, b []string) []string {
	all := slices.Clip(a)
	for _, value := range b {
		if len(all) >= maxChoices || len(value) > maxValue {
			value = unknown
		}
		if !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}

func each(values []string, change func(string) string) []string {
	return union(nil, collect.Map(values, change))
}

// combine returns what merge makes of each pair of a left and a right value.
func combine(left, right []string, merge func(a, b string) string) []string {
	var all []string
	for _, a := range left {
		if len(all) > maxChoices {
			break
		}
		all = union(all, each(right, func(b string) string { return merge(a, b) }))
	}
	return all
}

// variants returns the commands that words with several values make: the first value of each, then the second, and so on.
func variants(words [][]string) (commands [][]string) {
	count := 1
	for _, values := range words {
		count = max(count, len(values))
	}
	for i := range count {
		commands = append(commands, collect.Map(words, func(values []string) string { return values[min(i, len(values)-1)] }))
	}
	return commands
}

func concatenate(a, b string) string { return a + b }

// dirName is the dirname program.
func dirName(value string) string {
	if strings.HasSuffix(value, unknown) {
		return unknown
	}
	return path.Dir(strings.TrimSuffix(value, "/"))
}
