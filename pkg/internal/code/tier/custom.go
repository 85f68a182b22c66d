package tier

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Entry rates the commands that start with the words of Command. Its flags may stand anywhere.
type Entry struct {
	Command string
	Tier    Tier
	Reason  string
}

// Program returns the name of the program that the entry rates, without its folder.
func (e Entry) Program() string {
	cmd, _ := e.command() // With reports a bad entry
	return path.Base(cmd.Name())
}

// With returns the built-in catalogue with a repository's own entries. The entry with the
// most words decides, and a command that the built-in catalogue rates 4 stays 4.
func (c *Catalogue) With(entries []Entry) (*Catalogue, error) {
	extended := &Catalogue{custom: map[string]*program{}, powerShell: c.powerShell}
	for _, entry := range entries {
		cmd, err := entry.command()
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(cmd.Name(), "./")
		if extended.custom[name] == nil {
			known := cmp.Or(c.resolve(cmd.Words[0], commandCode).program, &program{})
			extended.custom[name] = &program{style: known.style, takes: known.takes}
		}
		p := extended.custom[name]
		p.uses = append(p.uses, entry.use(p, cmd))
	}
	size := func(u *use) int { return len(u.selectors[0].path) + len(u.selectors[0].terms) }
	for _, p := range extended.custom {
		slices.SortStableFunc(p.uses, func(a, b *use) int { return cmp.Or(size(b)-size(a), b.Tier.Rank()-a.Tier.Rank()) })
		p.selectors = collect.Flat(p.uses, func(u *use) []*selector { return u.selectors })
	}
	return extended, nil
}

func (e Entry) command() (shell.Command, error) {
	commands, err := shell.Commands(e.Command)
	switch {
	case e.Tier < ReadOnly || e.Tier > Destructive:
		return shell.Command{}, fmt.Errorf("%q has tier %d; give one from 1 to 4", e.Command, e.Tier)
	case err != nil || len(commands) != 1 || len(commands[0].Words) == 0 || len(commands[0].Redirects)+len(commands[0].Assignments) > 0:
		return shell.Command{}, fmt.Errorf("%q is not one program with its arguments", e.Command)
	}
	cmd := commands[0]
	if last := len(cmd.Words) - 1; last > 0 && cmd.Words[last].Text == "*" {
		cmd.Words = cmd.Words[:last]
	}
	if rating := Builtin().rate(cmd, budgetFor(e.Command)); rating.Tier == Destructive && e.Tier != Destructive {
		return cmd, fmt.Errorf("%q %s, which is tier 4 and cannot be lowered", e.Command, rating.Reason)
	}
	return cmd, nil
}

func (e Entry) use(p *program, cmd shell.Command) *use {
	reason := cmp.Or(e.Reason, fmt.Sprintf("runs a command that the manifest puts in tier %d", e.Tier))
	u := &use{Rating: Rating{e.Tier, reason}, exampleText: shell.FromWords(cmd.Words[1:]).Text}
	s := &selector{use: u}
	args := p.parse(cmd.Words[1:])
	s.path = collect.Map(args.operands, func(o operand) wordSet { return wordSet{words: []string{o.value}} })
	for i, f := range args.flags {
		t := term{flags: []string{f.name}}
		if f.value != "" {
			t.value = &wordSet{words: []string{f.value}}
		}
		if isCluster := i+1 < len(args.flags) && args.flags[i+1].at == f.at && len(f.name) > 2; !isCluster {
			s.terms = append(s.terms, t)
		}
	}
	u.selectors = []*selector{s}
	return u
}

func (c *Catalogue) customFor(name string) *program {
	if c.custom == nil {
		return nil
	}
	p := c.custom[strings.TrimPrefix(name, "./")]
	if folder, base := path.Split(name); p == nil && holdsPrograms(strings.TrimSuffix(folder, "/")) {
		return c.custom[base]
	}
	return p
}
