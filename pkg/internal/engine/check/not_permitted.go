package check

import (
	"cmp"
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/origins"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// demanded completes a hit on a demand of a kind that version 1 lacked.
func demanded(source manifest.Demands, from time.Time, reason string, found hit) hit {
	found.binding, found.from, found.isNew = source.Binding, from, true
	if reason != "" {
		found.Notes = append(found.Notes, "Why it is required: "+reason)
	}
	return found
}

// UsesByFile returns the servers, marketplaces and hosts of each of a ledger's files.
func UsesByFile(ledger *review.Ledger) map[*review.File][]origins.Use {
	all := collect.Map(ledger.Files, func(file *review.File) *agent.File { return file.File })
	settings := collect.Groups(collect.Where(all, func(file *agent.File) bool { return file.Main }), func(file *agent.File) string { return file.Dir })
	uses := map[*review.File][]origins.Use{}
	for _, file := range ledger.Files {
		uses[file] = origins.In(file.File, settings[file.Dir])
	}
	return uses
}

func notPermitted(facts *Facts) (hits []hit) {
	sources := collect.Where(facts.demandSources(), func(source manifest.Demands) bool { return source.Manifest != nil && len(source.Only.Globs) > 0 })
	if len(sources) == 0 {
		return nil
	}
	uses := UsesByFile(facts.Ledger)
	for _, source := range sources {
		_, listsServers := source.Only.Globs[agent.Servers]
		for _, file := range facts.Ledger.Files {
			for _, use := range uses[file] {
				globs, isLimited := source.Only.Globs[use.Kind]
				// A list of servers has the last word on their hosts.
				if isLimited && !use.PermittedBy(globs) && (use.Kind != agent.Hosts || !use.IsServer || !listsServers) {
					hits = append(hits, demanded(source, source.Only.From, source.Only.Reason, outside(file, use, source.Name, globs)))
				}
			}
		}
	}
	return hits
}

func outside(file *review.File, use origins.Use, source string, globs []string) hit {
	found := hit{file: file, Finding: finding.Finding{
		Span: use.Span, Subject: use.Subject,
		Message: fmt.Sprintf("%s uses %s, which is not among the %s that %s permits", use.Subject, use.Name, use.Kind, source),
		Fix:     "remove it, or use one of: " + cmp.Or(phrase.EnumerateUpTo(globs, 20), "none"),
	}}
	if use.Name == "*" {
		found.Message = fmt.Sprintf("%s opens every host, and %s permits only some", use.Subject, source)
	}
	if use.Doubt != "" {
		found.Message = fmt.Sprintf("%s cannot be held against the %s that %s permits: %s", use.Subject, use.Kind, source, use.Doubt)
	}
	found.cause = because(notPermittedName, source, cmp.Or(use.Name, use.Subject))
	return found
}
