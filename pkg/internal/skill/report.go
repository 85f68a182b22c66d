package skill

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// Report is the audit of one skill or request. Secrets are masked in it.
type Report struct {
	SkillID string `json:"skill_id"`
	File    string `json:"file"`
	*Decision
	RiskScore float64 `json:"risk_score"`
	RiskLevel string  `json:"risk_level"`
	// Riskiest is the permission that sets the score, and Shares what each feature adds to it.
	Riskiest *permission.Permission `json:"riskiest_permission,omitempty"`
	Shares   risk.Features          `json:"risk_shares"`
	*Analysis
}

// Decision answers a request for one permission.
type Decision struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
}

// Analysis is what the comparison of declarations and code shows.
type Analysis struct {
	OverPrivileged  bool                    `json:"over_privileged"`
	Grade           string                  `json:"permission_grade"`
	Undeclared      []Access                `json:"undeclared_accesses"`
	Accesses        []Access                `json:"accesses"`
	Declared        []permission.Permission `json:"declared_permissions"`
	Minimum         []permission.Permission `json:"minimum_permissions"`
	Unused          []permission.Permission `json:"unused_permissions"`
	Broad           []Broad                 `json:"broad_permissions"`
	Recommendations []string                `json:"recommendations"`
	ParseErrors     []ParseError            `json:"parse_errors"`
}

// Access is an access with its place.
type Access struct {
	permission.Permission
	File string `json:"file"`
	Line int    `json:"line"`
}

// Broad is a declaration with what would do in its place.
type Broad struct {
	permission.Permission
	Narrower []permission.Permission `json:"narrower"`
}

// ParseError is code or a declaration that could not be read.
type ParseError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Fails reports whether a request is refused, or a credential or memory file is reached undeclared.
func (r Report) Fails() bool {
	if r.Decision != nil {
		return !r.Allowed
	}
	return slices.ContainsFunc(r.Undeclared, func(access Access) bool { return access.Resource.IsSensitive() })
}

// Scorer scores the permissions of one skill.
type Scorer struct{ context risk.Context }

// NewScorer returns the Scorer for a skill that has been compared.
func NewScorer(skill *Skill, comparison Comparison) Scorer {
	context := skill.Context
	if context.Permissions == 0 {
		context.Permissions = len(comparison.Declared) + len(Minimum(comparison.Undeclared))
	}
	return Scorer{context}
}

// Score scores a declaration. An undeclared access is scored as one in the Permissions format, without a justification.
func (s Scorer) Score(p permission.Permission, format Format) risk.Score {
	return risk.Of(p, p.Justification != "" || format != Permissions, s.context)
}

// Worst returns the skill's score and the permission that sets it, if it has any.
func (s Scorer) Worst(skill *Skill, comparison Comparison) (worst risk.Score, riskiest *permission.Permission) {
	consider := func(p permission.Permission, format Format) {
		if score := s.Score(p, format); riskiest == nil || score.Value > worst.Value {
			worst, riskiest = score, &p
		}
	}
	if skill.Requested != nil {
		consider(*skill.Requested, Permissions)
	}
	for _, declaration := range skill.Declared {
		consider(declaration.Permission, declaration.Format)
	}
	for _, access := range comparison.Undeclared {
		consider(access.Permission, Permissions)
	}
	return worst, riskiest
}

// Audit audits a skill.
func Audit(skill *Skill) Report {
	comparison := Compare(skill)
	score, riskiest := NewScorer(skill, comparison).Worst(skill, comparison)
	report := Report{SkillID: secret.Mask(skill.ID), File: secret.Mask(skill.File), RiskScore: score.Value, RiskLevel: score.Level().Name, Shares: score.Shares}
	if riskiest != nil {
		report.Riskiest = new(riskiest.Masked())
	}
	if skill.Requested != nil {
		report.Decision = &Decision{Allowed: !score.Refused(), Reason: Reason(*skill.Requested, score)}
	} else {
		report.Analysis = analyse(skill, comparison)
	}
	return report
}

// Reason says how a permission's score stands to the threshold.
func Reason(p permission.Permission, score risk.Score) string {
	format := "%s is below risk threshold (%.2f < %g)"
	if score.Refused() {
		format = "%s exceeds risk threshold (%.2f >= %g)"
	}
	return fmt.Sprintf(format, p.Masked(), score.Value, risk.Builtin().Threshold)
}

func analyse(skill *Skill, comparison Comparison) *Analysis {
	a := &Analysis{
		Undeclared: located(comparison.Undeclared), Accesses: located(skill.Accesses), Minimum: masked(Minimum(skill.Accesses)),
		Declared: []permission.Permission{}, Unused: []permission.Permission{}, Broad: []Broad{}, ParseErrors: []ParseError{},
		Recommendations: recommend(skill, comparison),
	}
	required := len(a.Minimum)
	for _, judged := range comparison.Declared {
		a.Declared = append(a.Declared, judged.Masked())
		switch judged.Standing {
		case Presumed:
			required++
		case Unused:
			a.Unused = append(a.Unused, judged.Masked())
		case TooBroad:
			a.Broad = append(a.Broad, Broad{judged.Masked(), masked(judged.Narrower)})
		}
	}
	excess := len(a.Unused) + len(a.Broad)
	a.OverPrivileged, a.Grade = excess > 0, grade(excess, required)
	for _, defect := range slices.Concat(skill.Invalid, skill.Unread) {
		a.ParseErrors = append(a.ParseErrors, ParseError{secret.Mask(defect.Span.File), defect.Span.Line, secret.Mask(defect.Message)})
	}
	return a
}

func grade(excess, required int) string {
	switch {
	case excess == 0:
		return "A"
	case excess >= 2*required:
		return "F"
	case excess >= required:
		return "D"
	case 2*excess >= required:
		return "C"
	}
	return "B"
}

func masked(permissions []permission.Permission) []permission.Permission {
	out := make([]permission.Permission, len(permissions))
	for i, p := range permissions {
		out[i] = p.Masked()
	}
	return out
}

func located(accesses []scan.Access) []Access {
	out, seen := []Access{}, map[Access]bool{}
	for _, access := range accesses {
		if at := (Access{access.Permission, access.Span.File, access.Span.Line}); !access.Incidental && !seen[at] {
			seen[at] = true
			out = append(out, Access{at.Masked(), secret.Mask(at.File), at.Line})
		}
	}
	return out
}
