package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// mostLayers bounds the wrappers that guards look through, and so the work on a hostile line.
const mostLayers = 32

// guardForms returns the spellings of c that deny and ask rules are tried on.
// The first direct of them do not look through xargs.
func guardForms(c *command) (forms []string, direct int) {
	if len(c.words) == c.assignments {
		return nil, 0
	}
	forms = []string{c.text}
	add := func(form string) {
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	words, asTyped, fed := c.words, true, false
	for layer := 0; len(words) > 0 && layer < mostLayers; layer++ {
		if add(joinValues(words)); asTyped {
			add(joinTexts(words))
		}
		// A variable at the end may be empty.
		end := len(words)
		for end > 1 && words[end-1].unknown && words[end-1].text[0] == '$' {
			end--
		}
		if end < len(words) {
			add(joinValues(words[:end]))
		}
		if !fed {
			direct = len(forms)
		}
		fed = fed || words[0].value == "xargs"
		var keepsQuotes bool
		words, keepsQuotes = unwrapForGuard(words)
		asTyped = asTyped && keepsQuotes
	}
	return forms, direct
}

// allowForms returns the spellings of c that allow rules are tried on: as typed, and without harmless wrappers.
func allowForms(c *command) []string {
	words := stripForAllow(c)
	if len(words) == 0 {
		return nil
	}
	// The rest keeps its spacing, which counts for an exact rule.
	rest := c.text
	for _, w := range c.words[:len(c.words)-len(words)+1] {
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " \t"), w.text)
	}
	program := words[0].value
	if words[0].home || strings.ContainsAny(program, " \t") {
		program = words[0].text
	}
	return slices.Compact([]string{c.text, program + rest})
}

func (x *commandIndex) hasGuards() bool {
	return !x.exactGuards.isEmpty() || !x.wildGuards.isEmpty()
}

func (x *commandIndex) guards(form string) matches {
	return append(x.exactGuards.matching(form), x.wildGuards.matching(rule.CollapseBlanks(form))...)
}

// commandGuards returns the deny and ask rules that match c, and those among them that spell it out.
func (x *commandIndex) commandGuards(c *command) (all, spelledOut matches) {
	if !x.hasGuards() {
		return nil, nil
	}
	forms, direct := guardForms(c)
	for i, form := range forms {
		found := append(x.guards(form), x.wildGuards.behindXargs(form)...)
		if all = append(all, found...); i < direct {
			spelledOut = append(spelledOut, collect.Where(found, func(r *ListedRule) bool { return spells(r, form) })...)
		}
	}
	return all, spelledOut
}

// behindXargs returns the rules for what a plain xargs runs. It adds arguments, so they must take any.
func (x *patternIndex) behindXargs(form string) matches {
	inner, found := strings.CutPrefix(form, "xargs ")
	if !found {
		return nil
	}
	return collect.Where(x.matching(inner), func(r *ListedRule) bool { return strings.HasSuffix(r.Specifier, "*") })
}

// Behind xargs, which may give them any arguments, no rule for these programs approves them.
const notBehindXargs = " awk cp env eval find jq mkdir mv rg rm rmdir sed sort source sudo tee timeout touch "

func (x *commandIndex) commandAllows(c *command) matches {
	var found matches
	for _, form := range allowForms(c) {
		found = append(found, x.exactAllows.matching(form)...)
		form = rule.CollapseBlanks(form)
		found = append(found, x.wildAllows.matching(form)...)
		if program, _, _ := strings.Cut(strings.TrimPrefix(form, "xargs "), " "); !wordlist.Has(notBehindXargs, program) {
			found = append(found, x.wildAllows.behindXargs(form)...)
		}
	}
	return found
}

// lineGuards returns the deny and ask rules that spell out l or a stage of it, and
// the wildcards that match the whole of a pipeline or of a line that the client cannot analyse.
func (x *commandIndex) lineGuards(l *line) (spelledOut, wild matches) {
	if !x.hasGuards() {
		return nil, nil
	}
	for _, form := range lineForms(l) {
		for _, r := range x.guards(form) {
			if spells(r, form) {
				spelledOut = append(spelledOut, r)
			} else {
				wild = append(wild, r)
			}
		}
	}
	for _, s := range l.stages {
		spelledOut = append(spelledOut, x.exactGuards.matching(l.stageText(s))...)
	}
	if len(l.stages) > 1 {
		spelledOut = append(spelledOut, x.exactGuards.matching(l.text)...)
	}
	if len(l.stages) == 1 && (l.opaque == "" || len(l.commands) == 1) {
		return spelledOut, nil
	}
	return spelledOut, wild
}

// lineForms returns l without redirects and with even spacing, and that without its first command's wrappers.
func lineForms(l *line) []string {
	first := l.stages[0].first
	if first != nil && len(l.commands) == 1 {
		return []string{l.text}
	}
	var rest strings.Builder
	for i, s := range l.stages {
		if i > 0 {
			rest.WriteString(" |")
			if strings.HasSuffix(l.text[:s.start], "&") {
				rest.WriteByte('&')
			}
			if rest.WriteByte(' '); s.first != nil {
				rest.WriteString(s.first.text)
			}
		}
		rest.WriteString(s.rest)
	}
	if first == nil {
		return []string{l.text, rest.String()}
	}
	words := first.words[first.assignments:]
	for length, _ := harmlessWrapper(words); length > 0; length, _ = harmlessWrapper(words) {
		words = words[length:]
	}
	return slices.Compact([]string{first.text + rest.String(), joinTexts(words) + rest.String()})
}

// spells reports whether r, which matches text, has all of it written out: as an exact rule, or before :*.
func spells(r *ListedRule, text string) bool {
	stem, found := strings.CutSuffix(r.Specifier, ":*")
	return r.Exact || found && stem == text
}

// stageAllows returns the allow rules that spell out a whole stage, operators and redirects included.
func (x *commandIndex) stageAllows(l *line, s stage) matches {
	found := x.exactAllows.matching(l.stageText(s))
	if s.first == nil || s.rest == "" {
		return found
	}
	for _, form := range allowForms(s.first) {
		whole := form + s.rest
		prefixes := collect.Where(x.wildAllows.matching(whole), func(r *ListedRule) bool { return spells(r, whole) })
		found = slices.Concat(found, x.exactAllows.matching(whole), prefixes)
	}
	return found
}

// leavesFolder reports whether the * of a rule such as ./scripts/* stands for a .. in c.
func leavesFolder(r *ListedRule, c *command) bool {
	if r.Exact || !strings.Contains(c.text, "..") {
		return false
	}
	for field := range strings.FieldsSeq(strings.TrimSuffix(r.Specifier, ":*")) {
		start, _, wild := strings.Cut(field, "*")
		if !wild || !strings.Contains(start, "/") {
			continue
		}
		for _, w := range c.words {
			if rest, found := strings.CutPrefix(w.value, start); found && strings.Contains("/"+rest+"/", "/../") {
				return true
			}
		}
	}
	return false
}
