package workflow

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// eventParts names the parts of each event's payload that others lack.
var eventParts = map[string]string{
	"issues": "issue label assignee", "issue_comment": "issue comment", "discussion": "discussion label", "discussion_comment": "discussion comment",
	"pull_request_target": "pull_request label number", "pull_request_review": "pull_request review",
	"pull_request_review_comment": "pull_request comment", "workflow_run": "workflow_run",
}

// isSender reports whether a reference names the user who caused the event.
func isSender(reference string) bool {
	return patterns{"github.actor", "github.triggering_actor", "github.event.*.user.login", "github.event.sender.login", "github.event.*.*actor.login"}.match(reference)
}

// payload returns a value of the github context.
func (t *trial) payload(path string) expression.Value {
	part, _, _ := strings.Cut(strings.TrimPrefix(path, "event."), ".")
	isOptional := strings.HasPrefix(path, "event.") && wordlist.Has("issue comment review discussion pull_request workflow_run label inputs", part)
	is := func(wanted ...string) bool { return patterns(wanted).match(path) }
	switch parts, isKnown := eventParts[t.name]; {
	case path == "event_name" && t.name != "workflow_call": // that one has its caller's
		return expression.Text(t.name)
	case isOptional && isKnown && !wordlist.Has(parts, part):
		return expression.Null
	case is("*.author_association"):
		return expression.Text(t.association)
	case isSender("github." + path):
		return t.loginValue()
	case is("repository", "repository_owner", "event.repository.*", "event.pull_request.base.repo.*"):
		return expression.Ours
	case !t.isOutsider():
	case path == "event.action" && t.action != "":
		return expression.Text(t.action)
	case path == "event.label.name":
		return expression.Text(t.label)
	case path == "event.workflow_run.event":
		return expression.Text(t.upstream)
	case is("actor_id", "event.sender.id", "event.*.user.id"):
		return expression.Theirs(unnamed)
	case t.name == "workflow_run" && !strings.HasPrefix(t.upstream, "pull_request"):
	case is("*.head.repo.fork", "*.head_repository.fork"):
		return expression.Bool(true)
	case is("*.head.repo.full_name", "*.head_repository.full_name", "*.head.repo.owner.login", "*.head_repository.owner.login", "*.head.repo.id", "*.head_repository.id"):
		return expression.Theirs(unnamed)
	// A fork's run lists no pull request, and its author can neither label nor merge one.
	case is("event.workflow_run.pull_requests.*", "event.pull_request.labels*", "event.pull_request.merged"):
		return expression.Null
	}
	return expression.Free
}

// unnamed is a login that no condition can hold.
const unnamed = "\x00"

func (t *trial) loginValue() expression.Value {
	if t.association == "OWNER" {
		return expression.Ours
	}
	return expression.Theirs(cmp.Or(t.login, unnamed))
}
