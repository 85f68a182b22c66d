// Package policy answers the gate's questions about Claude Code's allow, ask and deny lists.
//
// Package rule parses one rule, and package eval decides one call as the client does. This package
// reasons about all calls: set arithmetic on the rules finds a call that could prove a claim, and
// eval then decides that call, because the client has exceptions that no set shows.
//
// # Terms
//
//   - A guard is an ask or deny rule. A negation, such as Read(!x), takes back part of an earlier path rule.
//   - A space is all inputs of one kind to one tool: Bash's commands, or the project's files for Read.
//   - A region is the part of a space that one rule matches. A rule has several.
//   - A cover is rules whose regions together hold all of another rule's.
//   - A witness is a string that lies in some regions and outside others. An example is a call that a finding shows.
//   - A search is one question with its work budget. If that runs out, the answer is an error, never a guess.
//
// # A worked example
//
// The package's Example runs these settings:
//
//	{"permissions": {
//	  "allow": ["Bash(git push *)", "Bash(git log --oneline *)"],
//	  "deny":  ["Bash(git push --force *)", "Read(.env)"]
//	}}
//
// What is the tier of Bash(git push *)? Its regions are "git push" and "git push *". Assess takes the
// catalogue's commands in them, worst first, and asks the client about each. The deny stops
// "git push --force", but "git push origin main -f" runs. So the tier is 4, and that is its example.
//
// Does Bash(git log --oneline *) need approval, if Bash(git log *) has it? Coverage looks for a witness
// in the new rule's regions and outside the approved one's. There is none, so that rule is a cover.
//
// Is a required deny Read(.env*) met? Gaps finds a witness outside Read(.env), so there is no cover.
// It then prefers a realistic example to the witness: the client reads .env.production unasked.
//
// # Files
//
//	policy.go, rules.go   the Policy, and a rule in its list
//	region.go, index.go   a rule's regions, and finding those near an input
//	search.go             the budget, witnesses and covers
//	calls.go, command.go  candidates for examples: realistic, made up, or in disguise
//	override.go           the client's exceptions to "deny, then ask, then allow"
//
// Each question has a file: assess.go (with suggest.go, for the denies that close a rule),
// meaning.go, coverage.go, gaps.go, changes.go, breach.go, lint.go and repair.go.
package policy
