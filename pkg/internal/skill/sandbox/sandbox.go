// Package sandbox writes a skill's policy as the settings of a real sandbox, and holds what the skill did against it.
package sandbox

import (
	"fmt"

	"github.com/permgate/permgate/pkg/internal/code/permission"
)

// Policy is what a skill may do. Whatever Allowed does not cover is forbidden,
// and Denied wins over it.
type Policy struct {
	SkillID   string                  `json:"skill_id"`
	RiskScore float64                 `json:"risk_score"`
	RiskLevel string                  `json:"risk_level"`
	Allowed   []permission.Permission `json:"allowed_permissions"`
	Denied    []permission.Permission `json:"denied_permissions"`
	// A limit that does not apply is infinite.
	MaxNetworkCalls float64 `json:"max_network_calls"`
	MaxFileOps      float64 `json:"max_file_ops"`
	TimeoutSeconds  float64 `json:"timeout_seconds"`
	// Notes say what the skill declares or does that the policy leaves out.
	Notes []string `json:"notes"`
}

// Limits puts the three limits into words.
func (p Policy) Limits() string {
	return fmt.Sprintf("%g network calls, %g file operations and %g seconds", p.MaxNetworkCalls, p.MaxFileOps, p.TimeoutSeconds)
}
