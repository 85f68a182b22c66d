package agent

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Policy answers questions about one file's rules, as they act within their
// configuration. It does no I/O. Every example that it returns has been put
// through Decide. An error means that the work budget ran out, and callers
// fail closed. Returned text may hold secrets: callers mask it.
type Policy interface {
	// Decide returns the client's verdict on a call.
	Decide(call Call) Decision
	// Assess rates each of this file's allow rules after the guards beside it,
	// in file order. An agent that allows by default adds one for that default.
	Assess() ([]Assessment, error)
	// Lint finds this file's dead, shadowed and redundant rules.
	Lint() ([]Problem, error)
	// Breaches returns, for each of this file's grants that auto-approves a call
	// that never matches, one such call. It sees through wrappers and shells.
	// never is in Claude Code's rule syntax, whatever the agent.
	Breaches(never string) ([]Breach, error)
	// Changes lists, one for each cause, what this policy newly allows or stops
	// compared with before, which is the same path's policy in another revision.
	Changes(before Policy) ([]Change, error)
	// Repair returns data, this file's content, with its dead guards mended and
	// the suggested and required guards added. It never widens access. data is
	// nil for an absent file.
	Repair(data []byte, wishes Wishes) (Repair, error)
}

// ListPolicy is a Policy made of allow, ask and deny lists, which the manifest
// reviews rule by rule. It is safe for concurrent use, and remembers what Lint found.
type ListPolicy interface {
	Policy
	// Meaning returns a key that respellings of a rule in that list share.
	Meaning(rule string, list Verdict) string
	// Role says how the gate treats a rule in that list.
	Role(rule string, list Verdict) Role
	// Coverage returns, for each of rules, the indexes of the approved allow
	// rules that together allow all that it does, or nil where none prove that.
	Coverage(rules, approved []string) ([][]int, error)
	// Gaps returns the required guards that the configuration does not meet.
	// required holds ask and deny rules, each list in order, exceptions included.
	Gaps(required []Rule) ([]Gap, error)
}

// OrderedPolicy is a Policy in which the last match wins, which the manifest
// reviews as a whole.
type OrderedPolicy interface {
	Policy
	// WithReviewed returns this policy with the rules of every file in its
	// configuration replaced, so that a grant cannot hide behind its twin in another file.
	WithReviewed(rules func(path string) []OrderedRule) Policy
}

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
	// Escapes are obscure flags that make a mild rule write or run code.
	Escapes []Escape
}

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
}

// Wider reports whether the change loosens the verdict.
func (c Change) Wider() bool { return c.After < c.Before }

// Wishes is what a manifest asks of a Repair.
type Wishes struct {
	// Required holds the ask and deny rules that must be met, as for ListPolicy.Gaps.
	Required []Rule
	// Accepted lists the checks that each rule's entry accepts, by the rule's masked text.
	Accepted map[string][]string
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
