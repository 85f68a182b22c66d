package agent

// Policy is all that an agent must know about its rules. Package prove derives
// tiers, examples and breaches from it. A Policy speaks for one file's rules as
// they act within their configuration, and does no I/O.
//
// The other interfaces here are optional: each sharpens an answer for which prove
// has a default that fails closed. An error from one means that its work budget ran out.
type Policy interface {
	// Decide returns the client's verdict on a call.
	Decide(call Call) Decision
	// Patterns returns the calls that a rule of the configuration matches.
	Patterns(rule Rule) []Pattern
}

// Solver is a Policy that searches its own rules, because the client has
// exceptions that patterns do not show. Each example has been put through Decide.
type Solver interface {
	// Assess rates each of this file's allow rules after the guards beside it,
	// in file order. An agent that allows by default adds one for that default.
	Assess() ([]Assessment, error)
	// Breaches returns, for each of this file's grants that auto-approves a call
	// of the demand, one such call. It sees through wrappers and shells.
	Breaches(demand Demand) ([]Breach, error)
}

// Linter is a Policy that finds its file's dead, shadowed and redundant rules.
type Linter interface {
	Lint() ([]Problem, error)
}

// Repairer is a Policy that can edit its file.
type Repairer interface {
	// Repair returns data, this file's content, with its dead guards mended and
	// the suggested and required guards added. It never widens access. data is
	// nil for an absent file.
	Repair(data []byte, wishes Wishes) (Repair, error)
}

// Comparer is a Policy that compares two versions of its rules exactly.
type Comparer interface {
	// Changes lists, one for each cause, what this policy newly allows or stops
	// compared with before, which is the same file's in another revision.
	Changes(before Comparer) ([]Change, error)
}

// OrderedPolicy compares its rules exactly with those that the manifest stores in order, under "rules".
type OrderedPolicy interface {
	Comparer
	// WithReviewed returns this policy with the rules of every file in its configuration
	// replaced, so that a grant cannot hide behind its twin in another file. rules takes a File's Key.
	WithReviewed(rules func(key string) []OrderedRule) Comparer
}

// ListPolicy is made of allow, ask and deny lists in the manifest's own notation,
// which the manifest stores under those names and reviews rule by rule.
type ListPolicy interface {
	Comparer
	// Meaning returns a key that respellings of a rule in that list share.
	Meaning(rule string, list Verdict) string
	// Role says how the gate treats a rule in that list.
	Role(rule string, list Verdict) Role
	// Coverage returns, for each of rules, the indexes of the approved allow
	// rules that together allow all that it does, or nil where none prove that.
	Coverage(rules, approved []string) ([][]int, error)
	// Reopened returns, for each of this file's allow rules that lacks an exception which follows
	// it in approved, a call that it now allows and approved does not. approved is in order.
	Reopened(approved []string) ([]Change, error)
	// Gaps returns the required guards that the configuration does not meet.
	// required holds ask and deny rules, each list in order, exceptions included.
	Gaps(required []Rule) ([]Gap, error)
}

// Starter is a Policy that can stand for the time before a Session existed, so that a new or deleted one gets examples in a diff.
type Starter interface {
	// Blank returns the policy of an absent file, under which nothing runs unasked by a rule.
	Blank(absent *File) Policy
}

// Lifter is a Policy under which a setting can let calls run that no rule allows.
type Lifter interface {
	// Lifted returns that setting as an allow rule, if there is one. Its item has the rating.
	Lifted() (Rule, bool)
}

// Evader is a Policy whose client has a way to spell any command so that its guards miss it.
type Evader interface {
	// Evasions returns such spellings. Each still has to be put to the client.
	Evasions(command string) []string
}

// Conditional is a Policy with rules that hold only in some sessions. Decide speaks for the usual one.
type Conditional interface {
	// Widest returns the policy under which each such allow holds and no such guard does. Demands are held against that.
	Widest() Policy
}
