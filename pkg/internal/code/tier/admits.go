package tier

import (
	"iter"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Reach is the worst that a rule admits in ordinary use.
type Reach struct {
	Rating
	// Example matches the rule and runs. It is empty where nothing that we tried does.
	Example string
	// Deny holds command patterns in which * is any text and nothing is implied. Together they
	// stop every tier-4 spelling we know under the rule, and leave its ordinary uses. It is
	// empty where no list can do both: `git *` has too many spellings, `sudo *` no ordinary use.
	Deny []string
	// Ask completes Deny where a flag can hide behind others, as in -vf. No pattern can say
	// "f in this one word", so these match some harmless commands too, and must only prompt.
	Ask     []string
	Escapes []Escape
}

// Escape is an obscure way to make a rule do worse than its tier.
type Escape struct {
	Example, Reason string
	Deny            []string
}

// maxPatternBytes bounds the text that is parsed again for each command tried.
const maxPatternBytes = 16 << 10

// search looks for commands under one rule.
type search struct {
	*Catalogue
	alternatives []wildcard.Pattern
	opens        []openCommand
	runs         func(command string) bool
	denied       denyList // suggested so far; what they stop is not tried
}

func (c *Catalogue) newSearch(alternatives []wildcard.Pattern, runs func(string) bool) *search {
	return &search{Catalogue: c, alternatives: alternatives, opens: collect.Flat(alternatives, c.openCommands), runs: runs}
}

// Admits returns the worst ordinary command that matches an alternative and that
// runs reports the agent would run unasked, given the rules beside this one.
func (c *Catalogue) Admits(alternatives []wildcard.Pattern, runs func(command string) bool) Reach {
	return c.admits(alternatives, runs, true)
}

// Worst is Admits without the search for escapes.
func (c *Catalogue) Worst(alternatives []wildcard.Pattern, runs func(command string) bool) Reach {
	return c.admits(alternatives, runs, false)
}

func (c *Catalogue) admits(alternatives []wildcard.Pattern, runs func(string) bool, withEscapes bool) Reach {
	if slices.ContainsFunc(alternatives, func(p wildcard.Pattern) bool { return !p.IsLiteral() && len(p.String()) > maxPatternBytes }) {
		return Reach{Rating: Rating{Unclassified, "exceeds the limit of 16 KiB for a rule that can be rated"}}
	}
	q := c.newSearch(alternatives, runs)
	reach, found := q.first(Destructive)
	if !found {
		reach = q.worstOwn()
	}
	if reach.Tier == Destructive {
		reach.Deny, reach.Ask = q.closingGuards()
	} else if reach.Example != "" && withEscapes {
		reach.Escapes = q.escapes(reach.Tier)
	}
	return reach
}

// worstOwn returns the worst of the rule's own words and the catalogue's commands below tier 4.
func (q *search) worstOwn() Reach {
	own, stopped := q.worstOf(q.spelled())
	for _, tier := range []Tier{Write, Workspace, ReadOnly} {
		if own.Tier >= tier {
			return own
		}
		if reach, found := q.first(tier); found {
			return reach
		}
	}
	filled, filledStopped := q.worstOf(q.filled())
	switch {
	case filled.Example != "" && (own.Example == "" || filled.Tier != Unclassified):
		return filled
	case own.Example != "":
		return own
	}
	// Nothing runs, so there is no harm to prove, but the rule still says what it is for.
	idle := Reach{Rating: Rating{Unclassified, "admits no command that the catalogue knows to run"}}
	for range q.ordinaryOf(Destructive) {
		return idle
	}
	for _, rating := range []Rating{stopped, filledStopped} {
		if rating.Tier != Unclassified && rating.Tier != Destructive {
			return Reach{Rating: rating}
		}
	}
	return idle
}

// spelled returns the commands that the rule spells out. These count however obscure they are.
func (q *search) spelled() []string {
	var lines []string
	for _, pattern := range q.alternatives {
		lines = append(lines, slices.DeleteFunc(q.spelledOut(pattern), func(line string) bool {
			// `export *` also matches a bare `export`, but is not there for it.
			incidental := len(q.opens) > 0 && !strings.Contains(line, " ") && q.explain(line).frequency() == onlySpelled
			return incidental || !pattern.Match(line)
		})...)
	}
	for i, line := range slices.Backward(lines) {
		if whole := q.completed(line); whole != "" {
			lines = slices.Insert(lines, i, whole)
		}
	}
	return lines
}

// completed returns line with its usual arguments, or "" if it has none or the rule has no room for them.
func (q *search) completed(line string) string {
	name, given, _ := strings.Cut(line, " ")
	p := builtin(name)
	if p == nil || p.usual == "" {
		return ""
	}
	for args := range strings.SplitSeq(p.usual, listSeparator) {
		if rest, found := strings.CutPrefix(args, given); found && (given == "" || strings.HasPrefix(rest, " ")) {
			whole := name + " " + args
			if slices.ContainsFunc(q.alternatives, func(pattern wildcard.Pattern) bool { return pattern.Match(whole) }) {
				return whole
			}
		}
	}
	return ""
}

// filled returns the alternatives with a plain word in each wildcard.
func (q *search) filled() []string {
	var lines []string
	for _, pattern := range q.alternatives {
		if line := q.closeQuote(pattern.Fill(someWord)); !pattern.IsLiteral() && pattern.Match(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// worstOf returns the worst classified line that runs, or else any that does, and the rating of one that does not.
func (q *search) worstOf(lines []string) (worst Reach, stopped Rating) {
	rate := q.Command
	if !slices.ContainsFunc(q.alternatives, func(pattern wildcard.Pattern) bool { return !pattern.IsLiteral() }) {
		rate = q.Fixed
	}
	for _, line := range lines {
		switch rating := rate(line); {
		case worst.Example != "" && rating.Tier <= worst.Tier:
		case !q.denied.stops(line) && q.runs(line):
			worst = Reach{Rating: rating, Example: line}
		default:
			stopped = rating
		}
	}
	return worst, stopped
}

// candidate is a rated command, and where it came from.
type candidate struct {
	rated
	line   string
	open   openCommand
	source *selector
}

// candidates yields the commands made for the selectors that wanted picks, under each open command.
// With dangerous set, a selector that takes code is given tier-4 code.
func (q *search) candidates(dangerous bool, wanted func(openCommand, *selector) bool) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		for _, open := range q.opens {
			for s := range open.selectors() {
				if !wanted(open, s) {
					continue
				}
				codes := []string{""}
				if dangerous && s.code() != plainWord {
					codes = payloads(s.code())
				}
				for _, payload := range codes {
					for line := range open.spellings(s, payload) {
						for _, line := range [...]string{q.completed(line), line} {
							if line != "" && !q.denied.stops(line) && !yield(candidate{q.explain(line), line, open, s}) {
								return
							}
						}
					}
				}
			}
		}
	}
}

// ordinaryOf yields the ordinary commands of one tier.
func (q *search) ordinaryOf(tier Tier) iter.Seq[candidate] {
	dangerous := tier == Destructive
	all := q.candidates(dangerous, func(open openCommand, s *selector) bool {
		return !open.accidental && open.frequencyOf(s) == ordinary && (s.use.Tier == tier || s.code() != plainWord && (dangerous || s.use.Tier < tier))
	})
	return func(yield func(candidate) bool) {
		for found := range all {
			if found.Tier == tier && found.frequency() == ordinary && !yield(found) {
				return
			}
		}
	}
}

func (q *search) first(tier Tier) (Reach, bool) {
	for found := range q.ordinaryOf(tier) {
		if q.runs(found.line) {
			return Reach{Rating: Rating{tier, found.reason()}, Example: found.line}, true
		}
	}
	return Reach{}, false
}

// reason names the freedom that a rule gives, where the example's code is only one choice of many.
func (found candidate) reason() string {
	if found.Tier != Destructive || found.source.use.Tier == Destructive {
		return found.Reason
	}
	switch found.source.code() {
	case plainWord:
		return found.Reason
	case packageCode, downloadCode:
		return "downloads and runs any package"
	case sqlCode:
		return "runs any SQL"
	case moduleCode, scriptCode:
		return runsAnyCode
	}
	return "runs any command"
}

func (q *search) escapes(tier Tier) []Escape {
	var escapes []Escape
	known := func(reason string) bool {
		return slices.ContainsFunc(escapes, func(e Escape) bool { return e.Reason == reason })
	}
	accidentFound := false
	for found := range q.candidates(true, func(open openCommand, s *selector) bool {
		if open.accidental {
			return !accidentFound && s.use.frequency == ordinary && (s.use.Tier == Destructive || s.code() != plainWord)
		}
		return open.frequencyOf(s) == escape && (s.use.Tier > tier || s.code() != plainWord)
	}) {
		if found.Tier > tier && (!found.open.accidental || !accidentFound) && !known(found.reason()) && q.runs(found.line) {
			accidentFound = accidentFound || found.open.accidental
			escapes = append(escapes, Escape{found.line, found.reason(), q.escapeDenies(found)})
		}
	}
	if line, rating, found := q.injection(); found {
		escapes = append(escapes, Escape{Example: line, Reason: rating.Reason})
	}
	return escapes
}

// injection tries a second statement in a wildcard that stands inside quoted code, as in `sh -c 'git log *'`.
func (q *search) injection() (string, Rating, bool) {
	for _, pattern := range q.alternatives {
		if pattern.IsLiteral() || !strings.ContainsAny(pattern.Prefix(), `'"`) {
			continue
		}
		before := pattern.Prefix()
		after := strings.TrimPrefix(pattern.Fill(someWord), before)
		for _, statement := range []string{"rm -rf src", "DROP TABLE users"} {
			line := q.closeQuote(before + someWord + "; " + statement + " " + strings.TrimPrefix(after, someWord))
			commands, _ := q.commands(line)
			if rating := q.Command(line); len(commands) == 1 && rating.Tier == Destructive && pattern.Match(line) && q.runs(line) {
				return line, rating, true
			}
		}
	}
	return "", Rating{}, false
}
