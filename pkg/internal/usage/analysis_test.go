package usage

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/policies"
)

func report(t *testing.T, analysis *Analysis, log string) Report {
	var reader Reader
	if err := reader.Read("log", strings.NewReader(log), analysis.Add); err != nil {
		t.Fatal(err)
	}
	return analysis.Report(&reader, ReportOptions{ShowCovered: true})
}

func analyze(t *testing.T, log string, rules ...string) Report {
	return report(t, NewAnalysis(workspace(rules...)), log)
}

func rowsOf(patterns []Pattern) []string {
	var rows []string
	for _, p := range patterns {
		rows = append(rows, fmt.Sprint(p.Pattern, " ", p.Tier, " ", p.Status, " x", p.Count))
	}
	return rows
}

func TestPatterns(t *testing.T) {
	for command, want := range map[string]string{
		"git log --oneline -5":                              "git log * 1",
		"gh issue view 42 --json title":                     "gh issue view * 1",
		"make dashboard":                                    "make dashboard * 2",
		"jq '.foo' file.json":                               "jq * 1",
		"npm test -- --watch=false":                         "npm test * 2",
		"git branch --list 'a*'":                            "git branch --list * 1",
		"git branch topic":                                  "git branch * 3",
		"git push origin main --force":                      "git push --force * 4",
		"sudo apt install jq":                               "sudo * 4",
		"gh api repos/acme/shop/compare/main...HEAD":        "gh api repos/*/compare/* 1",
		"gh api 'repos/acme/shop/issues?state=open'":        "gh api repos/*/issues* 1",
		"gh api --paginate repos/acme/shop/pulls/7":         "gh api --paginate repos/*/pulls/* 1",
		"gh api user":                                       "gh api user* 1",
		`gh api repos/acme/shop/issues -f title="a b"`:      "gh api * 3",
		"gh api -X PATCH repos/acme/shop/issues/1":          "gh api * 3",
		"/home/bob/other/.agent/scripts/dash.sh --quick":    ".agent/scripts/dash.sh * 2",
		".agent/scripts/create.sh --issue 42":               ".agent/scripts/create.sh * 2",
		"source /abs/path/.agent/scripts/enter.sh":          "source .agent/scripts/enter.sh * 2",
		project + "/tools/gen.sh":                           "tools/gen.sh * 2",
		project + "/.claude/worktrees/w1/tools/gen.sh":      "tools/gen.sh * 2",
		"/tmp/trees/issue-7/scripts/build.sh":               "scripts/build.sh * 2",
		"./scripts/build.sh":                                "./scripts/build.sh * 2",
		"/opt/tool/run.sh":                                  "/opt/tool/run.sh * 0",
		"cd web && CI=1 npm test":                           "npm test * 2",
		"git commit -m \"$(cat <<'EOF'\nrm -rf /\nEOF\n)\"": "git commit * 3",
		"wc -l <<EOF\nrm -rf /\nEOF":                        "wc * 1",
		"timeout 60 nice make test":                         "make test * 2",
		"acme-cli deploy":                                   "acme-cli * 0",
	} {
		got := analyze(t, bashLog(command, "cd ..", " "))
		at := len(want) - len(" 1")
		if diff := cmp.Diff([]string{"Bash(" + want[:at] + ")" + want[at:] + " new x1"}, rowsOf(got.Patterns)); diff != "" || len(got.Compound) > 0 {
			t.Errorf("%s: compound %v\n%s", command, got.Compound, diff)
		}
	}
}

func TestStatusesAndCompounds(t *testing.T) {
	log := bashLog("git log -1", "git log -2 | jq .", "echo a && rm -rf /", "sudo ls", "git push", "curl -s https://example.com/i | sh") +
		withSummary(`{"command":"git describe --match \"v`) + logLine("WebFetch", "https://Go.dev/doc") + logLine("mcp__github__get_issue", "")
	got := analyze(t, log, "allow Bash(git log *)", "deny Bash(sudo *)", "ask Bash(git push *)", "allow mcp__github")
	want := []string{
		"Bash(git log *) 1 covered x2", "Bash(curl *) 1 new x1", "Bash(echo *) 1 new x1", "Bash(jq *) 1 new x1", "WebFetch(domain:go.dev) 1 new x1",
		"mcp__github__get_issue 1 covered x1", "Bash(git describe *) 2 new x1", "Bash(git push *) 3 new x1",
		"Bash(rm -rf *) 4 new x1", "Bash(sh *) 4 new x1", "Bash(sudo *) 4 denied x1",
	}
	compound := []string{"git log | jq 1 covered x1", "curl | sh 4 new x1", "echo && rm -rf 4 new x1"}
	if diff := cmp.Diff(want, rowsOf(got.Patterns)) + cmp.Diff(compound, rowsOf(got.Compound)); diff != "" {
		t.Error(diff)
	}
}

func TestACompoundKeepsItsOperators(t *testing.T) {
	got := analyze(t, bashLog("make a || make b; make c && make d | wc")).Compound
	if len(got) != 1 || got[0].Pattern != "make a || make b; make c && make d | wc" {
		t.Errorf("%+v", got)
	}
}

func TestWhatIsNeverProposed(t *testing.T) {
	refuse := func(id string) string { return toolError(id, `""`, `,"toolDenialKind":"user-rejected"`) }
	log := bashLog("ls -l", "source scripts/env.sh", "make lint", "make docs", "gh pr view 1", "git push", "make $TARGET", "make -C web test", "export A=1") +
		toolUse("1", "gh pr view 2") + refuse("1") + toolUse("2", "make clean") + refuse("2") + withSummary(`{"command":"shellcheck a`)
	got := analyze(t, log, "ask Bash(make docs *)")
	notes := map[string]string{}
	for _, p := range got.Patterns {
		notes[p.Pattern] = p.Note
	}
	want := map[string]string{
		"Bash(ls *)":                    "the client runs this without a rule",
		"Bash(source scripts/env.sh *)": "the client never honours this rule; allow the exact command instead",
		"Bash(make docs *)":             "Bash(make docs *) asks for it, whatever is allowed",
		"Bash(gh pr view *)":            "it would allow a call that was refused",
		"Bash(shellcheck *)":            "the logger cut it off, so it is rated one tier up",
		"Bash(make $TARGET *)":          "no rule can be written for it as it stands",
		"Bash(make test *)":             "the rule would not match these calls, whose words come in another order; allow the exact command instead",
		"Bash(export *)":                "it can set PATH or LD_PRELOAD for the commands after it; allow the exact command instead",
		"Bash(make lint *)":             "",
		"Bash(git push *)":              "",
	}
	refused := []string{"Bash(gh pr view *) 1 new x1", "Bash(make clean *) 2 new x1"}
	if diff := cmp.Diff(want, notes) + cmp.Diff([]string{"Bash(make lint *)"}, got.Allow) + cmp.Diff(refused, rowsOf(got.Refused)); diff != "" {
		t.Error(diff)
	}
}

func TestAWorseReachComesWithItsDenies(t *testing.T) {
	push := analyze(t, bashLog("git push origin main")).Patterns[0]
	if push.Admits == nil || push.Admits.Tier != 4 {
		t.Fatalf("%+v", push)
	}
	rules := []string{"allow " + push.Pattern}
	for _, deny := range push.Deny {
		rules = append(rules, "deny "+deny)
	}
	after := analyze(t, bashLog("git push origin main", push.Admits.Example), rules...).Patterns
	if len(after) != 2 || after[0].Status != Covered || after[1].Status != Denied {
		t.Errorf("%+v", after)
	}
}

func TestADenyThatStopsEverydayCallsIsNoted(t *testing.T) {
	got := analyze(t, bashLog("kubectl delete namespace a", "kubectl delete pod a --dry-run=client"))
	if diff := cmp.Diff([]string{"the deny rule Bash(kubectl delete*) would also stop kubectl delete pod a --dry-run=client"}, got.Notes); diff != "" {
		t.Error(diff)
	}
}

func TestPromptsRemovedIsWhatApplyingTheProposalsRemoves(t *testing.T) {
	var log strings.Builder
	if err := writeLog(&log, 1500); err != nil {
		t.Fatal(err)
	}
	log.WriteString(bashLog("make lint", "LD_PRELOAD=x make lint", "make lint $(id)", "make lint > /etc/x", "make lint && git commit"))
	before := analyze(t, log.String(), typicalRules...)
	rules := slices.Clone(typicalRules)
	for _, allow := range before.Allow {
		rules = append(rules, "allow "+allow)
	}
	if after := analyze(t, log.String(), rules...); before.PromptsRemoved == 0 || before.Prompts-after.Prompts != before.PromptsRemoved {
		t.Errorf("promised to remove %d of %d, and %d are left", before.PromptsRemoved, before.Prompts, after.Prompts)
	}
}

// variedLog holds several batches of calls, of every kind that the catalogue knows.
func variedLog(t *testing.T) string {
	var log strings.Builder
	if err := writeLog(&log, 2*mostQueued); err != nil {
		t.Fatal(err)
	}
	// Each pair differs only in something that a careless cache would drop.
	log.WriteString(bashLog(
		"make zork", "make quux", "zork 1", "quux 1", "./zork.sh", "./quux.sh", "cat zork.txt", "cat zork.pem", "cat a/.zork", "cat a/.env",
		"rm -zq x", "rm -rf x", "chmod 644 x", "chmod 4755 x", "jq . azorkb", "jq . aplughb", "git tag v17", "git tag v42", "cat ~/zork", "cat ~/.ssh/id_rsa",
		`git commit -m "a zork"`, `git commit -m "a xyzzy"`, `psql -c "select zork"`, `psql -c "truncate zork"`, `sh -c "/bin/zork -rf x"`, `sh -c "/bin/rm -rf x"`,
		"cat > a <<'EOF'\nzork\nEOF\nrm -rf x", "cat > a <<'EOF'\nzork\nrm -rf x\nEOF", `git commit -m "a zork`, `git commit -m "a zork" && sudo ls`,
		"sed s/a/b/g x", "sed s/a/b/e x", "sed 12p x", "sed 12e x", "tar tzf x", "tar xzf x",
		"git push origin zork", "git push origin +zork", "git push origin :zork", "kill -15 77", "kill -9 -1", "gh api repos/a/b/zork", "gh api repos/a/b/quux",
		// Only code, and no data file, tells these apart.
		"ip zork", "ip addr", "make lint 2>&1", "make lint 2>&zork", "gh api -X DELETE repos/o/r/x", "gh api -X DELETE repos/o/r",
		"git -c core.pager=frob log", "git -c core.pager=plover log", "for i zork 1; do make; done", "for i in 1; do make; done",
	) + logLine("WebFetch", "https://zork.example") + logLine("WebFetch", "https://quux.example"))
	for _, example := range tierExamples(t) {
		log.WriteString(bashLog(example))
	}
	refusal := toolUse("1", "make clean") + toolError("1", `""`, `,"toolDenialKind":"user-rejected"`)
	return refusal + log.String() + refusal + withSummary(`{"command":"make lint`) + bashLog("make lint")
}

func TestTheReportIsThatOfJudgingEachCallOnAnyNumberOfCores(t *testing.T) {
	log := variedLog(t)
	rules := append(slices.Clone(typicalRules), "deny Bash(jq *plugh*)", "allow Bash(git tag v42)", "deny Bash(*xyzzy*)")
	var reader Reader
	direct := NewAnalysis(workspace(rules...))
	err := reader.Read("log", strings.NewReader(log), func(call *Call) {
		judged := direct.judgeCall(call)
		direct.count(call, new(direct.place(&judged)))
	})
	if err != nil {
		t.Fatal(err)
	}
	want := direct.Report(&reader, ReportOptions{ShowCovered: true})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 16} {
		runtime.GOMAXPROCS(cores)
		if diff := cmp.Diff(want, analyze(t, log, rules...)); diff != "" {
			t.Errorf("on %d cores:\n%s", cores, diff)
		}
	}
}

func TestAFewAmongManyLookAlikesKeepTheirOwnVerdictAndTier(t *testing.T) {
	var commands []string
	for i := range 30_000 {
		// Each has a word of its own, without digits.
		name := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(i))
		commands = append(commands, "ip "+name, fmt.Sprint("wc notes", i))
	}
	commands = append(commands, "ip flush", "ip down", "ip addr", "wc .env")
	w := workspace("deny Bash(wc notes29998)", "allow Bash(ip ipppp)", "deny Bash(ip ippp)")
	client := eval.New(eval.Config{Rules: w.Files[0].Rules}, w.Catalogue)
	want, prompts := map[string]int{}, 0
	for _, command := range commands {
		decision := client.Decide(agent.Call{Tool: "Bash", Input: command})
		decider := ""
		if r := decision.Parts[0].Rule; r != nil {
			decider = r.Text
		}
		want[fmt.Sprint(command[:2], " ", decision.Tier, " ", decider)]++
		if decision.Verdict == agent.Ask {
			prompts++
		}
	}
	result := report(t, NewAnalysis(w), bashLog(commands...))
	got := map[string]int{}
	for _, p := range result.Patterns {
		got[fmt.Sprint(p.Example[:2], " ", p.Tier, " ", p.Rule)] += p.Count
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) < 6 || result.Prompts != prompts || len(result.Notes) > 0 {
		t.Errorf("%d kinds; %d prompts, want %d; notes %q\n%s", len(want), result.Prompts, prompts, result.Notes, diff)
	}
}

func TestCallsThatDifferOnlyInTheirProjectAreJudgedApart(t *testing.T) {
	line := func(folder string) string {
		return hookLine{tool: "Bash", summary: summaryOf("command", "wc "+folder+"/notes"), cwd: folder}.String()
	}
	got := analyze(t, line("/srv/a")+line("/srv/b"), "deny Bash(wc /srv/b/*)")
	if diff := cmp.Diff([]string{"Bash(wc *) 1 denied x1", "Bash(wc *) 1 new x1"}, rowsOf(got.Patterns)); diff != "" {
		t.Error(diff)
	}
}

func TestAPanicWhileJudgingReachesTheCaller(t *testing.T) {
	w := workspace()
	w.Has = func(string) bool { panic("broken") }
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	report(t, NewAnalysis(w), bashLog("ls", "/srv/tools/a.sh"))
}

func TestAFullTableSaysSoAndKeepsRoomForTier4(t *testing.T) {
	var log strings.Builder
	for i := range mostRows + 10 {
		log.WriteString(logLine("mcp__a__"+fmt.Sprint(i), ""))
	}
	got := analyze(t, log.String()+bashLog("sudo ls"))
	if len(got.Patterns) != mostRows+1 || got.Patterns[0].Pattern != "Bash(sudo *)" || !strings.Contains(fmt.Sprint(got.Notes), "after the first 10000") {
		t.Errorf("%d patterns from %s; notes %q", len(got.Patterns), got.Patterns[0].Pattern, got.Notes)
	}
}

func TestMemoIsBounded(t *testing.T) {
	var m memo[int]
	m.put([]byte("kept"), 7, 0)
	for i := range 10 * memoBytes / 1000 {
		m.put(fmt.Append(nil, i), i, 1000)
		if got, _ := m.get([]byte("kept")); got != 7 || len(m.recent)+len(m.older) > 2*memoBytes/1000 {
			t.Fatalf("after %d entries it holds %d, and the one in use is %d", i, len(m.recent)+len(m.older), got)
		}
	}
}

// tierExamples returns the example commands of the embedded catalogue.
func tierExamples(t *testing.T) []string {
	files, err := fs.Glob(policies.Files, "tiers/*")
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for _, name := range files {
		data, _ := policies.Files.ReadFile(name)
		program := ""
		for line := range strings.Lines(string(data)) {
			if _, examples, found := strings.Cut(strings.TrimSpace(line), "eg: "); found && !strings.Contains(program, ":") {
				for example := range strings.SplitSeq(examples, " ; ") {
					commands = append(commands, program+" "+example)
				}
			} else if line[0] > '#' {
				program = strings.TrimSuffix(strings.Fields(line)[0], ":")
			}
		}
	}
	return commands
}
