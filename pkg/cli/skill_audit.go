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
	"github.com/permgate/permgate/pkg/internal/output/report"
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
	all := command.Flags().Bool("all", false, "print the details of every skill, and not only of the worst")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if *matrix {
			if len(paths) > 0 {
				return errors.New("--matrix takes no PATH")
			}
			return writeRiskMatrix(a.stdout, *format)
		}
		reports, err := engine.AuditSkills(a.ctx, request(paths))
		switch {
		case err != nil:
		case *format == "text" && len(reports) > 1:
			err = a.printRanking(reports, *all)
		default:
			err = printSkills(a, *format, reports, a.printAudit)
		}
		if err == nil && slices.ContainsFunc(reports, skill.Report.Fails) {
			return errFindings
		}
		return err
	}
	return command
}

func writeRiskMatrix(w io.Writer, format string) error {
	if format == "json" {
		return escape.WriteJSON(w, report.BuiltinRiskTables())
	}
	model, matrix := risk.Builtin(), risk.Matrix()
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
	fmt.Fprintf(w, "\n\nEach cell scores one exact, justified permission whose tier is not known. From %g a request is refused.\nWeights: %s\n", model.Threshold, model.Weights)
	return nil
}
