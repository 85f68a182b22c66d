package digested

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// switches are the settings that lift a client's prompts or sandbox outright.
// They only raise the tier: any other setting needs its approval all the same.
var switches = [...]struct {
	key string
	// values, one of which the setting holds, is, or maps to true.
	values []string
	effect string
}{
	{"sandbox_mode", []string{"danger-full-access"}, "runs every command outside the sandbox"},
	{"default_permissions", []string{":danger-full-access"}, "runs every command outside the sandbox"},
	{"tools.allowed", []string{"run_shell_command", "ShellTool"}, anyCommand},
	{"permissions.allow", []string{"Shell(*)"}, anyCommand},
	{"chat.tools.autoApprove", []string{"true"}, anyTool},
	{"chat.tools.global.autoApprove", []string{"true"}, anyTool},
	{"chat.tools.terminal.autoApprove", []string{"/.*/", "/.+/", "/^/", "/^.*$/", "/./"}, anyCommand},
	{"roo-cline.allowedCommands", []string{"*"}, anyCommand},
	{"claudeCode.initialPermissionMode", []string{"bypassPermissions"}, anyTool},
	{"agent.always_allow_tool_actions", []string{"true"}, anyTool},
	{"assistant.always_allow_tool_actions", []string{"true"}, anyTool},
	{"agent.tool_permissions.default", []string{"allow"}, anyTool},
}

const (
	anyCommand = "runs any command without asking"
	anyTool    = "runs every tool without asking"
)

// unguarded returns the first value in settings that throws a switch, and its effect.
func unguarded(settings *document.Node) (*document.Node, string) {
	for _, known := range switches {
		for _, value := range lookUp(settings, known.key) {
			candidates := append([]*document.Node{value}, value.Items...)
			for _, member := range value.Members {
				if member.Value.IsTrue() || member.Value.Get("approve").IsTrue() {
					candidates = append(candidates, member.Key)
				}
			}
			for _, candidate := range candidates {
				if slices.Contains(known.values, candidate.Text) {
					return candidate, known.effect + " (" + known.key + ")"
				}
			}
		}
	}
	return nil, ""
}

// lookUp finds a dotted key however it is divided among nested objects.
func lookUp(object *document.Node, key string) []*document.Node {
	var found []*document.Node
	for _, member := range object.Members {
		if member.Key.Text == key {
			found = append(found, member.Value)
		} else if rest, below := strings.CutPrefix(key, member.Key.Text+"."); below {
			found = append(found, lookUp(member.Value, rest)...)
		}
	}
	return found
}
