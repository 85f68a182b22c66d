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

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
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
	// maxWork is about the bytes that one Follower may look at, for each version.
	maxWork = 64 << 20
)

var (
	errTooManyScripts = fmt.Errorf("the scripts that it runs exceed the limit of %d files", maxScripts)
	errTooDeep        = fmt.Errorf("the commands that it runs exceed the limit of %d levels", maxNesting)
	errTooMuchWork    = errors.New("the scripts that it runs exceed the limit on analysis")
)

// tracer holds the findings for one command.
type tracer struct {
	*Follower
	// version is that of the manifest whose scripts are looked for.
	version    format.Version
	scripts    map[string]File
	unfollowed map[string]bool
	visited    map[visit]bool
	done       map[string]bool
	// imports are modules that wait to be read, so that a long chain of them needs no depth.
	imports []func()
	// imported are Python's absolute imports, and added the folders that code adds to sys.path.
	imported []imported
	added    []string
	// resolved counts the files that JavaScript's specifiers have led to.
	resolved int
	// guessing is set inside a call that may not load anything at all. Only files that exist count there.
	guessing bool
	// readForeign is set once any Python or JavaScript has been read.
	readForeign bool
	depth       int
	err         error
}

// isVersion1 reports whether to find only what version 1 watched. Stored approvals depend on that never growing.
func (t *tracer) isVersion1() bool { return t.version == format.V1 }

// firstTime reports whether a step has not been taken for name yet, and notes that it now has.
func (t *tracer) firstTime(step, name string) bool {
	key := step + "\x00" + name
	first := !t.done[key]
	t.done[key] = true
	return first
}

// guess runs step with guessing on or off.
func (t *tracer) guess(guessing bool, step func()) {
	before := t.guessing
	t.guessing = guessing && !t.isVersion1()
	step()
	t.guessing = before
}

type visit struct {
	name, dirs, args string
	language         language
}

// spend charges the budget, and reports whether to go on.
func (t *tracer) spend(work int) bool {
	if t.work[t.version] += work; t.work[t.version] > maxWork && t.err == nil {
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
	if !t.guessing {
		t.unfollowed[printable(what)] = true
	}
}

func printable(what string) string {
	what = strings.NewReplacer(root+"/", "", root, ".", unknown, "...").Replace(what)
	text := strings.Join(strings.Fields(secret.Mask(what)), " ")
	return phrase.Clip(string([]rune(text)), 120) // the runes replace what is not UTF-8
}

func (t *tracer) listUnfollowed() []string {
	all := slices.Sorted(maps.Keys(t.unfollowed))
	if more := len(all) - maxUnfollowed; more > 1 {
		return append(all[:maxUnfollowed], fmt.Sprintf("%d more commands", more))
	}
	return all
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
	t.partlyKnown(value, as, in)
	for _, absolute := range in.resolve(value) {
		name, inside := inRepository(absolute)
		switch {
		case !inside, strings.Contains(name, unknown):
			followed = false
		case t.exists(name):
			t.visit(name, as, in)
		case strings.Contains(name, "$"):
			followed = false
		case strings.ContainsAny(name, wildcards):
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

// folder follows the program that an interpreter finds in a folder.
func (t *tracer) folder(name string, as language, in *scope) bool {
	switch as {
	case python:
		t.visit(path.Join(name, "__main__.py"), python, in)
		if !t.isVersion1() {
			t.moduleFiles(path.Join(name, "__main__"), in)
		}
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
	if name == "." || t.guessing && !t.exists(name) {
		return
	}
	name, present := t.record(name, false)
	key := visit{name, strings.Join(in.dirs, "\x00"), strings.Join(in.passed, "\x00"), as}
	if !present || t.visited[key] && as != sourced || in.reading(name) {
		return
	}
	t.visited[key] = true
	t.guess(false, func() { t.enter(name, as, in) })
}

// enter traces the text of a script.
func (t *tracer) enter(name string, as language, in *scope) {
	content, ok := t.read(name)
	if !ok {
		return
	}
	if as == detect {
		as = languageOf(name, content)
		t.shebang(content, in.subshell())
	}
	if as == opaque || as == golang || as == ruby {
		t.giveUp("what " + name + " loads")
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

// watch records a file that is not seen to run.
func (t *tracer) watch(name string) {
	// Running a script leaves bytecode on that machine, which reaches nobody else.
	isLocal := IsBytecode(name) && !t.Files.Tracked(name)
	if _, known := t.scripts[name]; !known && !isLocal {
		t.record(name, true)
	}
}

// record digests a script, and returns its name as the repository spells it.
func (t *tracer) record(name string, bystander bool) (spelled string, present bool) {
	if _, known := t.digests[name]; !known && !t.exists(name) {
		t.spend(len(t.Files.Paths()) / 16)
		name = t.Files.Spelling(name)
	}
	sum, known := t.digests[name]
	if !known && t.err == nil {
		var err error
		if sum, err = Digest(t.Files, name); err != nil {
			t.err = fmt.Errorf("the script %s cannot be read: %w", name, err)
			return name, false
		}
		t.digests[name] = sum
	}
	file := File{Path: name, Digest: sum, Bystander: bystander}
	// Version 1 computed paths in Python and JavaScript a little differently, so it may not have expected this one.
	// A file that it did expect is in the entry, and so is still held against it.
	if !t.isVersion1() || sum == digest.Absent && t.readForeign {
		file.Since = format.V2
	}
	if t.scripts[name] = file; len(t.scripts) > maxScripts && t.err == nil {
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
