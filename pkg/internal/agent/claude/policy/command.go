package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func bash(command string) agent.Call { return rule.Call("Bash", command) }

// governs reports whether e matches commands of tool.
func (e *entry) governs(tool string) bool {
	return slices.ContainsFunc(e.regions, func(r *region) bool { return r.space == space{tool, commands} })
}

// catalogueFor returns the catalogue as it reads the commands of tool.
func (p *policy) catalogueFor(tool string) *tier.Catalogue {
	return prove.CatalogueFor(p.catalogue, rule.KindOf(tool))
}

// commandPatterns returns the commands of a rule that governs some.
func commandPatterns(e *entry) []wildcard.Pattern {
	if e.Kind == rule.WholeTool {
		return []wildcard.Pattern{wildcard.Any}
	}
	return e.Patterns
}

// probes returns commands of e that show where the client treats rules of
// different forms differently, though the text of one covers the other.
func probes(e *entry, word string) []agent.Call {
	if e.Kind != rule.Command {
		return nil
	}
	var calls []agent.Call
	for _, pattern := range e.Patterns {
		command := pattern.Fill(word)
		calls = append(calls, rule.Call(e.Tool, command))
		if !pattern.IsLiteral() {
			for _, start := range [...]string{"--", "./", "../"} {
				calls = append(calls, rule.Call(e.Tool, pattern.Fill(start+word)))
			}
		}
		if e.Tool == "Bash" {
			calls = append(calls, bash("xargs "+command))
		}
	}
	return calls
}

// mostWrappers bounds how many wrappers deep a command is followed.
const mostWrappers = 8

// runs reports whether line runs a command that stops picks out, itself or through wrappers and shells.
func (a *analysis) runs(line string, stops func(agent.Call) bool) bool {
	if stops(bash(line)) {
		return true
	}
	level, _ := shell.Commands(line)
	for range mostWrappers {
		var inner []shell.Command
		for _, command := range level {
			inner = append(inner, a.catalogue.Inner(command)...)
		}
		for _, command := range inner {
			if a.spend(callCost+len(command.Text)) && stops(bash(command.Text)) {
				return true
			}
		}
		level = inner
	}
	return false
}

// detours returns commands of allow that may run one of target's other than by
// starting with it: behind a wrapper or an assignment, by its path, or in a
// chain. samples are commands of target. Each result still has to be checked.
func (a *analysis) detours(allow, target *entry, samples []string) []agent.Call {
	if !allow.governs("Bash") || !target.governs("Bash") {
		return nil
	}
	var calls []agent.Call
	for _, sample := range samples {
		for _, command := range prove.Disguises(a.catalogue, commandPatterns(allow), sample) {
			calls = append(calls, bash(command))
		}
	}
	for _, pattern := range commandPatterns(allow) {
		calls = append(calls, bash(pattern.Fill("x")))
		if !pattern.IsLiteral() {
			calls = append(calls, a.continuations(pattern, target)...)
		}
	}
	return calls
}

// continuations returns commands of pattern whose end, from a word or a program's name on, is a command of target.
func (a *analysis) continuations(pattern wildcard.Pattern, target *entry) []agent.Call {
	var calls []agent.Call
	start := pattern.Prefix()
	for at := 1; at <= len(start) && a.spend(1); at++ {
		if !strings.ContainsRune(` /"'`, rune(start[at-1])) || !a.spend(len(start)) {
			continue
		}
		for _, end := range commandPatterns(target) {
			all := []wildcard.Pattern{pattern, wildcard.Join(wildcard.Literal(start[:at]), end)}
			command, found, err := wildcard.Witness(all, untidy(), a.budget)
			if a.check(err) && found {
				calls = append(calls, bash(command))
			}
		}
	}
	return calls
}

// program returns the one program that e's commands run, without its folder.
// It is "" where they may run others: e is a wrapper or a chain, or leaves the program open.
func (p *policy) program(e *entry) string {
	if e.Kind != rule.Command {
		return ""
	}
	parts, err := shell.Commands(e.Patterns[len(e.Patterns)-1].Fill(filler))
	if err != nil || len(parts) != 1 || strings.Contains(parts[0].Name(), filler) || len(p.catalogue.Inner(parts[0])) > 0 {
		return ""
	}
	// A wildcard in an assignment can swallow the words after it.
	if strings.Contains(parts[0].Text, filler) && len(parts[0].Assignments) > 0 || !e.Exact && len(p.catalogue.Wrap(e.Patterns, "true")) > 0 {
		return ""
	}
	return path.Base(parts[0].Name())
}

// relevant returns, in file order, the Bash allow rules whose commands may run one of target's.
func (p *policy) relevant(target *entry) entries {
	if !target.governs("Bash") {
		return nil
	}
	if program := p.program(target); program != "" {
		return slices.Concat(p.byProgram()[""], p.byProgram()[program]).inOrder()
	}
	return p.rules().entries.where(func(e *entry) bool { return e.isAllow() && e.governs("Bash") })
}

// wrapped returns commands of target that wrap one of allow, which the client approves behind nohup and its like.
func wrapped(target, allow *entry) []agent.Call {
	if allow.Kind != rule.Command || target.Kind != rule.Command {
		return nil
	}
	var calls []agent.Call
	widest := target.Patterns[len(target.Patterns)-1]
	for _, inner := range allow.Patterns {
		calls = append(calls, bash(widest.Fill(inner.Fill("x"))), bash(widest.Fill("5 "+inner.Fill("x"))))
	}
	return calls
}

// samples returns a few commands of target: a realistic one where there is one, and the plainest.
func (a *analysis) samples(target *entry) []string {
	if !target.governs("Bash") {
		return nil
	}
	patterns := commandPatterns(target)
	known := a.catalogue.Examples(patterns)
	return slices.Compact(append(slices.Clone(known[:min(len(known), 1)]), patterns[0].Fill("x"), patterns[len(patterns)-1].Fill("x")))
}
