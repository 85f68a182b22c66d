package policy

import (
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// repaired returns a repair of data, having checked that a second one changes nothing.
func repaired(t fataler, data []byte, required []agent.Rule) agent.Repair {
	repair, err := settings(t, data).Repair(data, agent.Wishes{Required: required})
	if err != nil {
		t.Fatal(err)
	}
	if (repair.Data == nil) != (len(repair.Done) == 0) {
		t.Fatal("the edits and their description differ:", repair.Done)
	}
	if repair.Data == nil {
		repair.Data = data
	}
	if again, err := settings(t, repair.Data).Repair(repair.Data, agent.Wishes{Required: required}); err != nil || again.Data != nil {
		t.Fatal("a second repair did more:", again.Done, err)
	}
	return repair
}

func TestRepair(t *testing.T) {
	for _, test := range []struct {
		before, required, after string
		left                    int
	}{
		{"deny Write(dist/**) ¦ Grep(keys/**) ¦ bash(ssh *)", "", "deny Edit(dist/**) ¦ Read(keys/**) ¦ Bash(ssh *)", 0},
		{"ask Bash(kubectl -n * delete:*) ¦ A*", "", "ask Bash(kubectl -n * delete) ¦ A* ¦ Bash(kubectl -n * delete *)", 0},
		{"deny Write(a) ¦ MultiEdit(a)", "", "deny Edit(a) ¦ MultiEdit(a)", 0},
		{"deny Read(/etc/acme/**)", "", "deny Read(/etc/acme/**) ¦ Read(//etc/acme/**)", 0},
		{"deny Grep(k*) ¦ Read(!k1)", "", "deny Grep(k*) ¦ Read(!k1) ¦ Read(k*)", 0},
		{"allow Write(src/**) ¦ deny // note", "", "allow Write(src/**) ¦ deny // note", 0},
		{"deny mcp__db__query(drop*)", "", "deny mcp__db__query(drop*)", 1},
		{"deny Edit(k*) ¦ Write(!k1)", "", "deny Edit(k*) ¦ Write(!k1)", 1},
		{"allow Bash(python3 *) ¦ Bash(git *)", "", "allow Bash(python3 *) ¦ Bash(git *)", 2},
		{"deny Bash(a *)", "ask Bash(b) ¦ deny Bash(a b) ¦ Bash(c)", "ask Bash(b) ¦ deny Bash(a *) ¦ Bash(c)", 0},
		{"deny Bash(a)", "deny Read(k*) ¦ Read(!k1)", "deny Bash(a) ¦ Read(k*) ¦ Read(!k1)", 0},
		{"deny Read(k1)", "deny Read(k*) ¦ Read(!k1)", "deny Read(k1) ¦ Read(k*)", 0},
		{"deny Bash(* go)", "ask Bash(frob go:*)", "ask Bash(frob go *) ¦ deny Bash(* go)", 0},
		{"ask Bash(a b) ¦ deny Bash(a *)", "deny Bash(a *)", "ask Bash(a b) ¦ deny Bash(a *)", 1},
		{"deny Bash(a)", "deny Bash(b --token REDACTED)", "deny Bash(a)", 1},
	} {
		got := repaired(t, asJSON(t, rulesOf("", test.before)), rulesOf("", test.required))
		if diff := cmp.Diff(listsIn(t, asJSON(t, rulesOf("", test.after))), listsIn(t, got.Data)); diff != "" || len(got.Left) != test.left {
			t.Errorf("%s: left %q\n%s", test.before, got.Left, diff)
		}
	}
}

// A file's tree may be collected and parsed again at any time, which gives other nodes.
func TestRemovingOutlivesACollection(t *testing.T) {
	data := asJSON(t, rulesOf("", "allow Bash(a) ¦ Bash(b)"))
	first, err := settings(t, data).draftOf(data)
	if err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	r := &repairer{draft: first}
	if err := r.removeAllows(func(allow *listed) bool { return allow.Text == "Bash(a)" }); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(listsIn(t, asJSON(t, rulesOf("", "allow Bash(b)"))), listsIn(t, r.doc.Data)); diff != "" {
		t.Error(diff)
	}
}

func listsIn(t *testing.T, data []byte) string {
	t.Helper()
	return settings(t, data).file.Document.Root().Canonical()
}

func TestRepairClosesGitPush(t *testing.T) {
	p := settings(t, repaired(t, []byte(`{"permissions": {"allow": ["Bash(git push:*)"]}}`), nil).Data)
	if got, err := p.Assess(); err != nil || got[0].Tier != tier.Write {
		t.Errorf("%+v, %v", got, err)
	}
	if got := problemsOf(t, p); len(got) > 0 {
		t.Errorf("%+v", got)
	}
	for want, commands := range map[agent.Verdict]string{
		agent.Allow: "git push ¦ git push -u origin my-fix ¦ git push origin HEAD:main ¦ git push --follow-tags ¦ git push origin fix-flag",
		agent.Deny:  "git push -f ¦ git push origin main -f ¦ git push origin +main ¦ git push origin :main ¦ git push --mirror ¦ git push --delete origin a",
	} {
		for command := range strings.SplitSeq(commands, " ¦ ") {
			if got := p.Decide(bash(command)).Verdict; got != want {
				t.Errorf("%s is %s", command, got)
			}
		}
	}
}

func TestRepairCreatesOnlySettingsFiles(t *testing.T) {
	required := rulesOf("", "deny Bash(a)")
	got, err := policyOf("").Repair(nil, agent.Wishes{Required: required})
	if want := string(asJSON(t, required)) + "\n"; err != nil || string(got.Data) != want {
		t.Errorf("got %s, %v", got.Data, err)
	}
	if got, err = policyIn(skillFile, eval.Config{}).Repair([]byte("---\n---\n"), agent.Wishes{Required: required}); err != nil || got.Data != nil {
		t.Errorf("got %s, %v", got.Data, err)
	}
}
