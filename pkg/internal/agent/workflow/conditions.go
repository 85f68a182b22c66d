package workflow

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// sender is someone who causes an event.
type sender struct {
	// association is GitHub's author_association.
	association string
	// login is empty for one that no condition names.
	login string
}

func (s sender) isOutsider() bool { return !wordlist.Has("OWNER MEMBER COLLABORATOR", s.association) }

// trial evaluates the conditions on the way to a step, for one sender on one occasion.
type trial struct {
	sender
	occasion
	// jobs remembers the chance that each job runs.
	jobs map[*document.Node]expression.Chance
	// checks are the steps on which a chance of Perhaps depends.
	checks []*document.Node
	// literals are the strings of the conditions that were evaluated.
	literals []string
	depth    int
}

// reaches returns the chance that the sender gets a step to run.
func (t *trial) reaches(s *scope) expression.Chance {
	chance := expression.Surely
	for _, outer := range s.chain() {
		if outer.step != nil {
			chance = min(chance, t.holds(outer, outer.step.Get("if")), t.passesChecks(outer.earlier))
		}
		if outer.job.Key != nil {
			chance = min(chance, t.runs(outer))
		}
	}
	return chance
}

func (t *trial) holds(s *scope, condition *document.Node) expression.Chance {
	if condition == nil || condition.Is(document.Null) {
		return expression.Surely
	}
	return t.evaluate(s, expression.Condition(condition.Text)).True
}

func (t *trial) runs(s *scope) expression.Chance {
	job := s.job.Value
	if chance, known := t.jobs[job]; known {
		return chance
	}
	t.jobs[job] = expression.Surely // in a cycle, nothing counts as a gate
	chance := t.holds(s, job.Get("if"))
	if !expression.Condition(job.Get("if").Str()).OutlivesSkips() {
		for _, needed := range s.needed() {
			chance = min(chance, t.runs(needed), t.passesChecks(needed.earlier))
		}
	}
	t.jobs[job] = chance
	return chance
}

var (
	checksAccess = lazy.Regexp(`(?i)getCollaboratorPermissionLevel|checkCollaborator|checkMembership|getMembership|/collaborators/|/members(hips)?/|` +
		`author_association|user-permission|actor-permission|teams?-member|has-permission`)
	canFail     = lazy.Regexp(`exit [1-9]|setFailed|throw |"require"`)
	concernsWho = lazy.Regexp(`(?i)actor|login|user\b|sender|author|permission|collaborator|member|allow|trust`)
)

// passesChecks is Perhaps where one of steps seems to fail for a sender without access.
func (t *trial) passesChecks(steps []*document.Node) expression.Chance {
	chance := expression.Surely
	for _, step := range steps {
		if does := essence(step); t.isOutsider() && checksAccess().MatchString(does.Canonical()) && canFail().MatchString(does.Canonical()) {
			chance, t.checks = expression.Perhaps, append(t.checks, step)
		}
	}
	return chance
}

func (t *trial) evaluate(s *scope, e expression.Expression) expression.Value {
	const deepest = 16
	if t.depth >= deepest || !s.spend(1+len(e.Text)/100) {
		return expression.Free
	}
	t.depth++
	defer func() { t.depth-- }()
	t.literals = append(t.literals, e.Literals()...)
	return e.Evaluate(func(reference string) expression.Value { return t.valueOf(s, reference) })
}

// scalar returns the value of an input, a variable or an output.
func (t *trial) scalar(s *scope, node *document.Node) expression.Value {
	if node == nil {
		return expression.Null
	}
	if whole, isWhole := expression.Whole(node.Text); isWhole {
		return t.evaluate(s, whole)
	}
	if len(expression.In(node.Text)) > 0 {
		return expression.Free
	}
	t.literals = append(t.literals, node.Text)
	return expression.Scalar(node)
}

func (t *trial) valueOf(s *scope, reference string) expression.Value {
	parts := append(strings.Split(reference, "."), "", "", "")
	if given, found := s.lookUp(reference); found && parts[0] == "env" {
		return t.scalar(given.scope, given.Value).AsText()
	} else if found {
		return t.scalar(given.scope, given.Value)
	}
	switch parts[0] {
	case "github":
		return t.payload(strings.TrimPrefix(reference, "github."))
	case "vars", "secrets":
		return expression.Ours
	case "env":
		return t.computedBy(s.stepsSetting(parts[1])...)
	case "steps":
		return t.outputOf(s, s.stepNamed(parts[1]), parts[3])
	case "needs":
		job := s.afterJob(parts[1])
		switch {
		case job == nil:
		case t.runs(job) == expression.Never && parts[2] == "result":
			return expression.Text("skipped")
		case t.runs(job) == expression.Never:
			return expression.Text("")
		case parts[2] == "result" && min(t.runs(job), t.passesChecks(job.earlier)) == expression.Perhaps:
			return expression.Computed
		case parts[2] == "outputs" && job.job.Value.Get("uses") != nil:
			return t.computedBy(job.job.Value)
		case parts[2] == "outputs":
			return t.scalar(job, memberOf(job.job.Value.Get("outputs"), parts[3]).Value).AsText()
		}
	}
	return expression.Free
}

func (t *trial) computedBy(steps ...*document.Node) expression.Value {
	if len(steps) == 0 || !t.isOutsider() {
		return expression.Free
	}
	t.checks = append(t.checks, steps...)
	return expression.Computed
}

func (t *trial) outputOf(s *scope, step *document.Node, name string) expression.Value {
	if step == nil {
		return expression.Free
	}
	code := codeOf(step)
	// Gemini's stock dispatcher sends a new issue to triage, before it looks at any text.
	newIssue, firstText := strings.Index(code, "'issues.opened'"), strings.Index(code, ".startsWith(")
	if name == "command" && t.name == "issues" && 0 <= newIssue && newIssue < firstText && strings.Contains(code, "'triage'") {
		return expression.Text("triage")
	}
	if name != "" && t.holds(s, step.Get("if")) == expression.Never {
		return expression.Text("")
	}
	value := t.computedBy(step)
	// A test that a step found something is no gate, unless the step looks at who is asking.
	if value == expression.Computed && code != "" && !concernsWho().MatchString(essence(step).Canonical()) {
		return expression.Filled
	}
	return value
}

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
	case path == "event_name":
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
