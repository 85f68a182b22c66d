package workflow

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// event is a trigger of a workflow.
type event struct {
	name    string
	at      finding.Span
	options *document.Node
}

// strangerEvents are those that anyone can cause, and whose runs get the repository's secrets.
const strangerEvents = "issues issue_comment discussion discussion_comment pull_request_target workflow_run"

func eventsOf(doc *document.Document) []event {
	on := doc.Root.Get("on")
	if !on.Is(document.Object) {
		return collect.Map(on.Listed(), func(name *document.Node) event { return event{name: name.Text, at: name.Span} })
	}
	return collect.Flat(on.LiveFields(), func(trigger document.Member) []event {
		if wordlist.Has("command slash_command", trigger.Key.Text) { // gh-aw's name for a mention
			return []event{{name: "issues", at: trigger.Key.Span}, {name: "issue_comment", at: trigger.Key.Span}}
		}
		return []event{{trigger.Key.Text, trigger.Key.Span, trigger.Value}}
	})
}

// occasion is one way in which an event comes about.
type occasion struct {
	event
	// action is the event's type, and label the label that it adds. Either is empty where it may be any.
	action, label string
	// upstream is the event of the run that a workflow_run follows.
	upstream string
}

// maintainerActions are the types of event that need more than read access.
const maintainerActions = `labeled unlabeled assigned unassigned milestoned demilestoned pinned unpinned locked unlocked transferred
	typed untyped category_changed review_requested review_request_removed enqueued dequeued auto_merge_enabled auto_merge_disabled`

// occasions returns those that someone without write access can cause.
func (r *reading) occasions(e event) []occasion {
	if e.name == "workflow_run" {
		return collect.Map(r.upstreamOf(e), func(upstream string) occasion { return occasion{event: e, upstream: upstream} })
	}
	types := collect.Map(e.options.Get("types").Listed(), (*document.Node).Str)
	switch {
	case len(types) > 0:
	case e.name == "pull_request_target":
		types = []string{"opened", "synchronize", "reopened"}
	case e.name == "issues":
		types = []string{"opened", "edited", "closed", "reopened", "labeled"}
	default:
		types = []string{"created", "edited"}
	}
	return collect.Flat(types, func(action string) []occasion {
		switch {
		case action == "labeled" && e.name == "issues":
			return collect.Map(r.formLabels(), func(label string) occasion { return occasion{event: e, action: action, label: label} })
		case wordlist.Has(maintainerActions, action):
			return nil
		}
		return []occasion{{event: e, action: action}}
	})
}

// upstreamOf returns the events by which a stranger starts the runs that a workflow_run follows.
func (r *reading) upstreamOf(e event) []string {
	var upstream []string
	for _, wanted := range e.options.Get("workflows").Listed() {
		named := collect.Where(r.workflows, func(name string) bool {
			other := r.load(name)
			return other.parsed() != nil && (name == wanted.Text || patterns{strings.ToLower(wanted.Text)}.match(strings.ToLower(other.title)))
		})
		if len(named) == 0 {
			upstream = append(upstream, "pull_request") // a pull request can add a workflow of that name
		}
		for _, name := range named {
			upstream = append(upstream, r.load(name).events...)
		}
	}
	if e.options.Get("workflows") == nil {
		upstream = []string{"pull_request"}
	}
	return collect.Where(collect.Unique(upstream), func(name string) bool { return wordlist.Has(strangerEvents+" pull_request", name) })
}

// readFormLabels returns the labels that an issue gets from the form or template that its author picks.
func (r *library) readFormLabels() []string {
	var labels []string
	for _, name := range r.source.Files.Under(".github/ISSUE_TEMPLATE") {
		form := r.load(name)
		var doc *document.Document
		if isYAML(name) {
			doc = form.parsed().Open()
		} else if matter, err := frontmatter.Parse(name, form.data); err == nil {
			doc = matter.Document
		}
		if doc == nil {
			continue
		}
		for _, list := range doc.Root.Get("labels").Listed() {
			labels = append(labels, collect.Map(strings.Split(list.Text, ","), strings.TrimSpace)...)
		}
	}
	return slices.DeleteFunc(collect.Unique(labels), func(label string) bool { return label == "" })
}
