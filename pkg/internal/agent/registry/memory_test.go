package registry_test

import (
	"runtime"
	"runtime/debug"
	"testing"
	"weak"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// A few large files would otherwise fill a small runner's memory.
func TestAnItemHoldsNoTree(t *testing.T) {
	// A collection during the reading would replace the nodes that are watched.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	const hook = `{"type": "command", "command": "true", "large": ["watched"]}`
	for name, text := range map[string]string{
		".mcp.json":          `{"mcpServers": {"a": {"command": "a", "large": ["watched"]}}}`,
		claude:               `{"hooks": {"PreToolUse": [{"hooks": [` + hook + `]}]}}`,
		".cursor/hooks.json": `{"version": 1, "hooks": {"beforeShellExecution": [` + hook + `]}}`,
	} {
		source := agent.Source{Files: snapshot.FromFiles(map[string]string{name: text}), Agents: registry.All(), Catalogue: tier.Builtin()}
		file := source.Read([]string{name})[0]
		var watched weak.Pointer[document.Node]
		file.Document.Root().EachString(false, func(node *document.Node) {
			if node.Text == "watched" {
				watched = weak.Make(node)
			}
		})
		if watched.Value() == nil {
			t.Fatalf("%s: no node is watched", name)
		}
		runtime.GC()
		if watched.Value() != nil || len(file.Items) == 0 {
			t.Errorf("%s: the tree is still held, or there is no item: %v", name, file.Items)
		}
	}
}
