// Package workflow reads the agents that GitHub workflows start.
//
// It walks each workflow through the local actions and workflows that it calls (scope.go), and finds the
// steps that start an agent (launch.go, run.go). Each becomes a configuration named JOB/AGENT. That holds
// what the step gives the agent, what its job does (job.go), and who can start it (audience.go).
// What each input and flag means is data, in policies/workflow-agents.yml.
package workflow

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	descriptorName = "workflow"
	folder         = ".github/workflows"
)

// Descriptor stands for the workflows. Each configuration in one names its own agent.
var Descriptor = &agent.Descriptor{
	Name: descriptorName, Reader: Reader{}, StartsClients: true,
	Recognise: func(file agent.Loose) string {
		if file.HasLine("jobs:") {
			return folder + "/workflow.yml"
		}
		return ""
	},
}

// Reader reads the workflows at the root, which are the only ones that GitHub runs.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(name string) bool {
	dir, base := path.Split(name)
	return strings.EqualFold(dir, folder+"/") && (isYAML(base) || strings.EqualFold(path.Ext(base), ".md"))
}

func isYAML(name string) bool { return wordlist.Has(".yml .yaml", strings.ToLower(path.Ext(name))) }

// Read implements agent.Reader. A workflow that starts no agent gets no File.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	all := newLibrary(source)
	started := sessions{alike: map[string]*agent.File{}, count: map[string]int{}}
	var tooLarge []string
	// Each workflow is done with before the next is walked, so that their trees do not add up.
	take := func(r *reading) {
		for i, l := range r.launches {
			started.add(l)
			r.launches[i] = nil
		}
		if r.work < 0 {
			tooLarge = append(tooLarge, r.root)
		}
	}
	all.walkAll(take)
	for _, name := range collect.Where(paths, func(name string) bool { return !isYAML(name) }) {
		r := all.newReading(name)
		r.launches = r.agenticSource(name)
		take(r)
	}
	inFile := collect.Groups(started.finish(), func(file *agent.File) string { return file.Path })
	for _, name := range tooLarge {
		all.load(name).defect = &document.Error{Span: document.Start(name), Message: "its calls and expressions expand beyond the limit", Limit: true}
	}
	var files []*agent.File
	for _, name := range paths {
		if defect := all.load(name).defect; defect != nil {
			inFile[name] = []*agent.File{{Path: name, Agent: descriptorName}}
			inFile[name][0].Reject(defect, "the agents that it starts cannot be checked")
		} else if len(inFile[name]) > 0 {
			inFile[name][0].ReportRepeated(all.load(name).repeated)
		}
		files = append(files, inFile[name]...)
	}
	for _, file := range files {
		file.Dir, file.Session, file.Since = ".", true, format.V2
	}
	return files
}

// maxWork bounds the steps, expressions and bytes of one reading, since calls and variables can multiply them.
const maxWork = 4 << 20

// reading is one workflow that an event starts, with all that it calls.
type reading struct {
	*library
	root     string
	launches []*launch
	holes    []hole
	work     int
}

func (r *library) newReading(root string) *reading {
	return &reading{library: r, root: root, work: maxWork}
}

// spend reports whether the work may go on.
func (r *reading) spend(amount int) bool {
	r.work -= amount
	return r.work >= 0
}

// walkAll hands each workflow to take, with its launches.
// A reusable workflow is read as its callers call it, and by itself only if none does.
func (r *library) walkAll(take func(*reading)) {
	callsLocal := func(name string) bool { return bytes.Contains(r.load(name).data, []byte("./")) }
	anyCallable := sync.OnceValue(func() bool { return slices.ContainsFunc(r.source.Files.Paths(), r.isCallableAgent) })
	matters := func(name string) bool {
		return (r.load(name).mentions || callsLocal(name) && anyCallable()) && r.load(name).parsed() != nil
	}
	hasEvents := func(name string) bool {
		return slices.ContainsFunc(r.load(name).events, func(event string) bool { return event != "workflow_call" })
	}
	started := collect.Groups(collect.Where(r.workflows, matters), hasEvents)
	for _, name := range slices.Concat(started[true], started[false]) {
		if !r.called[name] || hasEvents(name) {
			walked := r.newReading(name)
			walked.walkWorkflow(r.load(name).doc.Open(), nil)
			take(walked)
		}
	}
}
