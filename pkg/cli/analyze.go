package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/usage"
)

func analyzeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "analyze [LOG...]",
		Short: "Propose allow and deny rules from tool-use logs",
		Long: `Group the logged calls by the rule that would allow them, compare them with .claude/settings.json, and propose rules by tier.
A LOG is a file, a folder or - for standard input (default: ~/.claude/tool-use-log.jsonl). It may hold the hook log that
"permgate record" writes, PreToolUse payloads or Claude Code transcripts, and may be gzipped. Only --apply changes a file.`,
		Example: "  permgate analyze --transcripts\n  permgate analyze --since 2026-05-01 --min-count 5 --format markdown",
	}
	var options usage.ReportOptions
	apply := command.Flags().Bool("apply", false, "write the proposed rules to .claude/settings.json; this approves nothing")
	analyze := logFlags(a, command, func(q engine.LogRequest) (usage.Report, error) {
		if *apply {
			return engine.ApplyAnalysis(a.ctx, q, options)
		}
		return engine.Analyze(a.ctx, q, options)
	})
	format := formatFlag(command, "text", "markdown", "json")
	command.Flags().IntVar(&options.MinCount, "min-count", 2, "leave out patterns seen fewer times; unless this is given, tier 4 is always listed")
	command.Flags().BoolVar(&options.ShowCovered, "show-covered", false, "also list the patterns that an allow rule covers")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if options.MinCount < 0 {
			return errors.New("--min-count cannot be negative")
		}
		if command.Flags().Changed("min-count") {
			options.MinDestructive = options.MinCount
		}
		report, err := analyze(args)
		if err != nil {
			return err
		}
		switch *format {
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
