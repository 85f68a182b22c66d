package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

// mostLayers bounds the wrappers that guards look through, and so the work on a hostile line.
const mostLayers = 32

// guardForms returns the spellings of c that deny and ask rules are tried on.
func guardForms(c *command) []string {
	if len(c.words) == c.assignments {
		return nil
	}
	forms := []string{c.text}
	add := func(form string) {
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	words, asTyped := c.words, true
	for layer := 0; len(words) > 0 && layer < mostLayers; layer++ {
		if add(joinValues(words)); asTyped {
			add(joinTexts(words))
		}
		var keepsQuotes bool
		words, keepsQuotes = unwrapForGuard(words)
		asTyped = asTyped && keepsQuotes
	}
	return forms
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
	if stripped := program + rest; stripped != c.text {
		return []string{c.text, stripped}
	}
	return []string{c.text}
}

func (x *commandIndex) guards(forms ...string) matches {
	var found matches
	for _, form := range forms {
		found = append(append(found, x.exactGuards.matching(form)...), x.wildGuards.matching(rule.CollapseBlanks(form))...)
	}
	return found
}

func (x *commandIndex) commandGuards(c *command) matches {
	if x.exactGuards.isEmpty() && x.wildGuards.isEmpty() {
		return nil
	}
	return x.guards(guardForms(c)...)
}

func (x *commandIndex) commandAllows(c *command) matches {
	var found matches
	for _, form := range allowForms(c) {
		found = append(found, x.exactAllows.matching(form)...)
		form = rule.CollapseBlanks(form)
		found = append(found, x.wildAllows.matching(form)...)
		if inner, ok := strings.CutPrefix(form, "xargs "); ok && !listed(" rm rmdir ", strings.SplitN(inner, " ", 2)[0]) {
			// xargs adds arguments, so only a rule that takes any may approve it.
			found = append(found, x.wildAllows.matching(inner).where(func(r *entry) bool { return strings.HasSuffix(r.Specifier, "*") })...)
		}
	}
	return found
}

// lineGuards returns the deny and ask rules that match l as a whole. Wildcards
// are tried on the whole only where it has a pipe or the client cannot analyse it.
func (x *commandIndex) lineGuards(l *line) matches {
	if x.exactGuards.isEmpty() && x.wildGuards.isEmpty() {
		return nil
	}
	if l.opaque == "" && len(l.stages) == 1 {
		return slices.Concat(x.exactGuards.matching(l.text), x.wildGuards.matching(l.text).where(func(r *entry) bool { return spells(r, l.text) }))
	}
	found := x.exactGuards.matching(l.text)
	var rest strings.Builder
	for i, s := range l.stages {
		found = append(found, x.exactGuards.matching(l.stageText(s))...)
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
	first := l.stages[0].first
	if first == nil {
		return append(found, x.guards(l.text, rest.String())...)
	}
	words := first.words[first.assignments:]
	for length, _ := harmlessWrapper(words); length > 0; length, _ = harmlessWrapper(words) {
		words = words[length:]
	}
	return append(found, x.guards(first.text+rest.String(), joinTexts(words)+rest.String())...)
}

// spells reports whether r is text followed by :*, which the client also compares with a whole line.
func spells(r *entry, text string) bool {
	stem, found := strings.CutSuffix(r.Specifier, ":*")
	return found && stem == text
}

// stageAllows returns the allow rules that spell out a whole stage, operators and redirects included.
func (x *commandIndex) stageAllows(l *line, s stage) matches {
	found := x.exactAllows.matching(l.stageText(s))
	if s.first == nil || s.rest == "" {
		return found
	}
	for _, form := range allowForms(s.first) {
		whole := form + s.rest
		found = slices.Concat(found, x.exactAllows.matching(whole), x.wildAllows.matching(whole).where(func(r *entry) bool { return spells(r, whole) }))
	}
	return found
}

// leavesFolder reports whether the * of a rule such as ./scripts/* stands for a .. in c.
func leavesFolder(r *entry, c *command) bool {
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
