package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Head returns the words that an allow rule for cmd should keep: the program, its
// subcommands and the flag that decides the tier. A wrapper keeps its words as they stand.
func (c *Catalogue) Head(cmd shell.Command) string {
	return strings.Join(c.head(cmd.Words, commandCode, 0), " ")
}

func (c *Catalogue) head(words []shell.Word, kind argumentKind, depth int) []string {
	if len(words) == 0 {
		return nil
	}
	head := []string{words[0].Text}
	var args *arguments
	var s *selector
	for _, p := range []*program{c.resolve(words[0], kind).program, c.customFor(words[0].Value)} {
		if p == nil {
			continue
		}
		own := p.parse(words[1:])
		if match := p.match(own); args == nil || match != nil && (s == nil || s.use.Tier != Destructive) {
			args, s = own, match
		}
	}
	switch {
	case args == nil || depth > maxNesting:
		return head
	case args.asksForHelp(s):
		last := 0
		if len(args.flags) > 0 && args.flags[0].name == "--help" {
			last = args.flags[0].at
		}
		return append(head, texts(args.words[:last+1])...)
	case s == nil:
		if len(args.operands) > 0 && args.program.hasSubcommands() {
			head = append(head, args.words[args.operands[0].at].Text)
		}
		return head
	}
	if inner, ok := args.lastCommand(); ok && s.code() != plainWord {
		called := inner.command(shell.Command{}).Words
		start := len(args.words) - len(called)
		return slices.Concat(head, texts(args.words[:start]), c.head(called, inner.kind, depth+1))
	}
	return append(head, args.deciding(s)...)
}

// deciding returns the subcommands and flags by which s matched.
func (a *arguments) deciding(s *selector) []string {
	var words []string
	end := max(s.pathEnd(a.operands), 0)
	for i, operand := range a.operands[:end] {
		// In `grep PATTERN .env` and `git checkout REV FILE` the path only counts operands.
		if s.use.frequency == ordinary || s.anywhere || !s.path[i].isOpen() {
			words = append(words, a.words[operand.at].Text)
		}
	}
	for i := range s.terms {
		t := &s.terms[i]
		if t.absent || t.flags == nil {
			continue
		}
		at := s.find(t, a, end)
		found := []string{a.words[at].Text}
		if t.value != nil && at+1 < len(a.words) && t.value.names(a.words[at+1].Value) {
			found = append(found, a.words[at+1].Text)
		} else if name, value, attached := strings.Cut(a.words[at].Value, "="); attached && (t.value == nil || !t.value.names(value)) {
			found[0] = name
		}
		if !slices.Contains(words, found[0]) {
			words = append(words, found...)
		}
	}
	return words
}

// lastCommand returns the code that ends the arguments, if it is a name followed by its own arguments.
func (a *arguments) lastCommand() (code, bool) {
	if len(a.code) == 0 {
		return code{}, false
	}
	last := a.code[len(a.code)-1]
	return last, slices.Contains([]argumentKind{commandCode, packageCode, downloadCode, toolCode, moduleCode, scriptCode}, last.kind)
}

func texts(words []shell.Word) []string {
	return collect.Map(words, func(word shell.Word) string { return word.Text })
}
