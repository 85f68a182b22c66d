package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

func (p *policy) Coverage(rules, approved []string) ([][]int, error) {
	if len(rules) == 0 {
		return nil, nil
	}
	a := p.analyse()
	// The manifest's order need not be the file's, so each negation counts against every rule.
	sources := listOf(agent.Allow, approved...)
	for _, source := range sources {
		if strings.Contains(source.Text, "(!") {
			sources = append(sources, source)
		}
	}
	set := p.newRuleSet(sources)
	coverage := make([][]int, len(rules))
	for i, text := range rules {
		e := p.newEntries(listOf(agent.Allow, text))[0]
		if e.isNegation() {
			// It takes back part of what these rules allow, and adds nothing.
			e.Path.Negated = false
			e.regions = surroundings{}.regionsOf(e)
			coverage[i] = positions(a.overlapping(e, set))
			continue
		}
		coverage[i] = positions(a.allowProof(e, cover{set, everyRule}))
	}
	return finish(a, coverage)
}

func positions(es entries) []int {
	var found []int
	for _, e := range es {
		found = append(found, e.position)
	}
	return found
}

// overlapping returns a rule of set that shares a call with e, or nil.
func (a *analysis) overlapping(e *entry, set *ruleSet) entries {
	for _, other := range a.near(set, everyRule, e.regions[0]) {
		if _, _, found := a.outside([]*region{e.regions[0], other}); found {
			return entries{other.entry}
		}
	}
	return nil
}

// allowProof returns the rules of others that together allow all that e does, or nil where none prove that.
func (a *analysis) allowProof(e *entry, others cover) entries {
	if e.Kind == rule.WholeTool && (e.governs("Bash") || e.governs("PowerShell")) {
		// The bare name approves what no pattern does, not even **.
		wanted := others.wanted
		others.wanted = func(other *entry) bool { return other.Kind == rule.WholeTool && wanted(other) }
	}
	proof := a.proof(widestFirst(e, e.demanded()), others)
	if e.Kind != rule.Command || slices.ContainsFunc(proof, func(other *entry) bool { return other.meaning == e.meaning }) {
		return proof
	}
	if e.Exact && e.Tool == "Bash" {
		proof = a.exactProof(e, proof, others)
	}
	if proof == nil || a.overridesAsk(e) {
		return nil
	}
	if len(proof) == 1 && e.isPlainPrefix() && proof[0].isPlainPrefix() {
		return proof
	}
	alone, together := a.evaluator(e.source), a.evaluator(proof.sources()...)
	newlyAllowed := func(call agent.Call) bool {
		return together.Verdict(call) != agent.Allow && (e.Exact && call.Input == e.Specifier || alone.Verdict(call) == agent.Allow)
	}
	if _, found := a.first(newlyAllowed, slices.Values(probes(e, "x"))); found {
		return nil
	}
	return proof
}

// exactProof returns the rules that hold each command of an exact rule, given
// those that hold its text. The evaluator allows where it is in doubt, which
// here would be a pass, so a wildcard counts only for plain commands.
func (a *analysis) exactProof(e *entry, proof entries, others cover) entries {
	if len(proof) == 1 && proof[0].Kind == rule.WholeTool {
		return proof
	}
	if proof == nil && !strings.ContainsAny(e.Specifier, ";&|") {
		return nil
	}
	parts, err := shell.Commands(e.Specifier)
	if err != nil || slices.ContainsFunc(parts, func(part shell.Command) bool { return !isPlain(part) }) {
		return nil
	}
	proof = nil
	for _, part := range parts {
		// A part that no rule holds may be one that needs none. The evaluator has the last word.
		if holder := a.holder(others.set, others.wanted, space{e.Tool, commands}, part.Text); holder != nil {
			proof = append(proof, holder.entry)
		}
	}
	return proof.inOrder()
}

// isPlain reports whether a command has no substitution or variable, and writes to no file by a redirect.
func isPlain(command shell.Command) bool {
	return !command.Substituted &&
		!slices.ContainsFunc(command.Words, func(w shell.Word) bool { return !w.Literal && strings.ContainsAny(w.Text, "$`{(") }) &&
		!slices.ContainsFunc(command.Redirects, func(r shell.Redirect) bool { return r.Writes() && r.Target.Value != "/dev/null" })
}
