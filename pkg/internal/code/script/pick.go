package script

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// This file traces code that picks the files to run from a folder. The files stand in a value as a pattern.

const wildcards = "*?["

// glob follows the files that a pattern matches, and watches the other code in their folder.
func (t *tracer) glob(pattern string, as language, in *scope) {
	folder := path.Dir(pattern[:strings.IndexAny(pattern, wildcards)] + "x")
	for _, name := range t.under(folder) {
		if !t.matches(pattern, name) || !t.isVersion1() && as == javascript && path.Ext(name) == ".json" {
			continue
		}
		if t.isVersion1() || t.isCode(name) || path.Ext(name) == "" {
			t.visit(name, as, in)
		} else {
			t.record(name, false) // most likely prose that the code passes over
		}
	}
	if rest := strings.TrimPrefix(pattern, folder+"/"); !t.isVersion1() && folder != "." && !strings.Contains(strings.TrimPrefix(rest, "**/"), "/") {
		t.watchCode(folder, strings.HasPrefix(rest, "**/"))
	}
}

func (t *tracer) matches(pattern, name string) bool {
	if matched, _ := path.Match(pattern, name); matched || t.isVersion1() {
		return matched
	}
	if strings.Contains(pattern, "[:") { // a class of characters, which the library lacks
		pattern = pattern[:strings.IndexByte(pattern, '[')] + "*"
	}
	return doublestar.MatchUnvalidated(fold(pattern), fold(name))
}

// partlyKnown follows the files that a path such as "rules/$name.sh" may name, if it starts with a folder below the project.
func (t *tracer) partlyKnown(value string, as language, in *scope) {
	known, rest, partly := strings.Cut(value, unknown)
	if t.isVersion1() || !partly || !strings.Contains(known, "/") {
		return
	}
	for _, start := range in.resolve(known + "*") {
		pattern, inside := inRepository(start + strings.ReplaceAll(rest, unknown, "*"))
		if folder := path.Dir(start); inside && strings.ContainsAny(pattern, wildcards) && folder != root && folder != path.Join(root, t.Dir) {
			t.glob(pattern, as, in)
		}
	}
}

// runParts traces run-parts, which runs the programs in a folder.
func (t *tracer) runParts(c call, in *scope) {
	for _, operand := range c.args[1:] {
		if !strings.HasPrefix(operand, "-") && !t.execute(operand+"/*", detect, in.passing(nil)) {
			t.giveUp(c.text)
		}
	}
}

// foundBy returns patterns for the paths that find or ls prints, or nil for another program.
func foundBy(args []string) []string {
	switch path.Base(args[0]) {
	case "find", "gfind":
		return foundByFind(args[1:])
	case "ls":
		operands := collect.Where(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if len(operands) == 0 {
			return []string{"*"}
		}
		return each(operands, func(operand string) string {
			if strings.ContainsAny(operand, wildcards) {
				return operand
			}
			return "*" // the names in a folder, without the folder
		})
	}
	return nil
}

func foundByFind(args []string) []string {
	for len(args) > 0 && wordlist.Has("-H -L -P -E", args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 })
	if end < 0 {
		end = len(args)
	}
	folders, tests := args[:end], args[end:]
	if len(folders) == 0 {
		folders = []string{"."}
	}
	valueOf := func(flags string) string {
		if at := slices.IndexFunc(tests, func(test string) bool { return wordlist.Has(flags, test) }); at >= 0 && at+1 < len(tests) {
			return tests[at+1]
		}
		return ""
	}
	// A name narrows the search only where every test must hold, and comes before the action.
	if action := slices.IndexFunc(tests, func(test string) bool { return wordlist.Has("-exec -execdir -print -print0", test) }); action >= 0 {
		if !slices.ContainsFunc(tests[action:], func(test string) bool { return wordlist.Has("-o -or ,", test) }) {
			tests = tests[:action]
		}
	}
	name, depth := valueOf("-name -iname"), "/**/"
	if name == "" || slices.ContainsFunc(tests, func(test string) bool { return wordlist.Has("-o -or ! -not ,", test) }) {
		name = "*"
	}
	if valueOf("-maxdepth") == "1" {
		depth = "/"
	}
	return each(folders, func(folder string) string {
		if name == "*" && depth != "/" && (path.Clean(folder) == "." || path.Clean(folder) == root) {
			return unknown // any file at all
		}
		return folder + depth + name
	})
}

// givenFiles returns the commands that find or xargs makes of inner, or inner itself for another wrapper.
func (t *tracer) givenFiles(name string, c call, inner []string) [][]string {
	files, placeholder := c.stdin.paths, ""
	switch {
	case t.isVersion1():
		return [][]string{inner}
	case name == "find" || name == "gfind":
		files, placeholder = foundBy(c.args), "{}"
	case name == "xargs" || name == "gxargs":
		placeholder = placeholderOf(c.args[1:max(1, len(c.args)-len(inner))])
	case name == "fd" || name == "fdfind":
		files, placeholder = nil, "{}"
	default:
		return [][]string{inner}
	}
	if len(files) == 0 {
		files = []string{unknown}
	}
	return collect.Map(files, func(file string) []string {
		if placeholder == "" {
			return append(slices.Clip(inner), file)
		}
		return collect.Map(inner, func(word string) string { return strings.ReplaceAll(word, placeholder, file) })
	})
}

// placeholderOf returns the text that the flags of xargs tell it to replace, or "".
func placeholderOf(flags []string) string {
	for i, flag := range flags {
		switch _, text, found := strings.Cut(flag, "I"); {
		case flag == "-i" || flag == "--replace":
			return "{}"
		case !found || !strings.HasPrefix(flag, "-"):
		case text != "":
			return text
		case i+1 < len(flags):
			return flags[i+1]
		}
	}
	return ""
}

// listed returns patterns for the paths that a command prints, where it is find or ls, with or without filters after it.
func (w *walker) listed(s *syntax.Stmt, in *scope) (patterns []string) {
	if w.isVersion1() {
		return nil
	}
	switch node := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		if filter, ok := node.Y.Cmd.(*syntax.CallExpr); ok && node.Op == syntax.Pipe && len(filter.Args) > 0 && wordlist.Has("sort uniq grep head tail tac", filter.Args[0].Lit()) {
			return w.listed(node.X, in)
		}
	case *syntax.CallExpr:
		if len(node.Args) > 0 && foundBy([]string{node.Args[0].Lit()}) != nil {
			for _, args := range variants(collect.Map(node.Args, func(word *syntax.Word) []string { return w.expandWord(word, in) })) {
				patterns = union(patterns, foundBy(args))
			}
		}
	}
	return patterns
}

// readInto traces read and mapfile, which store their input in the variable that they name last.
func readInto(c call, in *scope) {
	if name := c.args[len(c.args)-1]; syntax.ValidName(name) && len(c.stdin.paths) > 0 {
		in.variables[name] = c.stdin.paths
	}
}
