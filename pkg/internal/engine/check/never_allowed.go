package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// demandSources returns the policy, then what the manifest extends, then the manifest.
// In that order a grant's one finding is the one that cannot be silenced.
func (f *Facts) demandSources() []manifest.Demands {
	sources := append([]manifest.Demands{{Manifest: f.Manifest, Name: "the manifest"}}, f.Demands...)
	slices.Reverse(sources)
	return sources
}

func neverAllowed(facts *Facts) []hit {
	var hits []hit
	for _, file := range facts.Ledger.Files {
		hits = append(hits, breachesIn(facts, file.File, hit{file: file})...)
		for _, row := range file.Rows {
			if row.Item == nil {
				continue
			}
			for _, part := range row.Item.Parts {
				hits = append(hits, breachesIn(facts, part, hit{file: file, row: row, since: format.V2})...)
			}
		}
	}
	return hits
}

// breachesIn returns a copy of template for each grant of a file that breaks a never.
func breachesIn(facts *Facts, file *agent.File, template hit) []hit {
	if file.Absent || file.Broken {
		return nil
	}
	var hits []hit
	reported := map[finding.Span]bool{}
	for _, source := range facts.demandSources() {
		for _, never := range source.Never {
			byRules, rulesErr := prove.Breaches(file, never, facts.Catalogue)
			byServers, serversErr := prove.ServerBreaches(file, never)
			if err := cmp.Or(rulesErr, serversErr); err != nil {
				failed := incomplete(template.file, err)
				failed.since = template.since
				hits = append(hits, failed)
			}
			for _, breach := range append(byRules, byServers...) {
				if reported[breach.Rule.Span] {
					continue
				}
				found := template
				found.binding, found.since = source.Binding, max(found.since, breach.Rule.Since)
				found.Finding = finding.Finding{
					Span: breach.Rule.Span, Subject: breach.Rule.Text, Example: breach.Example.Example(),
					Message: fmt.Sprintf("%s auto-approves a call under %s, which %s lists as never", breach.Rule.Text, never.Text, source.Name),
					Fix:     "narrow or remove the grant, or stop the call with a deny or ask rule",
				}
				if file.Session && found.row != nil { // the action's own rule, not the user's
					found.Subject, found.Message = found.row.Subject, found.row.Subject+" brings the action's own "+strings.Replace(found.Message, " auto-approves", ", which auto-approves", 1)
					found.Fix = "stop the call with a deny rule, or give the step a prompt"
				}
				if never.Reason != "" {
					found.Notes = []string{"Why it is listed: " + never.Reason}
				}
				if found.from = never.From; never.WarnsIfIndirect && isIndirect(breach.Example, never) {
					found.lowerTo(warning)
					found.Notes = append(found.Notes, "It gets there only through a runner or a shell.")
				}
				found.cause = because(neverName, found.Subject)
				reported[breach.Rule.Span] = facts.isEnforced(neverName, found)
				hits = append(hits, found)
			}
		}
	}
	return hits
}

// isIndirect reports whether a breach starts with another program than the demand names. A direct one is found first, if there is one.
func isIndirect(call agent.Call, never agent.Demand) bool {
	program := func(command string) string {
		first, _, _ := strings.Cut(command, " ")
		return first
	}
	isDirect := func(input wildcard.Pattern) bool {
		return input.Match(call.Input) || program(input.Prefix()) == program(call.Input)
	}
	return call.Kind.IsCommand() && !slices.ContainsFunc(never.Patterns, func(pattern agent.Pattern) bool { return slices.ContainsFunc(pattern.Inputs, isDirect) })
}
