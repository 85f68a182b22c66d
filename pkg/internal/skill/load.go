// Package skill holds what a skill declares against what its code does. It reads skills
// from folders and from JSON requests, audits them, reviews them for the gate, and derives
// their sandbox policies. Its results are masked only where text is quoted, cut or compared.
package skill

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// Skill is a skill that has been read, from a folder or from a request.
type Skill struct {
	ID      string
	Context risk.Context
	// folder holds the skill, and file is its SKILL.md or request. A request has no folder.
	folder, file string

	declared []declaration
	// requested is the one permission that a request asks for, or nil.
	requested *permission.Permission
	accesses  []scan.Access
	// hasCode is false for a skill of instructions alone, and for a request without code.
	hasCode bool
	// scripts are the files of code that were read.
	scripts []script
	// skipped names the code of which nothing was read, from the skill's folder.
	skipped []string
	// catalogue rates what the skill declares and does.
	catalogue *tier.Catalogue
	// instructions is the body of SKILL.md. It can show that a declaration is used, and nothing else.
	instructions string
	// unread lists the code that could not be read, and invalid the declarations.
	unread, invalid []*document.Error
}

type script struct {
	// name is the path inside the skill's folder.
	name     string
	language scan.Language
}

func (s *Skill) scan(code scan.Code) {
	result := scan.Scan(code, s.catalogue)
	s.hasCode, s.accesses = true, append(s.accesses, result.Accesses...)
	if result.Defect != nil {
		s.unread = append(s.unread, result.Defect)
	}
}

// IsManifest reports whether name is a skill's SKILL.md.
func IsManifest(name string) bool { return strings.EqualFold(path.Base(name), "SKILL.md") }

// packageFolder returns the folder of installed packages that a path lies in, or "".
func packageFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	last := slices.IndexFunc(folders, func(folder string) bool { return wordlist.Has("node_modules site-packages .venv", folder) })
	return path.Join(folders[:last+1]...)
}

// Load reads every skill whose SKILL.md is not skipped. Files are reported below shown, and a skill
// at the top that has no name is called root. What cannot be read is noted in the skill.
func Load(ctx context.Context, source agent.Source, root, shown string, skip func(manifest string) bool) (skills []*Skill) {
	for _, name := range source.Files.Paths() {
		if !IsManifest(name) || packageFolder(name) != "" || skip(name) || ctx.Err() != nil {
			continue
		}
		skill := load(source, name, shown)
		if skill.ID == "." || skill.ID == ".." {
			skill.ID = root
		}
		skills = append(skills, skill)
	}
	return skills
}

func load(source agent.Source, manifest, shown string) *Skill {
	l := newLoader(source, manifest, shown)
	data, err := source.Files.Read(manifest)
	var front frontmatter.File
	if err == nil {
		front, err = frontmatter.Parse(l.file, data)
	}
	switch {
	case err != nil:
		l.unread = append(l.unread, placed(l.file, err))
	case front.Document == nil:
		l.readManifest(document.NewText(l.file, data), nil, front.Body)
	default:
		l.readManifest(front.Document.Text, front.Document.Root, front.Body)
	}
	l.readScripts(path.Dir(manifest))
	return l.Skill
}

type loader struct {
	*Skill
	source agent.Source
	shown  string
}

func newLoader(source agent.Source, manifest, shown string) loader {
	file := path.Join(shown, manifest)
	return loader{&Skill{ID: path.Base(path.Dir(file)), folder: path.Dir(file), file: file, catalogue: source.Catalogue}, source, shown}
}

// placed returns err at its own place, or else at the start of file.
func placed(file string, err error) *document.Error {
	if own, has := errors.AsType[*document.Error](err); has {
		return own
	}
	return &document.Error{Span: document.Start(file), Message: err.Error()}
}

func (l loader) readManifest(text *document.Text, front *document.Node, body int) {
	l.ID = cmp.Or(front.Get("name").Str(), l.ID)
	l.declare(front)
	l.instructions = string(text.Data[body:])
	for _, command := range frontmatter.InlineCommands(text.Data, body) {
		l.scan(scan.Code{Text: text, Start: command.Start, End: command.End, Language: scan.Shell, Name: "SKILL.md"})
	}
}

func (l loader) readScripts(folder string) {
	for _, name := range l.source.Files.Under(folder) {
		inside := strings.TrimPrefix(name, folder+"/")
		switch packages := packageFolder(inside); {
		case packages != "":
			// They load in place of what their names promise, so they are listed, once for each folder.
			if !slices.Contains(l.skipped, packages) {
				l.skip(path.Join(folder, packages), packages, errors.New("installed packages are not read"))
			}
		case strings.HasSuffix(name, ".d.ts"):
		default:
			if err := l.readScript(name, inside); err != nil {
				l.skip(name, inside, err)
			}
		}
	}
}

// skip notes code of which nothing was read.
func (l loader) skip(name, inside string, why error) {
	l.skipped = append(l.skipped, inside)
	l.unread = append(l.unread, placed(path.Join(l.shown, name), why))
}

func (l loader) readScript(name, inside string) error {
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
	l.scan(scan.Code{Text: text, End: len(data), Language: language, Name: inside})
	l.scripts = append(l.scripts, script{inside, language})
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
