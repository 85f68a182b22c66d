package lastmatch

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// revision is every layer of one client in one state of the repository.
type revision struct {
	client    *Client
	catalogue *tier.Catalogue
	layers    []*Layer
	byPath    map[string]*Layer
	// withMap lists, for each tool, the layers that give it a map other than {"*": action}.
	withMap map[string][]*Layer
	// reviewedWhole marks the files whose part in the merge their stored rules do not show.
	reviewedWhole map[string]bool

	// The rest are caches.
	stacks     map[string][]*Layer
	tables     map[session]*Table
	stored     map[string][]agent.OrderedRule
	examples   map[wildcard.Pattern][]string
	maskedCopy *revision
	// tableRules counts the rules in tables.
	tableRules int
	// lastReviewed is the revision that WithReviewed last made.
	lastReviewed reviewedRevision
}

// session is one agent, started in one folder.
type session struct{ dir, agent string }

// with returns the revision that has other layers.
func (r *revision) with(layers []*Layer) *revision {
	other := &revision{
		client: r.client, catalogue: r.catalogue, reviewedWhole: r.reviewedWhole, layers: layers,
		byPath: map[string]*Layer{}, withMap: map[string][]*Layer{}, stacks: map[string][]*Layer{},
		tables: map[session]*Table{}, stored: map[string][]agent.OrderedRule{}, examples: map[wildcard.Pattern][]string{},
	}
	for _, layer := range layers {
		other.byPath[layer.File.Path] = layer
		for _, section := range layer.Sections {
			for _, group := range section.Block {
				onlyStar := len(group.Rules) == 1 && group.Rules[0].Pattern == "*"
				if listed := other.withMap[group.Tool]; !onlyStar && (listed == nil || listed[len(listed)-1] != layer) {
					other.withMap[group.Tool] = append(listed, layer)
				}
			}
		}
	}
	return other
}

// replacing returns the revision with layer in place of the one of its file.
func (r *revision) replacing(layer *Layer) *revision {
	layers := slices.Clone(r.layers)
	layers[slices.Index(layers, r.byPath[layer.File.Path])] = layer
	return r.with(layers)
}

func (r *revision) stack(dir string) []*Layer {
	if r.stacks[dir] == nil {
		r.stacks[dir] = r.client.Stack(r.layers, dir)
	}
	return r.stacks[dir]
}

func (r *revision) table(in session) *Table {
	if r.tables[in] == nil {
		r.tables[in] = newTable(r.client, r.stack(in.dir), in.agent)
		r.tableRules += len(r.tables[in].rules)
	}
	return r.tables[in]
}

// trimTables forgets the tables once they are many, as each repeats the common rules.
// Call it only between two questions: a built-in rule is not the same in a table that is built again.
func (r *revision) trimTables() {
	const mostRules = 10_000
	if r.tableRules > mostRules && len(r.tables) > 1 {
		clear(r.tables)
		r.tableRules = 0
	}
}

// dirsLoading returns the folders whose sessions load a layer, its own first.
func (r *revision) dirsLoading(layer *Layer) []string {
	dirs := []string{layer.File.Dir}
	for _, other := range r.layers {
		if r.client.loads(other.File.Dir, layer) {
			dirs = append(dirs, other.File.Dir)
		}
	}
	return collect.Unique(dirs)
}

// meetsMap reports whether another file that is loaded with layer gives the tool a map of patterns.
func (r *revision) meetsMap(layer *Layer, tool string) bool {
	return slices.ContainsFunc(r.withMap[tool], func(other *Layer) bool {
		sameAgent := layer.Agent == "" || other.Agent == "" || layer.Agent == other.Agent
		return other != layer && sameAgent && (r.client.loads(layer.File.Dir, other) || r.client.loads(other.File.Dir, layer))
	})
}
