package policy

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Meaning implements agent.ListPolicy.
func (p *Policy) Meaning(text string, list agent.Verdict) string {
	r := p.lookUp(text, list)
	// In allow, src/** and /src/** differ only in that a negation reaches the first.
	if r.Kind == rule.File && r.isAllow() && r.Path.Anchor == rule.Current && !p.rules().negatesAllows {
		anchored := r.Rule
		anchored.Path.Anchor = rule.Project
		return meaning(&anchored)
	}
	return r.meaning
}

// Role implements agent.ListPolicy.
func (p *Policy) Role(text string, list agent.Verdict) agent.Role { return p.lookUp(text, list).role() }

// lookUp parses a rule, unless it is one of the configuration's, as nearly all that the gate asks about are.
func (p *Policy) lookUp(text string, list agent.Verdict) *listed {
	r := p.rules().named(text)
	if r != nil && r.Void {
		// Whether a repeated negation counts depends on its place, so take this file's first.
		r, _ = collect.First(p.ownRules(), func(own *listed) bool { return own.Text == text && own.List == list })
	}
	if r != nil && r.List == list {
		return r
	}
	return p.parse(list, text)[0]
}

// meaning returns the key that respellings of a rule share.
func meaning(r *rule.Rule) string {
	key := []byte{'0' + byte(r.Kind)}
	// The client also compares what precedes a :* with a whole line, which it does not for " *".
	spellsLine := r.Prefix && strings.HasSuffix(r.Specifier, ":*") && strings.ContainsAny(r.Specifier, lineOperators)
	for _, flag := range [...]bool{r.Exact, r.Prefix, spellsLine, r.ProjectOnly, r.Path.Negated, r.Path.FolderOnly} {
		key = append(key, strconv.FormatBool(flag)[0])
	}
	switch r.Kind {
	case rule.Ignored:
		return string(key) + r.Text
	case rule.File:
		if r.Path.Doubtful {
			return string(key) + r.Text
		}
		return string(append(key, '0'+byte(r.Path.Anchor))) + r.Tool + " " + strings.Join(r.Path.Segments, "/")
	case rule.Domain:
		return string(key) + r.Host.String()
	case rule.Command, rule.Named, rule.Parameter:
		key = append(key, r.Tool...)
	}
	// UTF-8 uses neither of these bytes, so no text can pass for a wildcard or a boundary.
	for _, pattern := range textPatterns(r) {
		key = append(append(key, 0xfd), pattern.Fill("\xfc")...)
	}
	return string(key)
}

func (r *listed) role() agent.Role {
	switch {
	case r.isAllow() && r.isClutter(), r.Void:
		return agent.Inert
	case r.isAllow() && r.isNegation():
		return agent.Narrowing
	case r.isAllow():
		return agent.Granting
	case r.isNegation():
		return agent.Excepting
	case r.Dead == nil, r.GuardsLiterally(), r.Kind == rule.WholeTool && !r.Dead.Quiet:
		// A tool that we do not know may be newer than we are, and then its guard works.
		return agent.Guarding
	}
	return agent.Inert
}

func (r *listed) isQuietlyDead() bool { return r.Dead != nil && r.Dead.Quiet }

// closingWords has the word that ends each shell construct.
var closingWords = map[string]string{"for": "done", "while": "done", "until": "done", "if": "fi", "case": "esac"}

// isClutter reports whether a rule is a comment, or a piece of a loop that no shell would run.
func (r *listed) isClutter() bool {
	if !r.isQuietlyDead() {
		return false
	}
	if r.Kind != rule.Command {
		return r.Tool == ""
	}
	// An exact rule approves its text as it stands, so the construct must be one that never closes.
	words := strings.FieldsFunc(strings.ReplaceAll(r.Specifier, "\\\n", ""), func(c rune) bool { return !unicode.IsLetter(c) })
	return !r.Exact || len(words) == 0 || !slices.Contains(words, closingWords[words[0]])
}
