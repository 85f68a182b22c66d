package workflow

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// grant adds a setting that needs approval. The pointer holds until the next is added.
func (l *launch) grant(key, value string, at finding.Span, effect string) *agent.Item {
	item := agent.Grant(key, document.Field(key, document.Plain(value)), effect)
	item.Span = at
	l.file.Items = append(l.file.Items, item)
	return &l.file.Items[len(l.file.Items)-1]
}

func (l *launch) guard(key, value string, at finding.Span) *agent.Item {
	item := l.grant(key, value, at, "holds the agent back")
	item.Grants, item.Guards = false, true
	return item
}

// unjudged adds a grant that may bring rules of its own.
func (l *launch) unjudged(key, value string, at finding.Span, effect string) {
	l.grant(key, value, at, effect).Unjudged = true
}

// reviewHoles sends each hole to review that could add arguments. Where it stands for one, demands cannot be judged.
func (l *launch) reviewHoles(key string, in text, standsForArguments bool) {
	for offset, char := range in.s {
		if h := l.holeFor(char); h != nil && !h.plain && (standsForArguments || !h.quoted) {
			at := in.slice(offset, offset+len(string(char))).span()
			l.grant(key, pin(h.shown, h.sources), at, "is filled in when the workflow runs, and may add any arguments").Unjudged = standsForArguments
		}
	}
}

func (l *launch) readInputs() {
	l.given = map[string]text{}
	if l.action == "" {
		return
	}
	inputs := l.inputs().LiveFields()
	for _, input := range inputs {
		l.given[strings.ToLower(input.Key.Text)] = written{l.scope, input}.expand().trimmed()
	}
	for _, input := range inputs {
		if name := strings.ToLower(input.Key.Text); l.given[name].s != "" {
			l.record(l.client().Inputs, optionOf(name, input.Key.Span, l.given[name]))
		}
	}
}

// readVariables reads those that steer the client. Others are the prompt's business.
func (l *launch) readVariables() {
	steering := l.client().Variables
	isSteering := func(name string) bool { return steering.Named(name).Class != keys.Unknown }
	for _, variable := range l.variables() {
		if isSteering(variable.Key.Text) {
			l.record(steering, optionOf(variable.Key.Text, variable.Key.Span, variable.expand()))
		}
	}
	if l.command != nil {
		for _, assigned := range collect.Where(l.command.assignments, func(o option) bool { return isSteering(o.name) }) {
			l.record(steering, assigned)
		}
	}
}

// readPreparation pins the earlier steps that write the agent's own files.
func (l *launch) readPreparation() {
	steps := l.stepsMentioning(l.client().Prepares...)
	if len(steps) > 0 {
		l.unjudged("prepared-by", pin("a script", steps), l.at, "mentions the agent's settings before it starts, and may write any")
	}
}

// stepsMentioning returns the essence of each earlier script that holds one of some texts.
func (l *launch) stepsMentioning(texts ...string) []*document.Node {
	mentions := func(code string) bool {
		return slices.ContainsFunc(texts, func(wanted string) bool { return strings.Contains(code, wanted) })
	}
	steps := collect.Map(collect.Where(l.stepsBefore(), func(step *document.Node) bool { return mentions(codeOf(step)) }), essence)
	if l.command != nil && mentions(l.command.before) {
		steps = append(steps, document.Plain(l.command.before))
	}
	return steps
}

// record adds the items for an option, as a table classes it.
func (l *launch) record(known keys.Table, o option) keys.Class {
	g := known.Classify(keys.Path{o.name}, strings.TrimSpace(o.value()))
	if g.Class == keys.Harmless || g.Class == credential || g.Class == keys.Read {
		return g.Class
	}
	values := o.values
	if g.List {
		values = collect.Flat(values, entriesOf)
	}
	if g.Class == keys.Limits {
		l.file.Items = append(l.file.Items, keys.Limit(o.name, o.at))
	} else if len(o.values) == 0 {
		l.recordValue(g, o.name, "true", o.at)
	}
	for _, value := range values {
		if !g.Passes(value.s) {
			l.recordValue(g, o.name, value.s, value.span())
		}
	}
	return g.Class
}

// entriesOf splits a list, which may be spelled as JSON.
func entriesOf(list text) []text {
	if trimmed := list.trimmed().s; strings.HasPrefix(trimmed, "[") && strings.HasSuffix(trimmed, "]") {
		return list.split(`[],"` + "\n")
	}
	return list.split(",\n")
}

func (l *launch) recordValue(g keys.Group, key, value string, at finding.Span) {
	if g.Class == keys.Guards {
		l.guard(key, l.pinned(value), at)
		return
	}
	item := l.grant(key, l.pinned(value), at, g.Describe())
	item.Tier = g.Tier
	switch g.Class {
	case keys.Lifts:
		l.lift(item)
	case opens:
		item.Tier, item.StricterThan = tier.Write, []string{`"*"`}
		l.open(key, value)
	}
}

// lift rates an item under which any command runs.
func (l *launch) lift(item *agent.Item) {
	if l.command != nil && l.command.sandboxed {
		item.Tier, item.Effect, item.Unjudged = tier.Write, item.Effect+", inside the gh-aw sandbox", true
		return
	}
	item.Tier, item.Example = tier.Destructive, keys.AnyCommand
	l.lifted = new(*item)
	if l.agent == agentic {
		item.Unjudged, l.danger = true, proof{item.Effect, keys.AnyCommand}
	}
}

// open notes whom an input lets past the action's own check.
func (l *launch) open(key, users string) {
	if key == "allowed_non_write_users" && l.given["github_token"].s == "" {
		return // the action then ignores it
	}
	chance := expression.Never
	for _, h := range l.holesIn(users) {
		chance = max(chance, expression.Perhaps)
		if slices.ContainsFunc(h.references, isSender) {
			chance = expression.Surely
		}
	}
	if users == "*" {
		chance = expression.Surely
	}
	if chance > l.strangers {
		l.strangers, l.openedBy = chance, key+" is "+l.shown(users)
	}
}
