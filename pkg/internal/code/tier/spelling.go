package tier

import (
	"iter"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// piece is an operand, or a flag with its value, that is added to an open command.
type piece struct {
	text    string
	operand int    // its position among the operands, or -1
	value   string // as written, for a flag that has one
	decides bool
}

// spellings yields the commands that match the pattern and are meant to meet s:
// its examples fitted to the start, then their other flags and positions. Where s takes
// code, payload stands in for the example's. Callers rate each one, so a misfit is harmless.
func (open openCommand) spellings(s *selector, payload string) iter.Seq[string] {
	return func(yield func(string) bool) {
		drafts := open.drafts(s, payload)
		// With text to follow, a command that already ends so is more natural than one that has it added.
		for _, addRest := range []bool{false, true} {
			for _, respell := range []bool{false, true} {
				for i, draft := range drafts {
					variants := [][]piece{draft}
					if respell {
						variants = open.respell(s, draft, i == 0)
					}
					for _, pieces := range variants {
						if line := open.join(pieces, len(s.path), addRest); open.pattern.Match(line) && !yield(line) {
							return
						}
					}
				}
			}
			if open.rest == "" {
				return
			}
		}
	}
}

func (open openCommand) join(pieces []piece, pathLength int, addRest bool) string {
	if last := len(pieces) - 1; addRest && last >= 0 && !pieces[last].decides && isOperand(open.rest) {
		// The text that follows takes the place of the last operand or value.
		if name, found := strings.CutSuffix(pieces[last].text, " "+pieces[last].value); found {
			pieces = append(pieces[:last:last], piece{text: name})
		} else if pieces[last].operand >= pathLength {
			pieces = pieces[:last]
		}
	}
	var line strings.Builder
	line.WriteString(open.start)
	for _, p := range pieces {
		line.WriteByte(' ')
		line.WriteString(p.text)
	}
	if addRest && !strings.HasPrefix(open.rest, " ") {
		line.WriteString(" " + someWord)
	}
	if addRest {
		line.WriteString(open.rest)
	}
	return line.String()
}

func isOperand(rest string) bool {
	return strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " -")
}

// drafts returns what each example of s adds to the start. Those that begin as the start does come first.
func (open openCommand) drafts(s *selector, payload string) [][]piece {
	if pending := open.args.lacksValue; pending != nil {
		if pending != s.decider() || payload == "" {
			return nil
		}
		return [][]piece{{{text: payload, operand: -1}}}
	}
	var continuing, alike, others [][]piece
	for _, example := range open.args.program.examplesOf(s.use) {
		if !s.matches(example) {
			continue
		}
		switch shared := open.sharedOperands(example); {
		case shared == len(open.args.operands) && (shared == 0 || example.operands[shared-1].at == shared-1):
			continuing = append(continuing, open.remainder(s, example, payload))
		case shared == len(open.args.operands):
			alike = append(alike, open.remainder(s, example, payload))
		case s.isInterchangeable(shared, open.args.operands):
			others = append(others, open.remainder(s, example, payload))
		}
	}
	drafts := slices.Concat(continuing, alike, others)
	// Each subcommand of a list such as `rm|prune` needs a command of its own.
	if given := len(open.args.operands); len(drafts) == 0 || given < len(s.path) && len(s.path[given].words) > 1 {
		drafts = append(drafts, open.synthesise(s, payload)...)
	}
	return drafts
}

func (open openCommand) sharedOperands(example *arguments) int {
	for i, given := range open.args.operands {
		if i == len(example.operands) || example.operands[i].value != given.value {
			return i
		}
	}
	return len(open.args.operands)
}

// isInterchangeable reports whether an example stays real with the start's operands
// from position from on. One of `aws * delete-*` does not under another service.
func (s *selector) isInterchangeable(from int, given []operand) bool {
	if s.anywhere {
		return s.pathEnd(given) >= 0
	}
	for i := from; i < min(len(given), len(s.path)); i++ {
		// The milder lines list subcommands that have nothing in common, so that their operands do not carry over.
		if s.use.frequency == ordinary && s.use.Tier != Destructive && s.code() == plainWord && s.decider() == nil {
			return false
		}
		if !s.path[i].names(given[i].value) && i < len(s.path)-1 && s.trailingCode == plainWord && len(given) < len(s.path) {
			return false
		}
	}
	return true
}

// remainder returns the pieces of an example that the start does not give.
func (open openCommand) remainder(s *selector, example *arguments, payload string) []piece {
	deciderAt := -1
	if decider := s.decider(); decider != nil && s.trailingCode == plainWord {
		deciderAt = s.find(decider, example, s.pathEnd(example.operands))
	}
	end := len(example.words)
	if len(example.code) > 0 {
		end = example.code[0].at
	}
	var pieces []piece
	for i := 0; i < end; {
		p, value, next := example.pieceAt(i, end)
		p.decides = i == deciderAt && len(example.code) == 0
		// Where the path may stand anywhere, the start can reach it in fewer words than the example.
		isInPath := s.anywhere && s.pathEnd(open.args.operands) >= 0 && p.operand >= 0 && p.operand < s.pathEnd(example.operands)
		if !isInPath && !open.gives(p, example.words[i].Value, value) {
			pieces = append(pieces, p)
		}
		i = next
	}
	if end < len(example.words) {
		if payload == "" || s.code() == plainWord {
			payload = strings.Join(texts(example.words[end:]), " ")
		}
		pieces = append(pieces, piece{text: payload, operand: -1})
	}
	return pieces
}

// pieceAt returns the operand or flag at a word, the flag's value, and the position of the next. It reads no word from end on.
func (a *arguments) pieceAt(at, end int) (p piece, value string, next int) {
	p = piece{text: a.words[at].Text, operand: slices.IndexFunc(a.operands, func(o operand) bool { return o.at == at })}
	i := slices.IndexFunc(a.flags, func(f flag) bool { return f.at == at && f.value != "" && f.end <= end })
	if i < 0 {
		return p, "", at + 1
	}
	f := a.flags[i]
	p.value = shell.Quote(f.value)
	if f.end > at+1 {
		p.value = a.words[at+1].Text
		p.text += " " + p.value
	}
	return p, f.value, f.end
}

// gives reports whether the start already holds a piece of an example, which begins with word.
func (open openCommand) gives(p piece, word, value string) bool {
	switch {
	case word == "--" && strings.HasSuffix(open.start, " --"):
		return true
	case p.operand >= 0:
		return p.operand < len(open.args.operands) && !p.decides
	}
	return slices.ContainsFunc(open.args.flags, func(f flag) bool { return f.name == word && (!p.decides || f.value == value) })
}

// synthesise builds commands from the selector's own words, where it has no open ones.
func (open openCommand) synthesise(s *selector, payload string) [][]piece {
	if s.anywhere || s.code() != plainWord && payload == "" {
		return nil
	}
	drafts := [][]piece{nil}
	for i := len(open.args.operands); i < len(s.path); i++ {
		var longer [][]piece
		for _, draft := range drafts {
			for _, word := range s.path[i].samples() {
				longer = append(longer, append(slices.Clip(draft), piece{text: word, operand: i}))
			}
		}
		drafts = longer
	}
	var ending []piece
	for i := range s.terms {
		t := &s.terms[i]
		p := piece{operand: -1, decides: t == s.decider() && s.code() == plainWord}
		switch {
		case t.absent:
			continue
		case t.value == nil || t.value.kind.isCode():
			p.text = t.flags[0]
		case len(t.value.words) == 0:
			return nil
		case t.flags == nil:
			p.text, p.operand = t.value.words[0], len(s.path)
		default:
			p.text, p.value = t.flags[0]+" "+t.value.words[0], t.value.words[0]
		}
		ending = append(ending, p)
	}
	if s.code() != plainWord {
		ending = append(ending, piece{text: payload, operand: -1})
	}
	return collect.Map(drafts, func(draft []piece) []piece { return slices.Concat(draft, ending) })
}

// samples returns the words of c. A family such as delete-* has none, and gets a stand-in.
func (c *wordSet) samples() []string {
	if len(c.words) == 0 && len(c.globs) > 0 && strings.HasSuffix(c.globs[0].Prefix(), "-") {
		return []string{c.globs[0].Fill("resource")}
	}
	return c.words
}

// respell returns a draft with each name of its deciding flag at each position, and with each global option.
// Bundles are many, and one draft is enough to try them on.
func (open openCommand) respell(s *selector, draft []piece, withBundles bool) [][]piece {
	variants := open.moveDecider(s, draft, withBundles)
	for _, option := range open.args.program.globalOptions {
		place := len(option.after) - len(open.args.operands)
		hidesSubcommand := len(option.after) < len(s.path) && (len(option.after) == 0 || s.path[0].names(option.after[0]))
		if hidesSubcommand && place >= 0 && place < len(draft) {
			variants = append(variants, inserted(draft, place, option.text))
		}
	}
	return variants
}

func inserted(pieces []piece, place int, flag string) []piece {
	return slices.Insert(slices.Clone(pieces), place, piece{text: flag, operand: -1})
}

// moveDecider tries the deciding flag at the end and directly after the subcommands, unless its place is fixed.
func (open openCommand) moveDecider(s *selector, draft []piece, withBundles bool) (variants [][]piece) {
	at, decider := slices.IndexFunc(draft, func(p piece) bool { return p.decides }), s.decider()
	if at < 0 || decider.flags == nil {
		return nil
	}
	others := slices.Delete(slices.Clone(draft), at, at+1)
	places := []int{len(others)}
	if decider.leading || decider.flags[0] == "--" || open.args.program.style&wordFlags != 0 {
		places = []int{at}
	} else if afterPath := slices.IndexFunc(others, func(p piece) bool { return p.operand >= len(s.path) }); afterPath >= 0 {
		places = append(places, afterPath)
	}
	texts := draft[at].spellings(decider.flags)
	if withBundles {
		texts = append(texts, s.bundles()...)
	}
	for _, text := range texts {
		for _, place := range places {
			if text != draft[at].text || place != at {
				variants = append(variants, inserted(others, place, text))
			}
		}
	}
	return variants
}

// bundles returns the deciding flag behind one other letter, two, and all. No list of plain patterns stops them all.
func (s *selector) bundles() []string {
	letters := slices.Concat(strings.Fields(s.use.alone), s.use.bundled)
	if len(letters) == 0 {
		return nil
	}
	var pairs []string
	for i, letter := range letters {
		pairs = append(pairs, letter+letters[(i+1)%len(letters)])
	}
	leads := collect.Unique(slices.Concat(letters, pairs, []string{strings.Join(letters, "")}))
	return collect.Flat(collect.Where(s.decider().flags, isLetterFlag), func(flag string) []string {
		return collect.Map(leads, func(lead string) string { return "-" + lead + flag[1:] })
	})
}

func (p piece) spellings(names []string) []string {
	all := []string{p.text}
	for _, name := range names {
		switch {
		case p.value == "":
			all = append(all, name)
		case strings.HasPrefix(name, "--"):
			all = append(all, name+"="+p.value)
		default:
			all = append(all, name+" "+p.value)
		}
	}
	return slices.Compact(all)
}
