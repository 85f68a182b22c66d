package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func bash(command string) agent.Call { return rule.Call("Bash", command) }

// governs reports whether r matches commands of tool.
func (r *listed) governs(tool string) bool {
	return slices.ContainsFunc(r.regions, func(reg *region) bool { return reg.space == space{tool, commands} })
}

func (r *listed) allowsBash() bool { return r.isAllow() && r.governs("Bash") }

// catalogueFor returns the catalogue as it reads the commands of tool.
func (p *Policy) catalogueFor(tool string) *tier.Catalogue {
	return prove.CatalogueFor(p.catalogue, rule.KindOf(tool))
}

func anyCommand(string) bool { return true }

// commandPatterns returns the commands of a rule that governs some. The widest comes last.
func (r *listed) commandPatterns() []wildcard.Pattern {
	if r.Kind == rule.WholeTool {
		return []wildcard.Pattern{wildcard.Any}
	}
	return r.Patterns
}

// edgeCases yields commands of r, with word for each wildcard, on which the client
// may treat two rules differently although the text of one covers the other.
func (r *listed) edgeCases(word string) calls {
	var found []agent.Call
	if r.Kind != rule.Command {
		return slices.Values(found)
	}
	for _, pattern := range r.Patterns {
		found = append(found, rule.Call(r.Tool, pattern.Fill(word)))
		if !pattern.IsLiteral() {
			for _, start := range [...]string{"--", "./", "../"} {
				found = append(found, rule.Call(r.Tool, pattern.Fill(start+word)))
			}
		}
		if r.Tool == "Bash" {
			found = append(found, bash("xargs "+pattern.Fill(word)))
		}
	}
	return slices.Values(found)
}

// sampleCommands returns a few Bash commands of r: a realistic one where there is one, and the plainest.
func (p *Policy) sampleCommands(r *listed) []string {
	if !r.governs("Bash") {
		return nil
	}
	patterns := r.commandPatterns()
	realistic := p.catalogue.Examples(patterns)
	plainest := []string{patterns[0].Fill("x"), patterns[len(patterns)-1].Fill("x")}
	return slices.Compact(slices.Concat(realistic[:min(len(realistic), 1)], plainest))
}

// disguises returns commands of allow that may run one of target's other than by
// starting with it: behind a wrapper or an assignment, by its path, or in a
// chain. samples are commands of target. Each result still has to be checked.
func (s *search) disguises(allow, target *listed, samples []string) []agent.Call {
	wrapped := collect.Flat(samples, func(c string) []string { return prove.Disguises(s.catalogue, allow.commandPatterns(), c) })
	found := collect.Map(wrapped, bash)
	for _, pattern := range allow.commandPatterns() {
		found = append(found, bash(pattern.Fill("x")))
		if !pattern.IsLiteral() {
			found = append(found, s.endingIn(target, pattern)...)
		}
	}
	return found
}

// endingIn returns commands of pattern whose end, from a word or a program's name on, is a command of target.
func (s *search) endingIn(target *listed, pattern wildcard.Pattern) []agent.Call {
	var ending []agent.Call
	start := pattern.Prefix()
	for at := 1; at <= len(start) && s.Spend(1); at++ {
		if !strings.ContainsRune(` /"'`, rune(start[at-1])) || !s.Spend(len(start)) {
			continue
		}
		for _, end := range target.commandPatterns() {
			both := []wildcard.Pattern{pattern, wildcard.Join(wildcard.Literal(start[:at]), end)}
			if command, found := s.Witness(both, straySpaces()); found {
				ending = append(ending, bash(command))
			}
		}
	}
	return ending
}

// onlyProgram returns the one program that r's commands run, without its folder.
// It is "" where they may run others: r is a wrapper or a chain, or leaves the program open.
func (p *Policy) onlyProgram(r *listed) string {
	if r.Kind != rule.Command {
		return ""
	}
	parts, err := shell.Commands(r.Patterns[len(r.Patterns)-1].Fill(filler))
	if err != nil || len(parts) != 1 {
		return ""
	}
	command := parts[0]
	// A wildcard in an assignment can swallow the words after it.
	isOpen := strings.Contains(command.Name(), filler) || len(command.Assignments) > 0 && strings.Contains(command.Text, filler)
	isWrapper := len(p.catalogue.Inner(command)) > 0 || !r.Exact && len(p.catalogue.Wrap(r.Patterns, "true")) > 0
	if isOpen || isWrapper {
		return ""
	}
	return path.Base(command.Name())
}

// allowsRunning returns the Bash allow rules with that onlyProgram.
func (p *Policy) allowsRunning(program string) ruleList {
	if p.below == nil {
		return p.allowsByProgram()[program]
	}
	return slices.Concat(p.below.allowsRunning(program), p.allowsByProgram()[program])
}

// allowsThatMayRun returns, in file order, the Bash allow rules whose commands may run one of target's.
func (p *Policy) allowsThatMayRun(target *listed) ruleList {
	if !target.governs("Bash") {
		return nil
	}
	if program := p.onlyProgram(target); program != "" {
		return slices.Concat(p.allowsRunning(""), p.allowsRunning(program)).inOrder()
	}
	return p.rules().all().where((*listed).allowsBash)
}
