package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// maxDeniesOfLine keeps the work linear on a long script.
const maxDeniesOfLine = 100

// Denies returns patterns, as in Reach.Deny, that stop the tier-4 commands of line and their
// other spellings. It has none for what is tier 4 only through a redirect or its input.
func (c *Catalogue) Denies(line string) []string {
	if c.Command(line).Tier != Destructive {
		return nil
	}
	commands, _ := c.commands(line)
	var denies denyList
	work := budgetFor(line)
	for _, cmd := range commands {
		denies = denies.with(c.deniesOf(cmd, work).texts()...)
		if len(denies) > maxDeniesOfLine {
			break
		}
	}
	return denies.texts()
}

func (c *Catalogue) deniesOf(cmd shell.Command, work budget) denyList {
	if !work.allows(cmd.Text) {
		return nil
	}
	var denies denyList
	for _, assignment := range cmd.Assignments {
		if c.rateAssignment(assignment.Name, assignment.Value.Value, work).Tier == Destructive {
			denies = denies.with(assignment.Name + "=*")
		}
	}
	cmd = shell.FromWords(cmd.Words)
	v := c.rate(cmd, work)
	if v.Tier != Destructive {
		return denies
	}
	name := cmd.Words[0].Text
	runsAnyCode := v.by != nil && v.by.trailingCode != plainWord && len(v.by.path) == 0
	if p := c.resolve(cmd.Words[0], commandCode).program; runsAnyCode && p != nil && slices.Contains(p.uses, v.by.use) {
		return denies.with(name + " *") // sudo and its like, whatever they run
	}
	var wrapped []string
	for _, inner := range c.Inner(cmd) {
		if len(wrapped) > maxDeniesOfLine {
			break
		}
		for _, pattern := range c.deniesOf(inner, work.deeper()) {
			denies = denies.with(pattern.String())
			if pattern.Match(inner.Text) {
				wrapped = append(wrapped, name+" *"+strings.TrimSuffix(pattern.String(), "*")+"*")
			}
		}
	}
	if v.by != nil {
		denies = denies.with(c.deniesOfUse(cmd, v.by.use).texts()...)
	}
	// From the most general pattern to the command itself, the first that stops it.
	for _, pattern := range slices.Concat(wrapped, c.deniesByArgument(cmd), []string{c.lastResort(cmd)}) {
		if denies.stops(cmd.Text) {
			break
		}
		if (denyList{}).with(pattern).stops(cmd.Text) {
			denies = denies.with(pattern)
		}
	}
	return denies
}

// deniesOfUse returns the patterns for u: as it is usually written, and if that
// misses cmd, also with the options that cmd has before its subcommand.
func (c *Catalogue) deniesOfUse(cmd shell.Command, u *use) denyList {
	var denies denyList
	for _, open := range c.openAfter(openCommand{}, cmd.Text) {
		operands := collect.Map(open.args.operands, func(o operand) shell.Word { return open.args.words[o.at] })
		usual := open
		usual.args = open.args.program.parse(operands)
		for _, form := range []openCommand{usual, open} {
			if denies.stops(cmd.Text) {
				break
			}
			for s := range form.selectors() {
				if s.use == u && s.pathEnd(form.args.operands) >= 0 {
					denies = denies.with(form.denies(s, collect.Where(form.args.program.knownSpellings(s), func(flag string) bool { return !slices.Contains(s.use.also, flag) }))...)
				}
			}
		}
	}
	return denies
}

// deniesByArgument returns patterns that name only the secret file or SQL keyword in cmd, and none of its other text.
func (c *Catalogue) deniesByArgument(cmd shell.Command) []string {
	var patterns []string
	p := c.resolve(cmd.Words[0], commandCode).program
	destroysData := func(sql string) bool { return p != nil && p.style&readsSQL != 0 && rateSQL(sql).Tier == Destructive }
	start := cmd.Words[0].Text + " *"
	for _, word := range cmd.Words[1:] {
		if secretFile.has(word.Value) {
			patterns = append(patterns, start+word.Text, start+word.Text+" *")
		}
		if keyword, found := collect.First(strings.Fields(word.Value), destroysData); found {
			patterns = append(patterns, start+keyword+" *")
		}
		if len(patterns) > 0 {
			break
		}
	}
	return patterns
}

// lastResort returns the command itself, or its head where it is too long to recur.
func (c *Catalogue) lastResort(cmd shell.Command) string {
	if len(cmd.Text) <= 120 && !strings.Contains(cmd.Text, "\n") {
		return cmd.Text
	}
	if head := c.Head(cmd); strings.HasPrefix(cmd.Text, head+" ") && !strings.Contains(head, "\n") {
		return head + " *"
	}
	return cmd.Words[0].Text + " *"
}
