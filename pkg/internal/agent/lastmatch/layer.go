package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Layer is what one file adds to the configurations that load it.
type Layer struct {
	File *agent.File
	// Agent names the agent that the whole file defines, if it defines one.
	Agent    string
	Sections []Section
	Switches
	// Skipped holds the lines that look like rules and that the client passes over.
	Skipped []Defect

	byAgent map[string][]Section
}

func (l *Layer) sectionsOf(agentName string) []Section {
	if l.byAgent == nil {
		l.byAgent = map[string][]Section{}
		for _, section := range l.Sections {
			l.byAgent[section.Agent] = append(l.byAgent[section.Agent], section)
		}
	}
	return l.byAgent[agentName]
}

// Switches are the settings beside the rules that bear on verdicts.
type Switches struct {
	// DefaultAgent is the agent that a session starts with.
	DefaultAgent string
	// SkipAsks says whether every ask becomes allow; nil leaves that to lower files.
	SkipAsks *bool
	// Disputed marks a file that the modelled client discards and other versions
	// obey. Decide leaves it out, and everything else takes its rules as written.
	Disputed bool
}

// Section is one permission object of a file.
type Section struct {
	// Agent is empty for the rules of every agent.
	Agent string
	Stage Stage
	Block Block
}

// Stage orders sections ahead of the order of their files.
type Stage int

// The stages.
const (
	Beneath Stage = iota - 1
	InTurn
	OnTop
)

// Defect is a dead rule, with the edit that revives it if it is a guard that has one.
type Defect struct {
	agent.Problem
	Mend *document.Edit
}

// Merged returns the sections of one agent, or the common ones, laid over each other.
func Merged(stack []*Layer, agentName string) Block {
	var merged Block
	for stage := Beneath; stage <= OnTop; stage++ {
		for _, layer := range stack {
			for _, section := range layer.sectionsOf(agentName) {
				if section.Stage == stage {
					merged = merged.Merge(section.Block)
				}
			}
		}
	}
	return merged
}

// agentsOf returns "", then the agents that have rules in any of the layers.
func agentsOf(layers ...*Layer) []string {
	names, seen := []string{""}, map[string]bool{"": true}
	for _, layer := range layers {
		for _, section := range layer.Sections {
			if len(section.Block) > 0 && !seen[section.Agent] {
				names, seen[section.Agent] = append(names, section.Agent), true
			}
		}
	}
	return names
}

// groups returns the file's rules as they stand once its own sections are merged.
func (l *Layer) groups() []Group {
	var groups []Group
	for _, name := range agentsOf(l) {
		groups = append(groups, Merged([]*Layer{l}, name)...)
	}
	return groups
}

// written returns every rule of the file, also those that another section replaces.
func (l *Layer) written() []*Entry {
	var entries []*Entry
	for _, section := range l.Sections {
		entries = append(entries, section.Block.Entries()...)
	}
	return entries
}

// toolSpan locates the key of a tool among one agent's rules.
func (l *Layer) toolSpan(agentName, tool string) (finding.Span, bool) {
	for _, section := range slices.Backward(l.sectionsOf(agentName)) {
		if at := slices.IndexFunc(section.Block, func(g Group) bool { return g.Tool == tool }); at >= 0 {
			return section.Block[at].span, true
		}
	}
	return finding.Span{}, false
}

// anchor is where to report what concerns the file's rules as a whole.
func (l *Layer) anchor() finding.Span {
	return cmp.Or(l.File.Lists[agent.Deny], document.Start(l.File.Path))
}

// Locate records where the file keeps its rules.
func (l *Layer) Locate(key *document.Node) {
	if key != nil {
		l.File.Lists = map[agent.Verdict]finding.Span{agent.Allow: key.Span, agent.Ask: key.Span, agent.Deny: key.Span}
	}
}

func (l *Layer) withSections(sections []Section) *Layer {
	changed := *l
	changed.Sections, changed.byAgent = sections, nil
	return &changed
}

// masked returns the layer as a manifest would hold it, for comparing with one.
func (l *Layer) masked() *Layer {
	sections := slices.Clone(l.Sections)
	for i := range sections {
		sections[i].Agent, sections[i].Block = secret.Mask(sections[i].Agent), slices.Clone(sections[i].Block)
		for j := range sections[i].Block {
			group := &sections[i].Block[j]
			group.Tool, group.Entries = secret.Mask(group.Tool), slices.Clone(group.Entries)
			for k, entry := range group.Entries {
				hidden := *entry
				hidden.Agent, hidden.Tool, hidden.Pattern = sections[i].Agent, group.Tool, secret.Mask(entry.Pattern)
				group.Entries[k] = &hidden
			}
		}
	}
	return l.withSections(sections)
}

// bareMark is the stored pattern of a bare action that meets a map of the same
// tool in another file, where it differs from {"*": action}. It matches what *
// does, and a run of stars in a map is stored one longer to stay apart from it.
const bareMark = "**"

func isStarRun(pattern string) bool { return len(pattern) > 1 && strings.Trim(pattern, "*") == "" }

// restore reads stored rules back into the sections of a file.
func restore(path string, rules []agent.OrderedRule) []Section {
	var sections []Section
	places := map[string]int{}
	for _, rule := range rules {
		at, known := places[rule.Agent]
		if !known {
			at, places[rule.Agent] = len(sections), len(sections)
			sections = append(sections, Section{Agent: rule.Agent})
		}
		bare := rule.Pattern == bareMark
		if isStarRun(rule.Pattern) {
			rule.Pattern = rule.Pattern[1:]
		}
		block := sections[at].Block
		if n := len(block); bare || n == 0 || block[n-1].Tool != rule.Tool || block[n-1].Bare {
			block = append(block, Group{Tool: rule.Tool, Bare: bare, span: document.Start(path)})
		}
		group := &block[len(block)-1]
		group.Entries = append(group.Entries, &Entry{OrderedRule: rule, Span: document.Start(path)})
		sections[at].Block = block
	}
	return sections
}
