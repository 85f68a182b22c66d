package tier

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// drawLine jumbles the words of one entry, which reaches the corners that random bytes do not.
func drawLine(t *rapid.T, names []string) string {
	name := rapid.SampledFrom(names).Draw(t, "program")
	words := []string{"--", "-", "x", "A=1", "''", "--help", "rm", "sh", "-c"}
	for word := range strings.FieldsFuncSeq(entries()[name].body, func(r rune) bool { return strings.ContainsRune(" \n|,;", r) }) {
		words = append(words, shell.Quote(word))
	}
	return name + " " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6).Draw(t, "words"), " ")
}

// busyNames returns the programs that take code, and a few with many subcommands.
func busyNames() []string {
	return append(slices.DeleteFunc(slices.Sorted(maps.Keys(entries())), func(name string) bool {
		return strings.ContainsAny(name, ":@") || !strings.Contains(entries()[name].body, ">")
	}), "git", "gh", "aws", "gcloud")
}

func TestWrappersKeepTier4AndDeniesStopIt(t *testing.T) {
	c, names := Builtin(), busyNames()
	rapid.Check(t, func(t *rapid.T) {
		line := strings.TrimSpace(drawLine(t, names))
		commands, _ := shell.Commands(line)
		if len(commands) != 1 || len(commands[0].Words) == 0 || commands[0].Text != line {
			return // a keyword such as time
		}
		if head := c.Head(commands[0]); !strings.HasPrefix(head, commands[0].Words[0].Text) {
			t.Fatalf("the head of %s is %q", line, head)
		}
		if c.Command(line).Tier != Destructive {
			return
		}
		for _, wrapped := range []string{"timeout 5 " + line, "ls && " + line, "sh -c " + shell.Quote(line)} {
			if got := c.Command(wrapped); got.Tier != Destructive {
				t.Fatalf("%s is %v", wrapped, got)
			}
		}
		if denies := c.Denies(line); !(denyList{}).with(denies...).stops(line) {
			t.Fatalf("%q does not stop %s", denies, line)
		}
	})
}

func TestExamplesMatchTheRuleAndHaveItsTier(t *testing.T) {
	c, names := Builtin(), busyNames()
	rapid.Check(t, func(t *rapid.T) {
		ending := rapid.SampledFrom([]string{"", "*", " *", " * main", " *.txt"}).Draw(t, "ending")
		rule := wildcard.Stars(strings.TrimSpace(drawLine(t, names)) + ending)
		reach := c.Admits([]wildcard.Pattern{rule}, func(string) bool { return true })
		if got := c.Command(reach.Example); reach.Example != "" && (!rule.Match(reach.Example) || got.Tier != reach.Tier) {
			t.Fatalf("%s is tier %d by %s, which is %v", rule, reach.Tier, reach.Example, got)
		}
		for _, escape := range reach.Escapes {
			if !rule.Match(escape.Example) || c.Command(escape.Example).Tier <= reach.Tier {
				t.Fatalf("%s is no escape from %s", escape.Example, rule)
			}
		}
	})
}
