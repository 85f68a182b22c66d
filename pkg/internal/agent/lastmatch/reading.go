package lastmatch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// longestPattern bounds the cost of a match, which a ? makes quadratic.
const longestPattern = 2 << 10

// Owns reports whether the client loads grants from a path.
func (c *Client) Owns(name string) bool { return c.Locate(name).Role != 0 }

// Read returns a File for each of paths, with the rules and the policy of those that can hold rules.
func (c *Client) Read(source agent.Source, paths []string) []*agent.File {
	files, layers := c.loadAll(source, paths)
	c.judge(source, layers)
	return files
}

// ReadSession gives a session's file what load reads, as a layer on top of the files at paths.
func (c *Client) ReadSession(source agent.Source, paths []string, file *agent.File, load func(*Reading)) {
	_, layers := c.loadAll(source, paths)
	top := &Layer{File: file}
	load(&Reading{Layer: top, Source: source, client: c})
	top.enforceLimits()
	c.judge(source, append(layers, top))
}

// loadAll returns a File for each of paths, and a layer for each that can hold rules.
func (c *Client) loadAll(source agent.Source, paths []string) (files []*agent.File, layers []*Layer) {
	for _, name := range paths {
		layer, holdsRules := c.load(source, name)
		files = append(files, layer.File)
		if holdsRules {
			layer.enforceLimits()
			layers = append(layers, layer)
		}
	}
	return files, layers
}

// judge gives each layer's file its rules and its policy.
func (c *Client) judge(source agent.Source, layers []*Layer) {
	live := (&revision{client: c, catalogue: source.Catalogue, reviewedWhole: map[string]bool{}}).with(layers)
	for _, layer := range layers {
		layer.File.Rules, layer.File.Policy = live.rulesOf(layer), &policy{revision: live, own: layer}
		for _, rule := range layer.written() {
			if leaks := secret.Find(rule.Pattern); len(leaks) > 0 {
				layer.File.Problems = append(layer.File.Problems, agent.SecretProblem(leaks[0].Name, rule.Span))
			}
		}
		if live.losesOrderWhenStored(layer) {
			live.reviewWhole(layer)
		}
	}
}

func (c *Client) load(source agent.Source, name string) (layer *Layer, holdsRules bool) {
	at := c.Locate(name)
	layer = &Layer{File: &agent.File{Path: name, Agent: c.Name, Dir: at.Dir}, Agent: at.Agent}
	return layer, c.Load(&Reading{Layer: layer, Source: source, Role: at.Role, client: c})
}

// enforceLimits rejects a file that is too much to analyse, and empties the layer of any broken file.
func (l *Layer) enforceLimits() {
	rules := l.written()
	if len(rules) > agent.MaxRules {
		l.File.Reject(fmt.Errorf("the file exceeds the limit of %d rules", agent.MaxRules), "")
	}
	long := slices.IndexFunc(rules, func(rule *Rule) bool { return max(len(rule.Pattern), len(rule.Tool)) > longestPattern })
	if long >= 0 && !l.File.Broken {
		message := fmt.Sprintf("a pattern exceeds the limit of %d KiB", longestPattern>>10)
		l.File.Reject(&document.Error{Span: rules[long].Span, Message: message}, "")
	}
	if l.File.Broken {
		l.Sections, l.Switches, l.skipped = nil, Switches{}, nil
	}
}

// Reading is one file while its client fills in its Layer.
type Reading struct {
	*Layer
	Source agent.Source
	Role   Role
	client *Client
}

// Add sends items to review.
func (r *Reading) Add(items ...agent.Item) { r.File.Items = append(r.File.Items, items...) }

// AddGuard adds a grant that must also stay.
func (r *Reading) AddGuard(item agent.Item) {
	item.Guards = true
	r.Add(item)
}

// Reject marks the file as one that the client refuses.
func (r *Reading) Reject(at *document.Node, format string, args ...any) {
	r.File.Reject(&document.Error{Span: at.Span, Message: fmt.Sprintf(format, args...)}, r.client.OnInvalid)
}

// Skip reports what looks like a rule, but is passed over by the client. reason completes a sentence that starts with subject.
func (r *Reading) Skip(at finding.Span, subject, reason, fix string) *Defect {
	defect := newDefect(agent.DeadRule, reason, fix).about(subject, at)
	r.skipped = append(r.skipped, defect)
	return defect
}

// RulesAt records the key under which the file keeps its rules, if it has one.
func (r *Reading) RulesAt(key *document.Node) {
	if key != nil {
		r.File.Lists = map[agent.Verdict]finding.Span{agent.Allow: key.Span, agent.Ask: key.Span, agent.Deny: key.Span}
	}
}

// Beside resolves a path from the file's folder, and reports whether it stays in the repository.
func (r *Reading) Beside(relative string) (name string, inside bool) {
	name = path.Join(path.Dir(r.File.Path), relative)
	return name, !strings.HasPrefix(name+"/", "../")
}

// Runs ties an item to the repository files that a command, given as a list of words, executes.
func (r *Reading) Runs(item *agent.Item, command *document.Node) {
	argv := collect.Map(command.Elements(), func(word *document.Node) string { return word.Text })
	if len(argv) > 0 {
		r.Source.Runs(r.File, item, argv...)
	}
}
