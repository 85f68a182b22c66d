package policy

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
)

// listed is a rule in its place in a list, with the calls that it matches there.
type listed struct {
	*eval.ListedRule
	meaning   string
	negations negations
	regions   []*region
}

// negations are the later rules, such as Read(!x), that take back part of a path rule.
type negations struct {
	// rules and globs run from the last negation to the first.
	rules ruleList
	globs []pathset.Glob
	// digest is equal where the negations mean the same.
	digest string
}

func (n negations) with(negation *listed) negations {
	digest := sha256.Sum256([]byte(n.digest + negation.meaning))
	return negations{append(n.rules, negation), append(n.globs, globOf(negation.Path)), string(digest[:])}
}

// identity is equal for rules that match the same calls to the same effect.
type identity struct {
	list               agent.Verdict
	meaning, negations string
}

func (r *listed) identity() identity { return identity{r.List, r.meaning, r.negations.digest} }

func (r *listed) isAllow() bool    { return r.List == agent.Allow }
func (r *listed) isAsk() bool      { return r.List == agent.Ask }
func (r *listed) isDeny() bool     { return r.List == agent.Deny }
func (r *listed) isGuard() bool    { return r.List != agent.Allow }
func (r *listed) isNegation() bool { return r.Kind == rule.File && r.Path.Negated }
func (r *listed) isEditPath() bool { return r.Kind == rule.File && r.Tool == "Edit" }

// reachesPast reports whether r is a path guard, and other a bare tool name, which leaves that path open to other tools.
func (r *listed) reachesPast(other *listed) bool {
	return r.isGuard() && r.Kind == rule.File && other.Kind == rule.WholeTool && other.Tool != "*"
}

// isPlainPrefix reports whether r is bare words followed by any arguments.
// The client's exceptions to such a rule depend on the command alone.
func (r *listed) isPlainPrefix() bool {
	return r.Prefix && r.Dead == nil && !strings.ContainsAny(r.Patterns[0].String(), "*/;&|<>()$`'\"\\=#\n")
}

type ruleList []*listed

func (l ruleList) where(wanted func(*listed) bool) ruleList { return collect.Where(l, wanted) }

func (l ruleList) texts() []string { return collect.Map(l, func(r *listed) string { return r.Text }) }

func byPosition(a, b *listed) int { return a.Position - b.Position }

// inOrder returns each rule once, in file order.
func (l ruleList) inOrder() ruleList {
	slices.SortFunc(l, byPosition)
	return slices.Compact(l)
}

func (p *Policy) parse(list agent.Verdict, texts ...string) ruleList {
	return p.withRegions(eval.Parse(agent.Listed(list, texts...)))
}

// withRegions gives each rule its regions, less the negations that reach it. A negation has no regions of its own.
func (p *Policy) withRegions(rules []*eval.ListedRule) ruleList {
	// A negation reaches the earlier relative paths of its own file, tool and list.
	type scope struct {
		file, tool string
		list       agent.Verdict
	}
	later := map[scope]negations{}
	all := make(ruleList, len(rules))
	for i, parsed := range slices.Backward(rules) {
		r := &listed{ListedRule: parsed, meaning: meaning(&parsed.Rule)}
		all[i] = r
		in := scope{r.Source.Span.File, r.Tool, r.List}
		if r.isNegation() {
			if !r.Void {
				later[in] = later[in].with(r)
			}
			continue
		}
		if r.Kind == rule.File && r.Path.Anchor == rule.Current {
			r.negations = later[in]
		}
		r.regions = p.regionsOf(r)
	}
	return all
}
