package agent

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// File is everything that one agent file grants and guards.
type File struct {
	Path string
	// Agent names the client: claude, opencode, pi, codex, cursor and so on.
	Agent string
	// Dir is the folder that the client starts in to load this file; "." is the root.
	Dir string
	// Main marks the files that every session in Dir loads, unlike a skill or a subagent.
	Main bool
	// Absent marks a file that the snapshot does not hold.
	Absent bool
	// Broken marks a file whose content is unknown or dropped by its client. It
	// has an Invalid problem, and nothing is reported as stale or missing in it.
	Broken bool
	// Document is the parsed file or its frontmatter, or nil. Excerpts are masked with its help.
	Document *document.Document

	// Rules are in file order.
	Rules []Rule
	// Lists locates the allow, ask and deny lists, or the nearest thing that
	// exists, so that a removed guard can be anchored on the list it left.
	Lists map[Verdict]finding.Span
	Items []Item
	// Problems holds what reading alone shows; Policy.Lint finds the rest.
	Problems []Problem
	// Policy judges calls with this file in force, together with the rest of its
	// configuration. It is a ListPolicy or an OrderedPolicy, or nil where the
	// file cannot hold rules.
	Policy Policy
}

// GuardsMoot reports whether the file's rules and settings have nothing left to
// hold back: those of a skill or subagent restrain only what it grants itself.
func (f *File) GuardsMoot() bool {
	if _, ordered := f.Policy.(OrderedPolicy); f.Main || ordered {
		return false
	}
	return !slices.ContainsFunc(f.Rules, func(rule Rule) bool { return rule.Verdict == Allow }) &&
		!slices.ContainsFunc(f.Items, func(item Item) bool { return item.Grants })
}

// Rule is one permission rule.
type Rule struct {
	// Text is the rule as the file spells it, not yet masked. An ordered rule
	// has no single spelling and uses OrderedRule.String.
	Text string
	// Tool is the tool whose calls the rule governs, in the agent's own spelling.
	Tool    string
	Verdict Verdict
	Span    finding.Span
	// Ordered is set where the last match wins.
	Ordered *OrderedRule
}

// OrderedRule is a rule of a last-match-wins agent, as the manifest stores it.
type OrderedRule struct {
	// Agent is the subagent that the rule is limited to, or empty.
	Agent   string
	Tool    string
	Pattern string
	Action  Verdict
}

func (r OrderedRule) String() string {
	text := r.Tool + "(" + r.Pattern + ")"
	if r.Agent != "" {
		return r.Agent + "/" + text
	}
	return text
}

// Problem is a defect or risk at one place in a file.
type Problem struct {
	Kind    ProblemKind
	Span    finding.Span
	Subject string
	// Message says what is wrong and what follows from it, starting with the subject where it can.
	Message string
	// Fix says what to do.
	Fix     string
	Example string
	// Tier is set where one applies.
	Tier *tier.Tier
	// Quiet lowers the finding to a notice, for what is harmless.
	Quiet bool
}

// ProblemKind is the name of the check that reports a Problem.
type ProblemKind string

// The kinds of problem.
const (
	Invalid         ProblemKind = "invalid-config"
	PlaintextSecret ProblemKind = "plaintext-secret"
	Tier4Allowed    ProblemKind = "tier4-allowed"
	DeadRule        ProblemKind = "dead-rule"
	ShadowedRule    ProblemKind = "shadowed-rule"
	RedundantRule   ProblemKind = "redundant-rule"

	MCPTokenInArgs ProblemKind = "mcp-token-in-args"
	MCPBroadPath   ProblemKind = "mcp-broad-path"
	MCPShell       ProblemKind = "mcp-shell"
	MCPUnpinned    ProblemKind = "mcp-unpinned"
	MCPPrivileged  ProblemKind = "mcp-privileged"
	MCPNoTLS       ProblemKind = "mcp-no-tls"
	MCPNoAuth      ProblemKind = "mcp-no-auth"
	MCPAutoApprove ProblemKind = "mcp-auto-approve"

	SkillUndeclaredAccess ProblemKind = "skill-undeclared-access"
	SkillOverPrivileged   ProblemKind = "skill-over-privileged"
)
