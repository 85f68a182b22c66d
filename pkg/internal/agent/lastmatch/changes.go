package lastmatch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// maxExamples bounds how many of one cause's differences on one surface are tried for the worst example.
const maxExamples = 8

// Changes compares whole configurations, so that a grant cannot hide between
// two files, and returns the changes that this file causes. Switches are
// reviewed as settings; both sides are judged under today's.
func (p *policy) Changes(before agent.Comparer) ([]agent.Change, error) {
	other, ok := before.(*policy)
	if !ok {
		return nil, errors.New("the policies belong to different agents")
	}
	return p.changesSince(other.family, wildcard.NewBudget())
}

func (p *policy) changesSince(earlier *family, budget *wildcard.Budget) ([]agent.Change, error) {
	if earlier == p.family {
		return nil, nil
	}
	blamed := blame{before: earlier.masked(), after: p.masked(), written: map[*Layer]map[identity]bool{}, differs: map[string]bool{}}
	path := p.own.File.Path
	if !blamed.changed(path) {
		return nil, nil
	}
	layers := slices.Clone(blamed.before.layers)
	for i, layer := range layers {
		layers[i] = layer.withSections(layer.Sections)
		layers[i].Switches = cmp.Or(p.byPath[layer.File.Path], &Layer{}).Switches
	}
	for _, layer := range p.layers {
		if earlier.byPath[layer.File.Path] == nil {
			layers = append(layers, layer.withSections(nil))
		}
	}

	type key struct {
		cause identity
		wider bool
	}
	type found struct {
		example
		tried map[string]int
	}
	var changes []*found
	byCause, forExamples := map[key]*found{}, wildcard.NewBudget()
	err := comparison{before: p.with(layers), after: blamed.after, budget: budget}.run(p.own, func(d difference) {
		cause, span := blamed.cause(d)
		if span.File != path {
			return
		}
		k := key{cause.identity(), d.now.verdict < d.was.verdict}
		if byCause[k] == nil {
			byCause[k] = &found{tried: map[string]int{}}
			changes = append(changes, byCause[k])
		}
		best := byCause[k]
		if best.tried[d.surface]++; best.tried[d.surface] > maxExamples {
			return
		}
		if e := p.exampleOf(d, forExamples); best.Subject == "" || e.betterThan(best.example) {
			e.Subject, e.Span = cause.String(), span
			best.example = e
		}
	})
	if err != nil {
		return nil, err
	}
	var result []agent.Change
	for _, change := range changes {
		result = append(result, change.Change)
	}
	slices.SortStableFunc(result, func(a, b agent.Change) int {
		return cmp.Or(a.Span.Line-b.Span.Line, a.Span.Column-b.Span.Column)
	})
	return result, nil
}

// blame assigns each difference to exactly one file, which is always one that changed.
type blame struct {
	before, after *family
	written       map[*Layer]map[identity]bool
	differs       map[string]bool
}

func (b blame) changed(path string) bool {
	differs, known := b.differs[path]
	if !known {
		differs = !b.same(b.before.byPath[path], b.after.byPath[path])
		b.differs[path] = differs
	}
	return differs
}

// same ignores a change between a bare action and a map that made no difference before, since stored rules do not show it.
func (b blame) same(was, now *Layer) bool {
	filled := func(layer *Layer) []Group {
		if layer == nil {
			return nil
		}
		return slices.DeleteFunc(layer.groups(), func(g Group) bool { return len(g.Entries) == 0 })
	}
	return slices.EqualFunc(filled(was), filled(now), func(old, live Group) bool {
		return (old.Bare == live.Bare || !b.before.meetsMap(was, old.Tool)) &&
			slices.EqualFunc(old.Entries, live.Entries, func(x, y *Entry) bool { return x.OrderedRule == y.OrderedRule })
	})
}

// lacks reports whether entry comes from a changed file that does not hold it in f.
func (b blame) lacks(f *family, entry *Entry) bool {
	if !b.changed(entry.Span.File) {
		return false
	}
	layer := f.byPath[entry.Span.File]
	if layer != nil && b.written[layer] == nil {
		b.written[layer] = map[identity]bool{}
		for _, e := range Block(layer.groups()).Entries() {
			b.written[layer][e.identity()] = true
		}
	}
	return !b.written[layer][entry.identity()]
}

// cause returns the rule whose addition, removal or move explains a difference, and where to report it.
func (b blame) cause(d difference) (*Entry, finding.Span) {
	was, now := d.was.entry, d.now.entry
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
	_, kept := d.now.table.view(d.surface).places[was.identity()]
	switch {
	case kept && b.changed(now.Span.File):
		return now, now.Span
	case kept && b.changed(was.Span.File):
		return was, was.Span
	}
	// A third file replaces, restores or moves one of the two.
	subject := was
	if was.IsBuiltin() {
		subject = now
	}
	var fallback finding.Span
	for _, layer := range slices.Backward(slices.Concat(b.before.stack(d.dir), b.after.stack(d.dir))) {
		if !b.changed(layer.File.Path) {
			continue
		}
		if span, found := layer.toolSpan(d.agent, subject.Tool); found {
			return subject, span
		}
		if layer.Agent == "" || layer.Agent == d.agent {
			fallback = cmp.Or(fallback, layer.anchor())
		}
	}
	return subject, fallback
}
