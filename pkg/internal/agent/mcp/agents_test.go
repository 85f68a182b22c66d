package mcp_test

import (
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
)

func init() { mcp.Agents = registry.All() }
