package engine

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// deadDemands finds the required ask and deny rules that any file meets. One
// that its agent file holds too is reported there.
func deadDemands(facts *check.Facts) []agent.Problem {
	var unlisted []*manifest.Entry
	for _, file := range facts.Ledger.Files {
		for _, entry := range file.Entries {
			if entry.List() > agent.Allow && !file.Broken && len(file.RowsNamed(entry.Subject())) == 0 {
				unlisted = append(unlisted, entry)
			}
		}
	}
	for _, demands := range facts.Demands {
		if !demands.Preset {
			unlisted = append(unlisted, demands.Entries...)
		}
	}
	var problems []agent.Problem
	for _, required := range review.AsRules(unlisted) {
		if problem, dead := claude.DeadDemand(required); dead {
			problems = append(problems, problem)
		}
	}
	return problems
}
