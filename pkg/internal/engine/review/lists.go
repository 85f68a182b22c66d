package review

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// addRuleRows starts Rows with one for each rule, at the rule's index.
func (f *File) addRuleRows() {
	// Rules that share a place, such as those of a YAML alias, differ in their text.
	type place struct {
		span finding.Span
		text string
	}
	rated := make(map[place]*agent.Assessment, len(f.Assessments))
	for i, assessment := range f.Assessments {
		rated[place{assessment.Rule.Span, assessment.Rule.Text}] = &f.Assessments[i]
	}
	for i, rule := range f.Rules {
		f.Rows = append(f.Rows, &Row{
			Rule: &f.Rules[i], Subject: secret.Mask(rule.Text), Span: rule.Span, Assessment: rated[place{rule.Span, rule.Text}],
		})
	}
}

// KeyOf returns the Key of the rows that an entry records.
func (f *File) KeyOf(entry *manifest.Entry) string {
	policy := f.ListPolicy()
	switch {
	case entry.List() != 0 && policy != nil:
		return listKey(policy, entry.Subject(), entry.List())
	case entry.List() != 0:
		return entry.List().String() + " " + entry.Subject()
	case entry.Section == manifest.Rules:
		return orderedKey(entry.Ordered)
	default:
		return itemKey(entry.Identity)
	}
}

func listKey(policy agent.ListPolicy, rule string, list agent.Verdict) string {
	return list.String() + " " + policy.Meaning(rule, list)
}

func (f *File) compareLists(policy agent.ListPolicy, digests ScriptDigest) error {
	entries := f.EntriesIn(manifest.Allow, manifest.Ask, manifest.Deny)
	keys := make([]string, len(entries))
	byKey := make(map[string][]*manifest.Entry, len(entries))
	for i, entry := range entries {
		keys[i] = f.KeyOf(entry)
		byKey[keys[i]] = append(byKey[keys[i]], entry)
	}
	live := make(map[string]bool, len(f.Rows))
	for _, row := range f.Rows {
		role := policy.Role(row.Rule.Text, row.Rule.Verdict)
		row.Key = listKey(policy, row.Subject, row.Rule.Verdict)
		row.Guards, row.Excepts = role == agent.Guarding, role == agent.Excepting
		row.narrows = role == agent.Narrowing && !live[row.Key] // of two equal ones, the first counts
		row.Grants = role == agent.Granting || role == agent.Narrowing || row.Excepts
		live[row.Key] = true
		f.hasExceptions = f.hasExceptions || row.isException()
		f.settle(row, byKey[row.Key], nil, digests)
		if role == agent.Inert && row.State == Unrecorded {
			row.State = Recorded
		}
	}
	for i, entry := range entries {
		if !live[keys[i]] && (entry.Section == manifest.Allow || policy.Role(entry.Rule, entry.List()) == agent.Excepting) {
			f.Stale = append(f.Stale, entry)
		}
	}
	if err := f.cover(policy, digests); err != nil {
		return err
	}
	if err := f.findReopened(policy); err != nil {
		return err
	}
	if err := f.addGaps(policy, f.EntriesIn(manifest.Ask, manifest.Deny)); err != nil {
		return err
	}
	return f.weighExceptions(policy)
}

// cover passes the unrecorded allow rules below tier 4 that approved ones prove to hold.
func (f *File) cover(policy agent.ListPolicy, digests ScriptDigest) error {
	rows := collect.Where(f.Rows, func(row *Row) bool {
		belowTier4 := row.Assessment != nil && row.Assessment.Tier != tier.Destructive
		return row.State == Unrecorded && row.Rule.Verdict == agent.Allow && belowTier4
	})
	if len(rows) == 0 {
		return nil
	}
	unchanged := func(entry *manifest.Entry) bool { return len(changedScripts(entry, nil, digests)) == 0 }
	entries := collect.Where(f.EntriesIn(manifest.Allow), unchanged)
	if len(entries) == 0 {
		return nil
	}
	rules := collect.Map(rows, func(row *Row) string { return row.Subject })
	coverage, err := policy.Coverage(rules, collect.Map(entries, (*manifest.Entry).Subject))
	if err != nil {
		return err
	}
	for i, by := range coverage {
		for _, index := range by {
			rows[i].State, rows[i].Entries = Covered, append(rows[i].Entries, entries[index])
		}
	}
	return nil
}

// AsRules returns ask and deny entries as the rules that they require.
func AsRules(guards []*manifest.Entry) []agent.Rule {
	return collect.Map(guards, func(entry *manifest.Entry) agent.Rule {
		return agent.Rule{Text: entry.Subject(), Verdict: entry.List(), Span: entry.Span}
	})
}

func (f *File) addGaps(policy agent.ListPolicy, guards []*manifest.Entry) error {
	if len(guards) == 0 || f.Broken {
		return nil
	}
	gaps, err := policy.Gaps(AsRules(guards))
	for _, gap := range gaps {
		entry := guards[gap.Required]
		missing := Missing{Entry: entry, Span: f.Anchor(entry), Example: gap.Example, Now: gap.Now, Exception: gap.Exception, Since: gap.Since}
		if gap.Exception != nil {
			missing.Span = gap.Exception.Span
		}
		f.Missing = append(f.Missing, missing)
	}
	return err
}
