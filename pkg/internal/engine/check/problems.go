package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// problemHits gathers what readers and policies found, by check.
func problemHits(ctx context.Context, facts *Facts) map[agent.ProblemKind][]hit {
	notices := collect.Where(All(), func(check Check) bool { return check.Severity == notice })
	quietAnyway := collect.Set(notices, func(check Check) agent.ProblemKind { return agent.ProblemKind(check.Name) })
	hits := map[agent.ProblemKind][]hit{}
	add := func(file *review.File, problem agent.Problem) {
		found := hit{file: file, binding: problem.Kind == agent.Invalid, since: problem.Since, Finding: finding.Finding{
			Span: problem.Span, Subject: problem.Subject, Message: problem.Message, Example: problem.Example, Fix: problem.Fix,
		}}
		if file != nil {
			found.Subject = cmp.Or(found.Subject, file.Path)
		}
		if problem.Cause != "" {
			found.cause = problem.Cause
		} else if reason, leads := strings.CutPrefix(problem.Message, problem.Subject); leads && problem.Kind == agent.DeadRule {
			found.cause = because(string(problem.Kind), reason) // one mistake, however often it is made
		}
		if problem.Cause == agent.WholeServerRule {
			found.rank = follows // a tier-4 finding on the same rule says more
		}
		if problem.Tier != nil {
			found.Tier = new(int(*problem.Tier))
		}
		if problem.Quiet && !quietAnyway[problem.Kind] {
			found.atMost = notice
		}
		hits[problem.Kind] = append(hits[problem.Kind], found)
	}
	for _, file := range facts.Ledger.Files {
		problems, err := slices.Concat(file.Problems, facts.More[file.Key()]), file.Err
		if !file.Broken && cmp.Or(err, ctx.Err()) == nil {
			var linted []agent.Problem
			linted, err = prove.Lint(file.File)
			problems = append(linted, problems...)
		}
		if err != nil {
			hits[agent.Invalid] = append(hits[agent.Invalid], incomplete(file, err))
		}
		for _, problem := range problems {
			add(file, problem)
		}
	}
	for _, problem := range deadDemands(facts) {
		add(nil, problem)
	}
	return hits
}

// incomplete fails a file whose analysis gave up.
func incomplete(file *review.File, err error) hit {
	return hit{file: file, binding: true, Finding: finding.Finding{
		Span: document.Start(file.Path), Subject: file.Path,
		Message: "the rules cannot be judged: " + err.Error(),
		Fix:     "use fewer rules, or fewer wildcards in each",
	}}
}

// deadDemands finds the required ask and deny rules that any file meets. One
// that its agent file holds too is reported there.
func deadDemands(facts *Facts) []agent.Problem {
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
		if problem, dead := notation.DeadDemand(required); dead {
			problems = append(problems, problem)
		}
	}
	return problems
}
