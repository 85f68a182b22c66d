// Package script finds the repository files that a command executes, and those that its
// interpreter may load beside them or in their place. It runs nothing.
//
// A command is traced twice. One trace finds all that is watched today. The other finds only
// what version 1 of the manifest watched, so that each file can say since when it counts.
package script

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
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
	// InAgentFolder returns the part of a path that lies below an agent's own folder, or "". It may be nil.
	InAgentFolder func(name string) string

	work map[format.Version]int
	// These remember what many hooks of one file would each work out again.
	digests  map[string]string
	scans    map[scanned]scanResult
	listings map[string]listing
	configs  map[string]*config
}

// File is a repository file that a command executes or may load.
type File struct {
	// Path may end in "#" and a key, where only that key of a JSON file decides what is loaded.
	Path string
	// Digest covers content and run bit, or is digest.Absent.
	Digest string
	// Since is the manifest version that first watches the file. A manifest stores neither it nor Bystander.
	Since format.Version
	// Bystander marks a file that is not seen to run, but could be loaded or decides what is.
	Bystander bool
}

// Compare orders files by path.
func (f File) Compare(other File) int { return strings.Compare(f.Path, other.Path) }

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
	if f.work == nil {
		f.work, f.digests = map[format.Version]int{}, map[string]string{}
		f.scans, f.listings, f.configs = map[scanned]scanResult{}, map[string]listing{}, map[string]*config{}
	}
	first := f.traceAs(format.V1, start)
	if first.err != nil {
		return Result{}, first.err
	}
	return joinTraces(first, f.traceAs(format.Latest, start)), nil
}

// joinTraces merges the trace for version 1 into the latest one.
func joinTraces(first, latest *tracer) Result {
	if latest.err != nil {
		// Version 1 could approve this command, so it stays approvable, and the reviewer is told what is missing.
		result := first.result(first.scripts)
		result.Unfollowed = append(result.Unfollowed, printable("what its scripts may load: "+latest.err.Error()))
		return result
	}
	scripts := latest.scripts
	for name, file := range first.scripts {
		// What is absent and no longer expected was never a path, such as the name of a package.
		if _, expected := scripts[name]; expected || file.Digest != digest.Absent {
			scripts[name] = file
		}
	}
	return latest.result(scripts)
}

func (f *Follower) traceAs(version format.Version, start func(*tracer, *scope)) *tracer {
	t := &tracer{Follower: f, version: version, scripts: map[string]File{}, unfollowed: map[string]bool{}, visited: map[visit]bool{}, done: map[string]bool{}}
	start(t, &scope{dirs: []string{path.Join(root, f.Dir)}, variables: map[string][]string{}, functions: map[string]*function{}, outer: f.environment})
	if !t.isVersion1() {
		t.importFromAddedFolders()
		t.watchNeighbours()
	}
	return t
}

func (t *tracer) result(scripts map[string]File) Result {
	return Result{
		Scripts:    slices.SortedFunc(maps.Values(scripts), File.Compare),
		Unfollowed: t.listUnfollowed(),
	}
}
