package workflow

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// hole is a part of a text that is filled in only when the workflow runs. In a text it is one
// private-use character, so that the text can be split as if the hole were a plain word.
type hole struct {
	// shown is the expression or the shell variable, as a reviewer reads it.
	shown string
	// plain marks a value such as a number or a commit, which cannot hold a space, a quote or a flag.
	plain bool
	// quoted marks a shell variable that stays one word.
	quoted bool
	// sources are the parts of the workflows that decide the value.
	sources []*document.Node
	// references are those of an expression, and of those that it is made from.
	references []string
}

const (
	firstHole = 0xF0000
	// holeCost keeps the holes within the private-use characters.
	holeCost = maxWork / 0xFFFE
)

func (r *reading) newHole(h hole, at text) text {
	if !r.spend(holeCost) {
		return at.slice(0, 0)
	}
	r.holes = append(r.holes, h)
	return at.standingFor(string(rune(firstHole + len(r.holes) - 1)))
}

func (r *reading) holeFor(char rune) *hole {
	if i := int(char - firstHole); 0 <= i && i < len(r.holes) {
		return &r.holes[i]
	}
	return nil
}

func (r *reading) holesIn(s string) []*hole {
	return collect.Where(collect.Map([]rune(s), r.holeFor), func(h *hole) bool { return h != nil })
}

// fill replaces each hole of a string.
func (r *reading) fill(s string, with func(*hole) string) string {
	var filled strings.Builder
	for _, char := range s {
		if h := r.holeFor(char); h != nil {
			filled.WriteString(with(h))
		} else {
			filled.WriteRune(char)
		}
	}
	return filled.String()
}

// shown returns a string as the workflow spells it.
func (r *reading) shown(s string) string { return r.fill(s, func(h *hole) string { return h.shown }) }

var notInWord = lazy.Regexp(`[^\w.-]+`)

// opaque is shown for a rule. Each hole becomes a word such as %github.repository%, which a shell takes as it is.
func (r *reading) opaque(s string) string {
	return r.fill(s, func(h *hole) string {
		return "%" + notInWord().ReplaceAllString(strings.Trim(h.shown, `${} "`), "_") + "%"
	})
}

// pinned is shown, with a digest of what fills the holes. An approval of it ends when that changes.
func (r *reading) pinned(s string) string {
	return pin(r.shown(s), collect.Flat(r.holesIn(s), func(h *hole) []*document.Node { return h.sources }))
}

func pin(value string, sources []*document.Node) string {
	if len(sources) == 0 {
		return value
	}
	return value + " from " + digest.Value(document.ListOf(sources...))
}

// essence returns what a step does, without its name and the version of its action.
func essence(step *document.Node) *document.Node {
	rest := step.Without(func(m document.Member) bool { return !wordlist.Has("run with env if continue-on-error", m.Key.Text) })
	action, _, _ := strings.Cut(step.Get("uses").Str(), "@")
	rest.Members = append(rest.Members, document.Field("uses", document.Plain(action)))
	return rest
}

// expand returns a scalar with the expressions replaced whose values the workflows give, and a hole for each other one.
func (w written) expand() text { return w.expandWithin(document.MaxDepth) }

func (w written) expandWithin(depth int) text {
	const expansionCost = 100
	if !w.spend(expansionCost + len(w.Value.Text)) {
		return textOf(w.doc, &document.Node{})
	}
	raw := textOf(w.doc, w.Value)
	var pieces []text
	done := 0
	for _, found := range expression.In(raw.s) {
		at := raw.slice(found.Start, found.End)
		value, known := w.resolve(found.Expression, at, depth)
		if !known {
			value = w.newHole(w.holeOf(found.Expression), at)
		}
		pieces, done = append(pieces, raw.slice(done, found.Start), value), found.End
	}
	return join(append(pieces, raw.from(done)), "")
}

// resolve returns the value of a reference, or the first of several that is not empty.
func (s *scope) resolve(e expression.Expression, at text, depth int) (value text, known bool) {
	choices := e.Choices()
	for i, choice := range choices {
		value = at.spelling(choice.Literal)
		if choice.Path != "" {
			given, found := s.lookUp(choice.Path)
			if !found || depth == 0 || given.Value.IsContainer() {
				return value, false
			}
			if given.Value != nil {
				value = given.expandWithin(depth - 1)
			}
		}
		// What is only holes may turn out empty, and a boolean or a number may count as false.
		if sure := s.fill(value.s, func(*hole) string { return "" }); i < len(choices)-1 && value.s != "" && (sure == "" || sure == "false" || sure == "0") {
			return value, false
		}
		if value.s != "" {
			break
		}
	}
	return value, choices != nil
}

func (s *scope) holeOf(e expression.Expression) hole {
	h := hole{shown: e.String(), plain: e.IsTest()}
	if choices := e.Choices(); choices != nil {
		h.plain = !slices.ContainsFunc(choices, func(choice expression.Choice) bool { return !s.isPlain(choice) })
	}
	t := tracer{seen: map[*document.Node]bool{}}
	t.trace(s, e)
	if h.references = t.references; !h.plain {
		h.sources = t.sources
	}
	return h
}

func (s *scope) isPlain(choice expression.Choice) bool {
	if choice.Path == "" {
		return strings.Trim(choice.Literal, "0123456789") == ""
	}
	if name, isInput := inputName(choice.Path); isInput {
		declared := s.declaredInput(name)
		isText := func(input *document.Node) bool { return !wordlist.Has("number boolean", input.Get("type").Str()) }
		return s.job.Key != nil && len(declared) > 0 && !slices.ContainsFunc(declared, isText)
	}
	if strings.Contains(choice.Path, "client_payload") {
		return false
	}
	return table().Plain.match(choice.Path)
}

func inputName(reference string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(reference, "github.event."), "inputs.")
}

// tracer collects what decides the value of an expression.
type tracer struct {
	sources    []*document.Node
	references []string
	seen       map[*document.Node]bool
}

func (t *tracer) trace(s *scope, e expression.Expression) {
	for _, reference := range e.References() {
		if given, found := s.lookUp(reference); found {
			t.add(given.scope, given.Value)
			continue
		}
		t.references = append(t.references, reference)
		parts := append(strings.Split(strings.TrimPrefix(reference, "github.event."), "."), "", "", "")
		switch context, name := parts[0], parts[1]; context {
		case "env":
			if variable, found := s.variable(name); found {
				t.add(variable.scope, variable.Value)
			}
			t.addSteps(s, s.stepsSetting(name)...)
		case "inputs":
			for _, declared := range s.declaredInput(name) {
				t.add(s, declared.Get("default"), declared.Get("options"))
			}
		case "matrix":
			matrix := s.inJob().job.Value.Get("strategy", "matrix")
			if !matrix.IsContainer() || name == "" {
				t.add(s.inJob(), matrix)
			}
			for _, holder := range append([]*document.Node{matrix}, matrix.Get("include").Elements()...) {
				t.add(s.inJob(), memberOf(holder, name).Value)
			}
		case "steps":
			t.addSteps(s, s.stepNamed(name))
		case "needs":
			if job := s.afterJob(name); job != nil {
				t.add(job, memberOf(job.job.Value.Get("outputs"), parts[3]).Value)
			}
		}
	}
}

func (t *tracer) add(s *scope, nodes ...*document.Node) {
	for _, node := range nodes {
		if node == nil || t.seen[node] || !s.spend(1) {
			continue
		}
		t.seen[node], t.sources = true, append(t.sources, node)
		node.EachString(false, func(scalar *document.Node) {
			for _, found := range expression.In(scalar.Text) {
				t.trace(s, found.Expression)
			}
		})
	}
}

// addSteps leaves the steps' own references out: a secret that a step uses is not thereby its output.
func (t *tracer) addSteps(s *scope, steps ...*document.Node) {
	references := t.references
	for _, step := range steps {
		if step != nil && !t.seen[step] {
			t.seen[step] = true
			t.add(s, essence(step))
		}
	}
	t.references = references
}
