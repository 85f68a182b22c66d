package usage

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// settings is the Claude Code configuration that a session at the repository's root loads.
type settings struct {
	rules     []agent.Rule
	decide    func(agent.Call) agent.Decision
	catalogue *tier.Catalogue
	// denied holds the text of each deny rule.
	denied map[string]bool
	// broken lists the files that the client would not load.
	broken []string
}

func rootSettings(files []*agent.File, catalogue *tier.Catalogue) settings {
	s := settings{catalogue: catalogue}
	for _, file := range files {
		if file.Agent != "claude" || file.Dir != "." || !file.Main {
			continue
		}
		if file.Broken {
			s.broken = append(s.broken, file.Path)
			continue
		}
		s.rules = append(s.rules, file.Rules...)
		if s.decide == nil && file.Policy != nil {
			s.decide = file.Policy.Decide
		}
	}
	s.denied = collect.Set(s.listed(agent.Deny), func(r agent.Rule) string { return r.Text })
	if s.decide == nil {
		s.decide = eval.New(eval.Config{Rules: s.rules}, catalogue).Decide
	}
	return s
}

func (s settings) listed(list agent.Verdict) []agent.Rule {
	return collect.Where(s.rules, func(r agent.Rule) bool { return r.Verdict == list })
}

// missing returns those of the deny rules that the settings lack.
func (s settings) missing(deny []string) []string {
	return collect.Where(deny, func(text string) bool { return !s.denied[text] })
}

// denial returns the deny rule that stops a call, or nil. A mode that refuses unlisted calls is not one.
func denial(parts ...agent.Part) *agent.Rule {
	for _, part := range parts {
		if part.Rule != nil && part.Rule.Verdict == agent.Deny {
			return part.Rule
		}
	}
	return nil
}

func (s settings) catalogueFor(tool string) *tier.Catalogue {
	return prove.CatalogueFor(s.catalogue, rule.KindOf(tool))
}

// rate rates a call of any tool but a file tool.
func (s settings) rate(tool, input string) tier.Rating {
	switch {
	case isShell(tool):
		return s.catalogueFor(tool).Command(input)
	case tool == "WebFetch":
		return s.catalogue.Host(rule.HostOf(input))
	}
	return s.catalogue.Tool(tool)
}

// ruleTool returns the tool whose rules govern a shell tool.
func ruleTool(tool string) string {
	if tool == "Monitor" {
		return "Bash"
	}
	return tool
}

// step is one command of a line.
type step struct {
	shell.Command
	tier.Rating
	tool string
	// source is the command with the pipe and redirections that its rating depends on.
	source string
}

// example leaves out the pipe and redirections where they do no harm.
func (s step) example() string {
	if isMild(s.Tier) {
		return s.Text
	}
	return s.source
}

// commandsOf returns none for a line that does not parse.
func commandsOf(call agent.Call) []shell.Command {
	parse := shell.Commands
	if call.Tool == "PowerShell" {
		parse = shell.PowerShellCommands
	}
	commands, _ := parse(call.Input)
	return commands
}

// steps returns the commands of a line that a rule would be written for: not cd,
// and not what is substituted into an argument, unless that is destructive.
func (s settings) steps(call agent.Call, commands []shell.Command, decision agent.Decision) []step {
	var steps []step
	for _, command := range commands {
		if name := command.Name(); name == "" || name == "cd" {
			continue
		}
		next := step{Command: command, tool: call.Tool, source: withRedirects(command)}
		if len(commands) == 1 {
			next.source = call.Input
		}
		// A lone command has the tier of its line, and only tier 4 needs a reason.
		next.Tier = decision.Tier
		if len(commands) > 1 || next.Tier == tier.Destructive {
			next.Rating = s.rate(call.Tool, next.source)
		}
		if command.Piped != nil && decision.Tier == tier.Destructive && next.Tier != tier.Destructive {
			// A shell or a database is only as harmless as what it is fed.
			piped := command.Piped.Text + " | " + next.source
			if rating := s.rate(call.Tool, piped); rating.Tier == tier.Destructive && s.rate(call.Tool, command.Piped.Text).Tier != tier.Destructive {
				next.Rating, next.source = rating, piped
			}
		}
		if !command.Substituted || next.Tier == tier.Destructive {
			steps = append(steps, next)
		}
	}
	return steps
}

func withRedirects(command shell.Command) string {
	text := command.Text
	for _, redirect := range command.Redirects {
		if redirect.Inline() {
			text += " <<< " + shell.Quote(redirect.Target.Value)
		} else if redirect.Writes() || redirect.Reads() {
			text += " " + redirect.Op + redirect.Target.Text
		}
	}
	return text
}
