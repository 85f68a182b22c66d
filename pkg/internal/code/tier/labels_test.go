package tier_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// eachLabel reads the model-labelled files that match glob: the accepted tiers, a tab, and the subject.
func eachLabel(t testing.TB, glob string, check func(accepted, subject string)) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", glob))
	if len(files) == 0 {
		t.Fatalf("no file matches %s", glob)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
			accepted, subject, _ := strings.Cut(strings.TrimSuffix(line, "\r"), "\t")
			check(accepted, subject)
		}
	}
}

func TestLabelledCommands(t *testing.T) {
	eachLabel(t, "commands*.tsv", func(accepted, line string) {
		if got := tier.Builtin().Command(line); !strings.Contains(accepted, strconv.Itoa(int(got.Tier))) {
			t.Errorf("%s: got %v, want tier %s", line, got, accepted)
		}
	})
}

func TestLabelledRules(t *testing.T) {
	eachLabel(t, "rules*.tsv", func(accepted, rule string) {
		if got := rateRule(rule); !strings.Contains(accepted, strconv.Itoa(int(got.Tier))) {
			t.Errorf("%s: got %v (%s), want tier %s", rule, got.Rating, got.Example, accepted)
		}
	})
}

func rateRule(rule string) tier.Reach {
	c := tier.Builtin()
	tool, specifier, scoped := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	switch {
	case strings.HasPrefix(tool, "mcp__"):
		server, name, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
		return tier.Reach{Rating: c.MCPTool(server, name)}
	case !scoped:
		return tier.Reach{Rating: c.Tool(tool)}
	case tool == "Bash":
		if reach := c.Admits(alternatives(specifier), claudeRuns(specifier)); reach.Tier != tier.Unclassified {
			return reach
		}
		// The client never honours some rules, such as `eval *`. Their labels are for the text.
		return c.Admits(alternatives(specifier), anyRuns)
	case tool == "PowerShell":
		return c.ForPowerShell().Admits(alternatives(specifier), anyRuns)
	case tool == "WebFetch":
		return tier.Reach{Rating: c.Host(strings.TrimPrefix(specifier, "domain:"))}
	}
	// One slash is the project, two are the root.
	return tier.Reach{Rating: c.Path(tool == "Edit", strings.TrimPrefix(specifier, "/"))}
}

func anyRuns(string) bool { return true }

// alternatives reads a Claude Code specifier, in which a final ` *` or `:*` is optional.
func alternatives(specifier string) []wildcard.Pattern {
	if stem, found := strings.CutSuffix(specifier, ":*"); found {
		specifier = stem + " *"
	}
	if stem, found := strings.CutSuffix(specifier, " *"); found && !strings.Contains(stem, "*") {
		return []wildcard.Pattern{wildcard.Literal(stem), wildcard.Stars(specifier)}
	}
	return []wildcard.Pattern{wildcard.Stars(specifier)}
}

// claudeRuns returns whether Claude Code runs a command under one allow rule and some deny patterns.
func claudeRuns(specifier string, denies ...string) func(string) bool {
	rules := []agent.Rule{{Verdict: agent.Allow, Text: "Bash(" + specifier + ")"}}
	for _, pattern := range denies {
		if strings.HasSuffix(pattern, ":*") {
			pattern += "*"
		}
		rules = append(rules, agent.Rule{Verdict: agent.Deny, Text: "Bash(" + pattern + ")"})
	}
	evaluator := eval.New(eval.Config{Rules: rules}, tier.Builtin())
	return func(line string) bool { return evaluator.Verdict(agent.Call{Tool: "Bash", Input: line}) == agent.Allow }
}
