package sandbox

import (
	"fmt"
	"math"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/permission"
)

// maxViolations bounds the distinct accesses that are listed. Those past it still count.
const maxViolations = 1000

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

// Result is the outcome.
type Result struct {
	SkillID    string      `json:"skill_id"`
	Actions    int         `json:"actions_checked"`
	Violations []Violation `json:"violations"`
	Compliance float64     `json:"compliance_score"`
	Verdict    string      `json:"verdict"`
	// Skipped counts the lines of logs that could not be read.
	Skipped int `json:"-"`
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
	policy     Policy
	violations []Violation
	listed     map[permission.Permission]int

	actions, offending    int
	networkCalls, fileOps float64
	critical              bool
}

// NewVerifier returns a Verifier for policy.
func NewVerifier(policy Policy) *Verifier {
	return &Verifier{policy: policy, listed: map[permission.Permission]int{}}
}

// Add checks an action.
func (v *Verifier) Add(action Action) {
	v.actions++
	overLimit := false
	switch {
	case action.Resource == permission.Network:
		v.networkCalls++
		overLimit = v.networkCalls > v.policy.MaxNetworkCalls
	case action.Resource.IsFile():
		v.fileOps++
		overLimit = v.fileOps > v.policy.MaxFileOps
	}
	denied := action.matches(v.policy.Denied, denies)
	forbidden := denied || !action.matches(v.policy.Allowed, permission.Permission.Covers)
	if forbidden || overLimit {
		v.offending++
	}
	switch {
	case denied:
		v.list(action, "is denied by the policy")
	case forbidden:
		v.list(action, "is not allowed by the policy")
	}
}

func (v *Verifier) list(action Action, why string) {
	action.Justification = ""
	severity := severityOf(action.Permission)
	v.critical = v.critical || severity == Critical
	if i, known := v.listed[action.Permission]; known {
		v.violations[i].Count++
	} else if len(v.violations) < maxViolations || severity == Critical && len(v.violations) < 2*maxViolations {
		v.listed[action.Permission] = len(v.violations)
		v.violations = append(v.violations, Violation{"denied_access", severity, &action.Permission, 1, action.File, action.Line, action.String() + " " + why})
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

// Result sums up the actions of a run that took seconds, or 0 if that is not known.
func (v *Verifier) Result(seconds float64) Result {
	result := Result{SkillID: v.policy.SkillID, Actions: v.actions, Violations: append([]Violation{}, v.violations...), Compliance: 1, Verdict: "compliant"}
	limit := func(kind, unit string, used, most float64) {
		if used > most {
			message := fmt.Sprintf("%s: %g, over the limit of %g", unit, used, most)
			result.Violations = append(result.Violations, Violation{Type: kind, Severity: Medium, Count: 1, Message: message})
		}
	}
	limit("network_limit_exceeded", "network calls", v.networkCalls, v.policy.MaxNetworkCalls)
	limit("file_limit_exceeded", "file operations", v.fileOps, v.policy.MaxFileOps)
	limit("timeout_exceeded", "seconds", seconds, v.policy.TimeoutSeconds)
	actions, offending := v.actions, v.offending
	if seconds > v.policy.TimeoutSeconds {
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
