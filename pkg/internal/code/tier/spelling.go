package tier

import (
	"iter"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// piece is an operand, or a flag with its value, that is added at a site.
type piece struct {
	text    string
	operand int    // its position among the operands, or -1
	value   string // as written, for a flag that has one
	isKey   bool
}

// spellings yields the commands that match the site's pattern and are meant to meet s:
// its examples fitted to the stem, then their other flags and positions. Where s takes
// code, payload stands in for the example's. Callers rate each one, so a misfit is harmless.
func (at site) spellings(s *selector, payload string) iter.Seq[string] {
	return func(yield func(string) bool) {
		drafts := at.drafts(s, payload)
		// With text to follow, a command that already ends so is more natural than one that has it added.
		for _, glue := range []bool{false, true} {
			for _, respell := range []bool{false, true} {
				for _, draft := range drafts {
					variants := [][]piece{draft}
					if respell {
						variants = at.respell(s, draft)
					}
					for _, pieces := range variants {
						if line := at.join(pieces, len(s.path), glue); at.pattern.Match(line) && !yield(line) {
							return
						}
					}
				}
			}
			if at.rest == "" {
				return
			}
		}
	}
}

func (at site) join(pieces []piece, pathLength int, glue bool) string {
	if last := len(pieces) - 1; glue && last >= 0 && !pieces[last].isKey && isOperand(at.rest) {
		// The text that follows takes the place of the last operand or value.
		if name, found := strings.CutSuffix(pieces[last].text, " "+pieces[last].value); found {
			pieces = append(pieces[:last:last], piece{text: name})
		} else if pieces[last].operand >= pathLength {
			pieces = pieces[:last]
		}
	}
	var line strings.Builder
	line.WriteString(at.stem)
	for _, p := range pieces {
		line.WriteByte(' ')
		line.WriteString(p.text)
	}
	if glue && !strings.HasPrefix(at.rest, " ") {
		line.WriteString(" " + filler)
	}
	if glue {
		line.WriteString(at.rest)
	}
	return line.String()
}

func isOperand(rest string) bool {
	return strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " -")
}

// drafts returns what each example of s adds to the stem. Those that begin as the stem does come first.
func (at site) drafts(s *selector, payload string) [][]piece {
	if pending := at.args.pending; pending != nil {
		if pending != s.key() || payload == "" {
			return nil
		}
		return [][]piece{{{text: payload, operand: -1}}}
	}
	var continuing, alike, others [][]piece
	for _, example := range at.args.program.examplesOf(s.use) {
		if !s.matches(example) {
			continue
		}
		switch shared := at.sharedOperands(example); {
		case shared == len(at.args.operands) && (shared == 0 || example.operands[shared-1].at == shared-1):
			continuing = append(continuing, at.remainder(s, example, payload))
		case shared == len(at.args.operands):
			alike = append(alike, at.remainder(s, example, payload))
		case s.isInterchangeable(shared, at.args.operands):
			others = append(others, at.remainder(s, example, payload))
		}
	}
	drafts := slices.Concat(continuing, alike, others)
	// Each subcommand of a list such as `rm|prune` needs a command of its own.
	if given := len(at.args.operands); len(drafts) == 0 || given < len(s.path) && len(s.path[given].words) > 1 {
		drafts = append(drafts, at.synthesise(s, payload)...)
	}
	return drafts
}

func (at site) sharedOperands(example *arguments) int {
	for i, given := range at.args.operands {
		if i == len(example.operands) || example.operands[i].value != given.value {
			return i
		}
	}
	return len(at.args.operands)
}

// isInterchangeable reports whether an example stays real with the stem's operands
// from position from on. One of `aws * delete-*` does not under another service.
func (s *selector) isInterchangeable(from int, given []operand) bool {
	if s.deep {
		return s.pathEnd(given) >= 0
	}
	for i := from; i < min(len(given), len(s.path)); i++ {
		// The milder lines list subcommands that have nothing in common, so that their operands do not carry over.
		if s.use.frequency == ordinary && s.use.Tier != Destructive && s.code() == plain && s.key() == nil {
			return false
		}
		if !s.path[i].names(given[i].value) && i < len(s.path)-1 && s.tail == plain && len(given) < len(s.path) {
			return false
		}
	}
	return true
}

// remainder returns the pieces of an example that the stem does not give.
func (at site) remainder(s *selector, example *arguments, payload string) []piece {
	keyAt := -1
	if key := s.key(); key != nil && s.tail == plain {
		keyAt = s.find(key, example, s.pathEnd(example.operands))
	}
	end := len(example.words)
	if len(example.code) > 0 {
		end = example.code[0].at
	}
	var pieces []piece
	for i := 0; i < end; i++ {
		word, value := example.words[i].Value, ""
		p := piece{text: example.words[i].Text, isKey: i == keyAt && len(example.code) == 0}
		p.operand = slices.IndexFunc(example.operands, func(o operand) bool { return o.at == i })
		for _, f := range example.flags {
			if f.at == i && f.value != "" && f.end <= end {
				if value, p.value = f.value, shell.Quote(f.value); f.end > i+1 {
					i++
					p.value = example.words[i].Text
					p.text += " " + p.value
				}
				break
			}
		}
		given := p.operand >= 0 && p.operand < len(at.args.operands) && !p.isKey ||
			word == "--" && strings.HasSuffix(at.stem, " --") ||
			p.operand < 0 && slices.ContainsFunc(at.args.flags, func(f flag) bool { return f.name == word && (!p.isKey || f.value == value) })
		if !given {
			pieces = append(pieces, p)
		}
	}
	if end < len(example.words) {
		if payload == "" || s.code() == plain {
			payload = strings.Join(texts(example.words[end:]), " ")
		}
		pieces = append(pieces, piece{text: payload, operand: -1})
	}
	return pieces
}

// synthesise builds commands from the selector's own words, where it has no open ones.
func (at site) synthesise(s *selector, payload string) [][]piece {
	if s.deep || s.code() != plain && payload == "" {
		return nil
	}
	drafts := [][]piece{nil}
	for i := len(at.args.operands); i < len(s.path); i++ {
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
		p := piece{operand: -1, isKey: t == s.key() && s.code() == plain}
		switch {
		case t.absent:
			continue
		case t.value == nil || t.value.class.isCode():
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
	if s.code() != plain {
		ending = append(ending, piece{text: payload, operand: -1})
	}
	for i := range drafts {
		drafts[i] = slices.Concat(drafts[i], ending)
	}
	return drafts
}

// samples returns the words of c. A family such as delete-* has none, and gets a stand-in.
func (c *choice) samples() []string {
	if len(c.words) == 0 && len(c.globs) > 0 && strings.HasSuffix(c.globs[0].Prefix(), "-") {
		return []string{c.globs[0].Fill("resource")}
	}
	return c.words
}

// respell returns a draft with each name of its deciding flag at each position, and with each aside.
func (at site) respell(s *selector, draft []piece) [][]piece {
	var variants [][]piece
	if keyAt := slices.IndexFunc(draft, func(p piece) bool { return p.isKey }); keyAt >= 0 && s.key().flags != nil {
		key, others := draft[keyAt], slices.Delete(slices.Clone(draft), keyAt, keyAt+1)
		afterPath := slices.IndexFunc(others, func(p piece) bool { return p.operand >= len(s.path) })
		places := []int{len(others), afterPath}
		if afterPath < 0 {
			places = places[:1]
		}
		if s.key().leading || s.key().flags[0] == "--" || at.args.program.style&wordFlags != 0 {
			places = []int{keyAt}
		}
		for _, text := range key.spellings(s.key().flags) {
			for _, place := range places {
				if text != key.text || place != keyAt {
					variants = append(variants, slices.Insert(slices.Clone(others), place, piece{text: text, operand: -1}))
				}
			}
		}
	}
	for _, a := range at.args.program.asides {
		place := len(a.path) - len(at.args.operands)
		if place >= 0 && place < len(draft) && len(a.path) < len(s.path) && (len(a.path) == 0 || s.path[0].names(a.path[0])) {
			variants = append(variants, slices.Insert(slices.Clone(draft), place, piece{text: a.text, operand: -1}))
		}
	}
	return variants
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

// payloads returns tier-4 code of a class, plainest first. Later ones get past the denies that stop earlier ones.
func payloads(kind class) []string {
	var found []string
	switch kind {
	case commandCode, execCode, lineCode, toolCode:
		for _, line := range []string{"rm -rf src", "git push --force", "bash -c 'rm -rf src'", "python3 -c 'print(1)'"} {
			found = append(found, asPayload(kind, line))
		}
	case packageCode, downloadCode:
		found = []string{"rimraf src", "some-package@latest"}
	case moduleCode:
		found = []string{"timeit 'print(1)'"}
	case scriptCode:
		found = []string{"/tmp/script"}
	case sqlCode:
		found = []string{"'DROP TABLE users'", "'delete from users'"}
	case powerShellCode:
		found = []string{"'Remove-Item -Recurse -Force src'"}
	case batchCode:
		found = []string{"'rd /s /q src'"}
	}
	return found
}

// asPayload spells a command as code of a class, or returns "" if that class cannot hold one.
func asPayload(kind class, line string) string {
	switch kind {
	case commandCode, packageCode, downloadCode, toolCode:
		return line
	case execCode:
		return line + ` \;`
	case lineCode:
		return shell.Quote(line)
	}
	return ""
}
