package policy

import (
	"crypto/sha256"
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
)

// entry is a rule in its place in a list.
type entry struct {
	rule.Rule
	source   agent.Rule
	position int
	meaning  string
	// exceptions are the later negations that reach this rule.
	exceptions exceptions
	regions    []*region
}

type exceptions struct {
	// rules and globs run from the last negation to the first.
	rules entries
	globs []pathset.Glob
	// digest is equal where the negations mean the same.
	digest string
}

func (x exceptions) with(negation *entry) exceptions {
	digest := sha256.Sum256([]byte(x.digest + negation.meaning))
	return exceptions{append(x.rules, negation), append(x.globs, globOf(negation.Path)), string(digest[:])}
}

// identity is equal for rules that match the same calls to the same effect.
type identity struct {
	list                agent.Verdict
	meaning, exceptions string
}

func (e *entry) identity() identity { return identity{e.List, e.meaning, e.exceptions.digest} }

func (e *entry) isGuard() bool { return e.List != agent.Allow }

func (e *entry) isAllow() bool { return e.List == agent.Allow }

func (e *entry) isAsk() bool { return e.List == agent.Ask }

// atLeast returns a test for the rules of list and of stricter ones.
func atLeast(list agent.Verdict) func(*entry) bool {
	return func(e *entry) bool { return e.List >= list }
}

type entries []*entry

func (es entries) where(wanted func(*entry) bool) entries {
	var kept entries
	for _, e := range es {
		if wanted(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (es entries) sources() []agent.Rule {
	rules := make([]agent.Rule, len(es))
	for i, e := range es {
		rules[i] = e.source
	}
	return rules
}

func (es entries) identities() map[identity]bool {
	set := make(map[identity]bool, len(es))
	for _, e := range es {
		set[e.identity()] = true
	}
	return set
}

// has reports whether es, which are in file order, hold e.
func (es entries) has(e *entry) bool {
	_, found := slices.BinarySearchFunc(es, e, byPosition)
	return found
}

func byPosition(a, b *entry) int { return a.position - b.position }

// inOrder returns each of es once, in file order.
func (es entries) inOrder() entries {
	slices.SortFunc(es, byPosition)
	return slices.Compact(es)
}

// listOf makes rules of texts that are in no file.
func listOf(list agent.Verdict, texts ...string) []agent.Rule {
	rules := make([]agent.Rule, len(texts))
	for i, text := range texts {
		rules[i] = agent.Rule{Text: text, Verdict: list}
	}
	return rules
}

// newEntries parses rules, and gives each the negations that reach it.
func (p *policy) newEntries(rules []agent.Rule) entries {
	type scope struct {
		file, tool string
		list       agent.Verdict
	}
	later := map[scope]exceptions{}
	parsed, all := make([]entry, len(rules)), make(entries, len(rules))
	where := surroundings{added: len(p.config.AdditionalDirectories) > 0, sandbox: p.maySandbox()}
	for i, source := range slices.Backward(rules) {
		e := &parsed[i]
		*e = entry{Rule: rule.Parse(source.Text, source.Verdict), source: source, position: i}
		e.meaning, all[i] = meaning(&e.Rule), e
		switch in := (scope{source.Span.File, e.Tool, e.List}); {
		case e.Kind != rule.File || e.Path.Anchor != rule.Current:
		case e.Path.Negated:
			later[in] = later[in].with(e)
			continue
		default:
			e.exceptions = later[in]
		}
		e.regions = where.regionsOf(e)
	}
	return all
}

func (e *entry) isNegation() bool { return e.Kind == rule.File && e.Path.Negated }

// meaning returns the key that respellings of a rule share.
func meaning(r *rule.Rule) string {
	key := []byte{'0' + byte(r.Kind)}
	// The client also compares what precedes a :* with a whole line, which it does not for " *".
	spellsLine := r.Prefix && strings.HasSuffix(r.Specifier, ":*") && strings.ContainsAny(r.Specifier, lineOperators)
	for _, flag := range [...]bool{r.Exact, r.Prefix, spellsLine, r.ProjectOnly, r.Path.Negated, r.Path.FolderOnly} {
		if flag {
			key = append(key, '+')
		} else {
			key = append(key, '-')
		}
	}
	switch r.Kind {
	case rule.Ignored:
		return string(key) + r.Text
	case rule.File:
		return string(append(key, '0'+byte(r.Path.Anchor))) + r.Tool + " " + strings.Join(r.Path.Segments, "/")
	case rule.Domain:
		return string(key) + r.Host.String()
	case rule.Command, rule.Named, rule.Parameter:
		key = append(key, r.Tool...)
	case rule.WholeTool:
	}
	// UTF-8 uses neither of these bytes, so no text can pass for a wildcard or a boundary.
	for _, pattern := range patternsOf(r) {
		key = append(append(key, 0xfd), pattern.Fill("\xfc")...)
	}
	return string(key)
}

func role(r *rule.Rule) agent.Role {
	switch {
	case r.List == agent.Allow && isClutter(r):
		return agent.Inert
	case r.List == agent.Allow:
		return agent.Granting
	case r.Kind == rule.File && r.Path.Negated:
		return agent.Excepting
	case r.Dead != nil && (r.Kind != rule.WholeTool || r.Dead.Quiet):
		// A tool that we do not know may be newer than we are, and then its guard works.
		return agent.Inert
	}
	return agent.Guarding
}

// isClutter reports whether a rule is a comment, or a piece of a loop that no shell would run.
func isClutter(r *rule.Rule) bool {
	if r.Dead == nil || !r.Dead.Quiet {
		return false
	}
	if r.Kind != rule.Command {
		return r.Tool == ""
	}
	// An exact rule approves its text as it stands, so the construct must be one that never closes.
	words := strings.FieldsFunc(strings.ReplaceAll(r.Specifier, "\\\n", ""), func(c rune) bool { return !unicode.IsLetter(c) })
	if !r.Exact || len(words) == 0 {
		return true
	}
	switch words[0] {
	case "for", "while", "until":
		return !slices.Contains(words, "done")
	case "if":
		return !slices.Contains(words, "fi")
	case "case":
		return !slices.Contains(words, "esac")
	}
	return true
}

// isPlainPrefix reports whether e is bare words followed by any arguments.
// The client's exceptions to such a rule depend on the command alone.
func (e *entry) isPlainPrefix() bool {
	return e.Prefix && e.Dead == nil && !strings.ContainsAny(e.Patterns[0].String(), "*/;&|<>()$`'\"\\=#\n")
}
