package agent

import (
	"encoding/json"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// ItemKind says which section of the manifest reviews an Item.
type ItemKind string

// The kinds of item.
const (
	Setting ItemKind = "setting"
	Hook    ItemKind = "hook"
	Server  ItemKind = "server"
	// Content is whatever no other section covers; a file has at most one.
	Content ItemKind = "file"
)

// Identity is what the manifest stores of an Item. Secrets are masked in it.
type Identity struct {
	Kind ItemKind
	// Key is a setting's dotted path, and Value its value, or one element of a
	// list, as canonical JSON.
	Key, Value string
	// Event and Matcher place a hook.
	Event, Matcher string
	// Name is a server's name.
	Name string
	// Run is what a hook or server runs or contacts, for a reviewer to read.
	Run string
	// Digest covers the whole of a hook, a server or Content.
	Digest string
}

// Item is a grant or guard that is not a rule. What is harmless has no Item.
type Item struct {
	Identity
	Span finding.Span
	// Definition is what the digest of a server or hook covers, masked and as canonical JSON: a tree would take far more memory.
	Definition string
	// Host is where a hook posts, or "?" if its address names none.
	Host string
	// SameDigests are those of respellings that the client reads alike.
	SameDigests []string
	// FormerRun is the Run that the first release stored, where that held a secret. It is only compared, never shown.
	FormerRun string
	// Grants marks an item that needs approval, and Guards one that must stay. A blocking hook is both.
	Grants, Guards bool
	// StricterThan lists the other values of a setting, as canonical JSON, that
	// allow all that this one does: an entry for one of them is met by this item.
	StricterThan []string
	// OffBy names the setting that keeps the item from acting, so that it meets no guard.
	OffBy string
	// Covers, on a guard that can be widened, reports whether it holds back all that another guard did.
	Covers func(other Identity) bool
	// Effect completes a sentence that starts with the subject: "runs x before each tool call".
	Effect string
	Tier   tier.Tier
	// Harm says why a command that it runs has that tier.
	Harm string
	// Example is a command that it lets run, where that is known.
	Example string
	// Unjudged marks an item that may bring rules which permgate cannot see.
	Unjudged bool
	// Scripts are the repository files that the item executes, sorted by path.
	Scripts []Script
	// Unfollowed lists what it runs that could not be traced to files, such as "npm run x".
	Unfollowed []string
	// Parts are the agent files that it brings in, and that are approved among its scripts. Demands judge them too.
	Parts []*File
	// Since is the manifest version that first reviews the item.
	Since format.Version
	// Origins are all that a server runs or connects to.
	Origins []Origin
	// Reach is what a server can get at.
	Reach []Capability
}

// Rate gives the item the tier of a command that it runs.
func (item *Item) Rate(command tier.Rating) { item.Tier, item.Harm = command.Tier, command.Reason }

// CoverIn returns a function that gives the index of the item that covers a
// guard, or -1. Past a fixed amount of work it finds none, which fails closed.
func CoverIn(items []Item) func(guard Identity) int {
	budget := 200_000
	return func(guard Identity) int {
		for i := 0; i < len(items) && budget > 0; i++ {
			if budget--; items[i].Covers != nil && items[i].Covers(guard) {
				return i
			}
		}
		return -1
	}
}

// Script is a repository file that a grant executes.
type Script = script.File

// Capability is one thing that a server can get at.
type Capability struct {
	Kind CapabilityKind
	// Name never holds a secret's value.
	Name string
	// Risk is the problem that this capability raises, or empty.
	Risk ProblemKind
}

// CapabilityKind groups capabilities.
type CapabilityKind string

// The kinds of capability.
const (
	RunsCommand  CapabilityKind = "command"
	RunsPackage  CapabilityKind = "package"
	RunsImage    CapabilityKind = "image"
	UsesPath     CapabilityKind = "path"
	UsesEndpoint CapabilityKind = "endpoint"
	UsesSecret   CapabilityKind = "secret"
	AutoApproves CapabilityKind = "auto-approve"
)

// EveryTool is the Name of a capability that auto-approves all of a server's tools.
const EveryTool = "every tool"

// Subject returns the short stable name that findings show and approve takes.
// Content is named by the file that holds it.
func (id Identity) Subject(file string) string {
	switch id.Kind {
	case Setting:
		return id.Key + "=" + plainValue(id.Value)
	case Hook:
		name := "hook:" + id.Event
		if id.Matcher != "" {
			name += "(" + id.Matcher + ")"
		}
		return name + ":" + shorten(id.Run)
	case Server:
		return "server:" + id.Name
	default:
		return file
	}
}

// plainValue drops the quotes of a JSON string.
func plainValue(canonical string) string {
	text := canonical
	_ = json.Unmarshal([]byte(canonical), &text) // any other value, null too, leaves text as it is
	return shorten(text)
}

func shorten(text string) string { return phrase.Clip(text, 80) }
