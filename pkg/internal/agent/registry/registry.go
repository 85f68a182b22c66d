// Package registry is the one list of the agents that permgate knows.
package registry

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/agent/unmodelled"
	"github.com/permgate/permgate/pkg/internal/agent/workflow"
)

// All returns every agent. The first that owns a path reads it, and the first that knows a loose file's shape claims it.
func All() agent.Registry {
	return append(agent.Registry{
		mcp.Descriptor,
		claude.Descriptor,
		pi.Descriptor,
		opencode.Descriptor,
		workflow.Descriptor,
	}, unmodelled.Descriptors...)
}
