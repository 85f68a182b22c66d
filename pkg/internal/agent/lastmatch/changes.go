package lastmatch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// maxExamples bounds how many of one cause's differences under one tool are tried for the worst example.
const maxExamples = 8

// cause is a rule whose addition, removal or move changes verdicts in one direction.
type cause struct {
	rule    identity
	loosens bool
}

// Changes compares whole configurations, so that a grant cannot hide between
// two files, and returns the changes that this file causes.
func (p *policy) Changes(before agent.Comparer) ([]agent.Change, error) {
	earlier, ok := before.(*policy)
	if !ok {
		return nil, errors.New("the policies belong to different agents")
	}
	if earlier.revision == p.revision {
		return nil, nil
	}
	b := blame{before: earlier.masked(), after: p.masked(), held: map[*Layer]map[identity]bool{}, differs: map[string]bool{}}
	if !b.changed(p.own.File.Path) {
		return nil, nil
	}
	// Examples have a budget of their own: when it runs out they get plainer, but no change is lost.
	s, examples := newSearch(), analysis{p, newSearch()}
	var causes []cause
	best, tries := map[cause]example{}, map[cause]map[string]int{}
	s.compare(p.withTodaysSwitches(b.before), b.after, p.own, func(d difference) {
		rule, span := b.culprit(d)
		c := cause{rule.identity(), d.loosens()}
		if span.File != p.own.File.Path || tries[c][d.tool] == maxExamples {
			return
		}
		e := examples.exampleOf(d)
		e.Subject, e.Span = rule.String(), span
		if tries[c] == nil {
			causes, best[c], tries[c] = append(causes, c), e, map[string]int{}
		} else if e.betterThan(best[c]) {
			best[c] = e
		}
		tries[c][d.tool]++
	})
	changes := collect.Map(causes, func(c cause) agent.Change { return best[c].Change })
	slices.SortStableFunc(changes, func(a, b agent.Change) int { return inFileOrder(a.Span, b.Span) })
	return wildcard.Answer(s.Budget, changes)
}

func inFileOrder(a, b finding.Span) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// withTodaysSwitches returns an earlier revision's rules under this one's switches, which are reviewed as settings.
func (r *revision) withTodaysSwitches(earlier *revision) *revision {
	layers := slices.Clone(earlier.layers)
	for i, layer := range layers {
		layers[i] = layer.withSections(layer.Sections)
		layers[i].Switches = cmp.Or(r.byPath[layer.File.Path], &Layer{}).Switches
	}
	for _, layer := range r.layers {
		if earlier.byPath[layer.File.Path] == nil {
			layers = append(layers, layer.withSections(nil))
		}
	}
	return r.with(layers)
}

// blame assigns each difference to exactly one file, which is always one that changed.
type blame struct {
	before, after *revision
	// held and differs are the caches of lacks and changed.
	held    map[*Layer]map[identity]bool
	differs map[string]bool
}

// changed reports whether a file's rules differ. A bare action and a map count as
// the same where they made no difference before, since stored rules do not tell them apart.
func (b blame) changed(path string) bool {
	if differs, known := b.differs[path]; known {
		return differs
	}
	isEmpty := func(group Group) bool { return len(group.Rules) == 0 }
	was, now := b.before.byPath[path], b.after.byPath[path]
	same := func(old, live Group) bool {
		return (old.Bare == live.Bare || !b.before.meetsMap(was, old.Tool)) && sameRules(old.Rules, live.Rules)
	}
	b.differs[path] = !slices.EqualFunc(slices.DeleteFunc(was.merged(), isEmpty), slices.DeleteFunc(now.merged(), isEmpty), same)
	return b.differs[path]
}

// lacks reports whether a rule comes from a changed file that does not hold it in a revision.
func (b blame) lacks(in *revision, rule *Rule) bool {
	if !b.changed(rule.Span.File) {
		return false
	}
	layer := in.byPath[rule.Span.File]
	if b.held[layer] == nil {
		b.held[layer] = collect.Set(layer.merged().Rules(), (*Rule).identity)
	}
	return !b.held[layer][rule.identity()]
}

// culprit returns the rule whose addition, removal or move explains a difference, and where to report it.
func (b blame) culprit(d difference) (*Rule, finding.Span) {
	was, now := d.was.rule, d.now.rule
	if b.lacks(b.before, now) {
		return now, now.Span
	}
	if b.lacks(b.after, was) {
		layer := b.after.byPath[was.Span.File]
		if layer == nil {
			return was, was.Span
		}
		span, _ := layer.toolSpan(was.Agent, was.Tool)
		return was, cmp.Or(span, layer.anchor())
	}
	switch stillApplies := d.now.table.rulesFor(d.tool).find(was) != nil; {
	case stillApplies && b.changed(now.Span.File):
		return now, now.Span
	case stillApplies && b.changed(was.Span.File):
		return was, was.Span
	case was.IsBuiltin():
		return now, b.thirdFile(d.session, now.Tool)
	}
	return was, b.thirdFile(d.session, was.Tool)
}

// thirdFile locates the changed file that replaces, restores or moves another file's rule for a tool.
func (b blame) thirdFile(in session, tool string) (fallback finding.Span) {
	for _, layer := range slices.Backward(slices.Concat(b.before.stack(in.dir), b.after.stack(in.dir))) {
		if !b.changed(layer.File.Path) {
			continue
		}
		if span, found := layer.toolSpan(in.agent, tool); found {
			return span
		}
		if layer.Agent == "" || layer.Agent == in.agent {
			fallback = cmp.Or(fallback, layer.anchor())
		}
	}
	return fallback
}
