package opencode

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

var (
	// inlineCommand matches a !`command` in a template.
	inlineCommand = lazy.Regexp("!`([^`]+)`")
	// numberedArgument matches $1 and its like.
	numberedArgument = lazy.Regexp(`\$\d+`)
)

// shellLine is a command that a template runs.
type shellLine struct {
	text string
	// start and end place it in the file. They are zero for one that only forms as the template is filled in.
	start, end int
	since      format.Version
}

// shellLines returns the commands in source, of which template is the part that the client fills in.
// It does that before it looks for commands, so "!$1`x`" runs x when there is no argument.
func shellLines(source, template string) []shellLine {
	lines := collect.Map(inlineCommand().FindAllStringSubmatchIndex(source, -1), func(at []int) shellLine {
		return shellLine{text: source[at[2]:at[3]], start: at[2], end: at[3]}
	})
	written := collect.Set(lines, func(line shellLine) string { return withoutArguments(line.text) })
	for _, match := range inlineCommand().FindAllStringSubmatch(withoutArguments(template), -1) {
		if !written[match[1]] {
			lines = append(lines, shellLine{text: match[1], since: format.V2})
		}
	}
	return lines
}

func withoutArguments(template string) string {
	return strings.ReplaceAll(numberedArgument().ReplaceAllString(template, ""), "$ARGUMENTS", "")
}

// shellLinesOfFile is shellLines for a Markdown file, whose template follows its frontmatter.
func shellLinesOfFile(data []byte) []shellLine {
	source := string(data)
	if !strings.HasPrefix(strings.TrimPrefix(source, "\uFEFF"), "---") {
		return shellLines(source, source)
	}
	_, body, _ := strings.Cut(source, "\n---")
	return shellLines(source, body)
}

func (r *reading) readCommands(commands document.Member) {
	for _, command := range r.members("command", commands) {
		key, template := "command."+command.Key.Text+".template", command.Value.Member("template")
		text := template.Value.Str()
		if r.holdsReference(text) {
			item := agent.Grant(key, template, "takes a command's text from a variable or a file, and that text can run shell commands")
			r.pinInclusions(&item, r.referencesIn(template.Value))
			r.Add(item)
		}
		for _, line := range shellLines(text, text) {
			r.addShellLine(key, line, template.Value.Span)
		}
	}
}

// readTemplateFile reads a command, or a skill, which the client offers as a command too.
func (r *reading) readTemplateFile() {
	data, ok := r.loadMarkdown()
	if !ok {
		return
	}
	lines := shellLinesOfFile(data)
	// Prose such as `println!` reads as the start of a command, which matters only to those who use OpenCode.
	if r.Role == sharedSkillFile && len(lines) > 0 && len(frontmatter.InlineCommands(data, 0)) == 0 && !r.isInUse() {
		return
	}
	text := document.NewText(r.File.Path, data)
	for _, line := range lines {
		at := text.Span(line.start, line.end)
		r.addShellLine("shell", line, at)
		if found := secret.Find(line.text); len(found) > 0 {
			problem := agent.SecretProblem(found[0].Name, at)
			problem.Since = format.V2
			r.File.Problems = append(r.File.Problems, problem)
		}
	}
}

// isInUse reports whether the repository has a file that is meant for OpenCode.
func (r *reading) isInUse() bool {
	return slices.ContainsFunc(r.Source.Files.Paths(), func(name string) bool {
		role := locate(name).Role
		return role != 0 && role != sharedSkillFile
	})
}

func (r *reading) addShellLine(key string, line shellLine, at finding.Span) {
	member := document.Member{
		Key:   &document.Node{Kind: document.String, Text: "command", Span: at},
		Value: &document.Node{Kind: document.String, Text: line.text, Span: at},
	}
	item := agent.Grant(key, member, "runs when the command is invoked, outside every permission rule")
	if r.itemLike(item) != nil {
		return
	}
	item.Tier, item.Since = r.Source.Catalogue.Command(line.text).Tier, line.since
	r.File.Attach(&item)(r.Source.Follower(r.File.Dir).Line(line.text))
	r.Add(item)
}

// readSkillFolders ties the setting to the skills in its folders that run something.
func (r *reading) readSkillFolders(skills document.Member) {
	item := agent.Grant("skills", skills, "loads skills from other folders or addresses, and opens those folders to the agent")
	follower := r.Source.Follower(r.File.Dir)
	attach := r.attachSinceV2(&item)
	for _, folder := range slices.Concat(skills.Value.Elements(), skills.Value.Get("paths").Elements()) {
		for _, name := range collect.Where(r.Source.Files.Under(path.Join(r.File.Dir, folder.Str())), isSkill) {
			data, err := r.Source.Files.Read(name)
			lines := shellLinesOfFile(data)
			if err != nil || len(lines) > 0 || namesLanguage(data) {
				attach(follower.Content(name))
			}
			for _, line := range lines {
				attach(follower.Line(line.text))
			}
		}
	}
	r.Add(item)
}
