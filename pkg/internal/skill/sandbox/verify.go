package sandbox

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// maxViolations bounds the distinct accesses that are listed. Those past it still count.
const maxViolations = 1000

// Rules is a sandbox policy. A limit that is nil does not apply.
type Rules struct {
	SkillID                                     string
	Allowed, Denied                             []permission.Permission
	MaxNetworkCalls, MaxFileOps, TimeoutSeconds *float64
}

// Severity ranks violations.
type Severity string

// The severities.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Violation is an access that the policy forbids, or a limit that was passed.
type Violation struct {
	Type     string   `json:"type"`
	Severity Severity `json:"severity"`
	*permission.Permission
	// Count is how many actions commit it; File and Line place the first.
	Count   int    `json:"count"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// Result is the outcome. Secrets are masked in it.
type Result struct {
	SkillID    string      `json:"skill_id"`
	Actions    int         `json:"actions_checked"`
	Violations []Violation `json:"violations"`
	Compliance float64     `json:"compliance_score"`
	Verdict    string      `json:"verdict"`
}

// Action is one thing that a skill did.
type Action struct {
	permission.Permission
	// Aliases are other spellings of its target.
	Aliases []string
	File    string
	Line    int
}

// Verifier takes actions one at a time, so that a log of any size can stream through it.
type Verifier struct {
	policy     Rules
	violations []Violation
	listed     map[permission.Permission]int

	actions, offending, networkCalls, fileOps int
	critical                                  bool
}

// NewVerifier returns a Verifier for policy.
func NewVerifier(policy Rules) *Verifier {
	return &Verifier{policy: policy, listed: map[permission.Permission]int{}}
}

// Add checks an action.
func (v *Verifier) Add(action Action) {
	v.actions++
	overLimit := false
	switch {
	case action.Resource == permission.Network:
		v.networkCalls++
		overLimit = excess(float64(v.networkCalls), v.policy.MaxNetworkCalls) > 0
	case action.Resource.IsFile():
		v.fileOps++
		overLimit = excess(float64(v.fileOps), v.policy.MaxFileOps) > 0
	}
	denied := action.matches(v.policy.Denied, denies)
	forbidden := denied || !action.matches(v.policy.Allowed, permission.Permission.Covers)
	if forbidden || overLimit {
		v.offending++
	}
	if !forbidden {
		return
	}
	action.Justification = ""
	severity := severityOf(action.Permission)
	v.critical = v.critical || severity == Critical
	if i, known := v.listed[action.Permission]; known {
		v.violations[i].Count++
	} else if len(v.violations) < maxViolations || severity == Critical && len(v.violations) < 2*maxViolations {
		shown, why := action.Masked(), "is not allowed by the policy"
		if denied {
			why = "is denied by the policy"
		}
		v.listed[action.Permission] = len(v.violations)
		v.violations = append(v.violations, Violation{"denied_access", severity, &shown, 1, secret.Mask(action.File), action.Line, shown.String() + " " + why})
	}
}

// denies is Covers, except that a denied folder takes in the credentials and memory files in it.
func denies(denial, action permission.Permission) bool {
	if denial.Resource == permission.Filesystem && action.Resource.IsFile() && !denial.Unlimited() {
		action.Resource = permission.Filesystem
	}
	return denial.Covers(action)
}

func (a Action) matches(list []permission.Permission, covers func(listed, action permission.Permission) bool) bool {
	spelled := a.Permission
	for _, spelled.Path = range append([]string{a.Path}, a.Aliases...) {
		if slices.ContainsFunc(list, func(p permission.Permission) bool { return covers(p, spelled) }) {
			return true
		}
	}
	return false
}

func severityOf(p permission.Permission) Severity {
	switch {
	case p.Resource == permission.Credential, p.Resource == permission.Memory && p.Level != permission.Read:
		return Critical
	case p.Resource == permission.Memory, p.Resource == permission.Process, p.Resource == permission.Network, p.Level == permission.Delete:
		return High
	case p.Resource == permission.Filesystem && p.Level == permission.Read:
		return Low
	}
	return Medium
}

func excess(used float64, limit *float64) float64 {
	if limit == nil {
		return 0
	}
	return used - *limit
}

// Result sums up the actions of a run that took seconds, or 0 if that is not known.
func (v *Verifier) Result(seconds float64) Result {
	result := Result{SkillID: secret.Mask(v.policy.SkillID), Actions: v.actions, Violations: append([]Violation{}, v.violations...), Compliance: 1, Verdict: "compliant"}
	for _, limit := range []struct {
		kind, unit string
		used       float64
		most       *float64
	}{
		{"network_limit_exceeded", "network calls", float64(v.networkCalls), v.policy.MaxNetworkCalls},
		{"file_limit_exceeded", "file operations", float64(v.fileOps), v.policy.MaxFileOps},
		{"timeout_exceeded", "seconds", seconds, v.policy.TimeoutSeconds},
	} {
		if excess(limit.used, limit.most) > 0 {
			message := fmt.Sprintf("%s: %g, over the limit of %g", limit.unit, limit.used, *limit.most)
			result.Violations = append(result.Violations, Violation{Type: limit.kind, Severity: Medium, Count: 1, Message: message})
		}
	}
	actions, offending := v.actions, v.offending
	if excess(seconds, v.policy.TimeoutSeconds) > 0 {
		actions, offending = actions+1, offending+1
	}
	switch {
	case v.critical:
		result.Compliance, result.Verdict = 0, "critical_violation"
	case offending > 0:
		// Rounded down, so that only a clean run scores 1.
		result.Compliance, result.Verdict = math.Floor(float64(100*(actions-offending))/float64(actions))/100, "violation"
	}
	return result
}

// WriteText writes the result for a terminal.
func (r Result) WriteText(w io.Writer) {
	for _, violation := range r.Violations {
		line := fmt.Sprintf("%s: %s [%s]", violation.Severity, violation.Message, violation.Type)
		if violation.File != "" {
			line = fmt.Sprintf("%s:%d: %s", violation.File, violation.Line, line)
		}
		if violation.Count > 1 {
			line += fmt.Sprintf(" (%d times)", violation.Count)
		}
		fmt.Fprintln(w, escape.Terminal(line))
	}
	fmt.Fprintln(w, escape.Terminal(fmt.Sprintf("%s: %s, compliance %.2f (actions: %d)", r.SkillID, r.Verdict, r.Compliance, r.Actions)))
}
