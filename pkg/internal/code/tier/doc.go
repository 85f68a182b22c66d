// Package tier says how much harm a command, path, host or tool can do, and
// what the worst command is that a rule admits.
//
// The facts are data: policies/tiers has an entry for each program, in the
// notation of docs/reference/tier-catalogue.md. One line of git's entry is, in short:
//
//	4 runs a force push: push --force|-f
//	eg: push origin main -f
//
// Such a line is a use: one thing that the program does. Each of its
// comma-separated conditions is a selector. A selector has a path of leading
// operands (push) and terms (--force|-f). Its last term is the decider, which
// tells this use from milder ones.
//
// # A worked example
//
// The package's Example rates the command `git push -uf origin main`:
//
//  1. resolve.go finds git's entry, which catalogue.go and program.go parse.
//  2. arguments.go reads the words as git does: three operands, and the flags -u and -f.
//  3. selector.go finds the first use that matches, so the tier is 4.
//     command.go takes the worst part of a line, and inner.go looks behind wrappers.
//
// It then asks the reverse: what is the worst that the pattern `git push origin *` admits?
//
//  1. open.go cuts the pattern at its wildcard. `git push origin` is an open
//     command: one to which the caller may add words.
//  2. spelling.go fits each tier-4 use's examples to that start. One adds `main -f`.
//  3. admits.go asks the agent whether each would run. Where a deny stops one,
//     it tries the next, and then the decider's other names and places. `--force main` runs.
//  4. closing.go makes deny patterns from the decider, until no tier-4 spelling is left.
//
// A use that is marked as an escape, such as `git log --output`, is reported
// beside a rule's tier and does not raise it.
package tier
