package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
)

func neverAllowed(facts *Facts) []hit {
	// A policy's come first, so that a grant's one finding is the one that cannot be silenced.
	sources := append([]manifest.Demands{{Manifest: facts.Manifest, Name: "the manifest"}}, facts.Demands...)
	slices.Reverse(sources)

	var hits []hit
	for _, file := range facts.Ledger.Files {
		if file.Absent || file.Broken {
			continue
		}
		reported := map[finding.Span]bool{}
		for _, source := range sources {
			for _, never := range source.Never {
				breaches, err := breachesIn(file.File, never, facts.Catalogue)
				if err != nil {
					hits = append(hits, incomplete(file, err))
				}
				for _, breach := range breaches {
					if reported[breach.Rule.Span] {
						continue
					}
					reported[breach.Rule.Span] = true
					found := hit{file: file, binding: source.Binding, Finding: finding.Finding{
						Span: breach.Rule.Span, Subject: breach.Rule.Text, Example: breach.Example.Example(),
						Message: fmt.Sprintf("%s auto-approves a call under %s, which %s lists as never", breach.Rule.Text, never.Text, source.Name),
						Fix:     "narrow or remove the grant, or stop the call with a deny or ask rule",
					}}
					if never.Reason != "" {
						found.Notes = []string{"Why it is listed: " + never.Reason}
					}
					hits = append(hits, found)
				}
			}
		}
	}
	return hits
}

func breachesIn(file *agent.File, never agent.Demand, catalogue *tier.Catalogue) ([]agent.Breach, error) {
	byRules, rulesErr := prove.Breaches(file, never, catalogue)
	byServers, serversErr := prove.ServerBreaches(file, never)
	return append(byRules, byServers...), cmp.Or(rulesErr, serversErr)
}
