package workflow

import (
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
			chance = min(chance, t.holds(outer, outer.step.Get("if")), t.passesChecks(outer))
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
			chance = min(chance, t.runs(needed), t.passesChecks(needed))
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

// passesChecks is Perhaps where an earlier step seems to fail for a sender without access.
func (t *trial) passesChecks(s *scope) expression.Chance {
	chance := expression.Surely
	for _, step := range s.earlier {
		if _, known := s.isCheck[step.Span]; !known {
			does := essence(step).Canonical()
			s.isCheck[step.Span] = canFail().MatchString(does) && checksAccess().MatchString(does)
		}
		if s.spend(1) && s.isCheck[step.Span] && t.isOutsider() {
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
		case parts[2] == "result" && min(t.runs(job), t.passesChecks(job)) == expression.Perhaps:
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
