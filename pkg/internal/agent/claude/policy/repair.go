package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// draft is a settings file part of the way through a repair, with the policy that it then has.
type draft struct {
	*policy
	doc *document.Document
	// nodes has one node for each of the policy's own rules.
	nodes []*document.Node
}

// repairer carries a repair through its steps. Each step judges the result of the last.
type repairer struct {
	*draft
	wishes agent.Wishes
	result agent.Repair
}

func (p *policy) Repair(data []byte, wishes agent.Wishes) (agent.Repair, error) {
	if !p.isSettings() {
		return agent.Repair{}, nil
	}
	if data == nil {
		data = []byte("{}\n")
	}
	first, err := p.draftOf(data)
	if err != nil {
		return agent.Repair{}, err
	}
	r := &repairer{draft: first, wishes: wishes}
	for _, step := range []func() error{r.mend, r.restore, r.close} {
		if err := step(); err != nil {
			return agent.Repair{}, err
		}
	}
	if !bytes.Equal(r.doc.Data, data) {
		r.result.Data = r.doc.Data
	}
	return r.result, nil
}

func listKeys(list agent.Verdict) []string { return []string{"permissions", list.String()} }

// draftOf returns this configuration with data as this file.
func (p *policy) draftOf(data []byte) (*draft, error) {
	doc, err := document.ParseJSON(p.file.Path, data, document.JSON)
	if err != nil {
		return nil, err
	}
	d, config, file := &draft{doc: doc}, p.config, *p.file
	file.Document = doc
	config.Rules = slices.DeleteFunc(slices.Clone(config.Rules), func(r agent.Rule) bool { return r.Span.File == file.Path })
	for list := agent.Allow; list <= agent.Deny; list++ {
		for _, node := range doc.Root.Get(listKeys(list)...).Elements() {
			if node.Is(document.String) {
				config.Rules = append(config.Rules, agent.Rule{Text: node.Text, Verdict: list, Span: node.Span})
				d.nodes = append(d.nodes, node)
			}
		}
	}
	d.policy = newPolicy(config, &file, p.catalogue)
	return d, nil
}

func (d *draft) edited(edits []document.Edit) (*draft, error) {
	if len(edits) == 0 {
		return d, nil
	}
	return d.draftOf(d.doc.Apply(edits...))
}

// with returns the draft with rules at the end of their lists.
func (d *draft) with(rules []agent.Rule) (*draft, error) {
	rules = d.harmless(rules)
	for _, list := range [...]agent.Verdict{agent.Ask, agent.Deny} {
		var texts []string
		for _, r := range rules {
			if r.Verdict == list {
				texts = append(texts, r.Text)
			}
		}
		edits, err := d.doc.Append(listKeys(list), texts)
		if err != nil {
			return nil, err
		}
		if d, err = d.edited(edits); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (r *repairer) done(format string, args ...any) {
	r.result.Done = append(r.result.Done, fmt.Sprintf(format, args...))
}

func (r *repairer) left(format string, args ...any) {
	r.result.Left = append(r.result.Left, fmt.Sprintf(format, args...))
}

// mend gives dead guards the spelling that works. One that matches something
// all the same stays beside it, because to drop that would widen.
func (r *repairer) mend() error {
	a := r.analyse()
	var edits []document.Edit
	var added []agent.Rule
	planned, lastNegation := map[agent.Rule]bool{}, -1
	for i, e := range r.own() {
		if e.isNegation() {
			lastNegation = i
		}
	}
	for i, e := range r.own() {
		switch {
		case !e.isGuard() || e.Dead == nil || e.Dead.Quiet || r.wishes.Leaves(e.Text, agent.DeadRule):
			continue
		case len(e.Dead.Spellings) == 0:
			r.left("%s %s: %s", e.Text, e.Dead.Reason, e.Dead.Advice)
			continue
		case slices.ContainsFunc(r.newEntries(listOf(e.List, e.Dead.Spellings...)), (*entry).isNegation):
			r.left("%s %s, and to mend it would widen access: write %s if that is meant", e.Text, e.Dead.Reason, strings.Join(e.Dead.Spellings, " and "))
			continue
		}
		var unmet []string
		for _, spelling := range r.harmless(listOf(e.List, a.unmet(e)...)) {
			if !planned[spelling] {
				planned[spelling], unmet = true, append(unmet, spelling.Text)
			}
		}
		if len(unmet) == 0 {
			continue
		}
		// In place, a later negation could take part of the new rule back.
		if a.isReplaceable(e) && i > lastNegation {
			r.done("replaced %s with %s in %s", e.Text, strings.Join(unmet, " and "), e.List)
			edits, unmet = append(edits, document.Replace(r.nodes[i], unmet[0])), unmet[1:]
		} else {
			r.done("added %s to %s, to do what %s appears to", strings.Join(unmet, " and "), e.List, e.Text)
		}
		added = append(added, listOf(e.List, unmet...)...)
	}
	if a.err != nil {
		return a.err
	}
	replaced, err := r.edited(edits)
	if err != nil {
		return err
	}
	r.draft, err = replaced.with(added)
	return err
}

// restore adds the required guards that are not met, with their exceptions where those widen nothing.
func (r *repairer) restore() error {
	required := r.wishes.Required
	gaps, err := r.Gaps(required)
	if err != nil {
		return err
	}
	wanted := r.newEntries(asOneFile(required))
	var guards, exceptions entries
	for _, gap := range gaps {
		switch e := wanted[gap.Required]; {
		case gap.Exception != nil && e.Kind != rule.File:
			r.left("%s in ask overrides the required deny %s: remove it", gap.Exception.Text, e.Text)
		case strings.Contains(e.Text, secret.Placeholder):
			r.left("%s is required, but the manifest holds it with a secret masked: add it to %s by hand", e.Text, e.List)
		default:
			guards, exceptions = append(guards, e), append(exceptions, e.exceptions.rules...)
		}
	}
	added := slices.Concat(guards, exceptions).inOrder()
	next, err := r.with(added.sources())
	if err != nil {
		return err
	}
	if len(exceptions) > 0 {
		if widens, err := next.widens(r.policy); err != nil {
			return err
		} else if widens {
			added = guards
			if next, err = r.with(added.sources()); err != nil {
				return err
			}
		}
	}
	for _, e := range added {
		r.done("added %s to %s, as required", e.Text, e.List)
	}
	r.draft = next
	return nil
}

// widens reports whether p lacks part of a path guard that before has, dead-looking ones too.
func (p *policy) widens(before *policy) (bool, error) {
	a := p.analyse()
	widens := slices.ContainsFunc(before.own(), func(e *entry) bool {
		strict := cover{p.rules(), func(other *entry) bool { return other.List >= e.List && p.owns(other) }}
		return e.isGuard() && e.Kind == rule.File && !e.isNegation() && a.proof(e.regions, strict) == nil
	})
	return widens, a.err
}

// close adds the deny rules that Assess suggests, and then those for the escapes of the rules that they closed.
func (r *repairer) close() error {
	assessments, err := r.Assess()
	if err != nil {
		return err
	}
	var closing, escaping []suggestion
	closed := map[string]bool{}
	for _, assessment := range assessments {
		switch {
		case r.wishes.Leaves(assessment.Rule.Text, agent.Tier4Allowed):
		case len(assessment.Deny) > 0:
			closing, closed[assessment.Rule.Text] = append(closing, suggestion{assessment.Rule.Text, assessment.Deny}), true
		case assessment.Tier == tier.Destructive:
			r.left("%s %s, and %s", assessment.Rule.Text, assessment.Effect, assessment.Advice)
		}
	}
	if err := r.adopt(closing); err != nil || closing == nil {
		return err
	}
	if assessments, err = r.Assess(); err != nil {
		return err
	}
	for _, assessment := range assessments {
		for _, escape := range assessment.Escapes {
			if closed[assessment.Rule.Text] {
				escaping = append(escaping, suggestion{assessment.Rule.Text, escape.Deny})
			}
		}
	}
	return r.adopt(escaping)
}

// suggestion is the deny rules that belong beside an allow rule.
type suggestion struct {
	allow string
	deny  []string
}

func (r *repairer) adopt(suggestions []suggestion) (err error) {
	var deny []string
	cause := map[string]string{}
	for _, s := range suggestions {
		for _, text := range s.deny {
			if cause[text] == "" {
				deny, cause[text] = append(deny, text), s.allow
			}
		}
	}
	a := r.analyse()
	if deny = a.missing(deny); a.err != nil {
		return a.err
	}
	for _, text := range deny {
		r.done("added %s to deny, for %s", text, cause[text])
	}
	r.draft, err = r.with(listOf(agent.Deny, deny...))
	return err
}
