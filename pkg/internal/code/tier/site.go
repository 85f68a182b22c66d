package tier

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// site is the place in a pattern where the caller may add words to a known program's arguments.
type site struct {
	pattern    wildcard.Pattern
	stem       string     // the text before the place, ending with a whole word
	rest       string     // the text that must follow
	lead       []string   // the words up to and including the program's name
	args       *arguments // those that the stem gives it
	accidental bool       // the rule matches here by accident, as `ps*` does psql, so all that is found is an escape
}

// opening is a pattern cut at the wildcard that can take whole words. The other wildcards are filled in.
type opening struct {
	before, after string
	found         bool
}

const (
	filler = "x"
	mark   = "\x00"
)

func open(pattern wildcard.Pattern) opening {
	parts := strings.Split(pattern.Fill(mark), mark)
	for i := range len(parts) - 1 {
		before, after := parts[i], parts[i+1]
		if before == "" || after == "" || after[0] == ' ' && (strings.HasSuffix(before, " ") || isWord(before)) {
			return opening{strings.Join(parts[:i+1], filler), strings.Join(parts[i+1:], filler), true}
		}
	}
	return opening{before: strings.Join(parts, filler)}
}

// isWord reports whether text ends in a letter, as `git push` does and `A=` and `src/` do not.
func isWord(text string) bool {
	return text != "" && strings.IndexByte("abcdefghijklmnopqrstuvwxyz", text[len(text)-1]|0x20) >= 0
}

// spelledOut returns the commands that the pattern itself spells, with the least in its wildcards.
func (c *Catalogue) spelledOut(pattern wildcard.Pattern) []string {
	o := open(pattern)
	switch {
	case !o.found:
		return []string{o.before}
	case o.before == "" || strings.HasSuffix(o.before, " "):
		return nil
	case isWord(o.before):
		return []string{c.closeQuote(o.before + o.after)}
	}
	return []string{c.closeQuote(o.before + filler + o.after), c.closeQuote(o.before + o.after)}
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

// sites returns the places where a pattern lets the caller choose.
func (c *Catalogue) sites(pattern wildcard.Pattern) []site {
	if pattern.IsLiteral() {
		return nil
	}
	o := open(pattern)
	if !o.found {
		return c.sitesInWord(pattern)
	}
	at := site{pattern: pattern, rest: o.after}
	if o.before == "" {
		return c.sitesOfAnyProgram(at)
	}
	if stem, whole := strings.CutSuffix(o.before, " "); whole {
		return c.sitesAfter(at, stem)
	}
	stem := o.before
	if !isWord(stem) {
		stem += filler
	}
	found := c.sitesAfter(at, c.closeQuote(stem))
	// The wildcard may also finish the last word.
	space := strings.LastIndexByte(o.before, ' ')
	for _, name := range slices.Sorted(maps.Keys(c.custom)) {
		for _, word := range []string{name, "./" + name} {
			if last := o.before[space+1:]; len(word) > len(last) && strings.HasPrefix(word, last) {
				found = append(found, c.sitesAfter(at, o.before[:space+1]+word)...)
			}
		}
	}
	at.accidental = c.Command(stem).Tier != Unclassified || strings.IndexByte(stem, ' ') < 0 && len(found) > 0
	if space >= 0 {
		return append(found, c.sitesAfter(at, o.before[:space])...)
	}
	for _, name := range sortedNames() {
		if len(name) > len(o.before) && strings.HasPrefix(name, o.before) {
			found = append(found, c.sitesAfter(at, name)...)
		}
	}
	return found
}

// sitesInWord handles a wildcard that starts a word. `python *.py` runs any file, whereas
// `rm *.log` is meant for logs, so that its `rm -r src x.log` is only an escape.
func (c *Catalogue) sitesInWord(pattern wildcard.Pattern) []site {
	stem, startsWord := strings.CutSuffix(pattern.Prefix(), " ")
	if !startsWord {
		return nil
	}
	found := c.sitesAfter(site{pattern: pattern, rest: pattern.Fill(filler)[len(stem)+1+len(filler):]}, stem)
	for i, at := range found {
		found[i].accidental = !slices.ContainsFunc(at.args.program.tails, func(s *selector) bool { return s.tail == scriptCode && len(s.path) == 0 })
	}
	return found
}

func (c *Catalogue) sitesOfAnyProgram(at site) []site {
	names := []string{"bash", "sh", "python3", "node", "git", "rm", "env", "make", "ls"}
	if c.powerShell {
		names = []string{"Remove-Item", "Invoke-Expression", "git", "Get-ChildItem"}
	}
	var found []site
	for _, name := range names {
		found = append(found, c.sitesAfter(at, name)...)
	}
	return found
}

// sitesAfter finds the innermost program that is still reading arguments at the end of stem.
func (c *Catalogue) sitesAfter(at site, stem string) []site {
	stem = c.closeQuote(stem)
	commands, err := c.commands(stem)
	commands = slices.DeleteFunc(commands, func(cmd shell.Command) bool { return cmd.Substituted })
	if err != nil {
		return nil
	}
	if len(commands) == 0 || len(commands[len(commands)-1].Words) == 0 { // `time *`, `CI=1 *`
		if strings.HasSuffix(stem, " bash") {
			return nil
		}
		return c.sitesAfter(at, stem+" bash")
	}
	cmd := commands[len(commands)-1]
	at.stem = stem
	words, kind := cmd.Words, commandCode
	for range maxNesting {
		var found []site
		at.lead = texts(cmd.Words[:len(cmd.Words)-len(words)+1])
		if own := c.customFor(words[0].Value); own != nil {
			at.args = own.parse(words[1:])
			found = append(found, at)
		}
		p := c.resolve(words[0], kind).program
		if p == nil {
			return found
		}
		at.args = p.parse(words[1:])
		inner, nested := at.args.lastCommand()
		if !nested {
			return append(found, at.withValue())
		}
		if words, kind = inner.command(cmd).Words, inner.class; len(words) == 0 { // `env CI=1 *`
			at.args = p.parse(at.args.words[:inner.at])
			return append(found, at)
		}
	}
	return nil
}

// withValue gives a value to a flag that ends the stem, from an example if one has that flag.
func (at site) withValue() site {
	pending := at.args.pending
	if pending == nil || pending.value != nil && pending.value.class.isCode() {
		return at
	}
	name := at.args.flags[len(at.args.flags)-1].name
	value := at.args.program.sampleValue(name)
	at.stem += " " + value.Text
	at.args = at.args.program.parse(append(slices.Clip(at.args.words), value))
	return at
}

func (p *program) sampleValue(name string) shell.Word {
	for _, a := range p.asides {
		if value, found := strings.CutPrefix(a.text, name+" "); found {
			return shell.Word{Text: value, Value: value, Literal: true}
		}
	}
	for _, u := range p.uses {
		if u.frequency != ordinary || !strings.Contains(u.written, name+" ") {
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
	return shell.Word{Text: filler, Value: filler, Literal: true}
}

// selectors yields those that words added at this site could still meet.
func (at site) selectors() iter.Seq[*selector] {
	return func(yield func(*selector) bool) {
		given := at.args.operands
		for _, u := range at.args.program.uses {
			for _, s := range u.selectors {
				key := s.key()
				ruledOut := !s.deep && !s.agrees(given) || len(given) > len(s.path) && (s.bare || s.tail != plain) ||
					len(given) > 0 && key != nil && key.leading
				if !ruledOut && !yield(s) {
					return
				}
			}
		}
	}
}

// frequencyOf is that of the selector's use, except that a second target is obscure: `mvn test *` is not for `mvn test deploy`.
func (at site) frequencyOf(s *selector) frequency {
	key := s.key()
	if s.use.frequency == ordinary && len(s.path) == 0 && len(at.args.operands) > 0 && key != nil && key.flags == nil && len(key.value.words) > 0 {
		return escape
	}
	return s.use.frequency
}

var sortedNames = sync.OnceValue(func() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(listings())), func(name string) bool { return strings.ContainsAny(name, ":@") })
})
