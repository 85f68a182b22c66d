package agent

import (
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Configuration names what one client loads together. It may span several
// files, and one file may hold several, for several agents.
type Configuration struct{ Agent, Dir, Name string }

// File is everything that one file grants and guards in one configuration.
// A file that holds several configurations is read into a File for each.
type File struct {
	Path string
	// Agent names the client: claude, opencode, pi, codex, cursor and so on.
	Agent string
	// Dir is the folder that the client starts in to load this file; "." is the root.
	Dir string
	// Name tells the configurations of one file apart. It is empty where a file serves one.
	Name string
	// Main marks the files that every session in Dir loads, unlike a skill or a subagent.
	Main bool
	// Session marks a client that the file itself starts, as a workflow's step does. Its guards go when it goes,
	// its rules and items may stand in other files, and fix leaves it alone.
	Session bool
	// LeansOnMain marks a file that is always loaded with its agent's MainFile,
	// so that the guards which a policy requires are looked for there.
	LeansOnMain bool
	// Absent marks a file that the snapshot does not hold.
	Absent bool
	// Broken marks a file whose content is unknown or dropped by its client. It
	// has an Invalid problem, and nothing is reported as stale or missing in it.
	Broken bool
	// Since is the manifest version that first reads the file at all.
	Since format.Version
	// Doubted holds the subjects of the guards that version 1 counted, and that the client may or may not load.
	// They guard nothing now, but only a later manifest misses them.
	Doubted []string
	// HidesGuards marks a skill whose text still names guards that cannot be read, so that they do not count as retired.
	HidesGuards bool
	// Document is the parsed file or its frontmatter, or nil. Excerpts are masked with its help.
	Document *document.Kept

	// Includes are the other documents in which the file's rules and items stand.
	Includes []*document.Kept

	// Rules are in file order.
	Rules []Rule
	// Lists locates the allow, ask and deny lists, or the nearest thing that
	// exists, so that a removed guard can be anchored on the list it left.
	Lists map[Verdict]finding.Span
	Items []Item
	// Disabled holds the servers that are switched off, by name and place. They grant nothing, and are only drawn.
	Disabled []Item
	// Former is the one item by whose digest version 1 of the manifest approves all but the file's servers, or nil.
	Former *Item
	// Loads lists the agent files with entries of their own that this one makes the client load. No exclude hides them.
	Loads []string
	// Problems holds what reading alone shows; a Linter finds the rest.
	Problems []Problem
	// Policy judges calls with this file in force, together with the rest of its
	// configuration. It is nil where the file cannot hold rules.
	Policy Policy
}

// Configuration returns the configuration that the file is part of.
func (f *File) Configuration() Configuration {
	if f.Session {
		return Configuration{f.Agent, f.Dir, f.Key()}
	}
	return Configuration{f.Agent, f.Dir, f.Name}
}

// Key names the file in the manifest and in an inventory: its path, with #Name if it has a name.
func (f *File) Key() string {
	if f.Name == "" {
		return f.Path
	}
	return f.Path + nameMark + f.Name
}

const nameMark = "#"

// Numbered returns the name of the nth session that would otherwise share a name, counting from 1.
func Numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + numberMark + strconv.Itoa(n)
}

// Unnumbered returns a name or a key without the number that Numbered gave it.
func Unnumbered(name string) string {
	if rest, isNumbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), numberMark); isNumbered {
		return rest
	}
	return name
}

const numberMark = "/"

// Included reports whether a path is that of one of the file's Includes.
func (f *File) Included(name string) bool {
	return name != f.Path && slices.ContainsFunc(f.Includes, func(doc *document.Kept) bool { return doc.Path == name })
}

// ListPolicy returns the file's policy if the manifest reviews it as lists, or nil.
func (f *File) ListPolicy() ListPolicy {
	lists, _ := f.Policy.(ListPolicy)
	return lists
}

// GuardsMoot reports whether the file's rules and settings have nothing left to
// hold back: those of a skill or subagent restrain only what it grants itself.
func (f *File) GuardsMoot() bool {
	if f.Main || f.HidesGuards || f.Policy != nil && f.ListPolicy() == nil {
		return false
	}
	return !slices.ContainsFunc(f.Rules, Rule.Allows) && !slices.ContainsFunc(f.Items, func(item Item) bool { return item.Grants })
}
