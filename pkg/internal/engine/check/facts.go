package check

import (
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// Facts is all that the checks know.
type Facts struct {
	review.Terms
	Ledger *review.Ledger
	Agents agent.Registry
	// Outcomes answer the expectations.
	Outcomes []Outcome
	// Hidden marks the ledger's files that the manifest excludes; only a policy's demands apply to them.
	Hidden map[string]bool
	Now    time.Time

	// More holds, by a file's Key, the problems that took more than its reader to find.
	More map[string][]agent.Problem
	// Unread lists the files that configure an agent and are not read. Digested marks, by Key, those whose rules are not.
	Unread   []string
	Digested map[string]bool
	// Exposed lists the paths under ignored that git tracks or does not ignore.
	Exposed []Exposure
	// Used and Unused come from the log sample.
	Used   []usage.Use
	Unused []agent.Rule
	// Logged holds the log sample's commands by the allow rule that they match.
	Logged map[string][]string
	// Base is nil without a base revision.
	Base *Base

	// Flags are appended to each suggested command, so that it finds the same repository and manifest.
	Flags []string
	// NoCommands asks for remedies that work without a repository or a manifest.
	NoCommands bool

	// filesWith counts the files that each subject stands in.
	filesWith map[string]int
}

// Exposure is a path that should be private and is not.
type Exposure struct {
	manifest.IgnoredPath
	// Tracked is a tracked file at or below the path, or empty where the path is only not ignored.
	Tracked string
	// Binding marks a path that a policy lists.
	Binding bool
}

// Base is the revision that a change is compared with.
type Base struct {
	// Manifest is nil at first adoption, and where Unreadable says why.
	Manifest   *manifest.Manifest
	Unreadable error
	Demands    []manifest.Demands
	// Today holds the terms of the base branch, which may have moved on since the change left it.
	Today review.Terms
	// Ledger holds the base's files against its own manifest, and Unapproved the change's files against it.
	Ledger, Unapproved *review.Ledger
	Changes            []diff.Change
	// TouchedUnread lists the unread files that the change adds, edits or deletes.
	TouchedUnread []string
	// Had counts the base's own findings, deferred ones included.
	Had map[Identity]int
	// TouchesAgentFiles is false where no agent file, and no script that one runs, differs.
	TouchesAgentFiles bool
	// Unowned lists the paths that need a code owner and have none. Owners is the CODEOWNERS file, or empty.
	Unowned []string
	Owners  string
}
