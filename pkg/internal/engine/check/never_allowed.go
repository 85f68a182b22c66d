package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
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
				byRules, rulesErr := prove.Breaches(file.File, never, facts.Catalogue)
				byServers, serversErr := prove.ServerBreaches(file.File, never)
				if err := cmp.Or(rulesErr, serversErr); err != nil {
					hits = append(hits, incomplete(file, err))
				}
				for _, breach := range append(byRules, byServers...) {
					if reported[breach.Rule.Span] {
						continue
					}
					reported[breach.Rule.Span] = true
					found := hit{file: file, binding: source.Binding, since: breach.Rule.Since, Finding: finding.Finding{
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
