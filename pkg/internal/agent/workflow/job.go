package workflow

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// readJob adds what the agent gets from the job around its step, and who can start that.
func (l *launch) readJob() {
	l.readPermissions()
	l.readSecrets()
	l.readAudience()
}

// readPermissions adds a grant for each scope that the job's token may write.
func (l *launch) readPermissions() {
	const unset, all = "unset", "write-all"
	holders := collect.Flat(l.inJob().chain(), func(outer *scope) []*document.Node { return []*document.Node{outer.job.Value, outer.doc.Root} })
	holder, found := collect.First(holders, func(holder *document.Node) bool { return holder.Get("permissions") != nil })
	set := holder.Get("permissions")
	switch {
	case !found && !l.isSource():
		item := l.grant("permissions", unset, l.at, "leaves the token's permissions to the repository's settings, which may let it write everything")
		item.Tier, item.StricterThan = tier.Write, []string{document.Quote(all)}
	case set.Is(document.String) && set.Text != "read-all":
		l.grant("permissions", set.Text, set.Span, "lets the job's token write everything").Tier = tier.Write
	}
	for _, scope := range set.LiveFields() {
		if level := scope.Value.Text; level != "read" && level != "none" {
			item := l.grant("permissions", scope.Key.Text+": "+level, agent.SpanOf(scope), "lets the job's token write "+scope.Key.Text)
			item.Tier, item.StricterThan = tier.Write, []string{document.Quote(all), document.Quote(unset)}
			if scope.Key.Text == "id-token" { // no default has it
				item.Effect, item.StricterThan = "lets the job sign in to services that trust this repository", item.StricterThan[:1]
			}
		}
	}
}

const jobToken = "secrets.GITHUB_TOKEN"

// secretIn returns the secret that a reference names, or "". The job's token has two spellings.
func secretIn(reference string) string {
	switch name, isSecret := strings.CutPrefix(reference, "secrets."); {
	case reference == "github.token":
		return jobToken
	case reference == "secrets":
		return "secrets.*"
	case isSecret:
		return "secrets." + strings.ToUpper(name)
	}
	return ""
}

// readSecrets adds a grant for each secret that the agent is handed. The key for its own model is not one.
func (l *launch) readSecrets() {
	values := l.variables()
	for _, input := range l.inputs().LiveFields() {
		name := strings.ToLower(input.Key.Text)
		if l.step != nil && name != "github_token" && l.client().Inputs.Named(name).Class != credential {
			values = append(values, written{l.scope, input})
		}
	}
	if run := l.step.Member("run"); run.Key != nil {
		values = append(values, written{l.scope, run})
	}
	for _, value := range values {
		for _, h := range l.holesIn(value.expand().s) {
			for _, reference := range h.references {
				name := secretIn(reference)
				if isMinted := strings.Contains(reference, ".outputs.") && secret.IsName(value.Key.Text); isMinted {
					name = reference
				}
				if name != "" {
					item := l.grant("receives", name, value.Key.Span, "hands the agent a secret, which any command that it runs can read")
					item.Tier, item.StricterThan = tier.Write, []string{`"secrets.*"`}
				}
			}
		}
	}
	l.file.ReportSecrets(l.step.Get("env"))
	isKey := func(input document.Member) bool { return secret.IsName(input.Key.Text) }
	l.file.ReportSecrets(document.ObjectOf(collect.Where(l.step.Get("with").Fields(), isKey)...))
}
