// Package lastmatch answers the gate's questions for agents whose last matching rule
// decides a call: OpenCode and pi. Each supplies a [Client], which says how its files
// combine and what it looks up for a call. The rest is shared.
//
// # Terms
//
//   - A [Rule] is a tool key, a pattern and an action. A [Block] is one permission object of them.
//   - A [Layer] is one file's blocks. A stack is the layers that a session loads, lowest first.
//   - A [Table] is a stack merged into one list for one agent, built-in rules included.
//   - A [Tool] is a name that rules are looked up under. A gate is one that is never called
//     itself, but that other tools' calls must pass, like external_directory.
//   - A value is the text that patterns are matched against, such as one command of a chain.
//     A rule wins a value if it is the last to match it. A call is one [Lookup] for each of its values.
//
// # An example
//
// The manifest holds the first two of these rules, and a pull request adds the third:
//
//	{"permission": {"bash": {"*": "ask", "git push -f *": "deny", "git *": "allow"}}}
//
// The file becomes a Layer, and then a Table behind OpenCode's built-in "*": "allow". To Decide
// "git push -f" is one Lookup under bash: all four rules match, and the last allows it.
// Every other answer comes from one exact search, for a value that certain rules win:
//
//   - Lint finds no value that "git push -f *" wins, so that rule is shadowed.
//   - Assess finds one that "git *" wins, and rates the rule by the worst command that it allows.
//   - Breaches finds one that "git *" wins and that a demand, Bash(git push *), forbids.
//   - Changes finds one that "git push -f *" won under the stored rules and "git *" wins now:
//     deny became allow. Others went from ask to allow, but a rule is reported once, with its worst call.
//   - Repair moves the deny last, and keeps the edit because a comparison finds nothing looser.
//
// The package's Example runs exactly this.
//
// # Files
//
//	client.go, reading.go            what an agent supplies, and what it reads its files with
//	line.go, dead.go                 shell parsing and dead rules, as far as the clients agree
//	block.go, layer.go, revision.go  the rules of one object, of one file and of all files
//	stored.go                        rules as the manifest stores them, and read back
//	table.go, policy.go              lookups, and the verdict on a call
//	search.go                        the search and its budget
//	lint.go, assess.go, breaches.go  the answers on one revision
//	compare.go, changes.go           the differences between two, and which rule causes each
//	example.go                       the call that shows a difference best
//	repair.go, edit.go               which edits to make, and how to keep the layout
package lastmatch
