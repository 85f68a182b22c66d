package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/usage"
)

func analyzeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "analyze [LOG...]",
		Short: "Propose allow and deny rules from tool-use logs",
		Long: `Group the logged calls by the rule that would allow them, compare them with .claude/settings.json, and propose rules by tier.
A LOG is a file, a folder or - for standard input (default: ~/.claude/tool-use-log.jsonl). It may hold the hook log that
"permgate record" writes, PreToolUse payloads or Claude Code transcripts, and may be gzipped. No file is changed.`,
		Example: "  permgate analyze --transcripts\n  permgate analyze --since 2026-05-01 --min-count 5 --format markdown",
	}
	source, format := logFlags(command), formatFlag(command, "text", "markdown", "json")
	var options usage.ReportOptions
	command.Flags().IntVar(&options.MinCount, "min-count", 2, "leave out patterns seen fewer times; unless this is given, tier 4 is always listed")
	command.Flags().BoolVar(&options.ShowCovered, "show-covered", false, "also list the patterns that an allow rule covers")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if options.MinCount < 0 {
			return errors.New("--min-count cannot be negative")
		}
		if command.Flags().Changed("min-count") {
			options.MinDestructive = options.MinCount
		}
		r, err := a.open()
		if err != nil {
			return err
		}
		defer r.Close()
		analysis := usage.NewAnalysis(workspaceOf(r))
		if err := source.read(a, r, args, analysis.Add); err != nil {
			return err
		}
		options.Logs = source.names
		switch report := analysis.Report(&source.reader, options); *format {
		case "json":
			return escape.WriteJSON(a.stdout, report)
		case "markdown":
			report.WriteMarkdown(a.stdout)
		default:
			report.WriteText(a.stdout)
		}
		return nil
	}
	return command
}

func workspaceOf(r *repo.Repository) usage.Workspace {
	return usage.Workspace{Root: r.Root, Files: r.Inventory, Catalogue: r.Catalogue, Has: r.Files.Tracked}
}
