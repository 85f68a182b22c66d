package agent

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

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
	// Cause is the same for the problems, of any Kind, that one decision settles. It is optional.
	Cause string
	// Tier is set where one applies.
	Tier *tier.Tier
	// Quiet lowers the finding to a notice, for what is harmless.
	Quiet bool
	// Since is the manifest version that first reports the problem.
	Since format.Version
}

// WholeServerRule is the Cause of what is found on an allow rule for all of a server's tools.
const WholeServerRule = "a rule for a whole server"

// ProblemKind is the name of the check that reports a Problem.
type ProblemKind string

// The kinds of problem.
const (
	Invalid         ProblemKind = "invalid-config"
	PlaintextSecret ProblemKind = "plaintext-secret"
	Tier4Allowed    ProblemKind = "tier4-allowed"
	ExposedAgent    ProblemKind = "exposed-agent"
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
