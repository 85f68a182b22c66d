// Package sandbox writes a skill's policy as the settings of a real sandbox, and holds what the skill did against it.
package sandbox

import (
	"fmt"
	"io"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// Policy is what a skill may do. Whatever Allowed does not cover is forbidden,
// and Denied wins over it. Secrets are masked in it.
type Policy struct {
	SkillID         string                  `json:"skill_id"`
	RiskScore       float64                 `json:"risk_score"`
	RiskLevel       string                  `json:"risk_level"`
	Allowed         []permission.Permission `json:"allowed_permissions"`
	Denied          []permission.Permission `json:"denied_permissions"`
	MaxNetworkCalls int                     `json:"max_network_calls"`
	MaxFileOps      int                     `json:"max_file_ops"`
	TimeoutSeconds  int                     `json:"timeout_seconds"`
	// Notes say what the skill declares or does that the policy leaves out.
	Notes []string `json:"notes"`
}

// WriteText writes the policy for a terminal.
func (p Policy) WriteText(w io.Writer) {
	line := func(indent, format string, args ...any) {
		fmt.Fprintln(w, indent+escape.Terminal(fmt.Sprintf(format, args...)))
	}
	line("", "%s: risk %.2f (%s)", p.SkillID, p.RiskScore, p.RiskLevel)
	for _, allowed := range p.Allowed {
		line("  ", "allow %s", allowed)
	}
	line("  ", "deny everything else")
	line("  ", "at most %d network calls, %d file operations and %d seconds", p.MaxNetworkCalls, p.MaxFileOps, p.TimeoutSeconds)
	for _, note := range p.Notes {
		line("  - ", "%s", note)
	}
}
