// Package manifest reads and edits .permgate.yml, and reads the policy files
// that add demands to it.
package manifest

import (
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const (
	// DefaultPath is where the manifest lives in a repository.
	DefaultPath = ".permgate.yml"
	// MainFile is the file that the top-level sections describe.
	MainFile = ".claude/settings.json"
	// MaxSize is the largest manifest that is read.
	MaxSize = 8 << 20
	// maxEntries bounds the memory that findings take, as each entry can raise one.
	maxEntries = 100_000
)

// Manifest is a manifest or, with only its demands filled in, a policy file.
type Manifest struct {
	Document *document.Document
	Version  format.Version
	// Entries are in file order within each section.
	Entries   []*Entry
	Extends   []Text
	Never     []agent.Demand
	Ignored   []IgnoredPath
	Log       Text
	Exclude   []Text
	Tiers     []TierEntry
	Expect    []Expectation
	Only      Only
	Approvals Approvals
	// Settings and Exceptions are set only in a policy file.
	Settings   []RequiredSetting
	Exceptions []Exception
	// Checks holds the severity that the file gives a check, which may be Off.
	Checks map[string]finding.Severity
}

// Text is a string and where it stands.
type Text struct {
	Value string
	Span  finding.Span
}

// TierEntry is a tier for one of the repository's own tools.
type TierEntry struct {
	tier.Entry
	Span finding.Span
}

// Off is the severity of a check that does not report.
const Off finding.Severity = 0

// Section is the key that an entry stands under.
type Section string

// The sections of a file's block.
const (
	Allow    Section = "allow"
	Ask      Section = "ask"
	Deny     Section = "deny"
	Settings Section = "settings"
	Hooks    Section = "hooks"
	Servers  Section = "servers"
	Rules    Section = "rules"
	// Whole is the block's own digest, scripts, reason, accept and expires.
	Whole Section = ""
)

var (
	listSections = []Section{Allow, Ask, Deny, Settings, Hooks, Servers, Rules}
	itemSections = map[agent.ItemKind]Section{agent.Setting: Settings, agent.Hook: Hooks, agent.Server: Servers}
	verdicts     = map[Section]agent.Verdict{Allow: agent.Allow, Ask: agent.Ask, Deny: agent.Deny}
)

// ListOf returns the section for the rules of a verdict's list.
func ListOf(verdict agent.Verdict) Section { return Section(verdict.String()) }

// SectionOf returns the section for a kind of item, which is Whole for one without a list.
func SectionOf(kind agent.ItemKind) Section { return itemSections[kind] }

// Entry is one reviewed grant or required guard.
type Entry struct {
	// File is the Key of the agent file that the entry describes.
	File    string
	Section Section
	Span    finding.Span

	// Rule is set under allow, ask and deny, Ordered under rules, and Identity elsewhere.
	Rule    string
	Ordered agent.OrderedRule
	agent.Identity
	// Demand is Rule as calls, in a preset or policy.
	Demand *agent.Demand
	// Guard marks a setting or hook that must stay.
	Guard bool
	// Scripts are sorted by path.
	Scripts []agent.Script
	// Unfollowed lists what the entry runs that no script pins.
	Unfollowed []string
	// Watches is the version whose scripts the entry must list. A file that only a later one watches may be left out.
	Watches format.Version
	// Implied marks an entry that the file does not hold: an upgrade at the base revision would write it.
	Implied bool
	// Expanded marks a digest whose rules and settings have Implied entries of their own.
	Expanded bool
	// MovedFrom is the entry of which this one is a copy under another file, or nil.
	MovedFrom *Entry
	// Destructive tells a reader that the grant was tier 4 when it was recorded.
	Destructive bool
	Review

	index int
}

// Review is what a person adds to an entry.
type Review struct {
	Reason string
	// Accept names the checks that are silenced for the entry.
	Accept []string
	// Expires is the approval's last day, at midnight UTC, or zero.
	Expires time.Time
	// Inherited marks a grant that was there when the manifest was written, and that nobody has approved since.
	Inherited bool
}

// List returns the verdict of the list that a rule entry belongs to, or 0.
func (e *Entry) List() agent.Verdict { return verdicts[e.Section] }

// Subject returns the name that findings show and approve takes.
func (e *Entry) Subject() string {
	switch {
	case e.List() != 0:
		return secret.Mask(e.Rule)
	case e.Section == Rules:
		return secret.Mask(e.Ordered.String())
	default:
		return secret.Mask(e.Identity.Subject(e.File))
	}
}

// ByFile groups the entries by the file that they describe.
func (m *Manifest) ByFile() map[string][]*Entry {
	return collect.Groups(m.Entries, func(entry *Entry) string { return entry.File })
}

// New returns a manifest that approves nothing.
func New(path string) (*Manifest, error) {
	return Parse(path, fmt.Appendf(nil, template, format.Latest))
}

const template = `# yaml-language-server: $schema=https://raw.githubusercontent.com/permgate/permgate/main/policies/manifest.schema.json
# What coding agents may do in this repository, as reviewed. "permgate check" fails
# on a grant that is not listed here, and on a listed guard that is gone.
# "inherited" marks a grant that nobody has reviewed yet; "permgate approve SUBJECT" clears it.
version: %d
`

// SectionSpan locates a file's section, or the nearest thing that exists.
func (m *Manifest) SectionSpan(file string, section Section) finding.Span {
	if file == MainFile {
		return m.Document.KeySpan(string(section))
	}
	return m.Document.KeySpan("files", file, string(section))
}
