package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// withReferences spells the values of Codex's env_http_headers, which name variables, as references.
// They would otherwise pass for literal secrets, and the digest would not say which variable is sent.
func withReferences(definition *document.Node) *document.Node {
	const key = "env_http_headers"
	member := definition.Member(key)
	if !member.Value.Is(document.Object) {
		return definition
	}
	headers := without(member.Value)
	for i, header := range headers.Members {
		if name := header.Value.Str(); name != "" && name == strings.ToUpper(name) && secret.Mask(name) == name {
			reference := *header.Value
			reference.Text = "${" + name + "}"
			headers.Members[i].Value = &reference
		}
	}
	definition = without(definition, key)
	definition.Members = append(definition.Members, document.Member{Key: member.Key, Value: headers})
	return definition
}

// checkSecrets reports the literal credentials, and lists those of a live server by name.
func (s *server) checkSecrets(live bool) {
	onCommandLine := collect.SetOf(commandNodes(s.raw))
	// A variable's or header's name tells a reader more than the token's format does.
	names := map[*document.Node]string{}
	for _, member := range slices.Concat(variablesOf(s.raw), headersOf(s.raw)) {
		if secret.IsName(member.Key.Text) {
			names[member.Value] = secret.Mask(member.Key.Text)
		}
	}
	literal := map[string]bool{}
	for _, leak := range secret.FirstInEach(s.raw) {
		leak.Name = cmp.Or(names[leak.Node], leak.Name)
		if name, _, assigns := strings.Cut(leak.Node.Text[:leak.Start], "="); assigns && !strings.ContainsAny(name, " :/") && secret.IsName(name) {
			leak.Name = name
		}
		s.reportLiteral(leak)
		risk := agent.PlaintextSecret
		if live && onCommandLine[leak.Node] {
			risk = agent.MCPTokenInArgs
			s.report(risk, leak.Node.Span, "a credential ("+leak.Name+") on the command line of "+s.subject+" shows in the process list",
				`pass it in "env", as a reference to a variable`)
		}
		literal[leak.Name] = true
		s.reach(agent.UsesSecret, leak.Name, risk)
	}
	for _, header := range headersOf(s.masked) {
		s.reachSecret(header.Key.Text)
	}
	// Codex names the variables that it passes on.
	for _, key := range []string{"bearer_token_env_var", "env_vars"} {
		s.masked.Get(key).EachString(false, func(name *document.Node) { s.reachSecret(name.Text) })
	}
	s.masked.EachString(false, func(node *document.Node) {
		for _, name := range references(node.Text) {
			s.reachSecret(name)
		}
	})

	s.item.Reach = slices.DeleteFunc(s.item.Reach, func(c agent.Capability) bool {
		return c.Kind == agent.UsesSecret && c.Risk == "" && literal[c.Name]
	})
}

// reportLiteral bypasses raise: each place needs its own edit, also where two share a name.
func (s *server) reportLiteral(leak secret.Leak) {
	problem := agent.LeakProblem(leak)
	problem.Subject, problem.Cause = s.subject, "a secret of "+s.subject
	s.file.Problems = append(s.file.Problems, problem)
}

func (s *server) reachSecret(name string) {
	if secret.IsName(name) {
		s.reach(agent.UsesSecret, name, "")
	}
}

// references returns the names in $X, ${X}, ${X:-y}, ${env:X}, ${input:X} and {env:X}.
func references(text string) []string {
	var names []string
	for {
		i := strings.IndexAny(text, "${")
		if i < 0 {
			return names
		}
		dollar, letters := text[i] == '$', "_"
		if text = text[i+1:]; dollar {
			text = strings.TrimPrefix(text, "{")
		}
		scoped := false
		for _, scope := range []string{"env:", "input:", "process.env."} {
			if rest, found := strings.CutPrefix(text, scope); found {
				text, scoped, letters = rest, true, "_-"
			}
		}
		rest := strings.TrimLeftFunc(text, func(r rune) bool {
			return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune(letters, r)
		})
		if name := text[:len(text)-len(rest)]; name != "" && (dollar || scoped) {
			names = append(names, name)
		}
		text = rest
	}
}
