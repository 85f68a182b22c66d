package workflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// scope is a job or a step, with the calls that lead to it.
type scope struct {
	*reading
	// doc is a workflow or a composite action.
	doc *document.Document
	// job has no Key in an action.
	job document.Member
	// step is nil for a job as a whole. earlier holds the steps before it.
	step    *document.Node
	earlier []*document.Node
	caller  *scope
}

// written is a value of a workflow, with the scope in which its expressions are read.
type written struct {
	*scope
	document.Member
}

// memberOf finds a key as GitHub finds an input or an ID: in any letter case.
func memberOf(object *document.Node, key string) document.Member {
	member, _ := collect.First(object.LiveFields(), func(m document.Member) bool { return strings.EqualFold(m.Key.Text, key) })
	return member
}

func (r *reading) walkWorkflow(doc *document.Document, caller *scope) {
	before := len(r.launches)
	for _, job := range doc.Root.Get("jobs").LiveFields() {
		s := &scope{reading: r, doc: doc, job: job, caller: caller}
		if callee := s.follow(job.Value.Get("uses").Str()); callee != nil {
			r.called[callee.Path] = true
			r.walkWorkflow(callee, s)
		}
		s.walkSteps(job.Value.Get("steps").Elements())
	}
	// What a lock file grants is gated even where its engine is not one that we know.
	if job := doc.Root.Get("jobs").Member("agent"); len(r.launches) == before && job.Key != nil && isLockFile(doc) {
		s := &scope{reading: r, doc: doc, job: job, caller: caller}
		r.launches = append(r.launches, &launch{scope: s, agent: agentic, at: job.Key.Span})
	}
}

func (s *scope) walkSteps(steps []*document.Node) {
	for i, step := range steps {
		if !s.spend(1) {
			return
		}
		at := *s
		at.step, at.earlier = step, steps[:i]
		uses := strings.TrimSpace(step.Get("uses").Str())
		for _, base := range []string{"/action.yml", "/action.yaml"} {
			if action := at.follow(uses + base); action != nil {
				inner := &scope{reading: s.reading, doc: action, caller: &at}
				inner.walkSteps(action.Root.Get("runs", "steps").Elements())
			}
		}
		s.launches = append(s.launches, append(at.actionLaunch(), at.runLaunches()...)...)
	}
}

// follow returns the local file that a "uses" names, unless the call would close a cycle.
func (s *scope) follow(uses string) *document.Document {
	const callCost = 100
	if !strings.HasPrefix(uses, "./") || !s.spend(callCost) {
		return nil
	}
	callee := s.load(path.Clean(uses))
	if slices.ContainsFunc(s.chain(), func(outer *scope) bool { return outer.doc.Path == callee.name }) {
		return nil
	}
	callee.asCallee = callee.parsed().Open()
	if s.step != nil { // a workflow answers for the actions that it calls
		workflow := s.load(s.inJob().doc.Path)
		workflow.defect = cmp.Or(workflow.defect, callee.defect)
	}
	return callee.asCallee
}

// chain returns s and the scopes that call it, the innermost first.
func (s *scope) chain() []*scope {
	var chain []*scope
	for ; s != nil; s = s.caller {
		chain = append(chain, s)
	}
	return chain
}

// onRunner is chain up to the job that holds the step.
func (s *scope) onRunner() []*scope {
	chain := s.chain()
	return chain[:1+slices.IndexFunc(chain, func(outer *scope) bool { return outer.job.Key != nil })]
}

// inJob returns the scope in the workflow, for a step that may be in an action.
func (s *scope) inJob() *scope {
	chain := s.onRunner()
	return chain[len(chain)-1]
}

// outermost returns the workflow that an event starts.
func (s *scope) outermost() *document.Document {
	chain := s.chain()
	return chain[len(chain)-1].doc
}

// stepsBefore returns the steps that have run on the same machine.
func (s *scope) stepsBefore() []*document.Node {
	return collect.Flat(s.onRunner(), func(outer *scope) []*document.Node { return outer.earlier })
}

// inputs returns what the step or job passes on.
func (s *scope) inputs() *document.Node { return cmp.Or(s.step, s.job.Value).Get("with") }

// variables returns the step's environment. Of two with one name, the first counts.
func (s *scope) variables() []written {
	var all []written
	for _, outer := range s.onRunner() {
		stepless := *outer // a step's variable cannot refer to itself
		stepless.step = nil
		for _, holder := range []*document.Node{outer.step, outer.job.Value, outer.doc.Root} {
			for _, member := range holder.Get("env").LiveFields() {
				all = append(all, written{&stepless, member})
			}
		}
	}
	s.spend(len(all))
	return collect.UniqueBy(all, func(variable written) string { return variable.Key.Text })
}

func (s *scope) variable(name string) (written, bool) {
	return collect.First(s.variables(), func(variable written) bool { return strings.EqualFold(variable.Key.Text, name) })
}

// stepsSetting returns the earlier steps that may set a variable for those after them.
func (s *scope) stepsSetting(name string) []*document.Node {
	return collect.Where(s.stepsBefore(), func(step *document.Node) bool {
		if !s.spend(1 + len(codeOf(step))/1000) {
			return false
		}
		code := strings.ToLower(codeOf(step))
		return strings.Contains(code, strings.ToLower(name)) && (strings.Contains(code, "github_env") || strings.Contains(code, "exportvariable"))
	})
}

// codeOf returns the script of a step.
func codeOf(step *document.Node) string {
	return step.Get("run").Str() + step.Get("with", "script").Str()
}

// declaredInput returns the declarations of one of the file's own inputs.
func (s *scope) declaredInput(name string) []*document.Node {
	root := s.doc.Root
	tables := []*document.Node{root.Get("inputs"), root.Get("on", "workflow_call", "inputs"), root.Get("on", "workflow_dispatch", "inputs")}
	declared := collect.Map(tables, func(table *document.Node) *document.Node { return memberOf(table, name).Value })
	return collect.Where(declared, func(node *document.Node) bool { return node != nil })
}

// lookUp returns what a reference stands for, where the workflows say. Its Value is nil for an input that is not given.
func (s *scope) lookUp(reference string) (written, bool) {
	context, name, _ := strings.Cut(reference, ".")
	switch {
	case context == "env":
		variable, found := s.variable(name)
		return variable, found && len(s.stepsSetting(name)) == 0
	case s.caller == nil:
	case context == "inputs":
		if given := memberOf(s.caller.inputs(), name); given.Key != nil {
			return written{s.caller, given}, true
		}
		declared := s.declaredInput(name)
		if len(declared) == 0 {
			return written{}, false
		}
		return written{s, declared[0].Member("default")}, true
	case context == "secrets" && s.job.Key != nil:
		given := memberOf(s.caller.job.Value.Get("secrets"), name)
		return written{s.caller, given}, given.Key != nil
	}
	return written{}, false
}

// stepNamed returns the earlier step with an ID, or nil.
func (s *scope) stepNamed(id string) *document.Node {
	step, _ := collect.First(s.earlier, func(step *document.Node) bool { return strings.EqualFold(step.Get("id").Str(), id) })
	return step
}

// afterJob returns the scope at the end of another job of the workflow, or nil.
func (s *scope) afterJob(id string) *scope {
	job := memberOf(s.doc.Root.Get("jobs"), id)
	if job.Key == nil {
		return nil
	}
	return &scope{reading: s.reading, doc: s.doc, job: job, earlier: job.Value.Get("steps").Elements(), caller: s.caller}
}

// needed returns the jobs that this one waits for.
func (s *scope) needed() []*scope {
	jobs := collect.Map(s.job.Value.Get("needs").Listed(), func(id *document.Node) *scope { return s.afterJob(id.Text) })
	return collect.Where(jobs, func(job *scope) bool { return job != nil })
}
