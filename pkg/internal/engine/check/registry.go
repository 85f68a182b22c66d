// Package check turns facts about a repository into findings. It does no I/O and knows no file format.
package check

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
)

// Check is one kind of finding.
type Check struct {
	Name     string
	Severity finding.Severity
	// Summary says when it fires, and Remedy what to do then.
	Summary, Remedy string

	// run is nil for a check that reports the agent.Problem of the same name, and for the one that Run makes last.
	run func(*Facts) []hit
}

const (
	notice  = finding.Notice
	warning = finding.Warning
	failure = finding.Error
)

// Names that code refers to.
const (
	ManifestChanged  = "manifest-changed"
	UnownedManifest  = "unowned-manifest"
	OutdatedManifest = "outdated-manifest"
	Unreviewed       = "unreviewed-grant"
	unjudged         = "unjudged-demand"
	notPermittedName = "not-permitted"
	unjustified      = "unjustified-approval"
	missingGuardName = "missing-guard"
	neverName        = "never-allowed"
	unread           = "unread-file"
)

// All returns every check, in the order in which findings of one severity and place are shown.
func All() []Check {
	return []Check{
		{string(agent.Invalid), failure, "An agent file is unreadable, repeats a key, or would be dropped by its client.", "Correct the file.", nil},
		{Unreviewed, failure, "A grant has no entry in the manifest, or changed since it was approved.", "Remove the grant, or review it and run permgate approve.", unreviewedGrant},
		{missingGuardName, failure, "A required guard is gone or weaker.", "Restore the guard, or retire it with permgate approve --drop.", missingGuard},
		{"expired-approval", failure, "A grant in use is past its approval's last day.", "Remove the grant, or renew it with permgate approve --expires.", expiredApproval},
		{neverName, failure, "A call listed under never is auto-approved.", "Narrow or remove the grant, or deny the call.", neverAllowed},
		{string(agent.PlaintextSecret), failure, "A credential sits in a rule, environment value, argument, header or URL.", "Revoke it, and refer to an environment variable.", nil},
		{"not-ignored", failure, "A path listed under ignored is tracked or not git-ignored.", "Ignore the path and untrack it.", notIgnored},
		{"unmet-expectation", failure, "A call listed under expect gets another verdict.", "Change the rules, or the expectation.", unmetExpectation},
		{notPermittedName, failure, "A server, marketplace or host is outside what only lists.", "Use a permitted one, or ask the list's owner.", notPermitted},
		{unjustified, failure, "An approval lacks what approvals asks for.", "Approve it again with a reason and an expiry.", unjustifiedApproval},
		{ManifestChanged, warning, "The change approves or loosens something.", "Have an owner of the manifest review it.", manifestChanged},
		{UnownedManifest, warning, "No code owner covers the manifest, or CODEOWNERS itself.", "Add both to CODEOWNERS and require code-owner review.", unownedManifest},
		{OutdatedManifest, warning, "The manifest's version does not cover something that permgate now reads, watches or judges.", "Run permgate upgrade.", nil},
		{unjudged, warning, "A demand cannot be judged on a file that is approved by its digest.", "Read the file for the calls that are demanded.", unjudgedDemand},
		{string(agent.Tier4Allowed), warning, "A grant admits a destructive call that no deny or ask rule stops.", "Run permgate fix, narrow the rule, or move it to ask.", destructiveGrants},
		{string(agent.ExposedAgent), warning, "A stranger's text can reach a workflow's agent that runs code or can disclose secrets.", "Limit who may start it, or what it may do.", nil},
		{"tier4-used", warning, "The log sample holds a destructive command that no deny rule stops.", "Add the suggested deny rules.", destructiveUses},
		{"stale-approval", warning, "An entry's grant is gone.", "Run permgate prune.", staleApproval},
		{"unused-allow", warning, "The log sample records a rule's tool, and never the rule.", "Remove the rule.", unusedAllow},
		{string(agent.DeadRule), warning, "The client never consults a rule, or it cannot mean what it appears to.", "Use the spelling that works; permgate fix mends guards.", nil},
		{string(agent.ShadowedRule), warning, "Another rule always overrides this one.", "Move or remove one of the two.", nil},
		{string(agent.MCPTokenInArgs), warning, "An MCP server gets a token on its command line, which every local process can read.", "Pass it in the environment.", nil},
		{string(agent.MCPBroadPath), warning, "An MCP server is given the whole disk, a home folder or a credential folder.", "Give it the project's folder.", nil},
		{string(agent.MCPShell), warning, "An MCP server's command is a shell.", "Run the server's program directly.", nil},
		{string(agent.MCPUnpinned), warning, "An MCP server's package or image can change without a commit.", "Pin an exact version or digest.", nil},
		{string(agent.MCPPrivileged), warning, "An MCP server's container is privileged, on the host's network or holds the Docker socket.", "Remove the option.", nil},
		{string(agent.MCPNoTLS), warning, "A remote MCP server is reached without TLS.", "Use https or wss.", nil},
		{string(agent.MCPAutoApprove), warning, "An MCP server's tools run without asking.", "Allow only the tools that read.", nil},
		{string(agent.SkillUndeclaredAccess), warning, "A skill's code reaches something that the skill does not declare.", "Declare the access or remove it.", nil},
		{unread, notice, "A file that configures an agent is not read. It is a warning when the change touches the file.", "Review it by hand.", unreadFile},
		{string(agent.MCPNoAuth), notice, "A remote MCP server shows no authentication; OAuth would not show.", "Check that the server signs users in.", nil},
		{string(agent.SkillOverPrivileged), notice, "A skill declares more than its code uses.", "Use the declaration from permgate skill audit.", nil},
		{"covered-grant", notice, "A grant has no entry, but allows nothing that a broader entry does not.", "Run permgate prune or approve to record it.", coveredGrant},
		{string(agent.RedundantRule), notice, "A rule adds nothing.", "Remove it.", nil},
		{"rule-escape", notice, "An obscure flag turns a mild rule into a write or into code.", "Deny the flag, or narrow the rule.", ruleEscape},
	}
}

// WithoutManifest returns the checks that need none.
func WithoutManifest() []Check {
	return slices.DeleteFunc(All(), func(check Check) bool {
		return slices.Contains([]string{Unreviewed, ManifestChanged, UnownedManifest, unjustified}, check.Name)
	})
}

// Risks returns the checks that say what is dangerous in a configuration, whatever was reviewed.
func Risks() []Check {
	return slices.DeleteFunc(All(), func(check Check) bool {
		kind := agent.ProblemKind(check.Name)
		return kind != agent.Invalid && kind != agent.PlaintextSecret && kind != agent.Tier4Allowed && !strings.HasPrefix(check.Name, "mcp-")
	})
}
