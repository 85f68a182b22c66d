package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// outcomesIn puts each expected call to its client.
func outcomesIn(r *repo.Repository) (outcomes []check.Outcome) {
	sources := r.Demands
	if r.Manifest != nil {
		sources = append(slices.Clip(sources), manifest.Demands{Manifest: r.Manifest, Name: "the manifest"})
	}
	for _, source := range sources {
		for _, expected := range source.Expect {
			o := check.Outcome{Expectation: expected, Source: source}
			o.Judge, o.Err = judgeOf(r, cmp.Or(expected.Agent, r.Agents.Modelled()[0].Name), expected.File)
			switch {
			case o.Err == nil:
				o.Decision = o.Judge.Policy.Decide(agent.Call{Kind: r.Agents.KindOf(o.Judge.Agent, expected.Tool), Tool: expected.Tool, Input: expected.Input})
			case source.Binding:
				continue // a policy is for repositories without that agent too
			}
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// repairAsExpected leaves out the part of a repair that would break an expectation.
func repairAsExpected(r *repo.Repository, file *review.File, data []byte, wishes agent.Wishes) (agent.Repair, error) {
	met := collect.Set(collect.Where(outcomesIn(r), check.Outcome.IsMet), func(o check.Outcome) manifest.Text { return o.Call })
	// try repairs all but some tier-4 rules, and returns the call of an expectation that this breaks, or "".
	try := func(leaving []string) (agent.Repair, string, error) {
		own := wishes
		own.Accepted = maps.Clone(wishes.Accepted)
		for _, rule := range leaving {
			own.Accepted[rule] = append(slices.Clip(own.Accepted[rule]), string(agent.Tier4Allowed))
		}
		repair, err := prove.Repair(file.File, data, own)
		if repair.Data == nil || len(met) == 0 {
			return repair, "", err
		}
		after := outcomesIn(r.WithFiles(map[string]string{file.Path: string(repair.Data)}))
		broken, _ := collect.First(after, func(o check.Outcome) bool { return met[o.Call] && !o.IsMet() })
		return repair, broken.Call.Value, err
	}
	repair, broken, err := try(nil)
	if err != nil || broken == "" {
		return repair, err
	}
	destructive := collect.Where(file.Assessments, func(rated agent.Assessment) bool { return rated.Tier == tier.Destructive })
	rules := collect.Map(destructive, func(rated agent.Assessment) string { return secret.Mask(rated.Rule.Text) })
	var leaving, left []string
	for i, rule := range rules {
		if _, broken, _ := try(slices.Delete(slices.Clone(rules), i, i+1)); broken != "" { // the last try reports any error
			leaving, left = append(leaving, rule), append(left, rule+" was left alone, as to close it would break the expectation on "+broken)
		}
	}
	if repair, broken, err = try(leaving); broken != "" {
		return agent.Repair{Left: []string{"the file was left alone, as to repair it would break the expectation on " + broken}}, err
	}
	repair.Left = append(repair.Left, left...)
	return repair, err
}
