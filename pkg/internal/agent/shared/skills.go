// Package shared reads what belongs to no one client: the skills in folders such as .agents/skills,
// and the plugins and marketplaces that a repository publishes. Both have Claude Code's formats.
package shared

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Skills stands for the skills in the folder of any client that does not read them itself.
var Skills = &agent.Descriptor{Name: "skills", Reader: skillReader{}}

type skillReader struct{}

// locateSkill splits a path such as app/.agents/skills/a/SKILL.md at its dot folder.
func locateSkill(name string) (dir, client, rest string, found bool) {
	if !strings.EqualFold(path.Base(name), "SKILL.md") {
		return "", "", "", false
	}
	parts := strings.Split(name, "/")
	for i, part := range parts[:len(parts)-1] {
		if lower := strings.ToLower(part); len(part) > 1 && part[0] == '.' && strings.EqualFold(parts[i+1], "skills") && lower != ".opencode" {
			return path.Join(".", path.Join(parts[:i]...)), lower[1:], path.Join(parts[i+1:]...), true
		}
	}
	return "", "", "", false
}

func (skillReader) Owns(name string) bool {
	_, _, _, found := locateSkill(name)
	return found
}

func (skillReader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(name string) *agent.File {
		dir, client, rest, _ := locateSkill(name)
		file := &agent.File{Path: name, Dir: dir, Since: format.V2}
		// Many repositories link .claude/skills to this folder. The skill is then reviewed there.
		here, err := source.Files.Stat(name)
		if linked, absent := source.Files.Stat(path.Join(dir, ".claude", rest)); err != nil || absent != nil || linked != here {
			file = claude.ReadSkill(source, name, dir)
		}
		if file.Agent = client; opencode.Descriptor.Reader.Owns(name) && !file.Broken {
			addOpenCodes(file, opencode.Descriptor.Reader.Read(source, []string{name})[0])
		}
		return file
	})
}

// addOpenCodes adds the commands that only OpenCode finds in a skill.
func addOpenCodes(file, theirs *agent.File) {
	known := collect.Set(file.Items, func(item agent.Item) string { return item.Value })
	more := collect.Where(theirs.Items, func(item agent.Item) bool { return item.Kind == agent.Setting && !known[item.Value] })
	if file.Items = append(file.Items, more...); len(more) > 0 {
		file.Problems = append(file.Problems, theirs.Problems...)
	}
}
