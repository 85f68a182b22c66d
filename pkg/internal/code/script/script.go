// Package script finds the repository files that a command executes, and those
// that they source, run or import by a literal path. It runs nothing.
package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Values are text as the shell would expand it, with two stand-ins that survive being parsed again.
const (
	// root is where the repository is taken to be, so that path arithmetic needs no special case.
	root = "/@repository"
	// unknown is whatever only running the command would tell.
	unknown = "${_}"
)

const (
	maxScripts = 2000
	// maxUnfollowed is how many untraced commands are named; the rest are counted.
	maxUnfollowed = 8
	// maxNesting bounds shells and wrappers inside one another, and scripts that run scripts.
	maxNesting = 64
	// maxWork is about the bytes that one Follower may look at.
	maxWork = 64 << 20
)

var (
	errTooManyScripts = fmt.Errorf("the scripts that it runs exceed the limit of %d files", maxScripts)
	errTooDeep        = fmt.Errorf("the commands that it runs exceed the limit of %d levels", maxNesting)
	errTooMuchWork    = errors.New("the scripts that it runs exceed the limit on analysis")
)

// Follower traces the commands of one agent file, which share a work budget.
type Follower struct {
	Files     *snapshot.Snapshot
	Catalogue *tier.Catalogue
	// Dir is where commands run, from the root. It is CLAUDE_PROJECT_DIR too.
	Dir string
	// Folders names further variables that hold a folder, given from the root.
	Folders map[string]string
	// Env holds variables with literal values.
	Env map[string]string

	work    int
	digests map[string]string
	matches map[search][][]int
}

// File is a repository file that a command executes.
type File struct {
	Path string
	// Digest covers content and run bit, or is digest.Absent.
	Digest string
	// Since is the manifest version that first watches the file. A manifest does not store it.
	Since format.Version
}

// Same reports whether two are one file with one content.
func (f File) Same(other File) bool { return f.Path == other.Path && f.Digest == other.Digest }

// Result is what a command executes.
type Result struct {
	// Scripts are sorted by path.
	Scripts []File
	// Unfollowed lists, masked, what runs code that could not be traced to files.
	Unfollowed []string
}

// Line traces a shell command line.
func (f *Follower) Line(commandLine string) (Result, error) {
	return f.trace(func(t *tracer, in *scope) { t.shell(commandLine, in) })
}

// PowerShell traces a PowerShell command line.
func (f *Follower) PowerShell(commandLine string) (Result, error) {
	return f.trace(func(t *tracer, in *scope) { t.loosely(commandLine, in) })
}

// Args traces a command that runs without a shell, after the client has filled in each ${VARIABLE}.
func (f *Follower) Args(argv []string) (Result, error) {
	return f.trace(func(t *tracer, in *scope) {
		t.run(call{args: collect.Map(argv, in.fill), text: strings.Join(argv, " ")}, in)
	})
}

// File traces a program that is named by its path from the root.
func (f *Follower) File(name string) (Result, error) {
	return f.trace(func(t *tracer, in *scope) { t.visit(name, detect, in) })
}

// Module traces a JavaScript or TypeScript module that is named by its path from the root.
func (f *Follower) Module(name string) (Result, error) {
	return f.trace(func(t *tracer, in *scope) { t.module(path.Join(root, name), true, in) })
}

// Content covers files by their content, without reading what they run.
func (f *Follower) Content(names ...string) (Result, error) {
	var result Result
	for _, name := range names {
		sum, err := digest.Script(f.Files, name)
		if err != nil {
			return Result{}, err
		}
		result.Scripts = append(result.Scripts, File{Path: name, Digest: sum})
	}
	return result, nil
}

// environment returns the value that a variable has when a command starts.
func (f *Follower) environment(name string) []string {
	if name == "CLAUDE_PROJECT_DIR" {
		return []string{path.Join(root, f.Dir)}
	}
	if folder, set := f.Folders[name]; set {
		return []string{path.Join(root, folder)}
	}
	if value, set := f.Env[name]; set {
		return []string{value}
	}
	return nil
}

func (f *Follower) trace(start func(*tracer, *scope)) (Result, error) {
	if f.digests == nil {
		f.digests, f.matches = map[string]string{}, map[search][][]int{}
	}
	in := &scope{dirs: []string{path.Join(root, f.Dir)}, variables: map[string][]string{}, functions: map[string]*function{}, outer: f.environment}
	t := &tracer{Follower: f, scripts: map[string]string{}, unfollowed: map[string]bool{}, visited: map[visit]bool{}}
	start(t, in)
	if t.err != nil {
		return Result{}, t.err
	}
	result := Result{Unfollowed: slices.Sorted(maps.Keys(t.unfollowed))}
	if more := len(result.Unfollowed) - maxUnfollowed; more > 1 {
		result.Unfollowed = append(result.Unfollowed[:maxUnfollowed], fmt.Sprintf("%d more commands", more))
	}
	for _, name := range slices.Sorted(maps.Keys(t.scripts)) {
		result.Scripts = append(result.Scripts, File{Path: name, Digest: t.scripts[name]})
	}
	return result, nil
}

// tracer holds the findings for one command.
type tracer struct {
	*Follower
	scripts    map[string]string
	unfollowed map[string]bool
	visited    map[visit]bool
	// imports are modules that wait to be read, so that a long chain of them needs no depth.
	imports []func()
	depth   int
	err     error
}

type visit struct {
	name, dirs, args string
	language         language
}

// spend charges the budget, and reports whether to go on.
func (t *tracer) spend(work int) bool {
	if t.work += work; t.work > maxWork && t.err == nil {
		t.err = errTooMuchWork
	}
	return t.err == nil
}

func (t *tracer) nested(step func()) {
	if t.depth++; t.depth > maxNesting && t.err == nil {
		t.err = errTooDeep
	}
	if t.err == nil {
		step()
	}
	t.depth--
}

func (t *tracer) giveUp(what string) {
	what = strings.NewReplacer(root+"/", "", root, ".", unknown, "...").Replace(what)
	text := strings.Join(strings.Fields(secret.Mask(what)), " ")
	t.unfollowed[phrase.Clip(string([]rune(text)), 120)] = true // the runes replace what is not UTF-8
}

// inRepository turns an absolute value into a path from the root.
func inRepository(value string) (string, bool) {
	if value = path.Clean(value); value == root {
		return ".", true
	}
	return strings.CutPrefix(value, root+"/")
}

// exists reports whether the repository has anything but a folder at name.
func (t *tracer) exists(name string) bool {
	t.spend(len(name) + 200)
	_, err := t.Files.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// execute follows the file that value names, and reports whether that is one of the repository's.
func (t *tracer) execute(value string, as language, in *scope) bool {
	followed := true
	for _, absolute := range in.resolve(value) {
		name, inside := inRepository(absolute)
		switch {
		case !inside, strings.Contains(name, unknown):
			followed = false
		case t.exists(name):
			t.visit(name, as, in)
		case strings.Contains(name, "$"):
			followed = false
		case strings.ContainsAny(name, "*?["):
			t.glob(name, as, in)
		case t.Files.IsFolder(name):
			followed = t.folder(name, as, in) && followed
		case as == javascript:
			t.module(absolute, true, in)
		default:
			t.visit(name, as, in)
		}
	}
	return followed
}

func (t *tracer) glob(pattern string, as language, in *scope) {
	prefix := pattern[:strings.IndexAny(pattern, "*?[")]
	names := t.Files.Under(path.Dir(prefix + "x"))
	t.spend(100 * len(names))
	for _, name := range names {
		if matched, _ := path.Match(pattern, name); matched {
			t.visit(name, as, in)
		}
	}
}

// folder follows the program that an interpreter finds in a folder.
func (t *tracer) folder(name string, as language, in *scope) bool {
	switch as {
	case python:
		t.visit(path.Join(name, "__main__.py"), python, in)
	case javascript:
		t.module(path.Join(root, name), true, in)
	case golang:
		t.glob(path.Join(name, "*.go"), golang, in)
	default:
		return false
	}
	return true
}

// visit records a script and traces what it runs in turn.
func (t *tracer) visit(name string, as language, in *scope) {
	if name == "." {
		return
	}
	name, present := t.record(name)
	key := visit{name, strings.Join(in.dirs, "\x00"), strings.Join(in.passed, "\x00"), as}
	if !present || t.visited[key] && as != sourced || in.reading(name) {
		return
	}
	t.visited[key] = true
	content, ok := t.read(name)
	if !ok {
		return
	}
	if as == detect {
		as = languageOf(name, content)
	}
	if as == sourced {
		t.nested(func() { in.source(name, func() { t.shell(content, in) }) })
		return
	}
	child := in.child(name)
	t.nested(func() { t.code(content, as, child) })
}

// code traces a program's text.
func (t *tracer) code(content string, as language, in *scope) {
	switch as {
	case bash:
		t.shell(content, in)
	case powershell:
		t.loosely(content, in)
	case python:
		t.python(content, in)
	case javascript:
		t.javascript(content, in)
	case ruby:
		t.ruby(content, in)
	}
}

// load visits an imported module once the current one is done.
func (t *tracer) load(name string, as language, in *scope) {
	importer := in.child("")
	importer.parent, importer.outer = nil, t.environment
	t.imports = append(t.imports, func() { t.visit(name, as, importer) })
	if len(t.imports) > 1 { // the first stays in the queue while it is read
		return
	}
	for ; len(t.imports) > 0 && t.err == nil; t.imports = t.imports[1:] {
		t.imports[0]()
	}
}

// record digests a script, and returns its name as the repository spells it.
func (t *tracer) record(name string) (spelled string, present bool) {
	if _, known := t.digests[name]; !known && !t.exists(name) {
		t.spend(len(t.Files.Paths()) / 16)
		name = t.Files.Spelling(name)
	}
	sum, known := t.digests[name]
	if !known && t.err == nil {
		var err error
		if sum, err = digest.Script(t.Files, name); err != nil {
			t.err = fmt.Errorf("the script %s cannot be read: %w", name, err)
			return name, false
		}
		t.digests[name] = sum
	}
	if t.scripts[name] = sum; len(t.scripts) > maxScripts && t.err == nil {
		t.err = errTooManyScripts
	}
	return name, t.err == nil && sum != digest.Absent
}

// read returns a script's text, unless it is a binary, too big or out of reach.
func (t *tracer) read(name string) (string, bool) {
	file, err := t.Files.Open(name)
	if err != nil {
		t.giveUp(name)
		return "", false
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, snapshot.MaxFileSize+1))
	content := strings.TrimPrefix(string(data), "\uFEFF")
	firstLine, _, _ := strings.Cut(content, "\n")
	switch {
	case strings.Contains(firstLine, "\x00"):
		return "", false
	case err != nil || len(data) > snapshot.MaxFileSize:
		t.giveUp(name)
		return "", false
	}
	return strings.ReplaceAll(content, "\r\n", "\n"), t.spend(len(content) / 16)
}

// realPath follows the links in a value that names a file of the repository.
func (t *tracer) realPath(value string) string {
	if name, inside := inRepository(value); inside {
		if file, err := t.Files.Stat(name); err == nil {
			return path.Join(root, file.Path)
		}
	}
	return value
}
