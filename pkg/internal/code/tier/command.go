package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// maxNesting bounds how many wrappers and shells are seen through.
const maxNesting = 16

// budget bounds the rating of one line. Text inside `eval $(eval $(...))` is
// read again at each level, which would otherwise take exponential time.
type budget struct {
	depth int
	bytes *int // left to read
}

func budgetFor(line string) budget { return budget{bytes: new(4*maxNesting*len(line) + 1024)} }

func (e budget) deeper() budget { return budget{e.depth + 1, e.bytes} }

// allows charges for reading text, and reports whether there was enough.
func (e budget) allows(text string) bool {
	*e.bytes -= len(text) + 1
	return *e.bytes >= 0 && e.depth <= maxNesting
}

var (
	unknown     = Rating{Unclassified, "runs a command that the catalogue does not know"}
	unparsable  = Rating{Unclassified, "cannot be read as a command"}
	nothing     = Rating{ReadOnly, "runs no program"}
	help        = Rating{ReadOnly, "prints its version or usage"}
	ownScript   = Rating{Workspace, "runs one of the project's scripts"}
	anyCode     = Rating{Destructive, "runs code that another command or a variable supplies"}
	anyDownload = Rating{Destructive, "downloads and runs whatever is published under that name"}
	oneDownload = Rating{Write, "downloads and runs that version of a package"}
)

// rated is a rating with the selector that gave it, if one did.
type rated struct {
	Rating
	by *selector
}

func (v rated) frequency() frequency {
	if v.by == nil {
		return ordinary
	}
	return v.by.use.frequency
}

// worse returns the rating of a chain made of v and other. The earlier one wins a tie.
func (v rated) worse(other rated) rated {
	if other.Tier.Rank() > v.Tier.Rank() {
		return other
	}
	return v
}

// Command rates a Bash command line by its worst part.
func (c *Catalogue) Command(line string) Rating { return c.explain(line).Rating }

func (c *Catalogue) explain(line string) rated { return c.rateLine(line, budgetFor(line)) }

// PowerShell rates a PowerShell command line by its worst part.
func (c *Catalogue) PowerShell(line string) Rating { return c.ForPowerShell().Command(line) }

func (c *Catalogue) commands(line string) ([]shell.Command, error) {
	if c.powerShell {
		return shell.PowerShellCommands(line)
	}
	return shell.Commands(line)
}

func (c *Catalogue) rateLine(line string, work budget) rated {
	if !work.allows(line) {
		return rated{Rating: unparsable}
	}
	commands, err := c.commands(line)
	if err != nil {
		return rated{Rating: unparsable}
	}
	worst := rated{Rating: nothing}
	loading := 0 // how many of the next commands only feed the environment
	for i, cmd := range commands {
		v := c.rate(cmd, work)
		if loading > 0 {
			loading--
			if v.readsSecretFile() {
				continue
			}
		} else {
			loading = loadsEnvironment(cmd)
		}
		if isForkBomb(line, cmd) {
			v = rated{Rating: Rating{Destructive, "starts a fork bomb"}}
		}
		if i == 0 {
			worst = v
		}
		worst = worst.worse(v)
	}
	return worst
}

func (v rated) readsSecretFile() bool {
	if v.frequency() != onlySpelled {
		return false
	}
	decider := v.by.decider()
	return decider != nil && decider.value != nil && decider.value.kind == secretFile
}

// isForkBomb reports whether cmd pipes into itself the function that line starts by defining.
func isForkBomb(line string, cmd shell.Command) bool {
	name := cmd.Name()
	return cmd.Piped != nil && cmd.Piped.Name() == name && (strings.HasPrefix(line, name+"()") || strings.HasPrefix(line, name+" ()"))
}

// loadsEnvironment counts the commands inside `export $(cat .env | xargs)`, which shows the file to nobody.
func loadsEnvironment(cmd shell.Command) int {
	if cmd.Name() != "export" || len(cmd.Words) != 2 || !strings.HasPrefix(cmd.Words[1].Value, "$(") {
		return 0
	}
	return len(cmd.Words[1].Commands)
}

func (c *Catalogue) rate(cmd shell.Command, work budget) rated {
	v := rated{Rating: nothing}
	if len(cmd.Words) > 0 {
		v = c.rateCall(cmd, c.resolve(cmd.Words[0], commandCode), work)
	}
	for _, assignment := range cmd.Assignments {
		v = v.worse(c.rateAssignment(assignment.Name, assignment.Value.Value, work))
	}
	if cmd.Name() == "export" {
		for _, word := range cmd.Words[1:] {
			name, value, _ := strings.Cut(word.Value, "=")
			v = v.worse(c.rateAssignment(name, value, work))
		}
	}
	for _, redirect := range cmd.Redirects {
		v = v.worse(rated{rateRedirect(redirect), v.by})
	}
	return v
}

func (c *Catalogue) rateAssignment(name, value string, work budget) rated {
	rating, listed := rateWords("table:variable", name, value)
	switch {
	case !listed || value == "":
		return rated{Rating: nothing}
	case rating.Tier == Unclassified: // it names a program
		return c.rateLine(value, work.deeper())
	}
	return rated{Rating: rating}
}

func rateRedirect(redirect shell.Redirect) Rating {
	target := redirect.Target.Value
	switch {
	case redirect.Inline() || strings.HasPrefix(target, ">(") || strings.HasPrefix(target, "<("):
	case strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/"):
		return Rating{Destructive, "opens a raw network connection"}
	case redirect.Writes():
		return ratePath(true, target)
	case redirect.Reads():
		return ratePath(false, target)
	}
	return nothing
}

// rateCall rates a command's words, given what its name resolved to.
func (c *Catalogue) rateCall(cmd shell.Command, target resolved, work budget) rated {
	if work.depth > maxNesting {
		return rated{Rating: unparsable}
	}
	v := rated{Rating: target.otherwise}
	if target.program != nil {
		if known := c.rateArguments(cmd, target.program, work); known.Tier != Unclassified || len(known.Reason) > 0 {
			v = known
		}
		if target.otherwise.Tier == Workspace {
			v = v.worse(rated{Rating: target.otherwise})
		}
	}
	if own := c.customFor(cmd.Name()); own != nil && v.Tier != Destructive {
		if s := own.match(own.parse(cmd.Words[1:])); s != nil {
			return rated{s.use.Rating, s}
		}
	}
	return v
}

// rateArguments returns the zero value where the entry says nothing about these arguments.
func (c *Catalogue) rateArguments(cmd shell.Command, p *program, work budget) rated {
	args := p.parse(cmd.Words[1:])
	s := p.match(args)
	switch {
	case args.asksForHelp(s):
		return rated{Rating: help}
	case s == nil:
		return rated{}
	}
	v := rated{s.use.Rating, s}
	if c.isFixed && v.Reason == runsAnyCode && spellsMildCode(cmd) {
		return rated{inlineCode, s}
	}
	for _, inner := range args.running(s) {
		// On a tie the inner command tells more, except behind sudo and its like.
		if found := c.rateCode(inner, cmd, work.deeper()); v.Tier == Destructive {
			v = v.worse(found)
		} else {
			v = found.worse(v)
		}
	}
	if p.style&readsSQL != 0 {
		v = v.worse(rateSQL(inputOf(cmd)...))
	}
	return v
}

// running returns the code that really runs: none under a read-only flag such as `command -v` or `bash -n`.
func (a *arguments) running(s *selector) []code {
	if s == nil || s.use.Tier == ReadOnly && s.code() == plainWord {
		return nil
	}
	return a.code
}

// inputOf returns the texts that the line itself gives to cmd on standard input.
func inputOf(cmd shell.Command) []string {
	var texts []string
	redirects := cmd.Redirects
	if cmd.Piped != nil {
		redirects = slices.Concat(redirects, cmd.Piped.Redirects)
		if name := cmd.Piped.Name(); name == "echo" || name == "printf" {
			texts = append(texts, cmd.Piped.Values()[1:]...)
		}
	}
	for _, redirect := range redirects {
		if redirect.Inline() {
			texts = append(texts, redirect.Target.Value)
		}
	}
	return texts
}
