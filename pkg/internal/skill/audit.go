package skill

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// Report is the audit of one skill or request.
type Report struct {
	SkillID string `json:"skill_id"`
	File    string `json:"file"`
	*Decision
	RiskScore float64 `json:"risk_score"`
	RiskLevel string  `json:"risk_level"`
	// Riskiest is the permission that sets the score, and Shares what each feature adds to it.
	Riskiest *permission.Permission `json:"riskiest_permission,omitempty"`
	// Outlet is set where Riskiest is a secret that is scored together with this way out for it.
	Outlet *permission.Permission `json:"outlet_permission,omitempty"`
	// Cause says all that in words.
	Cause  string        `json:"risk_reason,omitempty"`
	Shares risk.Features `json:"risk_shares"`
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

// Audit compares a skill's declarations with its code, or decides its request for one permission.
func Audit(skill *Skill) Report {
	a := assess(skill)
	report := Report{SkillID: a.ID, File: a.file, RiskScore: a.worst.Value, RiskLevel: a.worst.Level().Name, Shares: a.worst.Shares}
	if a.riskiest != nil {
		report.Riskiest, report.Outlet, report.Cause = &a.riskiest.Permission, a.outlet, a.cause()
	}
	if a.requested != nil {
		report.Decision = &Decision{Allowed: !a.worst.Refused(), Reason: reason(*a.requested, a.worst)}
	} else {
		report.Analysis = a.analysis()
	}
	return report
}

// reason says how a permission's score stands to the threshold.
func reason(p permission.Permission, score risk.Score) string {
	format := "%s is below risk threshold (%.2f < %g)"
	if score.Refused() {
		format = "%s exceeds risk threshold (%.2f >= %g)"
	}
	return fmt.Sprintf(format, p, score.Value, risk.Builtin().Threshold)
}

func (a *assessment) analysis() *Analysis {
	out := &Analysis{
		Undeclared: located(a.undeclared), Accesses: located(a.accesses), Minimum: minimum(a.accesses),
		Declared: []permission.Permission{}, Unused: []permission.Permission{}, Broad: []Broad{}, ParseErrors: []ParseError{},
		Recommendations: a.recommendations(),
	}
	required := len(out.Minimum)
	for _, j := range a.judged {
		out.Declared = append(out.Declared, j.Permission)
		switch j.standing {
		case presumed:
			required++
		case unused:
			out.Unused = append(out.Unused, j.Permission)
		case tooBroad:
			out.Broad = append(out.Broad, Broad{j.Permission, j.narrower})
		}
	}
	excess := len(out.Unused) + len(out.Broad)
	out.OverPrivileged, out.Grade = excess > 0, grade(excess, required)
	for _, defect := range slices.Concat(a.invalid, a.unread) {
		out.ParseErrors = append(out.ParseErrors, ParseError{defect.Span.File, defect.Span.Line, defect.Message})
	}
	return out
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

func located(accesses []scan.Access) []Access {
	out, seen := []Access{}, map[Access]bool{}
	for _, access := range accesses {
		if at := (Access{access.Permission, access.Span.File, access.Span.Line}); !access.Incidental && !seen[at] {
			seen[at] = true
			out = append(out, at)
		}
	}
	return out
}

func (a *assessment) recommendations() []string {
	var advice []string
	say := func(format string, args ...any) { advice = append(advice, fmt.Sprintf(format, args...)) }
	for _, p := range a.missing {
		switch {
		case p.Resource.IsSensitive():
			say("Review %s: it is not declared. Remove it unless the skill exists to do this.", p)
		case p.Path == permission.Unknown:
			say(`The target of a %s:%s is unknown: make it a constant, or declare the path "*".`, p.Resource, p.Level)
		default:
			say("Declare or remove: %s", entry(p))
		}
	}
	for _, j := range a.judged {
		switch {
		case j.standing == unused:
			say("Remove %s: it is never used.", j.name())
		case j.standing == tooBroad && len(j.narrower) == 0:
			say("Narrow %s to what the instructions need.", j.name())
		case j.standing == tooBroad:
			say("Narrow %s to: %s", j.name(), j.replacement())
		case j.format == permissionList && j.Justification == "":
			say("Give %s a justification.", j.name())
		}
	}
	if len(a.unjudged) > 0 {
		say("Declare fewer permissions: only the first %d were compared with the code.", len(a.judged))
	}
	if len(a.unread)+len(a.invalid) > 0 {
		say("Correct or review what could not be read: this audit is incomplete.")
	}
	if len(advice) == 0 && !a.hasCode {
		say("There is no code to compare with the declarations.")
	}
	if len(advice) == 0 {
		say("Permission hygiene is good.")
	}
	return advice
}
