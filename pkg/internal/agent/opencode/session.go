package opencode

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// ReadSession gives file the policy of a client that starts at the root, with permission laid over the project's rules.
// permission is the value of OPENCODE_PERMISSION, or nil.
func ReadSession(source agent.Source, file *agent.File, loadsProject bool, permission *document.Node) {
	var paths []string
	if loadsProject {
		paths = []string{".opencode/opencode.json", ".opencode/opencode.jsonc", "opencode.json", "opencode.jsonc"}
	}
	client.ReadSession(source, paths, file, func(layer *lastmatch.Reading) {
		if permission == nil {
			return
		}
		r := &reading{Reading: layer}
		key := &document.Node{Kind: document.String, Text: "permission", Span: permission.Span}
		r.addSection("", lastmatch.InTurn, r.readPermission("", key.Text, document.Member{Key: key, Value: permission}))
	})
}
