package tier

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// openCommand is a known program's command as far as a pattern fixes it. The caller may add words to it.
type openCommand struct {
	pattern wildcard.Pattern
	// start is the text before the added words, and ends with a whole word. rest must follow them.
	start, rest string
	// upToProgram holds the words of start up to the program's name, and args those after it.
	upToProgram []string
	args        *arguments
	// accidental marks a match by accident, as of `ps*` with psql. All that is found there is an escape.
	accidental bool
}

const (
	someWord     = "x"
	wildcardMark = "\x00"
)

// cutAtWildcard cuts a pattern at the wildcard that can take whole words. The other wildcards are filled in.
func cutAtWildcard(pattern wildcard.Pattern) (before, after string, found bool) {
	parts := strings.Split(pattern.Fill(wildcardMark), wildcardMark)
	for i := range len(parts) - 1 {
		before, after := parts[i], parts[i+1]
		if before == "" || after == "" || after[0] == ' ' && (strings.HasSuffix(before, " ") || isWord(before)) {
			return strings.Join(parts[:i+1], someWord), strings.Join(parts[i+1:], someWord), true
		}
	}
	return strings.Join(parts, someWord), "", false
}

// isWord reports whether text ends in a letter, as `git push` does and `A=` and `src/` do not.
func isWord(text string) bool {
	return text != "" && strings.IndexByte("abcdefghijklmnopqrstuvwxyz", text[len(text)-1]|0x20) >= 0
}

// spelledOut returns the commands that the pattern itself spells, with the least in its wildcards.
func (c *Catalogue) spelledOut(pattern wildcard.Pattern) []string {
	before, after, found := cutAtWildcard(pattern)
	switch {
	case !found:
		return []string{before}
	case before == "" || strings.HasSuffix(before, " "):
		return nil
	case isWord(before):
		return []string{c.closeQuote(before + after)}
	}
	return []string{c.closeQuote(before + someWord + after), c.closeQuote(before + after)}
}

// closeQuote ends a quotation that a rule such as `python3 -c ' *` leaves open.
func (c *Catalogue) closeQuote(line string) string {
	if strings.ContainsAny(line, `'"`) {
		for _, quote := range []string{"", "'", `"`} {
			if _, err := c.commands(line + quote); err == nil {
				return line + quote
			}
		}
	}
	return line
}

// openCommands returns the places where a pattern lets the caller choose.
func (c *Catalogue) openCommands(pattern wildcard.Pattern) []openCommand {
	if pattern.IsLiteral() {
		return nil
	}
	before, after, found := cutAtWildcard(pattern)
	if !found {
		return c.openInWord(pattern)
	}
	open := openCommand{pattern: pattern, rest: after}
	if before == "" {
		return c.openAsAnyProgram(open)
	}
	if start, whole := strings.CutSuffix(before, " "); whole {
		return c.openAfter(open, start)
	}
	return c.openAtWordEnd(open, before)
}

// openAtWordEnd handles a wildcard that touches the word before it, and so may also finish that word.
func (c *Catalogue) openAtWordEnd(open openCommand, before string) []openCommand {
	start := before
	if !isWord(start) {
		start += someWord
	}
	found := c.openAfter(open, c.closeQuote(start))
	space := strings.LastIndexByte(before, ' ')
	earlier, last := before[:space+1], before[space+1:]
	finishWith := func(word string) {
		if len(word) > len(last) && strings.HasPrefix(word, last) {
			found = append(found, c.openAfter(open, earlier+word)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.custom)) {
		finishWith(name)
		finishWith("./" + name)
	}
	// Where the text is a command as it stands, that is what the rule is for.
	open.accidental = c.Command(start).Tier != Unclassified || space < 0 && len(found) > 0
	if space >= 0 {
		return append(found, c.openAfter(open, before[:space])...)
	}
	for _, name := range sortedNames() {
		finishWith(name)
	}
	return found
}

// openInWord handles a wildcard that starts a word. `python *.py` runs any file, whereas
// `rm *.log` is meant for logs, so that its `rm -r src x.log` is only an escape.
func (c *Catalogue) openInWord(pattern wildcard.Pattern) []openCommand {
	start, startsWord := strings.CutSuffix(pattern.Prefix(), " ")
	if !startsWord {
		return nil
	}
	found := c.openAfter(openCommand{pattern: pattern, rest: pattern.Fill(someWord)[len(start)+1+len(someWord):]}, start)
	for i, open := range found {
		found[i].accidental = !slices.ContainsFunc(open.args.program.takingCode, func(s *selector) bool { return s.trailingCode == scriptCode && len(s.path) == 0 })
	}
	return found
}

func (c *Catalogue) openAsAnyProgram(open openCommand) []openCommand {
	names := []string{"bash", "sh", "python3", "node", "git", "rm", "env", "make", "ls"}
	if c.powerShell {
		names = []string{"Remove-Item", "Invoke-Expression", "git", "Get-ChildItem"}
	}
	return collect.Flat(names, func(name string) []openCommand { return c.openAfter(open, name) })
}

// openAfter finds the innermost program that is still reading arguments at the end of start.
func (c *Catalogue) openAfter(open openCommand, start string) []openCommand {
	start = c.closeQuote(start)
	commands, err := c.commands(start)
	commands = slices.DeleteFunc(commands, func(cmd shell.Command) bool { return cmd.Substituted })
	if err != nil {
		return nil
	}
	if len(commands) == 0 || len(commands[len(commands)-1].Words) == 0 { // `time *`, `CI=1 *`
		if strings.HasSuffix(start, " bash") {
			return nil
		}
		return c.openAfter(open, start+" bash")
	}
	cmd := commands[len(commands)-1]
	open.start = start
	words, kind := cmd.Words, commandCode
	for range maxNesting {
		var found []openCommand
		open.upToProgram = texts(cmd.Words[:len(cmd.Words)-len(words)+1])
		if own := c.customFor(words[0].Value); own != nil {
			open.args = own.parse(words[1:])
			found = append(found, open)
		}
		p := c.resolve(words[0], kind).program
		if p == nil {
			return found
		}
		open.args = p.parse(words[1:])
		inner, nested := open.args.lastCommand()
		if !nested {
			return append(found, open.withValue())
		}
		words, kind = inner.command(cmd).Words, inner.kind
		if len(words) == 0 { // `env CI=1 *`
			open.args = p.parse(open.args.words[:inner.at])
			return append(found, open)
		}
	}
	return nil
}

// withValue gives a value to a flag that ends the start, from an example if one has that flag.
func (open openCommand) withValue() openCommand {
	pending := open.args.lacksValue
	if pending == nil || pending.takesCode() {
		return open
	}
	name := open.args.flags[len(open.args.flags)-1].name
	value := open.args.program.sampleValue(name)
	open.start += " " + value.Text
	open.args = open.args.program.parse(append(slices.Clip(open.args.words), value))
	return open
}

func (p *program) sampleValue(name string) shell.Word {
	for _, a := range p.globalOptions {
		if value, found := strings.CutPrefix(a.text, name+" "); found {
			return shell.Word{Text: value, Value: value, Literal: true}
		}
	}
	for _, u := range p.uses {
		if u.frequency != ordinary || !strings.Contains(u.exampleText, name+" ") {
			continue
		}
		for _, example := range p.examplesOf(u) {
			for _, f := range example.flags {
				if f.name == name && f.end-f.at == 2 {
					return example.words[f.at+1]
				}
			}
		}
	}
	return shell.Word{Text: someWord, Value: someWord, Literal: true}
}

// selectors yields those that words added to this command could still meet.
func (open openCommand) selectors() iter.Seq[*selector] {
	return func(yield func(*selector) bool) {
		for _, s := range open.args.program.selectors {
			if s.canFollow(open.args.operands) && !yield(s) {
				return
			}
		}
	}
}

// canFollow reports whether a command that starts with the given operands can meet s.
func (s *selector) canFollow(given []operand) bool {
	if !s.anywhere && !s.agrees(given) {
		return false
	}
	if len(given) > len(s.path) && (s.endsThere || s.trailingCode != plainWord) {
		return false
	}
	decider := s.decider()
	return len(given) == 0 || decider == nil || !decider.leading
}

// frequencyOf is that of the selector's use, except that a second target is obscure: `mvn test *` is not for `mvn test deploy`.
func (open openCommand) frequencyOf(s *selector) frequency {
	decider := s.decider()
	isTarget := len(s.path) == 0 && decider != nil && decider.flags == nil && len(decider.value.words) > 0
	if s.use.frequency == ordinary && isTarget && len(open.args.operands) > 0 {
		return escape
	}
	return s.use.frequency
}

var sortedNames = sync.OnceValue(func() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries())), func(name string) bool { return strings.ContainsAny(name, ":@") })
})
