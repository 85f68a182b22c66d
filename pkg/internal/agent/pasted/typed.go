package pasted

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// CommandLine stands for the file of what a user typed.
const CommandLine = "command line"

var typedAt = finding.Span{File: CommandLine}

// Typed is what a user adds to the files.
type Typed struct {
	// Allow and Deny are rules in the manifest's notation, or server.tool or server/tool.
	Allow, Deny []string
	// Roots are the folders that the client exposes to its servers.
	Roots []string
}

// AddTo returns files with one more, for what was typed, in the first file's configuration.
// The typed rules act together with the lists of every configuration.
func (t Typed) AddTo(files []*agent.File, catalogue *tier.Catalogue) ([]*agent.File, error) {
	added, err := t.Rules(files)
	if err != nil {
		return nil, err
	}
	typed := &agent.File{Path: CommandLine, Agent: mcp.AnyClient, Dir: ".", Main: true, Rules: added}
	if len(files) > 0 {
		typed.Agent, typed.Dir, typed.Name = files[0].Agent, files[0].Dir, files[0].Name
	}
	for _, root := range t.Roots {
		if problem, broad := mcp.PathProblem(root, typedAt); broad {
			typed.Problems = append(typed.Problems, problem)
		}
	}
	all := append(slices.Clone(files), typed)
	if len(typed.Rules) == 0 {
		return all, nil
	}
	shared := map[agent.Configuration][]agent.Rule{}
	for _, file := range files {
		if file.Main && file.ListPolicy() != nil {
			shared[file.Configuration()] = append(shared[file.Configuration()], file.Rules...)
		}
	}
	for i, file := range all {
		if file != typed && file.ListPolicy() == nil {
			continue
		}
		rules := slices.Concat(typed.Rules, shared[file.Configuration()])
		if !file.Main {
			rules = append(rules, file.Rules...)
		}
		judged := *file
		judged.Policy = notation.Policy(&judged, rules, catalogue)
		all[i] = &judged
	}
	return all, nil
}

// Rules returns the typed rules, with the names of the files' servers spelled out.
func (t Typed) Rules(files []*agent.File) ([]agent.Rule, error) {
	items := collect.Flat(files, func(file *agent.File) []agent.Item { return file.Items })
	items = collect.Where(items, func(item agent.Item) bool { return item.Kind == agent.Server })
	servers := collect.Set(items, func(item agent.Item) string { return mcpname.Plain(item.Name) })
	var rules []agent.Rule
	for i, text := range slices.Concat(t.Allow, t.Deny) {
		verdict := agent.Allow
		if i >= len(t.Allow) {
			verdict = agent.Deny
		}
		for _, spelling := range respell(strings.TrimSpace(text), servers) {
			rules = append(rules, notation.Rule(spelling, verdict, typedAt))
		}
		if len(rules) > agent.MaxRules {
			return nil, fmt.Errorf("the added rules exceed the limit of %d, with a * counted once for each server", agent.MaxRules)
		}
	}
	return rules, nil
}

// respell turns server.tool, server/tool and a server's bare name into rules. A * for the server means each one.
func respell(text string, servers map[string]bool) []string {
	server, tool := text, "*"
	switch i := strings.LastIndexAny(text, "./:"); {
	case mcpname.Is(text) || strings.Contains(text, "("):
		return []string{text}
	case text == "*" || servers[mcpname.Plain(text)]:
	case i > 0 && i < len(text)-1:
		server, tool = text[:i], text[i+1:]
	default:
		return []string{text}
	}
	names := []string{mcpname.Plain(server)}
	if server == "*" {
		names = slices.Sorted(maps.Keys(servers))
	}
	for i, name := range names {
		names[i] = mcpname.Name{Server: name, Tool: tool}.String()
	}
	return names
}
