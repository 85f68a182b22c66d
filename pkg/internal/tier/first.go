package tier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/shell"
	"github.com/permgate/permgate/pkg/internal/wildcard"
)

// Entry rates the commands that start with the words of Command.
type Entry struct {
	Command string
	Tier    Tier
	Reason  string
}

// Reach is the worst that a rule admits in ordinary use.
type Reach struct {
	Rating
	Example string
	Deny    []string
	Escapes []Escape
}

// Escape is an obscure way to make a mild rule write or run code.
type Escape struct {
	Example, Reason string
	Deny            []string
}

// Catalogue classifies by the embedded data and a repository's own entries.
type Catalogue struct{ entries []Entry }

// Builtin returns the embedded catalogue.
func Builtin() *Catalogue {
	return &Catalogue{[]Entry{
		{"git push --force", 4, "runs a force push"}, {"git reset --hard", 4, "discards uncommitted work"},
		{"rm -rf", 4, "deletes folders recursively"}, {"sudo", 4, "runs a command as root"},
		{"python3 -c", 4, "runs any code"}, {"bash -c", 4, "runs any code"},
		{"git push", 3, "pushes commits"}, {"git commit", 3, "commits"}, {"git add", 3, "stages files"},
		{"make", 2, "runs a target"}, {"go test", 2, "runs tests"}, {"npm test", 2, "runs tests"}, {"npm run", 2, "runs a script"},
		{"git status", 1, "only reads"}, {"git log", 1, "only reads"}, {"git diff", 1, "only reads"}, {"ls", 1, "only reads"},
	}}
}

// With returns c with a repository's own entries.
func (c *Catalogue) With(entries []Entry) (*Catalogue, error) {
	for _, entry := range entries {
		if entry.Tier != Destructive && c.Command(entry.Command).Tier == Destructive {
			return nil, fmt.Errorf("%s is tier 4 and cannot be lowered", entry.Command)
		}
	}
	return &Catalogue{slices.Concat(entries, c.entries)}, nil
}

func (c *Catalogue) find(cmd shell.Command) Entry {
	for _, entry := range c.entries {
		if strings.HasPrefix(strings.Join(cmd.Values(), " ")+" ", entry.Command+" ") {
			return entry
		}
	}
	return Entry{Command: cmd.Name()}
}

// Command rates a Bash command line.
func (c *Catalogue) Command(line string) Rating {
	commands, err := shell.Commands(line)
	if err != nil {
		return Rating{}
	}
	rating := Rating{ReadOnly, "only reads"}
	for _, cmd := range commands {
		entry := c.find(cmd)
		rating = rating.worse(Rating{entry.Tier, entry.Reason})
	}
	return rating
}

// PowerShell rates a PowerShell command line.
func (c *Catalogue) PowerShell(line string) Rating { return c.Command(line) }

// Path rates reading or writing a path or glob.
func (c *Catalogue) Path(write bool, path string) Rating {
	switch {
	case strings.HasPrefix(path, "~/.ssh"):
		return Rating{Destructive, "reaches SSH keys"}
	case write:
		return Rating{Write, "writes files"}
	}
	return Rating{ReadOnly, "reads files"}
}

// Host rates fetching from a host.
func (c *Catalogue) Host(string) Rating { return Rating{ReadOnly, "fetches pages"} }

// MCPTool rates a server's tool.
func (c *Catalogue) MCPTool(_, _ string) Rating { return Rating{} }

// Tool rates a whole tool.
func (c *Catalogue) Tool(name string) Rating {
	if name == "Bash" {
		return Rating{Destructive, "runs any command"}
	}
	return Rating{}
}

// SensitivePaths returns examples of tier-4 paths.
func SensitivePaths(bool) []string { return []string{"~/.ssh/id_ed25519"} }

// Inner returns what a wrapper runs.
func (c *Catalogue) Inner(cmd shell.Command) []shell.Command {
	if len(cmd.Words) > 1 && slices.Contains([]string{"sudo", "nohup", "env", "xargs"}, cmd.Name()) {
		return []shell.Command{shell.FromWords(cmd.Words[1:])}
	}
	return nil
}

// Wrap returns commands that match an alternative and run inner.
func (c *Catalogue) Wrap(alternatives []wildcard.Pattern, inner string) []string {
	return matching(alternatives, []string{"timeout 60 " + inner, "bash -c " + shell.Quote(inner)})
}

// Examples returns commands that match, worst first.
func (c *Catalogue) Examples(alternatives []wildcard.Pattern) []string {
	var all []string
	for _, entry := range c.entries {
		all = append(all, entry.Command, entry.Command+" x")
	}
	return matching(alternatives, all)
}

func matching(alternatives []wildcard.Pattern, commands []string) []string {
	return slices.DeleteFunc(commands, func(command string) bool {
		return !slices.ContainsFunc(alternatives, func(p wildcard.Pattern) bool { return p.Match(command) })
	})
}

// Admits returns the worst ordinary command that matches an alternative and runs.
func (c *Catalogue) Admits(alternatives []wildcard.Pattern, runs func(command string) bool) Reach {
	for _, example := range c.Examples(alternatives) {
		if runs(example) {
			return Reach{Rating: c.Command(example), Example: example, Deny: c.Denies(example)}
		}
	}
	return Reach{}
}

// Denies returns patterns that stop a tier-4 command.
func (c *Catalogue) Denies(line string) []string {
	commands, _ := shell.Commands(line)
	for _, cmd := range commands {
		if entry := c.find(cmd); entry.Tier == Destructive {
			return []string{entry.Command + "*"}
		}
	}
	return nil
}

// Head returns the words that an allow rule should keep.
func (c *Catalogue) Head(cmd shell.Command) string { return c.find(cmd).Command }
