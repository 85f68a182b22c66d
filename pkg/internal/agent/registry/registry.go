// Package registry is the one list of the agents that permgate knows.
package registry

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/codex"
	"github.com/permgate/permgate/pkg/internal/agent/copilot"
	"github.com/permgate/permgate/pkg/internal/agent/cursor"
	"github.com/permgate/permgate/pkg/internal/agent/digested"
	"github.com/permgate/permgate/pkg/internal/agent/dotenv"
	"github.com/permgate/permgate/pkg/internal/agent/gemini"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/agent/shared"
	"github.com/permgate/permgate/pkg/internal/agent/vscode"
	"github.com/permgate/permgate/pkg/internal/agent/workflow"
)

// All returns every agent. The first that owns a path reads it, and the first that knows a loose file's shape claims it.
func All() agent.Registry {
	return append(agent.Registry{
		mcp.Descriptor,
		claude.Descriptor,
		pi.Descriptor,
		shared.Skills,
		opencode.Descriptor,
		codex.Descriptor,
		gemini.Descriptor,
		cursor.Descriptor,
		vscode.Descriptor,
		copilot.Descriptor,
		workflow.Descriptor,
		shared.Plugins,
		dotenv.Descriptor,
	}, digested.Descriptors...)
}
