package claude

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Session is the client as a command line starts it, on a machine that has not trusted the project.
type Session struct {
	// Settings act as the user's own, and the later override the earlier. The last stands for the flags.
	Settings []*document.Node
	// Given are rules that the caller adds by itself. They act, and are not the file's own.
	Given []agent.Rule
	// GivenMode is the mode that the caller sets, unless the flags have one.
	GivenMode string
	// LoadsProject says that the project's settings are loaded. Only their guards act.
	LoadsProject bool
	// Prompt starts with a slash if it runs one of the project's commands.
	Prompt string

	config eval.Config
}

// Read adds the session's rules and items to file, and gives it a policy. It returns a file whose
// own rules are all that allow in the session, also those that are given or that the prompt's command brings.
func (s *Session) Read(source agent.Source, file *agent.File) *agent.File {
	var mode, sandbox *document.Node
	var directories []*document.Node
	for i, root := range s.Settings {
		if !readAsUser(source, file, root) {
			continue
		}
		if s.GivenMode == "" || i == len(s.Settings)-1 {
			mode = cmp.Or(root.Get("permissions", "defaultMode"), mode)
		}
		sandbox = cmp.Or(root.Get("sandbox"), sandbox)
		directories = append(directories, root.Get("permissions", "additionalDirectories").Elements()...)
	}
	s.config = eval.Config{FromUser: true, Mode: cmp.Or(mode.Str(), s.GivenMode), AdditionalDirectories: collect.Map(directories, (*document.Node).Str)}
	s.config.Rules = slices.Concat(file.Rules, s.Given)
	if s.LoadsProject {
		s.config.Rules = slices.Concat(s.config.Rules, projectGuards(source), commandRules(source, s.Prompt))
	}
	member := func(key string, value *document.Node) document.Member {
		return document.Member{Key: document.Plain(key), Value: value}
	}
	permissions := document.ObjectOf(member("defaultMode", mode), member("additionalDirectories", document.ListOf(directories...)))
	own := policy.New(s.config, file, source.Catalogue)
	own.Settings = document.ObjectOf(member("permissions", permissions), member("sandbox", sandbox))
	file.Policy = own
	return owning(source, file, s.config, collect.Where(s.config.Rules, agent.Rule.Allows))
}

// GivenAlone returns, after Read, a file whose own rules are the Given ones, placed at a span.
func (s *Session) GivenAlone(source agent.Source, file *agent.File, at finding.Span) *agent.File {
	given := collect.Where(s.Given, agent.Rule.Allows)
	for i := range given {
		given[i].Span = at
	}
	config := s.config
	config.Rules = append(slices.DeleteFunc(slices.Clone(config.Rules), agent.Rule.Allows), given...)
	return owning(source, file, config, given)
}

func owning(source agent.Source, like *agent.File, config eval.Config, rules []agent.Rule) *agent.File {
	file := &agent.File{Path: like.Path, Agent: like.Agent, Dir: like.Dir, Session: true, Rules: rules}
	file.Policy = policy.New(config, file, source.Catalogue)
	return file
}

// readAsUser adds one set of settings to file, and reports whether the client keeps them.
func readAsUser(source agent.Source, file *agent.File, root *document.Node) bool {
	r := newReading(source, file.Path, place{kind: settingsFile, dir: "."})
	doc := &document.Document{Text: file.Document.Text, Root: root}
	r.file.Session, r.file.Document = true, doc.Keep()
	r.readSettings(root)
	for _, item := range r.file.Items {
		item.Effect = strings.TrimSuffix(item.Effect, ", in clients that honour it here")
		file.Items = append(file.Items, item)
	}
	file.Rules, file.Problems = append(file.Rules, r.file.Rules...), append(file.Problems, r.file.Problems...)
	file.Broken = file.Broken || r.file.Broken
	return !r.file.Broken
}

func projectGuards(source agent.Source) []agent.Rule {
	settings := Reader{}.Read(source, []string{mainFile})[0]
	return slices.DeleteFunc(settings.Rules, agent.Rule.Allows)
}

func commandRules(source agent.Source, prompt string) []agent.Rule {
	words := strings.Fields(prompt)
	if len(words) == 0 || !strings.HasPrefix(words[0], "/") {
		return nil
	}
	name := strings.ReplaceAll(words[0][1:], ":", "/")
	names := []string{path.Join(folder, "commands", name+".md"), path.Join(folder, "skills", name, "SKILL.md")}
	files := Reader{}.Read(source, collect.Where(names, Reader{}.Owns))
	return collect.Flat(files, func(file *agent.File) []agent.Rule { return collect.Where(file.Rules, agent.Rule.Allows) })
}
