package conformance

import (
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// This file is a whole agent, as its folder would hold it. Its rules file has lines
// such as "allow run git status". The first match wins, and it asks where none does.

var toy = &agent.Descriptor{Name: "toy", Reader: toyReader{}, Folder: ".toy", MainFile: ".toy/rules", Tools: toyTools}

var toyTools = map[string]agent.CallKind{"run": agent.Shell, "read": agent.Read, "fetch": agent.Fetch, "mcp": agent.MCP}

type toyReader struct{}

func (toyReader) Owns(name string) bool {
	_, rest, found := agent.Below(name, ".toy")
	return found && strings.EqualFold(rest, "rules")
}

func (toyReader) Read(source agent.Source, paths []string) []*agent.File {
	var files []*agent.File
	for _, name := range paths {
		dir, _, _ := agent.Below(name, ".toy")
		file := &agent.File{Path: name, Agent: "toy", Dir: dir, Main: true}
		file.Policy = toyPolicy{file, source.Catalogue}
		data, _ := source.Load(file) // it records why there is none
		text, offset := document.NewText(name, data), 0
		for line := range strings.Lines(string(data)) {
			addToyRule(file, strings.TrimSpace(line), text.Span(offset, offset+len(line)-1))
			offset += len(line)
		}
		files = append(files, file)
	}
	return files
}

func addToyRule(file *agent.File, line string, at finding.Span) {
	var rule agent.OrderedRule
	words := strings.SplitN(line, " ", 3)
	if len(words) < 3 || rule.Action.UnmarshalText([]byte(words[0])) != nil || toyTools[words[1]] == agent.Other {
		file.Reject(&document.Error{Span: at, Message: "a rule is a verdict, a tool and a pattern"}, "")
		return
	}
	rule.Tool, rule.Pattern = words[1], words[2]
	file.Rules = append(file.Rules, agent.NewRule(rule, at))
	for _, leak := range secret.Find(line) {
		file.Problems = append(file.Problems, agent.SecretProblem(leak.Name, at))
	}
}

type toyPolicy struct {
	file      *agent.File
	catalogue *tier.Catalogue
}

func (toyPolicy) Patterns(rule agent.Rule) []agent.Pattern {
	inputs := []wildcard.Pattern{wildcard.Stars(rule.Ordered.Pattern)}
	if bare, takesArguments := strings.CutSuffix(rule.Ordered.Pattern, " *"); takesArguments {
		inputs = append(inputs, wildcard.Stars(bare))
	}
	return []agent.Pattern{{Kind: toyTools[rule.Tool], Tool: rule.Tool, Inputs: inputs}}
}

func (p toyPolicy) Decide(call agent.Call) agent.Decision {
	part := agent.Part{Text: call.Input, Verdict: agent.Ask, Tier: prove.Rate(p.catalogue, call).Tier}
	for i, rule := range p.file.Rules {
		if p.Patterns(rule)[0].Matches(call) {
			part.Verdict, part.Rule = rule.Verdict, &p.file.Rules[i]
			break
		}
	}
	return agent.Decision{Verdict: part.Verdict, Tier: part.Tier, Parts: []agent.Part{part}}
}
