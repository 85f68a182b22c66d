package workflow

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// library holds a repository's workflows and actions.
type library struct {
	source    agent.Source
	workflows []string
	loaded    map[string]*loaded
	// called marks the workflows that another one calls.
	called     map[string]bool
	formLabels func() []string
	// isCheck remembers which steps seem to refuse a sender without access.
	isCheck map[finding.Span]bool
}

func newLibrary(source agent.Source) *library {
	r := &library{source: source, loaded: map[string]*loaded{}, called: map[string]bool{}, isCheck: map[finding.Span]bool{}}
	r.formLabels = sync.OnceValue(r.readFormLabels)
	r.workflows = collect.Where(source.Files.Paths(), func(name string) bool { return Reader{}.Owns(name) && isYAML(name) })
	return r
}

// loaded is a workflow or an action. It is parsed only if it matters.
type loaded struct {
	name string
	data []byte
	doc  *document.Kept
	err  error
	// title, events and repeated are taken from the tree, so that asking for them never parses it again.
	title    string
	events   []string
	repeated []*document.Node
	// asCallee holds on to the tree of a file that is called, as that can happen any number of times.
	asCallee *document.Document
	// mentions marks a file that holds an agent's name, or an escape that could spell one.
	mentions bool
	// defect is why the agents that a workflow starts are not known.
	defect error
}

var (
	// startsAgent judges a text that cannot be parsed.
	startsAgent = lazy.Regexp(`(?im)claude-code(-base)?-action|codex-action|run-gemini-cli|opencode/github|gh-aw-metadata|` +
		`\b(claude(-code)?|codex|gemini(-cli)?|copilot|cursor-agent|opencode)(@\S+)?[ \t]+(--?[a-z]|exec\b|run\b|[\\` + "`" + `]\r?$)`)
)

func (r *library) load(name string) *loaded {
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
	file.mentions = mentionsAgent(file.data) || hasEscape(file.data)
	return file
}

// asASCII lets a name be found in UTF-16 too, so that the file is refused and not passed over.
func asASCII(data []byte) []byte {
	if bytes.IndexByte(data, 0) < 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}

// hasEscape finds a \x or \u, or a line that goes on in the middle of a word.
func hasEscape(data []byte) bool {
	for {
		before, after, found := bytes.Cut(data, []byte(`\`))
		if !found || len(after) == 0 {
			return false
		}
		inWord := len(before) > 0 && before[len(before)-1] > ' '
		if strings.IndexByte("xuU", after[0]) >= 0 || inWord && (after[0] == '\n' || after[0] == '\r') {
			return true
		}
		data = after
	}
}

// mentionsAgent takes one pass and no memory, as every workflow goes through it.
func mentionsAgent(data []byte) bool {
	const lowerCase = 0x20
	data = asASCII(data)
	for i := 0; i+1 < len(data); i++ {
		if first := data[i] | lowerCase; first != 'c' && first != 'g' && first != 'o' {
			continue
		}
		for _, name := range [...]string{"claude", "codex", "copilot", "cursor", "gemini", "gh-aw", "opencode"} {
			if data[i+1]|lowerCase == name[1] && i+len(name) <= len(data) && strings.EqualFold(string(data[i:i+len(name)]), name) {
				return true
			}
		}
	}
	return false
}

// parsed returns nil for a file that is missing or broken.
func (l *loaded) parsed() *document.Kept {
	if l.doc != nil || l.err != nil {
		return l.doc
	}
	doc, err := document.ParseYAML(l.name, l.data)
	if l.err = err; err != nil {
		if startsAgent().Match(asASCII(l.data)) {
			l.defect = err
		}
		return nil
	}
	l.title, l.repeated = doc.Root.Get("name").Str(), doc.Repeated
	l.events = collect.Map(eventsOf(doc), func(e event) string { return e.name })
	l.doc = doc.Keep()
	return l.doc
}

// isCallableAgent reports whether a file is an action or a reusable workflow that may start an agent.
func (r *library) isCallableAgent(name string) bool {
	if base := path.Base(name); base == "action.yml" || base == "action.yaml" {
		return r.load(name).mentions
	}
	return Reader{}.Owns(name) && r.load(name).mentions && bytes.Contains(r.load(name).data, []byte("workflow_call"))
}
