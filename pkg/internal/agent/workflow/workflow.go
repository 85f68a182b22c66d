// Package workflow reads the agents that GitHub workflows start.
//
// It walks each workflow through the local actions and workflows that it calls (scope.go), and finds the
// steps that start an agent (launch.go, run.go). Each becomes a configuration named JOB/AGENT. That holds
// what the step gives the agent, what its job does (job.go), and who can start it (audience.go).
// What each input and flag means is data, in policies/workflow-agents.yml.
package workflow

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	descriptorName = "workflow"
	folder         = ".github/workflows"
)

// Descriptor stands for the workflows. Each configuration in one names its own agent.
var Descriptor = &agent.Descriptor{Name: descriptorName, Reader: Reader{}, StartsClients: true}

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
	r := &reading{source: source, loaded: map[string]*loaded{}, called: map[string]bool{}, work: maxWork}
	r.formLabels = sync.OnceValue(r.readFormLabels)
	r.workflows = collect.Where(source.Files.Paths(), func(name string) bool { return Reader{}.Owns(name) && isYAML(name) })
	r.walkAll()
	inFile := collect.Groups(r.launches, func(l *launch) string { return l.inJob().doc.Path })
	var files []*agent.File
	for _, name := range paths {
		if !isYAML(name) {
			inFile[name] = r.agenticSource(name)
		}
		files = append(files, r.filesOf(name, inFile[name])...)
	}
	for _, file := range files {
		file.Dir, file.Session, file.Since = ".", true, format.V2
	}
	return files
}

// maxWork bounds the steps, expressions and bytes that one run visits, since calls and variables can multiply them.
const maxWork = 4 << 20

// reading is one run over a repository's workflows.
type reading struct {
	source    agent.Source
	workflows []string
	loaded    map[string]*loaded
	// called marks the workflows that another one calls.
	called     map[string]bool
	launches   []*launch
	holes      []hole
	formLabels func() []string
	work       int
}

// spend reports whether the work may go on.
func (r *reading) spend(amount int) bool {
	r.work -= amount
	return r.work >= 0
}

// loaded is a workflow or an action. It is parsed only if it matters.
type loaded struct {
	name string
	data []byte
	doc  *document.Document
	err  error
	// mentions marks a file that holds an agent's name, or an escape that could spell one.
	mentions bool
	// defect is why the agents that a workflow starts are not known.
	defect error
}

var (
	escapedText = lazy.Regexp(`\\[xuU][[:xdigit:]]{2}|[\w/-]\\\r?\n`)
	// startsAgent judges a text that cannot be parsed.
	startsAgent = lazy.Regexp(`(?im)claude-code(-base)?-action|codex-action|run-gemini-cli|opencode/github|gh-aw-metadata|` +
		`\b(claude(-code)?|codex|gemini(-cli)?|copilot|cursor-agent|opencode)(@\S+)?[ \t]+(--?[a-z]|exec\b|run\b|[\\` + "`" + `]\r?$)`)
)

func (r *reading) load(name string) *loaded {
	if r.loaded[name] != nil {
		return r.loaded[name]
	}
	file := &loaded{name: name}
	r.loaded[name] = file
	file.data, file.err = r.source.Files.Read(name)
	// GitHub follows no link out of the repository.
	if _, isOpaque := errors.AsType[*snapshot.OpaqueError](file.err); !isOpaque && !errors.Is(file.err, fs.ErrNotExist) {
		file.defect = file.err
	}
	file.mentions = mentionsAgent(file.data) || bytes.IndexByte(file.data, '\\') >= 0 && escapedText().Match(file.data)
	return file
}

// asASCII lets a name be found in UTF-16 too, so that the file is refused and not passed over.
func asASCII(data []byte) []byte { return bytes.ReplaceAll(data, []byte{0}, nil) }

func mentionsAgent(data []byte) bool {
	lower := bytes.ToLower(asASCII(data))
	names := []string{"claude", "codex", "gemini", "copilot", "cursor", "opencode", "gh-aw"}
	return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(lower, []byte(name)) })
}

// parsed returns nil for a file that is missing or broken.
func (l *loaded) parsed() *document.Document {
	if l.doc == nil && l.err == nil {
		if l.doc, l.err = document.ParseYAML(l.name, l.data); l.err != nil && startsAgent().Match(asASCII(l.data)) {
			l.defect = l.err
		}
	}
	return l.doc
}

// walkAll finds the launches. A reusable workflow is read as its callers call it, and by itself only if none does.
func (r *reading) walkAll() {
	callsLocal := func(name string) bool { return bytes.Contains(r.load(name).data, []byte("./")) }
	anyCallable := sync.OnceValue(func() bool { return slices.ContainsFunc(r.source.Files.Paths(), r.isCallableAgent) })
	matters := func(name string) bool {
		return (r.load(name).mentions || callsLocal(name) && anyCallable()) && r.load(name).parsed() != nil
	}
	onlyCalled := collect.Groups(collect.Where(r.workflows, matters), func(name string) bool {
		return !slices.ContainsFunc(eventsOf(r.load(name).doc), func(e event) bool { return e.name != "workflow_call" })
	})
	for _, name := range slices.Concat(onlyCalled[false], onlyCalled[true]) {
		if !r.called[name] || slices.Contains(onlyCalled[false], name) {
			r.walkWorkflow(r.load(name).doc, nil)
		}
	}
}

// isCallableAgent reports whether a file is an action or a reusable workflow that may start an agent.
func (r *reading) isCallableAgent(name string) bool {
	if base := path.Base(name); base == "action.yml" || base == "action.yaml" {
		return r.load(name).mentions
	}
	return Reader{}.Owns(name) && r.load(name).mentions && bytes.Contains(r.load(name).data, []byte("workflow_call"))
}

// filesOf returns the configurations of one workflow.
func (r *reading) filesOf(name string, launches []*launch) []*agent.File {
	files := configurations(launches)
	var defect error
	if file := r.loaded[name]; file != nil {
		defect = file.defect
		if r.work < 0 && file.doc != nil {
			defect = &document.Error{Span: document.Start(name), Message: "the workflows call each other or expand their expressions beyond the limit", Limit: true}
		}
	}
	if defect != nil {
		broken := &agent.File{Path: name, Agent: descriptorName}
		broken.Reject(defect, "the agents that it starts cannot be checked")
		return []*agent.File{broken}
	}
	if len(files) > 0 {
		files[0].ReportRepeated(files[0].Document)
	}
	return files
}
