// Package skill reads skills from a snapshot, and reviews them for the gate.
// Its folders scan code, read declarations and requests, audit, score risk,
// write sandbox policies and verify them.
package skill

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

// IsManifest reports whether name is a skill's SKILL.md.
func IsManifest(name string) bool { return strings.EqualFold(path.Base(name), "SKILL.md") }

// installed reports whether a path lies among installed packages, which are not a skill's own code.
func installed(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return folder == "node_modules" || folder == "site-packages" || folder == "__pycache__" || folder == ".venv"
	})
}

// Find returns the SKILL.md of every skill.
func Find(files *snapshot.Snapshot) []string {
	var found []string
	for _, name := range files.Paths() {
		if IsManifest(name) && !installed(name) {
			found = append(found, name)
		}
	}
	return found
}

// Load reads the skill whose SKILL.md is at manifest. Its files are reported
// below shown, the name of the snapshot's root. What cannot be read is noted in the result.
func Load(source agent.Source, manifest, shown string) *Skill {
	l := newLoader(source, manifest, shown)
	data, err := source.Files.Read(manifest)
	var front frontmatter.File
	if err == nil {
		front, err = frontmatter.Parse(l.File, data)
	}
	switch {
	case err != nil:
		l.unread(l.File, err)
	case front.Document == nil:
		l.instructions(document.NewText(l.File, data), nil, front.Body)
	default:
		l.instructions(front.Document.Text, front.Document.Root, front.Body)
	}
	l.scripts(path.Dir(manifest))
	return l.Skill
}

type loader struct {
	*Skill
	source agent.Source
	shown  string
}

func newLoader(source agent.Source, manifest, shown string) loader {
	file := path.Join(shown, manifest)
	return loader{&Skill{ID: path.Base(path.Dir(file)), Folder: path.Dir(file), File: file}, source, shown}
}

func (l loader) unread(file string, err error) {
	defect := scan.Defect{Span: document.Start(file), Message: err.Error()}
	if located, ok := errors.AsType[*document.Error](err); ok {
		defect = scan.Defect{Span: located.Span, Message: located.Message}
	}
	l.Unread = append(l.Unread, defect)
}

func (l loader) instructions(text *document.Text, front *document.Node, body int) {
	if name := front.Get("name").Str(); name != "" {
		l.ID = name
	}
	var invalid []*document.Error
	l.Declared, invalid = declarations(front)
	for _, err := range invalid {
		l.Invalid = append(l.Invalid, scan.Defect{Span: err.Span, Message: err.Message})
	}
	l.Instructions = string(text.Data[body:])
	for _, command := range frontmatter.InlineCommands(text.Data, body) {
		l.Add(scan.Scan(scan.Code{Text: text, Start: command.Start, End: command.End, Language: scan.Shell, Name: "SKILL.md"}, l.source.Catalogue))
	}
}

func (l loader) scripts(folder string) {
	for _, name := range l.source.Files.Under(folder) {
		inside := strings.TrimPrefix(name, folder+"/")
		if installed(inside) || strings.HasSuffix(name, ".d.ts") {
			continue
		}
		if err := l.script(name, inside); err != nil {
			l.unread(path.Join(l.shown, name), err)
		}
	}
}

func (l loader) script(name, inside string) error {
	language, foreign := scan.OfName(name)
	if path.Ext(name) == "" {
		head, err := l.head(name)
		if err != nil {
			return err
		}
		language, foreign = scan.OfShebang(head)
	}
	if foreign {
		return errors.New("only Python, JavaScript, TypeScript and shell can be read")
	}
	if language == "" {
		return nil
	}
	data, err := l.source.Files.Read(name)
	if err != nil {
		return err
	}
	text := document.NewText(path.Join(l.shown, name), data)
	if err := text.CheckEncoding(); err != nil {
		return err
	}
	l.Add(scan.Scan(scan.Code{Text: text, End: len(data), Language: language, Name: inside}, l.source.Catalogue))
	l.Launches = append(l.Launches, language.Interpreter()+" "+permission.SkillFolder+"/"+inside)
	return nil
}

func (l loader) head(name string) (string, error) {
	const longestShebang = 256
	content, err := l.source.Files.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	head, err := io.ReadAll(io.LimitReader(content, longestShebang))
	return string(head), err
}
