package lastmatch

import (
	"cmp"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Layer is what one file adds to the sessions that load it.
type Layer struct {
	File *agent.File
	// Agent names the agent that the whole file defines, if it defines one.
	Agent    string
	Sections []Section
	Switches

	// skipped holds what looks like a rule, but is passed over by the client.
	skipped []*Defect
	byAgent map[string][]Section
}

// Switches are the settings beside the rules that bear on verdicts.
type Switches struct {
	// DefaultAgent is the agent that a session starts with.
	DefaultAgent string
	// SkipAsks says whether every ask becomes allow; nil leaves that to lower files.
	SkipAsks *bool
	// Discarded marks a file that the modelled client discards and other versions
	// obey. Decide leaves it out, and everything else takes its rules as written.
	Discarded bool
}

// Section is one permission object of a file.
type Section struct {
	// Agent is empty for the rules of every agent.
	Agent string
	Stage Stage
	Block Block
}

// Stage says when a section is merged. The order of the files counts only within a stage.
type Stage int

// The stages. Only legacy keys are merged out of turn.
const (
	Beneath Stage = iota - 1
	InTurn
	OnTop
)

// merge returns the sections of one agent, or the common ones, laid over each other.
func merge(stack []*Layer, agentName string) Block {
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

func (l *Layer) sectionsOf(agentName string) []Section {
	if l.byAgent == nil {
		l.byAgent = collect.Groups(l.Sections, func(section Section) string { return section.Agent })
	}
	return l.byAgent[agentName]
}

// bearsOn reports whether the file can change a verdict for an agent. One that defines another agent cannot, and nor can a nil layer.
func (l *Layer) bearsOn(agentName string) bool {
	if l == nil {
		return false
	}
	return l.Agent == "" || l.Agent == agentName || l.sectionsOf("") != nil || l.sectionsOf(agentName) != nil
}

// agentsOf returns "", then the agents that have rules in any of the layers.
func agentsOf(layers ...*Layer) []string {
	names := []string{""}
	for _, layer := range layers {
		for _, section := range layer.Sections {
			if len(section.Block) > 0 {
				names = append(names, section.Agent)
			}
		}
	}
	return collect.Unique(names)
}

// chosenAgent returns the agent that a stack's files start a session with, or "".
func chosenAgent(stack []*Layer) (name string) {
	for _, layer := range stack {
		name = cmp.Or(layer.DefaultAgent, name)
	}
	return name
}

// merged returns the file's rules as they stand once its own sections are merged. A nil layer has none.
func (l *Layer) merged() Block {
	if l == nil {
		return nil
	}
	return collect.Flat(agentsOf(l), func(name string) []Group { return merge([]*Layer{l}, name) })
}

// written returns every rule of the file, also those that another section replaces.
func (l *Layer) written() []*Rule {
	return collect.Flat(l.Sections, func(section Section) []*Rule { return section.Block.Rules() })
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

func (l *Layer) withSections(sections []Section) *Layer {
	changed := *l
	changed.Sections, changed.byAgent = sections, nil
	return &changed
}
