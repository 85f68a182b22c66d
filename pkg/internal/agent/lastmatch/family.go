package lastmatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// family is every layer of one client in one revision.
type family struct {
	client    Client
	catalogue *tier.Catalogue
	layers    []*Layer
	byPath    map[string]*Layer
	// tangled marks the files whose part in the merge their stored rules do not show.
	tangled map[string]bool

	stacks map[string][]*Layer
	tables map[scope]*Table
	// mapped lists, for each tool, the files that give it a map other than {"*": action}.
	mapped   map[string][]*Layer
	stored   map[string][]agent.OrderedRule
	hidden   *family
	examples map[wildcard.Pattern][]string
}

// scope is one agent of the configuration in one folder.
type scope struct{ dir, agent string }

// longestPattern bounds the cost of a match, which a ? makes quadratic.
const longestPattern = 2 << 10

// Read returns a File for each of paths, with the rules and the policy of those that can hold rules.
func Read(client Client, source agent.Source, paths []string) []*agent.File {
	files := make([]*agent.File, len(paths))
	var layers []*Layer
	for i, path := range paths {
		var layer *Layer
		if files[i], layer = client.Load(source, path); layer == nil {
			continue
		}
		if len(layer.written()) > agent.MaxRules {
			layer.File.Reject(fmt.Errorf("the file exceeds the limit of %d rules", agent.MaxRules), "")
		}
		for _, entry := range layer.written() {
			if max(len(entry.Pattern), len(entry.Tool)) > longestPattern && !layer.File.Broken {
				layer.File.Reject(&document.Error{Span: entry.Span, Message: fmt.Sprintf("a pattern exceeds the limit of %d KiB", longestPattern>>10)}, "")
			}
		}
		if layer.File.Broken {
			layer.Sections, layer.Switches, layer.Skipped = nil, Switches{}, nil
		}
		layers = append(layers, layer)
	}
	f := (&family{client: client, catalogue: source.Catalogue, tangled: map[string]bool{}}).with(layers)
	for _, layer := range layers {
		layer.File.Rules, layer.File.Policy = f.rulesOf(layer), &policy{family: f, own: layer}
		for _, entry := range layer.written() {
			if leaks := secret.Find(entry.Pattern); len(leaks) > 0 {
				layer.File.Problems = append(layer.File.Problems, agent.SecretProblem(leaks[0].Name, entry.Span))
			}
		}
	}
	for _, layer := range layers {
		f.reviewTangle(layer)
	}
	return files
}

// with returns the family of other layers.
func (f *family) with(layers []*Layer) *family {
	other := &family{
		client: f.client, catalogue: f.catalogue, tangled: f.tangled, layers: layers, byPath: map[string]*Layer{}, examples: map[wildcard.Pattern][]string{},
		stacks: map[string][]*Layer{}, tables: map[scope]*Table{}, mapped: map[string][]*Layer{}, stored: map[string][]agent.OrderedRule{},
	}
	for _, layer := range layers {
		other.byPath[layer.File.Path] = layer
		for _, section := range layer.Sections {
			for _, group := range section.Block {
				if known := other.mapped[group.Tool]; (len(group.Entries) != 1 || group.Entries[0].Pattern != "*") && !slices.Contains(known, layer) {
					other.mapped[group.Tool] = append(known, layer)
				}
			}
		}
	}
	return other
}

// replacing returns the family with layer in place of the one of its file.
func (f *family) replacing(layer *Layer) *family {
	layers := slices.Clone(f.layers)
	layers[slices.Index(layers, f.byPath[layer.File.Path])] = layer
	return f.with(layers)
}

// masked returns the family without its secrets.
func (f *family) masked() *family {
	if f.hidden == nil {
		layers := make([]*Layer, len(f.layers))
		for i, layer := range f.layers {
			layers[i] = layer.masked()
		}
		f.hidden = f.with(layers)
		f.hidden.hidden = f.hidden
	}
	return f.hidden
}

func (f *family) stack(dir string) []*Layer {
	if f.stacks[dir] == nil {
		f.stacks[dir] = f.client.Stack(f.layers, dir)
	}
	return f.stacks[dir]
}

func (f *family) table(dir, agentName string) *Table {
	key := scope{dir, agentName}
	if f.tables[key] == nil {
		f.tables[key] = newTable(f.client, f.stack(dir), agentName)
	}
	return f.tables[key]
}

// dirsLoading returns the folders whose configuration holds a layer, its own first.
func (f *family) dirsLoading(layer *Layer) []string {
	dirs, seen := []string{layer.File.Dir}, map[string]bool{layer.File.Dir: true}
	for _, other := range f.layers {
		if dir := other.File.Dir; !seen[dir] && len(f.client.Stack([]*Layer{layer}, dir)) > 0 {
			dirs, seen[dir] = append(dirs, dir), true
		}
	}
	return dirs
}

// meetsMap reports whether a file that is loaded with layer gives the tool a map of patterns.
func (f *family) meetsMap(layer *Layer, tool string) bool {
	return slices.ContainsFunc(f.mapped[tool], func(other *Layer) bool {
		pair := []*Layer{layer, other}
		return other != layer && (layer.Agent == "" || other.Agent == "" || layer.Agent == other.Agent) &&
			(len(f.client.Stack(pair, layer.File.Dir)) == 2 || len(f.client.Stack(pair, other.File.Dir)) == 2)
	})
}

// rulesOf returns a file's rules, each with the form that the manifest stores.
func (f *family) rulesOf(layer *Layer) []agent.Rule {
	var rules []agent.Rule
	for _, group := range layer.groups() {
		for _, entry := range group.Entries {
			rule := entry.rule()
			switch {
			case group.Bare && f.meetsMap(layer, group.Tool):
				rule.Ordered.Pattern = bareMark
			case isStarRun(entry.Pattern):
				rule.Ordered.Pattern += "*"
			case entry.Pattern == "" || entry.Tool == "":
				continue // it matches no call
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

func (f *family) storedRules(path string) []agent.OrderedRule {
	rules, known := f.stored[path]
	if layer := f.byPath[path]; !known && layer != nil {
		for _, rule := range f.rulesOf(layer) {
			rules = append(rules, *rule.Ordered)
		}
		f.stored[path] = rules
	}
	return rules
}

// reviewTangle sends a file to review as a whole where its stored rules, read
// back, would merge with another file's to other verdicts than it does itself.
// Legacy sections and empty maps can do that, since they take or hold a place out of turn.
func (f *family) reviewTangle(layer *Layer) {
	outOfTurn := slices.ContainsFunc(layer.Sections, func(s Section) bool {
		return s.Stage != InTurn && len(s.Block) > 0 || slices.ContainsFunc(s.Block, func(g Group) bool {
			return !slices.ContainsFunc(g.Entries, func(e *Entry) bool { return e.Pattern != "" })
		})
	})
	if !outOfTurn || len(f.layers) == 1 {
		return
	}
	path := layer.File.Path
	differs := false
	c := comparison{after: f, before: f.replacing(layer.withSections(restore(path, f.storedRules(path)))), budget: wildcard.NewBudget()}
	err := c.run(layer, func(difference) { differs = true })
	if !differs && err == nil {
		return
	}
	var listing strings.Builder
	for _, section := range layer.Sections {
		for _, group := range section.Block {
			fmt.Fprintf(&listing, "%d %q %q %t\n", section.Stage, section.Agent, group.Tool, group.Bare)
			for _, entry := range group.Entries {
				fmt.Fprintf(&listing, "%q %s\n", secret.Mask(entry.Pattern), entry.Action)
			}
		}
	}
	f.tangled[path] = true
	layer.File.Items = append(layer.File.Items, agent.Item{
		Identity: agent.Identity{Kind: agent.Setting, Key: "permission", Value: document.Quote(digest.Text(listing.String()))},
		Span:     layer.anchor(), Grants: true, Guards: true,
		Effect: "changes the order of another file's rules through a legacy section or an empty map, so its rules are reviewed as a whole",
	})
}
