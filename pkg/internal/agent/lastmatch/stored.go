package lastmatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// bareMark is the stored pattern of a bare action that meets a map of the same
// tool in another file, where it differs from {"*": action}. It matches what *
// does, and a run of stars in a map is stored one longer to stay apart from it.
const bareMark = "**"

func isStarRun(pattern string) bool { return len(pattern) > 1 && strings.Trim(pattern, "*") == "" }

// rulesOf returns a file's rules, each with the form that the manifest stores.
func (r *revision) rulesOf(layer *Layer) []agent.Rule {
	var rules []agent.Rule
	for _, group := range layer.merged() {
		for _, rule := range group.Rules {
			stored := rule.forGate()
			switch {
			case group.Bare && r.meetsMap(layer, group.Tool):
				stored.Ordered.Pattern = bareMark
			case isStarRun(rule.Pattern):
				stored.Ordered.Pattern += "*"
			case rule.Pattern == "" || rule.Tool == "":
				continue // it matches no call
			}
			rules = append(rules, stored)
		}
	}
	return rules
}

func (r *revision) storedRules(layer *Layer) []agent.OrderedRule {
	rules, known := r.stored[layer.File.Path]
	if !known {
		rules = collect.Map(r.rulesOf(layer), func(rule agent.Rule) agent.OrderedRule { return *rule.Ordered })
		r.stored[layer.File.Path] = rules
	}
	return rules
}

// withStored returns the layer with stored rules, read back, in place of its own.
func (l *Layer) withStored(rules []agent.OrderedRule) *Layer {
	start := document.Start(l.File.Path)
	var agents []string
	blocks := map[string]Block{}
	for _, rule := range rules {
		bare := rule.Pattern == bareMark
		if isStarRun(rule.Pattern) {
			rule.Pattern = rule.Pattern[1:]
		}
		block := blocks[rule.Agent]
		if n := len(block); bare || n == 0 || block[n-1].Tool != rule.Tool || block[n-1].Bare {
			block = append(block, Group{Tool: rule.Tool, Bare: bare, span: start})
		}
		group := &block[len(block)-1]
		group.Rules = append(group.Rules, &Rule{OrderedRule: rule, Span: start})
		agents, blocks[rule.Agent] = append(agents, rule.Agent), block
	}
	section := func(name string) Section { return Section{Agent: name, Block: blocks[name]} }
	return l.withSections(collect.Map(collect.Unique(agents), section))
}

// reviewedRevision is a revision with the stored rules that it was made from, a list for each layer.
type reviewedRevision struct {
	*revision
	rules [][]agent.OrderedRule
}

// WithReviewed returns the policy with the rules of every file replaced.
func (p *policy) WithReviewed(reviewed func(path string) []agent.OrderedRule) agent.Comparer {
	rules := collect.Map(p.layers, func(layer *Layer) []agent.OrderedRule { return reviewed(layer.File.Path) })
	// Each file asks for the same revision.
	if !slices.EqualFunc(rules, p.lastReviewed.rules, slices.Equal) {
		p.lastReviewed = reviewedRevision{p.withAllStored(rules), rules}
	}
	earlier := p.lastReviewed.revision
	return &policy{revision: earlier, own: earlier.byPath[p.own.File.Path]}
}

// withAllStored returns the revision with stored rules in each layer, or r itself if it has just those.
func (r *revision) withAllStored(stored [][]agent.OrderedRule) *revision {
	live := r.masked()
	layers := slices.Clone(live.layers)
	unchanged := true
	for i, layer := range layers {
		same := slices.Equal(stored[i], live.storedRules(layer))
		unchanged = unchanged && same
		if !same || !r.reviewedWhole[layer.File.Path] {
			layers[i] = layer.withStored(stored[i])
		}
	}
	if unchanged {
		return r
	}
	return r.with(layers)
}

// masked returns the revision without its secrets, as a manifest would hold it, for comparing with one.
func (r *revision) masked() *revision {
	if r.maskedCopy == nil {
		mask := func(layer *Layer) *Layer { return layer.withSections(collect.Map(layer.Sections, Section.masked)) }
		r.maskedCopy = r.with(collect.Map(r.layers, mask))
		r.maskedCopy.maskedCopy = r.maskedCopy
	}
	return r.maskedCopy
}

func (s Section) masked() Section {
	s.Agent, s.Block = secret.Mask(s.Agent), slices.Clone(s.Block)
	for i := range s.Block {
		group := &s.Block[i]
		group.Tool, group.Rules = secret.Mask(group.Tool), slices.Clone(group.Rules)
		for j, rule := range group.Rules {
			masked := *rule
			masked.Agent, masked.Tool, masked.Pattern = s.Agent, group.Tool, secret.Mask(rule.Pattern)
			group.Rules[j] = &masked
		}
	}
	return s
}

// losesOrderWhenStored reports whether a file's stored rules, read back, would
// merge with another file's to other verdicts than the file does itself.
func (r *revision) losesOrderWhenStored(layer *Layer) bool {
	if len(r.layers) == 1 || !slices.ContainsFunc(layer.Sections, Section.outOfTurn) {
		return false
	}
	s, differs := newSearch(), false
	s.compare(r.replacing(layer.withStored(r.storedRules(layer))), r, layer, func(difference) { differs = true })
	return differs || !s.Lasts()
}

// outOfTurn reports whether the section takes or holds a place in the merge that stored rules do not record.
// A legacy section does, and so does an empty map.
func (s Section) outOfTurn() bool {
	isEmpty := func(group Group) bool {
		return !slices.ContainsFunc(group.Rules, func(rule *Rule) bool { return rule.Pattern != "" })
	}
	return s.Stage != InTurn && len(s.Block) > 0 || slices.ContainsFunc(s.Block, isEmpty)
}

// reviewWhole sends all of a file's sections to review by their digest.
func (r *revision) reviewWhole(layer *Layer) {
	var listing strings.Builder
	for _, section := range layer.Sections {
		for _, group := range section.Block {
			fmt.Fprintf(&listing, "%d %q %q %t\n", section.Stage, section.Agent, group.Tool, group.Bare)
			for _, rule := range group.Rules {
				fmt.Fprintf(&listing, "%q %s\n", secret.Mask(rule.Pattern), rule.Action)
			}
		}
	}
	r.reviewedWhole[layer.File.Path] = true
	layer.File.Items = append(layer.File.Items, agent.Item{
		Identity: agent.Identity{Kind: agent.Setting, Key: "permission", Value: document.Quote(digest.Text(listing.String()))},
		Span:     layer.anchor(), Grants: true, Guards: true,
		Effect: "changes the order of another file's rules through a legacy section or an empty map, so its rules are reviewed as a whole",
	})
}
