package lastmatch

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// target is what a never rule forbids on one surface.
type target struct {
	surface  string
	patterns []wildcard.Pattern
	// forbids confirms a call, where patterns match more than the rule does.
	forbids func(agent.Call) bool
}

// Breaches returns a call for each grant of this file that auto-approves what never forbids.
func (p *policy) Breaches(never string) ([]agent.Breach, error) {
	forbidden, budget := rule.Parse(never, agent.Deny), wildcard.NewBudget()
	common := p.ownTable("")
	var breaches []agent.Breach
	reported := map[string]bool{}
	for _, name := range agentsOf(p.own) {
		table := p.ownTable(name)
		targets, err := p.targets(forbidden, table, budget)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			v := table.view(t.surface)
			for at, grant := range v.rules {
				own := grant.Span.File == p.own.File.Path && grant.Agent == name
				byDefault := name == "" && grant.IsBuiltin() && p.defaultOwner() == p.own
				blamed := grant.rule()
				if grant.IsBuiltin() {
					blamed = p.defaultRule()
				}
				if grant.verdict != agent.Allow || grant.moot || reported[blamed.Text] || name == "" && !own && !byDefault {
					continue
				}
				call, found, err := p.breach(table, v, at, t, budget)
				if err != nil {
					return nil, err
				}
				// An agent's block can uncover a common rule by replacing the guards after it.
				if found && (own || byDefault || grant.Agent == "" && !grant.IsBuiltin() && common.verdict(call).Verdict != agent.Allow) {
					if blamed.Span.File != p.own.File.Path {
						blamed.Span = p.own.anchor()
					}
					breaches, reported[blamed.Text] = append(breaches, agent.Breach{Rule: blamed, Example: call}), true
				}
			}
		}
	}
	return breaches, nil
}

// breach returns a call of the target that the rule at a place approves.
func (p *policy) breach(table *Table, v *view, at int, t target, budget *wildcard.Budget) (agent.Call, bool, error) {
	grant := v.rules[at]
	r := v.decides(at)
	r.none = v.Floored
	var values, inner []string
	for _, pattern := range t.patterns {
		value, found, err := r.within(pattern).witness(budget)
		if err != nil {
			return agent.Call{}, false, err
		}
		if inner = append(inner, pattern.Fill("x")); found {
			values = append(values, value)
		}
	}
	switch {
	case v.Kind == Commands:
		if len(values) > 0 {
			values = append(slices.Clone(p.catalogue.Examples(t.patterns)), values...)
		}
		// Rules see the text as typed, so other spellings get past a guard that stops the plain one.
		for _, command := range inner {
			if !table.allowsThrough(grant.Entry, agent.Call{Tool: t.surface, Input: command}) {
				values = append(values, p.catalogue.Wrap(grant.patterns, command)...)
				if program, rest, _ := strings.Cut(command, " "); grant.patterns[0].Prefix() == "" {
					values = append(values, "command "+command, strings.TrimSpace("'"+program+"' "+rest))
				}
			}
		}
	case t.forbids != nil:
		values = append(values, grant.patterns[0].Fill("x"))
	case v.Probed:
		values = append(values, inner...)
	}
	for _, value := range values {
		for _, call := range p.client.Calls(t.surface, value) {
			if table.allowsThrough(grant.Entry, call) && (t.forbids == nil || t.forbids(call)) {
				return call, true, nil
			}
		}
	}
	return agent.Call{}, false, nil
}

// targets maps a rule in Claude Code's syntax to this client's surfaces.
func (p *policy) targets(never rule.Rule, table *Table, budget *wildcard.Budget) ([]target, error) {
	if name, isMCP := strings.CutPrefix(never.Tool, "mcp__"); isMCP && never.Kind == rule.WholeTool {
		return p.mcpTargets(name, table, budget)
	}
	var targets []target
	for _, name := range p.client.Surfaces() {
		claude := p.client.Surface(name).Claude
		switch t := (target{surface: name, patterns: never.Patterns}); {
		case claude == "":
		case never.Kind == rule.WholeTool:
			if matchesAny(never.Patterns, claude) {
				t.patterns = []wildcard.Pattern{wildcard.Any}
				targets = append(targets, t)
			}
		case never.Tool != claude && (never.Tool != "Edit" || claude != "Write"):
		case never.Kind == rule.File && !never.Path.Negated:
			targets = append(targets, p.pathTarget(name, never))
		case never.Kind == rule.Domain:
			t.patterns = Patterns("https://" + never.Host.String() + "/*")
			targets = append(targets, t)
		case never.Kind == rule.Command || never.Kind == rule.Named:
			targets = append(targets, t)
		}
	}
	return targets, nil
}

func (p *policy) mcpTargets(name string, table *Table, budget *wildcard.Budget) ([]target, error) {
	server, tool, named := strings.Cut(name, "__")
	if !named {
		tool = "*"
	}
	surface, value := p.client.MCPTool(server, tool)
	if !strings.Contains(surface, "*") {
		return []target{{surface: surface, patterns: Patterns(value)}}, nil
	}
	// One more tool key makes the surfaces inside it and outside it separate classes.
	marker := &Table{client: p.client}
	marker.tools.add(0, Patterns(surface))
	names, err := surfaceNames(budget, table, marker)
	var targets []target
	for _, name := range names {
		if matchesAny(marker.tools.patterns, name) && !slices.Contains(p.client.Surfaces(), name) {
			targets = append(targets, target{surface: name, patterns: []wildcard.Pattern{wildcard.Literal(value)}})
		}
	}
	return targets, err
}

func (p *policy) pathTarget(surface string, never rule.Rule) target {
	anchor := agent.Root
	switch never.Path.Anchor {
	case rule.Home:
		anchor = agent.Home
	case rule.Root:
		anchor = "/"
	default:
	}
	const mostGlobs = 16
	globs := []string{strings.TrimSuffix(anchor, "/")}
	for _, segment := range never.Path.Segments {
		// Segments are in lower case, and these clients are not.
		if lower := strings.ToLower(never.Specifier); len(lower) == len(never.Specifier) {
			if at := strings.Index(lower, segment); at >= 0 {
				segment = never.Specifier[at : at+len(segment)]
			}
		}
		var longer []string
		for _, glob := range globs {
			if segment == rule.AnyDepth && len(globs) < mostGlobs {
				longer = append(longer, glob)
			}
			longer = append(longer, glob+"/"+withoutClasses(segment))
		}
		globs = longer
	}
	t := target{surface: surface, forbids: func(call agent.Call) bool {
		name := agent.Absolute(agent.Root, call.Input)
		return agent.Inside(anchor, name) && never.Path.Match(strings.TrimPrefix(name[len(anchor):], "/"))
	}}
	// A name can be a file's or a folder's, unless the rule or the name says which.
	endings := []string{"", "/*"}
	if base := path.Base(never.Specifier); never.Path.FolderOnly || base == "**" {
		endings = endings[1:]
	} else if strings.LastIndexByte(base, '.') > 0 && path.Ext(base) != ".d" || strings.HasPrefix(base, ".env") {
		endings = endings[:1]
	}
	for _, ending := range endings {
		for _, glob := range globs {
			t.patterns = append(t.patterns, wildcard.StarsAndMarks(p.client.PathValue(surface, glob+ending)))
		}
	}
	return t
}

// withoutClasses replaces each character class of a glob by its first member.
func withoutClasses(segment string) string {
	for {
		before, rest, _ := strings.Cut(segment, "[")
		class, after, closed := strings.Cut(rest, "]")
		if class = strings.TrimLeft(class, `\[`); !closed || class == "" {
			return segment
		}
		segment = before + string([]rune(class)[0]) + after
	}
}
