package agent

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Role is a rule's part in the gate.
type Role int

// The roles.
const (
	// Inert rules need no entry: comments, shell fragments, and guards that guard nothing.
	Inert Role = iota
	// Granting rules need approval.
	Granting
	// Guarding rules are recorded as required.
	Guarding
	// Excepting rules sit among the guards and reopen part of them, like Read(!x).
	Excepting
	// Narrowing rules sit among the allow rules and take back part of the earlier ones. They are recorded as those are.
	Narrowing
)

// Assessment is the worst that a grant admits in ordinary use.
type Assessment struct {
	// Rule is the allow rule. For an agent's default it is made up, and not among File.Rules.
	Rule Rule
	Tier tier.Tier
	// Effect completes a sentence that starts with the rule: "runs a force push without asking".
	Effect string
	// Example is an allowed call of that tier. Tier 4 has one unless the client never honours the rule.
	Example Call
	// Notes say, for one, where a neighbouring deny misses.
	Notes []string
	// Deny lists the rules that stop every tier-4 spelling we know. It is empty
	// where no deny can close the rule, and Advice then says what to do.
	Deny   []string
	Advice string
	// Ask completes Deny, for a flag that hides behind others. These rules match some harmless commands too.
	Ask []string
	// Escapes are obscure flags that make a mild rule write or run code.
	Escapes []Escape
}

// Closable reports whether guards can take the rule below tier 4.
func (a Assessment) Closable() bool { return len(a.Deny)+len(a.Ask) > 0 }

// Escape is an allowed call that does more than its rule's tier suggests.
type Escape struct {
	Example Call
	Effect  string
	Deny    []string
}

// Breach is an auto-approved call that a never rule forbids.
type Breach struct {
	Rule    Rule
	Example Call
}

// Gap is a required guard that is gone or weaker.
type Gap struct {
	// Required indexes the list given to Gaps.
	Required int
	// Example is a call that the guard stopped, and Now its verdict today.
	Example Call
	Now     Verdict
	// Exception is the live Excepting rule that opens the gap, or nil.
	Exception *Rule
	// Since is the manifest version that first requires such a guard.
	Since format.Version
}

// Change is a call whose verdict differs between two policies.
type Change struct {
	// Subject is the rule whose addition, removal or move is the cause.
	Subject string
	// Span is where that rule is now, or the list that it left. Its File is always set.
	Span          finding.Span
	Example       Call
	Before, After Verdict
	// Tier is the example's; the worst example is preferred.
	Tier tier.Tier
	// Assumed marks a changed rule that was not compared exactly. It has no
	// Example, and its verdicts are the worst that the edit could mean.
	Assumed bool
}

// Wider reports whether the change loosens the verdict.
func (c Change) Wider() bool { return c.After < c.Before }

// Wishes is what a manifest asks of a Repair.
type Wishes struct {
	// Required holds the ask and deny rules that must be met, as for ListPolicy.Gaps.
	Required []Rule
	// Accepted lists the checks that each rule's entry accepts, by the rule's masked text.
	Accepted map[string][]string
	// Ask makes each tier-4 allow rule ask, in place of adding guards.
	Ask bool
}

// Leaves reports whether a rule stays as it is, because its entry accepts what a check says of it.
func (w Wishes) Leaves(rule string, check ProblemKind) bool {
	return slices.Contains(w.Accepted[secret.Mask(rule)], string(check))
}

// Repair is an edit to an agent file that keeps its layout and comments.
type Repair struct {
	// Data is the new content, or nil where nothing changes.
	Data []byte
	// Done describes each edit, and Left what only a person can decide, a sentence each.
	Done, Left []string
}
