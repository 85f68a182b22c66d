package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// maxDenies is the longest list worth suggesting for one rule. Past it, narrowing the rule is the better fix.
const maxDenies = 20

// denyList is a set of command patterns, none of which covers another.
type denyList []wildcard.Pattern

func (d denyList) stops(line string) bool {
	return slices.ContainsFunc(d, func(pattern wildcard.Pattern) bool { return pattern.Match(line) })
}

func (d denyList) with(texts ...string) denyList {
	for _, text := range texts {
		if pattern := wildcard.Stars(text); !d.stops(pattern.Fill(wildcardMark)) {
			d = append(slices.DeleteFunc(d, func(old wildcard.Pattern) bool { return pattern.Match(old.Fill(wildcardMark)) }), pattern)
		}
	}
	return d
}

func (d denyList) texts() []string { return collect.Map(d, wildcard.Pattern.String) }

// closingGuards returns the patterns that take a rule below tier 4, or nil if there are none.
func (q search) closingGuards() (deny, ask []string) {
	var denied, asked denyList
	for found := range q.ordinaryOf(Destructive) {
		if !q.runs(found.line) {
			continue
		}
		if found.source.code() != plainWord || strings.HasSuffix(found.open.start, " --") {
			return nil, nil
		}
		s := found.source
		if plain := slices.Clone(denied).with(found.open.denies(s, s.decidingFlags())...); plain.stops(found.line) {
			denied = plain
		} else {
			asked = asked.with(found.open.denies(s, s.bundledFlags())...)
		}
		if q.denied = slices.Concat(denied, asked); !q.denied.stops(found.line) || len(q.denied) > maxDenies {
			return nil, nil
		}
	}
	if left := q.worstOwn(); left.Example == "" || left.Tier == Destructive || left.Tier == Unclassified {
		return nil, nil
	}
	return denied.texts(), asked.texts()
}

// decidingFlags returns the spellings of the flag that decides s, where it starts a word.
func (s *selector) decidingFlags() []string {
	if s.decider() == nil {
		return nil
	}
	return slices.Concat(s.decider().flags, s.use.also)
}

// bundledFlags returns patterns for the deciding flag behind other letters. Since -*f also matches
// "-u origin my-fix", a use with a letter that is often given alone lists the starts of its bundles.
func (s *selector) bundledFlags() []string {
	deciding := collect.Map(collect.Where(s.decidingFlags(), isLetterFlag), func(flag string) string { return flag[1:] })
	if s.use.alone == "" {
		return collect.Map(deciding, func(letter string) string { return "-*" + letter })
	}
	starts := collect.Map(s.use.bundled, func(letter string) string { return "-" + letter })
	for _, second := range slices.Concat(deciding, s.use.bundled, []string{s.use.alone}) {
		starts = append(starts, "-"+s.use.alone+second)
	}
	return collect.Where(starts, func(start string) bool { return !slices.Contains(s.use.also, start) })
}

func isLetterFlag(flag string) bool { return len(flag) == 2 && flag != "--" && flag[0] == '-' }

// escapeDenies returns the patterns that stop an escape in every spelling, or nil.
func (q *search) escapeDenies(escape candidate) []string {
	if escape.open.accidental {
		return nil
	}
	var denies denyList
	for s := range escape.open.selectors() {
		if s.use == escape.source.use {
			denies = denies.with(escape.open.denies(s, escape.open.args.program.knownSpellings(s))...)
		}
	}
	if !denies.stops(escape.line) || len(denies) > maxDenies {
		return nil
	}
	return denies.texts()
}

// denies returns the patterns for the commands that meet s and begin as the start does.
// flags are the spellings of its deciding flag to stop.
func (open openCommand) denies(s *selector, flags []string) []string {
	given := open.args.operands
	given = given[:min(len(given), len(s.path))]
	if s.anywhere {
		given = open.args.operands[:max(s.pathEnd(open.args.operands), len(given))]
	}
	upTo := func(count int) string {
		return strings.Join(slices.Concat(open.upToProgram, texts(open.args.words[:count])), " ")
	}
	if s.use.deny != nil {
		lead := upTo(0)
		if len(given) > 0 {
			lead = upTo(given[0].at)
		}
		return extend([]string{lead}, s.use.deny)
	}
	heads := []string{upTo(0)}
	if len(given) > 0 {
		heads[0] = upTo(given[len(given)-1].at + 1)
	}
	for i := len(given); i < len(s.path); i++ {
		heads = extend(heads, s.path[i].patterns())
	}
	if s.anywhere && s.pathEnd(given) < 0 {
		return nil
	}
	return collect.Flat(heads, func(head string) []string { return open.args.program.patternsAfter(head, s, flags) })
}

func extend(heads, words []string) []string {
	var longer []string
	for _, head := range heads {
		for _, word := range words {
			longer = append(longer, head+" "+word)
		}
	}
	return longer
}

// patterns returns the words and globs of c; none for a kind of argument or expression, which no text rule can state.
func (c *wordSet) patterns() []string {
	return slices.Concat(c.words, collect.Map(c.globs, wildcard.Pattern.String))
}

// patternsAfter returns the patterns that find the deciding argument of s anywhere after head.
func (p *program) patternsAfter(head string, s *selector, flags []string) []string {
	decider := s.decider()
	switch {
	case decider == nil && len(s.path) > 0 && s.path[len(s.path)-1].isOpen() && s.trailingCode == plainWord: // a pattern cannot count operands
		return nil
	case decider == nil && (s.endsThere || strings.HasSuffix(head, "*")):
		return []string{head}
	case decider == nil && len(s.path) > 0 && !p.hasLongerSubcommand(head, len(s.path)-1):
		return []string{head + "*"}
	case decider == nil:
		return []string{head, head + " *"}
	}
	var patterns []string
	for _, word := range deciderPatterns(decider, flags) {
		switch {
		case len(s.path) > 0:
			patterns = append(patterns, strings.TrimSuffix(head, "*")+"* "+word)
		case len(p.takingCode) > 0 && len(p.takingCode[len(p.takingCode)-1].path) == 0: // later flags are the script's own
			patterns = append(patterns, head+" "+word)
		case strings.HasPrefix(word, "-*"): // this only prompts, so it may take in rmdir with rm
			patterns = append(patterns, head+"* "+word)
		case strings.HasPrefix(word, "--"):
			patterns = append(patterns, head+" *"+word)
		default: // `rm*` would take in rmdir
			patterns = append(patterns, head+" "+word, head+" * "+word)
		}
	}
	return patterns
}

// hasLongerSubcommand reports whether head's last word begins a milder subcommand, as rm does rmi.
func (p *program) hasLongerSubcommand(head string, position int) bool {
	word := head[strings.LastIndexByte(head, ' ')+1:]
	isLonger := func(other string) bool { return other != word && strings.HasPrefix(other, word) }
	return len(word) < 4 || slices.ContainsFunc(p.selectors, func(s *selector) bool {
		return s.use.Tier != Destructive && position < len(s.path) && slices.ContainsFunc(s.path[position].words, isLonger)
	})
}

// deciderPatterns spells a term as patterns for the end of a command.
func deciderPatterns(decider *term, flags []string) []string {
	var patterns []string
	if decider.flags == nil {
		for _, word := range decider.value.patterns() {
			patterns = append(patterns, word)
			if !strings.HasSuffix(word, "*") {
				patterns = append(patterns, word+" *")
			}
		}
		return patterns
	}
	endings := []string{"*"}
	if decider.value != nil && !decider.value.isOpen() && !decider.value.kind.isCode() {
		endings = collect.Map(decider.value.patterns(), func(value string) string { return "*" + strings.Trim(value, "*") + "*" })
	}
	for _, name := range flags {
		if name == "--" {
			name = "-- "
		}
		for _, ending := range endings {
			patterns = append(patterns, name+ending)
		}
	}
	return patterns
}

// knownSpellings is decidingFlags with the starts of the examples' words that hide the flag behind others, such as -uf.
func (p *program) knownSpellings(s *selector) []string {
	decider := s.decider()
	if decider == nil {
		return nil
	}
	starts := s.decidingFlags()
	for _, example := range p.examplesOf(s.use) {
		if !s.matches(example) {
			continue
		}
		for _, f := range example.flags {
			if word := example.words[f.at].Value; len(f.name) == 2 && slices.Contains(decider.flags, f.name) && !strings.HasPrefix(word, f.name) {
				starts = append(starts, word[:strings.IndexByte(word, f.name[1])+1])
			}
		}
	}
	return starts
}
