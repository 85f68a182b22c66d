package inspect

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/repo"
)

func addCodeProblems(r *repo.Repository) {}

func mermaid([]*agent.File) string { return "" }
