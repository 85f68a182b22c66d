package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/skill"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

func skillAuditCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Compare skills' declarations with their code, and score the risk",
		Long: "Compare skills' declarations with their code, and score the risk. Nothing is run.\n\n" + skillPathHelp + `

The exit status is 1 if a requested permission is refused, or if code reaches a
credential or memory file that it does not declare.`,
		Example: `  permgate skill audit
  permgate skill audit .claude/skills/notes --author-trust 0.2
  permgate skill audit --format json - < request.json`,
	}
	request, format := skillFlags(a, command), formatFlag(command, "text", "json")
	matrix := command.Flags().Bool("matrix", false, "print the risk tables instead")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if *matrix {
			if len(paths) > 0 {
				return errors.New("--matrix takes no PATH")
			}
			return writeRiskMatrix(a.stdout, *format)
		}
		reports, err := engine.AuditSkills(a.ctx, request(paths))
		if err == nil {
			err = printSkills(a, *format, reports, a.printAudit)
		}
		if err == nil && slices.ContainsFunc(reports, skill.Report.Fails) {
			return errFindings
		}
		return err
	}
	return command
}

func (a *app) printAudit(r skill.Report) {
	switch {
	case r.Decision == nil:
		a.say("%s (%s): grade %s, risk %.2f (%s)", r.SkillID, r.File, r.Grade, r.RiskScore, r.RiskLevel)
	case r.Allowed:
		a.say("%s: allowed: %s", r.SkillID, r.Reason)
	default:
		a.say("%s: refused: %s", r.SkillID, r.Reason)
	}
	if r.Riskiest != nil {
		a.say("  risk of %s: %s", r.Riskiest, r.Shares)
	}
	if r.Analysis == nil {
		return
	}
	undeclared := r.Undeclared
	for _, access := range r.Accesses {
		label := "declared"
		if len(undeclared) > 0 && undeclared[0] == access {
			label, undeclared = "undeclared", undeclared[1:]
		}
		a.say("  %-10s %s:%d: %s", label, access.File, access.Line, access.Permission)
	}
	for _, defect := range r.ParseErrors {
		a.say("  unreadable %s:%d: %s", defect.File, defect.Line, defect.Message)
	}
	for _, advice := range r.Recommendations {
		a.say("  - %s", advice)
	}
}

func writeRiskMatrix(w io.Writer, format string) error {
	model, matrix := risk.Builtin(), risk.Matrix()
	if format == "json" {
		return escape.WriteJSON(w, struct {
			Version int `json:"version"`
			*risk.Model
			Matrix map[permission.Resource]map[permission.Level]float64 `json:"matrix"`
		}{1, model, matrix})
	}
	fmt.Fprintf(w, "%-18s", "")
	for _, level := range permission.Levels() {
		fmt.Fprintf(w, "%14s", fmt.Sprintf("%s (%g)", level, model.Access[level]))
	}
	for _, resource := range permission.Resources() {
		fmt.Fprintf(w, "\n%-18s", fmt.Sprintf("%s (%g)", resource, model.Sensitivity[resource]))
		for _, level := range permission.Levels() {
			fmt.Fprintf(w, "%14.2f", matrix[resource][level])
		}
	}
	fmt.Fprintf(w, "\n\nEach cell scores one exact, justified permission. From %g a request is refused.\nWeights: %s\n", model.Threshold, model.Weights)
	return nil
}
