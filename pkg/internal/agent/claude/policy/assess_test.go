package policy

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// assessed returns the assessment of the first rule, having checked its example.
func assessed(t *testing.T, rules string) agent.Assessment {
	t.Helper()
	p := policyOf(rules)
	all, err := p.Assess()
	if err != nil {
		t.Fatal(err)
	}
	got := all[0]
	if got.Tier != tier.Destructive {
		return got
	}
	if decision := p.Decide(got.Example); decision.Verdict != agent.Allow || decision.Tier != tier.Destructive {
		t.Errorf("%s: the example %q is %s and tier %d", rules, got.Example.Example(), decision.Verdict, decision.Tier)
	}
	if got.Closable() != (got.Advice == "") {
		t.Errorf("%s: deny %q with advice %q", rules, got.Deny, got.Advice)
	}
	return got
}

// rules.tsv is model-labelled.
func TestLabelledRules(t *testing.T) {
	data, err := os.ReadFile("testdata/rules.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		tiers, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if got := assessed(t, "allow "+text); !strings.Contains(tiers, strconv.Itoa(int(got.Tier))) {
			t.Errorf("%s: got tier %d by %q, want %s", text, got.Tier, got.Example.Example(), tiers)
		}
	}
}

func TestTiersAfterGuards(t *testing.T) {
	for rules, want := range map[string]tier.Tier{
		"allow Bash(git *) ¦ deny Bash(git push *) ¦ Bash(git reset *) ¦ Bash(git clean *) ¦ Bash(git checkout *) ¦ Bash(git restore *)": 4,
		"allow Bash(sudo *) ¦ ask Bash(sudo *)":     1,
		"allow Bash(find *) ¦ Bash(find . -delete)": 1,
		"allow Read(**)":                                   1,
		"allow Read(*)":                                    1,
		"allow Read":                                       4,
		"allow Read(//Users/dev/**)":                       4,
		"allow Read(//tmp/**)":                             1,
		"allow Read(.env*)":                                4,
		"allow Read(~/.ssh/**) ¦ deny Read(~/.ssh)":        1,
		"allow Edit(**)":                                   3,
		"allow Write":                                      4,
		"allow PowerShell":                                 4,
		"allow PowerShell(Remove-Item *)":                  4,
		"allow PowerShell(Get-ChildItem *)":                1,
		"allow mcp__github__delete_repository":             4,
		"allow mcp__github__get_issue":                     1,
		"allow mcp__github__*":                             4,
		"allow mcp__github__* ¦ ask mcp__github__delete_*": 0,
		"allow mcp__frob":                                  0,
		"allow Write(src/**)":                              0,
		"allow mcp__db__drop_table ¦ deny mcp__db__drop_*": 1,
	} {
		if got := assessed(t, rules); got.Tier != want {
			t.Errorf("%s: got tier %d by %q, want %d", rules, got.Tier, got.Example.Example(), want)
		}
	}
}

func TestNoteOnANeighbourThatMisses(t *testing.T) {
	for rules, want := range map[string]string{
		"allow Bash(git push origin *) ¦ deny Bash(git push --force *)": "Bash(git push --force *) on line 2 stops that flag only when it comes first.",
		"allow Bash(git push *) ¦ deny Bash(git push --force)":          "Bash(git push --force) on line 2 stops only that exact command.",
		"allow Bash(git push *) ¦ deny Bash(git reset --hard *)":        "",
	} {
		if got := assessed(t, rules); strings.Join(got.Notes, " ") != want {
			t.Errorf("%s: got %q for %s", rules, got.Notes, got.Example.Example())
		}
	}
}

func TestDeniedSubcommandsDoNotCloseGit(t *testing.T) {
	const rules = "allow Bash(git *) ¦ deny Bash(git push *)"
	if got := policyOf(rules).Decide(bash("git -C . push -f")).Verdict; got != agent.Allow {
		t.Errorf("git -C . push -f is %s", got)
	}
	if got := assessed(t, rules); got.Tier != tier.Destructive || len(got.Deny) > 0 {
		t.Errorf("%+v", got)
	}
}

func TestPlanModeHidesNothing(t *testing.T) {
	got, err := settings(t, []byte(`{"permissions": {"defaultMode": "plan", "allow": ["Bash(python3 *)"]}}`)).Assess()
	if err != nil || got[0].Tier != tier.Destructive || !slices.Contains(got[0].Notes, inPlanMode) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestSuggestedDeniesCloseTheRule(t *testing.T) {
	for _, rules := range []string{
		"allow Bash(git push:*)", "allow Bash(git push origin *) ¦ deny Bash(git push --force *)", "allow Bash(git reset *)",
		"allow Bash(rm *)", "allow Bash(git checkout *)", "allow Read(~/**)",
	} {
		before := assessed(t, rules)
		deny, guarded := before.Deny, rules+" ¦ deny "+strings.Join(before.Deny, " ¦ ")
		if len(before.Ask) > 0 {
			guarded += " ¦ ask " + strings.Join(before.Ask, " ¦ ")
		}
		if after := assessed(t, guarded); len(deny) == 0 || after.Tier == tier.Destructive || after.Example.Input == "" {
			t.Errorf("%s: after %q, tier %d by %q", rules, deny, after.Tier, after.Example.Input)
			continue
		}
		if rest := assessed(t, rules+" ¦ deny "+deny[0]).Deny; slices.Contains(rest, deny[0]) {
			t.Errorf("%s: %s is suggested though present", rules, deny[0])
		}
	}
}

func TestNoDenyWhereNoneCanClose(t *testing.T) {
	for _, text := range []string{"Bash(python3 *)", "Bash(git *)", "Bash", "Bash(rm -rf build)", "Bash(git push --force *)", "Read(~/.ssh/**)", "Edit(~/**)"} {
		if got := assessed(t, "allow "+text); len(got.Deny) > 0 || !strings.Contains(got.Advice, "no deny rule can close it") {
			t.Errorf("%s: deny %q, advice %q", text, got.Deny, got.Advice)
		}
	}
}

func TestEscapesLeaveTheTierAlone(t *testing.T) {
	got := assessed(t, "allow Bash(git log *)")
	if got.Tier != tier.ReadOnly || len(got.Escapes) == 0 || len(got.Escapes[0].Deny) == 0 {
		t.Fatalf("%+v", got)
	}
	closed := policyOf("allow Bash(git log *) ¦ deny " + strings.Join(got.Escapes[0].Deny, " ¦ "))
	if verdict := closed.Decide(got.Escapes[0].Example).Verdict; verdict != agent.Deny {
		t.Errorf("%s is %s after its denies", got.Escapes[0].Example.Input, verdict)
	}
}
