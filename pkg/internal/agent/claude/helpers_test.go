package claude

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	sharedPath = ".claude/settings.json"
	localPath  = ".claude/settings.local.json"
	skillPath  = ".claude/skills/s/SKILL.md"
)

type tree = map[string]string

// readTree reads the files that the reader owns, and also, by path.
func readTree(files tree, also ...string) map[string]*agent.File {
	paths := slices.DeleteFunc(slices.AppendSeq(also, maps.Keys(files)), func(name string) bool { return !Reader{}.Owns(name) })
	slices.Sort(paths)
	byPath := map[string]*agent.File{}
	for _, file := range (Reader{}).Read(agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin()}, slices.Compact(paths)) {
		byPath[file.Path] = file
	}
	return byPath
}

func readSettings(content string) *agent.File { return readTree(tree{sharedPath: content})[sharedPath] }

// summary has a line for each rule, item and problem.
func summary(file *agent.File) []string {
	var lines []string
	for _, rule := range file.Rules {
		lines = append(lines, rule.Verdict.String()+" "+rule.Text)
	}
	for _, item := range file.Items {
		line := map[[2]bool]string{{true, false}: "grant ", {false, true}: "guard ", {true, true}: "both "}[[2]bool{item.Grants, item.Guards}]
		if line += item.Subject("file"); item.Tier == tier.Destructive {
			line += " (4)"
		}
		for _, script := range item.Scripts {
			line += " +" + script.Path
		}
		lines = append(lines, line)
	}
	for _, problem := range file.Problems {
		lines = append(lines, fmt.Sprintf("%s %s", problem.Kind, problem.Subject))
	}
	return lines
}

func problems(file *agent.File) []string {
	var lines []string
	for _, p := range file.Problems {
		lines = append(lines, fmt.Sprintf("%d:%d %s", p.Span.Line, p.Span.Column, strings.Replace(p.Message, dropsFile, "dropped", 1)))
	}
	return lines
}
