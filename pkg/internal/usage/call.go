// Package usage reads logs of an agent's tool calls, and says what they mean
// for the allowlist. Everything streams: no log is held in memory.
package usage

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Call is one logged use of a tool.
type Call struct {
	Tool string
	// Input is the command, path, URL or name that the tool was given. It is not masked.
	Input string
	// Cwd is where the call was made, and Project where its session started. Both may be empty.
	Cwd, Project string
	// Time is zero where the log has none.
	Time time.Time
	Log  string
	Line int
	// Truncated marks an Input whose end the logger cut off.
	Truncated bool
	// Refused marks a call that a transcript shows was not let through.
	Refused bool
	// Repeat marks a call that was seen before. It comes again only to bring news of its refusal.
	Repeat bool
}

// appendKey adds to key all that the judgement of a call depends on.
func (c *Call) appendKey(key []byte) []byte {
	key = strconv.AppendBool(key, c.Truncated)
	for _, text := range []string{c.Tool, c.Project, c.Input} {
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	return key
}

func isShell(tool string) bool { return tool == "Bash" || tool == "PowerShell" || tool == "Monitor" }

// mainField names the member of a tool's input that rules are matched against, or "".
func mainField(tool string) string {
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		return "command"
	case "Read", "Write", "Edit", "MultiEdit":
		return "file_path"
	case "NotebookEdit":
		return "notebook_path"
	case "Glob", "Grep":
		return "path"
	case "LSP":
		return "filePath"
	case "WebFetch":
		return "url"
	case "Skill":
		return "skill"
	case "Agent", "Task":
		return "subagent_type"
	}
	return ""
}

// portable returns the call without what ties it to one machine or page, and
// false if the log lost the input that rules would judge.
func (c *Call) portable() (agent.Call, bool) {
	input := strings.TrimSpace(c.Input)
	switch {
	case c.Tool == "WebFetch":
		host := rule.HostOf(input)
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		return agent.Call{Tool: c.Tool, Input: "https://" + host + "/"}, host != ""
	case rule.PathTool(c.Tool) != "":
		return agent.Call{Tool: c.Tool, Input: portablePath(input, c.Project)}, input != "" || mainField(c.Tool) == "path"
	case isShell(c.Tool) && c.Truncated:
		input = mend(input)
	}
	return agent.Call{Tool: c.Tool, Input: input}, input != "" || !isShell(c.Tool)
}

// slashed gives a Windows path forward slashes.
func slashed(path string) string {
	if len(path) > 2 && path[1] == ':' && path[2] == '\\' {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}

// below returns path from folder, if it lies in it.
func below(folder, path string) (string, bool) {
	rest, found := strings.CutPrefix(path, folder)
	if !found || len(folder) < 2 || rest != "" && rest[0] != '/' {
		return "", false
	}
	return cmp.Or(strings.TrimPrefix(rest, "/"), "."), true
}

// portablePath returns a path from the project, or from one of its worktrees, or else from ~.
func portablePath(path, project string) string {
	path = slashed(path)
	if _, inTree, found := strings.Cut(path, "/.claude/worktrees/"); found {
		_, rest, _ := strings.Cut(inTree, "/")
		return cmp.Or(rest, ".")
	}
	start, end := paths.FindHome(path)
	// A session that started in the home folder says nothing about a project.
	if relative, inside := below(project, path); inside && (start != 0 || len(project) > end) {
		return relative
	}
	if start == 0 {
		return "~" + path[end:]
	}
	return path
}
