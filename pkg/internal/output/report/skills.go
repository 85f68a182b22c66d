package report

import (
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

// RiskTables is the model behind a skill's score, as JSON.
type RiskTables struct {
	Version int `json:"version"`
	*risk.Model
	Matrix map[permission.Resource]map[permission.Level]float64 `json:"matrix"`
}

// BuiltinRiskTables returns the tables that score every skill.
func BuiltinRiskTables() RiskTables { return RiskTables{JSONVersion, risk.Builtin(), risk.Matrix()} }

// Verification is the outcome of a skill's run, as JSON.
type Verification struct {
	Version int `json:"version"`
	*sandbox.Result
}

// VerificationOf returns an outcome for programs.
func VerificationOf(result *sandbox.Result) Verification { return Verification{JSONVersion, result} }
