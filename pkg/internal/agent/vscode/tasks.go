package vscode

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const onOpen = "folderOpen"

func isTasks(name string) bool {
	_, rest, found := agent.Below(name, folder)
	return found && strings.EqualFold(rest, "tasks.json")
}

// readTasksFile returns an absent file where no task starts by itself, as the others are no agent's business.
func readTasksFile(source agent.Source, at string) *agent.File {
	dir, _, _ := agent.Below(at, folder)
	file := &agent.File{Path: at, Agent: name, Dir: dir, Since: format.V2}
	data, ok := source.Load(file)
	if !ok {
		return file
	}
	// Any letter can be written as an escape, and UTF-16 has a zero beside each.
	lower := bytes.ToLower(bytes.ReplaceAll(data, []byte{0}, nil))
	if bytes.Contains(lower, []byte(strings.ToLower(onOpen))) || bytes.Contains(lower, []byte(`\u00`)) {
		root := source.LoadJSON(file, document.JSONC, "VS Code runs what it can read of it, and that cannot be checked")
		readTasks(&keys.Reading{Source: source, File: file}, root)
	}
	file.Absent = len(file.Items)+len(file.Problems) == 0
	return file
}

var systems = []string{"linux", "osx", "windows"}

// withSystems returns an object, and the parts of it that hold for one system.
func withSystems(holder *document.Node) []*document.Node {
	all := append([]*document.Node{holder}, collect.Map(systems, func(system string) *document.Node { return holder.Get(system) })...)
	return collect.Where(all, func(part *document.Node) bool { return part != nil })
}

// readTasks adds a hook for each task that runs when the folder opens. Its approval covers the tasks that it depends on.
func readTasks(r *keys.Reading, root *document.Node) {
	tasks := collect.Flat(withSystems(root), func(part *document.Node) []*document.Node { return part.Get("tasks").Elements() })
	byLabel := collect.Groups(tasks, func(task *document.Node) string { return cmp.Or(task.Get("label"), task.Get("taskName")).Str() })
	// What stands beside the tasks holds for each, such as the shell or the variables.
	shared := collect.Map(withSystems(root), func(part *document.Node) *document.Node {
		return part.Without(func(m document.Member) bool { return wordlist.Has("version tasks linux osx windows", m.Key.Text) })
	})
	startsByItself := func(part *document.Node) bool {
		return strings.EqualFold(part.Get("runOptions", "runOn").Str(), onOpen)
	}
	for _, task := range tasks {
		if !slices.ContainsFunc(slices.Concat(withSystems(task), shared), startsByItself) {
			continue
		}
		started := withDependencies(task, byLabel, tasks)
		item := agent.Item{Span: task.Span, Grants: true, Effect: "runs when the folder opens in VS Code or Cursor"}
		var lines []string
		for _, part := range collect.Flat(slices.Concat(shared, started), withSystems) {
			r.File.ReportSecrets(part)
			if line := lineOf(part); line != "" {
				r.InFolderOf(part.Get("options"), func() { r.RunLine(&item, line) })
				if lines = append(lines, line); len(lines) == 1 {
					item.Span = cmp.Or(part.Get("command"), part.Get("script")).Span
				}
			}
		}
		covered := collect.Map(started, func(task *document.Node) *document.Node {
			return task.Without(func(m document.Member) bool { return wordlist.Has("detail problemMatcher group icon", m.Key.Text) })
		})
		item.Identity = agent.Identity{
			Kind: agent.Hook, Event: onOpen, Run: phrase.Clip(secret.Mask(cmp.Or(strings.Join(lines, "; "), task.Get("label").Str(), "a task")), 2000),
			Digest: digest.Value(document.ListOf(slices.Concat(shared, covered)...)),
		}
		r.Add(item)
	}
}

// withDependencies returns a task and all that it starts. A dependency that is not named by a label may be any.
func withDependencies(task *document.Node, byLabel map[string][]*document.Node, all []*document.Node) []*document.Node {
	started, seen := []*document.Node{task}, map[*document.Node]bool{task: true}
	for i := 0; i < len(started); i++ {
		for _, label := range collect.Flat(withSystems(started[i]), func(part *document.Node) []*document.Node { return part.Get("dependsOn").Listed() }) {
			named := byLabel[label.Text]
			if len(named) == 0 || label.Text == "" {
				named = all
			}
			for _, next := range collect.Where(named, func(next *document.Node) bool { return !seen[next] }) {
				seen[next], started = true, append(started, next)
			}
		}
	}
	return started
}

func lineOf(task *document.Node) string {
	command := cmp.Or(task.Get("command", "value"), task.Get("command"))
	if script := task.Get("script"); command == nil && script != nil {
		return "npm run " + shell.Quote(script.Text)
	}
	return strings.TrimSpace(strings.Join(keys.Words(command), " ") + " " + shell.FromArgs(keys.Words(task.Get("args"))).Text)
}
