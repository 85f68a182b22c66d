package pasted

import (
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// CommandLine stands for the file of what a user typed.
const CommandLine = "command line"

// Typed is what a user adds to the files.
type Typed struct {
	// Allow and Deny are rules in the manifest's notation, or server.tool or server/tool.
	Allow, Deny []string
	// Roots are the folders that the client exposes to its servers.
	Roots []string
}

// AddTo returns files with one more, for what was typed, in the first file's configuration.
// The typed rules act together with the lists of every configuration.
func (t Typed) AddTo(files []*agent.File, catalogue *tier.Catalogue) []*agent.File {
	typed := &agent.File{Path: CommandLine, Agent: AnyClient, Dir: ".", Main: true, Rules: t.rules(files)}
	if len(files) > 0 {
		typed.Agent, typed.Dir, typed.Name = files[0].Agent, files[0].Dir, files[0].Name
	}
	for _, root := range t.Roots {
		if problem, broad := mcp.PathProblem(root, finding.Span{File: CommandLine}); broad {
			typed.Problems = append(typed.Problems, problem)
		}
	}
	all := append(slices.Clone(files), typed)
	if len(typed.Rules) == 0 {
		return all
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
	return all
}

func (t Typed) rules(files []*agent.File) []agent.Rule {
	servers := map[string]bool{}
	for _, file := range files {
		for _, item := range file.Items {
			if item.Kind == agent.Server {
				servers[mcpname.Plain(item.Name)] = true
			}
		}
	}
	var rules []agent.Rule
	add := func(texts []string, verdict agent.Verdict) {
		for _, text := range texts {
			for _, spelling := range respell(strings.TrimSpace(text), servers) {
				rules = append(rules, notation.Rule(spelling, verdict, finding.Span{File: CommandLine}))
			}
		}
	}
	add(t.Allow, agent.Allow)
	add(t.Deny, agent.Deny)
	return rules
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
