// Package agent is the contract between the gate and the agents that it knows.
// An agent is a Descriptor with a Reader, which turns its files into the
// inventory: Files of rules, items and problems that depend on no file format.
// A File with rules has a Policy. Each agent has a folder below this one, and
// package registry lists them.
package agent

import (
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// MaxRules is the most rules that one agent file may hold.
const MaxRules = 20000

// Source is what a Reader works from.
type Source struct {
	Files     *snapshot.Snapshot
	Catalogue *tier.Catalogue
	Agents    Registry
	// Personal says that the files are a user's or an administrator's, where a client honours more than in a project.
	Personal bool
}

// Reader turns one agent's files into inventory.
type Reader interface {
	// Owns reports, by name alone and in any letter case, whether this reader
	// reads path. A path has one owner: the first reader that claims it.
	Owns(path string) bool
	// Read returns a File for each of paths, which are sorted and owned. A file
	// that holds several configurations gets one for each, with its Name set. A path
	// may be missing from the snapshot, when a manifest or another revision
	// names it; its File is then Absent and its Policy is that of the
	// configuration without it. Bad input becomes a Problem, never an error.
	Read(source Source, paths []string) []*File
}

// Descriptor is all that the rest of permgate knows of an agent. Only Name is required.
type Descriptor struct {
	// Name is the Agent of its files.
	Name string
	// Reader is nil for a client whose files another reader takes.
	Reader Reader
	// Folder is the folder of a project that the agent loads from. A link or submodule
	// in its place needs review, and where LoadsDeep is set, so does one at any depth in it.
	Folder    string
	LoadsDeep bool
	// Checkouts is a folder in Folder where the client keeps its own copies of the repository.
	Checkouts string
	// MainFile holds the rules of a project, from its root. Only an agent with a Policy has one.
	MainFile string
	// NeedsMainFile says that a policy's guards must stand in the MainFile of each project that has Folder.
	NeedsMainFile bool
	// StartsClients says that each configuration in its files is a Session.
	StartsClients bool
	// RunsSkills says that the code of its SKILL.md files is audited.
	RunsSkills bool
	// DottedKeys says that one key of its settings may hold a whole path, as "chat.tools.autoApprove" does.
	DottedKeys bool
	// Tools gives the kind of each tool that has one, by its name in lower case.
	Tools map[string]CallKind
	// Servers says how the client reads MCP servers.
	Servers ServerDialect

	// Finds returns further files that are the agent's because of their neighbours, such as the parts of a plugin.
	// MayFind reports by name alone whether a path that nobody owns could be one, so that its Reader gets it.
	Finds   func(source Source) []string
	MayFind func(name string) bool

	// Aliases maps a pattern for the end of a loose file's name to the path that it is read as.
	Aliases map[string]string
	// WithLayers returns the policy of one of its files on a machine that has further files of settings,
	// and rules from the client's command line. It is optional.
	WithLayers func(source Source, judge *File, layers []Loose, typed []Rule) (Policy, error)
	// Recognise returns the path that a loose file is read as, if its content is the agent's, or "".
	Recognise func(file Loose) string
}

// ServerDialect is how one client reads MCP servers. The zero value counts every server as live.
type ServerDialect struct {
	// Strict marks a client that refuses comments and trailing commas.
	Strict bool
	// AssumesHTTP marks a client that takes a server with a URL and no type for one of type http.
	AssumesHTTP bool
	// Off is the key that the client is known to obey when it says that a server is off.
	Off OffKey
	// MergedFiles names the files across which the client merges a server's keys, under MergedKey.
	MergedFiles []string
	MergedKey   string
	// MergesItself marks a client that also has several layers in one file.
	MergesItself bool
}

// OffKey is a key that switches a server off.
type OffKey string

// The keys: "disabled": true, and "enabled": false.
const (
	Disabled OffKey = "disabled"
	Enabled  OffKey = "enabled"
)
