package cli

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// mainFiles names the file whose policy stands for an agent that has none.
var mainFiles = [...]struct{ agent, path string }{
	{"claude", manifest.MainFile}, {"opencode", "opencode.json"}, {"pi", pi.Descriptor.MainFile},
}

func explainCommand(a *app) *cobra.Command {
	var tool, file string
	command := &cobra.Command{
		Use:   "explain [flags] -- INPUT",
		Short: "Show the verdict on a call, part by part",
		Example: `  permgate explain -- 'git status && git push origin main -f'
  permgate explain --tool Read -- .env
  permgate explain --agent opencode -- git push`,
	}
	var agents []string
	options := repo.Options{}
	for _, main := range mainFiles {
		agents, options.Also = append(agents, main.agent), append(options.Also, main.path)
	}
	name := choiceFlag(command, "agent", "the agent whose client decides", agents...)
	command.Flags().StringVar(&tool, "tool", "", "the tool that is called (default: the shell)")
	command.Flags().StringVar(&file, "file", "", "judge with this agent file in force, such as a skill or nested settings")
	format := formatFlag(command, "text", "json")
	command.RunE = func(_ *cobra.Command, input []string) error {
		if tool == "" && strings.TrimSpace(strings.Join(input, "")) == "" {
			return fmt.Errorf("give the call to explain, as in: permgate explain -- git push")
		}
		options.Dir = a.dir
		r, err := repo.Open(options)
		if err != nil {
			return err
		}
		defer r.Close()
		judge, err := judgeOf(r, *name, file)
		if err != nil {
			return err
		}
		a.warnOfDefects(slices.DeleteFunc(slices.Clone(r.Inventory), func(other *agent.File) bool {
			return other != judge && (other.Agent != judge.Agent || other.Dir != judge.Dir || !other.Main)
		}))
		call := agent.Call{Tool: tool, Input: strings.Join(input, " ")}
		if slices.Contains([]string{"read", "edit", "write", "notebookedit", "glob", "grep", "find", "ls", "path"}, strings.ToLower(tool)) {
			call.Input = portablePath(call.Input, filepath.Join(r.Root, judge.Dir))
		}
		if *format == "json" {
			return report.DecisionJSON(a.stdout, judge.Policy.Decide(call))
		}
		report.DecisionText(a.stdout, judge.Policy.Decide(call), report.Options{Color: useColor()})
		return nil
	}
	return command
}

// judgeOf returns the named file, or else the one that an agent started at the root loads last.
func judgeOf(r *repo.Repository, name, only string) (*agent.File, error) {
	if only != "" {
		only = r.Locate(only).Path
	}
	var judge *agent.File
	for _, file := range r.Inventory {
		wanted := file.Path == only || only == "" && file.Agent == name && file.Main && file.Dir == "."
		if wanted && file.Policy != nil && (judge == nil || !file.Absent) {
			judge = file
		}
	}
	if judge == nil {
		return nil, fmt.Errorf("%s is not an agent file that holds rules; see permgate list", only)
	}
	return judge, nil
}

// portablePath spells a path on this machine as rules see it on any: from the project, or from home.
func portablePath(given, project string) string {
	if !filepath.IsAbs(given) {
		return given
	}
	if inside, ok := repo.Below(project, given); ok {
		return inside
	}
	if home, err := os.UserHomeDir(); err == nil {
		if inside, ok := repo.Below(home, given); ok {
			return path.Join("~", inside)
		}
	}
	return given
}
