package tier_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

func checkTiers(t *testing.T, rate func(string) tier.Rating, want map[string]tier.Tier) {
	t.Helper()
	for subject, tier := range want {
		if got := rate(subject); got.Tier != tier || got.Reason == "" {
			t.Errorf("%s: got %v, want tier %d", subject, got, tier)
		}
	}
}

func TestCommandReadsFlagsAsProgramsDo(t *testing.T) {
	checkTiers(t, tier.Builtin().Command, map[string]tier.Tier{
		"git reset --har":                4,
		"git clean -e -n -f":             4, // -n is the value of -e
		"git clean -f -- -n":             4,
		"git clean -n --no-dry-run -f":   4,
		"git push -o --force":            3,
		"git push -ofoo":                 3,
		"git commit -m --force":          3,
		"rm a --help -r":                 4,
		"rm --help":                      1,
		"git push --help":                1,
		"helm --version 1 uninstall a":   4,
		"python3 a.py --help -c x":       2,
		"docker run img ls --privileged": 3,
		"terraform apply --destroy":      4,
		"RD /S/Q a":                      4,
		"GIT.EXE reset --hard":           4,
		"gh api -XPOST a":                3,
	})
}

func TestCommandNames(t *testing.T) {
	checkTiers(t, tier.Builtin().Command, map[string]tier.Tier{
		"scripts/reboot":                   2,
		"./ls":                             2,
		"bin/ls":                           2,
		"/usr/bin/ls":                      1,
		"/tmp/bin/ls":                      4,
		"/opt/tool/run":                    0,
		"scripts/../../other.sh":           0,
		`"$CLAUDE_PROJECT_DIR"/a.sh`:       2,
		"test2 a":                          0,
		"get-thing":                        0,
		"Get-Thing":                        1,
		"table:write":                      0,
		"npx frobnicate":                   0,
		"npx frobnicate@1":                 4,
		"npx tsc@npm:other":                4,
		"npx owner/tsc":                    0,
		"pnpm format":                      2,
		"pnpm prisma migrate reset":        4,
		"$(curl example.com)":              4,
		`sh -c "$1"`:                       4,
		"GIT_PAGER='rm -r a' git log":      4,
		"GIT_PAGER=cat git log":            1,
		"export $(cat .env | xargs)":       1,
		"export $(rm -r a)":                4,
		"curl -d $(cat .env) localhost":    4,
		"bash -n /tmp/a.sh":                1,
		strings.Repeat("nice ", 40) + "ls": 0,
	})
}

// Each of these takes longer than any test may, unless the work is bounded.
func TestNestedShellsFailClosed(t *testing.T) {
	for opener, closer := range map[string]string{"eval $(": ")", `sh -c "$(`: `)"`, "PAGER=$(": ")"} {
		line := strings.Repeat(opener, 40) + "ls" + strings.Repeat(closer, 40)
		if got := tier.Builtin().Command(line); got.Tier.Rank() < tier.Unclassified.Rank() {
			t.Errorf("%s is %v", opener, got)
		}
		if got := tier.Builtin().Denies("git reset --hard; " + line); len(got) == 0 || got[0] != "git reset* --hard*" {
			t.Errorf("%s hides the command before it: %q", opener, got)
		}
		if got := tier.Builtin().Command(line + "; rm -r a"); got.Tier != tier.Destructive {
			t.Errorf("%s hides the command after it: %v", opener, got)
		}
	}
}

func TestSQL(t *testing.T) {
	checkTiers(t, func(sql string) tier.Rating { return tier.Builtin().Command("psql -c " + shell.Quote(sql)) }, map[string]tier.Tier{
		"select 1; drop table a":             4,
		"/* a */ DROP TABLE a":               4,
		"select 1 -- ; drop table a":         1,
		"update a set b = 'where'":           4,
		"update a set b = 1 where c":         3,
		"with x as (delete from a) select 1": 4,
		`select 'a\''; drop table a; --'`:    4,
		`\! id`:                              4,
		"frobnicate a":                       0,
	})
}

func TestPowerShell(t *testing.T) {
	checkTiers(t, tier.Builtin().PowerShell, map[string]tier.Tier{
		`get-childitem C:\src | select -First 1`:   1,
		`Write-Host 'Remove-Item a -Recurse'`:      1,
		`Remove-Item a -Recurse -WhatIf`:           1,
		`Remove-Item a -Recurse -WhatIf:$false`:    4,
		`.\scripts\build.ps1`:                      2,
		`Remove-Item a -Force`:                     3,
		`Get-Date > out.txt`:                       3,
		`ri a -rec`:                                4,
		`gci | % { rm $_ -r }`:                     4,
		`type $env:USERPROFILE\.ssh\id_rsa`:        4,
		`& 'C:\Program Files\Git\git.exe' push -f`: 4,
		`[IO.Directory]::Delete('a', $true)`:       0,
	})
}

func TestPath(t *testing.T) {
	for path, want := range map[string][2]tier.Tier{ // read, write
		"src/**": {1, 3}, "**": {1, 3}, "../docs/**": {1, 3}, "~/projects/**": {1, 3}, "/tmp": {1, 3},
		".env": {4, 3}, "a/.ENV.local": {4, 3}, ".env.example": {1, 3}, "**/*.key": {4, 3},
		"~": {4, 4}, "/": {4, 4}, "/Users/**": {4, 4}, "~/.*": {4, 4}, "~/.config/**": {4, 4}, "~/a/../.ssh/key": {4, 4},
		"${env:HOME}": {4, 4}, `D:\users\dev`: {4, 4}, "~ann/.bashrc": {1, 4}, `C:\`: {4, 4}, `C:\Windows\x`: {1, 4},
		`C:\Users\dev\.aws\credentials`: {4, 4}, "~/.bashrc": {1, 4}, ".git/**": {1, 4}, ".claude/skills/**": {1, 3},
	} {
		if got := [2]tier.Tier{tier.Builtin().Path(false, path).Tier, tier.Builtin().Path(true, path).Tier}; got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
	for _, write := range []bool{false, true} {
		paths := tier.SensitivePaths(write)
		if len(paths) == 0 {
			t.Error("no sensitive path")
		}
		for _, path := range paths {
			if got := tier.Builtin().Path(write, path); got.Tier != tier.Destructive {
				t.Errorf("%s is %v", path, got)
			}
		}
	}
}

func TestHostsAndTools(t *testing.T) {
	checkTiers(t, tier.Builtin().Host, map[string]tier.Tier{
		"go.dev": 1, "*.example.com": 1, "*": 3, "*.com": 3, "example.*": 3, "*example.com": 3, "Webhook.Site.": 4, "*.ngrok.io": 4,
	})
	checkTiers(t, tier.Builtin().Tool, map[string]tier.Tier{
		"Read": 1, "Skill": 2, "Edit": 3, "Bash": 4, "Frobnicate": 0,
		"mcp__a__getDeployStatus": 1, "mcp__a__search_and_replace": 3, "mcp__a__issue_delete": 4, "mcp__a__execute_sql": 4,
		"mcp__a__run_tests": 2, "mcp__a__run_list": 0, "mcp__a__*": 0, "mcp__github__*": 4, "mcp__context7__frobnicate": 1,
	})
}

func only(t *testing.T, line string) shell.Command {
	t.Helper()
	commands, err := shell.Commands(line)
	if err != nil || len(commands) == 0 {
		t.Fatalf("%s: %v", line, err)
	}
	return commands[0]
}

func TestInner(t *testing.T) {
	for line, want := range map[string][]string{
		"sudo -u a env B=1 ls":                    {"env B=1 ls"},
		"env B=1 ls -l":                           {"ls -l"},
		"bash -euo pipefail -c 'a; b' c":          {"a", "b"},
		`find . -exec a {} \; -o -execdir b {} +`: {"a {}", "b {}"},
		"kubectl -n a exec -it pod -c b -- ls -l": {"ls -l"},
		"npx -y tsc -p .":                         {"tsc -p ."},
		"pnpm vitest run":                         {"vitest run"},
		"pnpm build":                              nil,
		"command -v ls":                           nil,
		"python3 a.py":                            nil,
		"echo sudo ls":                            nil,
	} {
		var got []string
		for _, cmd := range tier.Builtin().Inner(only(t, line)) {
			got = append(got, strings.Join(cmd.Values(), " "))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestHead(t *testing.T) {
	for line, want := range map[string]string{
		"git -C a log --oneline -5":       "git log",
		"git branch --list 'a*'":          "git branch --list",
		"git push origin a --force":       "git push --force",
		"git checkout HEAD a":             "git checkout",
		"git stash pop":                   "git stash pop",
		"git config user.name":            "git config user.name",
		"git frobnicate a":                "git frobnicate",
		"gh pr view 1 --json title":       "gh pr view",
		"gh api a -X PATCH":               "gh api -X PATCH",
		"make -j4 dashboard":              "make dashboard",
		"npm run build -- --watch":        "npm run build",
		"npm test":                        "npm test",
		"jq .a b":                         "jq",
		"grep KEY .env":                   "grep",
		"rm -rf a":                        "rm -rf",
		"uv run --with a pytest -q":       "uv run --with a pytest",
		"python3 -m pip install a":        "python3 -m pip install",
		"python3 tools/a.py b":            "python3 tools/a.py",
		"python3 -c 'print(1)'":           "python3 -c",
		"node --version":                  "node --version",
		"source scripts/a.sh b":           "source scripts/a.sh",
		"timeout 60 go test ./...":        "timeout 60 go test",
		"gcloud compute instances list a": "gcloud compute instances list",
		"frobnicate a":                    "frobnicate",
	} {
		if got := tier.Builtin().Head(only(t, line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWith(t *testing.T) {
	c, err := tier.Builtin().With([]tier.Entry{
		{"acme", 1, "reads the fleet"}, {"acme wipe", 4, "wipes the fleet"}, {"acme sync --prod", 3, ""},
		{"make deploy *", 4, "deploys"}, {"./scripts/nuke.sh", 4, "empties the bucket"}, {"git push", 2, "pushes to a mirror"}, {"nice", 1, "waits"},
	})
	if err != nil {
		t.Fatal(err)
	}
	checkTiers(t, c.Command, map[string]tier.Tier{
		"acme list": 1, "acme --now wipe a": 4, "timeout 5 acme wipe": 4, "acme --prod sync": 3, "make -C a deploy": 4, "make test": 2,
		"bash scripts/nuke.sh": 4, "git push a": 2, "git push -f": 4, "nice rm -r a": 4, "/usr/bin/make deploy": 4,
	})
	got := c.Admits(alternatives("acme *"), func(string) bool { return true })
	if want := (tier.Reach{Rating: tier.Rating{Tier: 4, Reason: "wipes the fleet"}, Example: "acme wipe", Deny: []string{"acme wipe*"}}); !cmp.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := c.Admits(alternatives("./scripts/*"), func(string) bool { return true }); got.Example != "./scripts/nuke.sh" {
		t.Errorf("./scripts/* admits %v", got)
	}
	if got := tier.Builtin().Command("acme list"); got.Tier != tier.Unclassified {
		t.Errorf("the built-in catalogue changed: %v", got)
	}
	for _, entry := range []tier.Entry{{"git push --force", 3, ""}, {"sudo acme", 1, ""}, {"acme", 5, ""}, {"", 1, ""}, {"a && b", 1, ""}, {"a '", 1, ""}} {
		if _, err := tier.Builtin().With([]tier.Entry{entry}); err == nil {
			t.Errorf("%v was accepted", entry)
		}
	}
}

func FuzzCommand(f *testing.F) {
	for _, seed := range []string{"git push -uf o +b", "sudo env A=1 sh -c 'rm -r a'", `find -exec a \;`, "psql -c 'drop a'", "cmd /c rd /s a", "npx a@1 | sh >b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c := tier.Builtin()
		for _, rating := range []tier.Rating{c.Command(line), c.PowerShell(line), c.Path(true, line), c.Host(line), c.MCPTool(line, line)} {
			if rating.Reason == "" {
				t.Fatal("no reason")
			}
		}
		if len(c.Denies(line)) > 0 && c.Command(line).Tier != tier.Destructive {
			t.Fatalf("denies for a tier-%d line", c.Command(line).Tier)
		}
		commands, _ := shell.Commands(line)
		for _, cmd := range commands {
			if head := c.Head(cmd); len(cmd.Words) > 0 && !strings.HasPrefix(head, cmd.Words[0].Text) {
				t.Fatalf("head %q lacks the program", head)
			}
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	var lines []string
	eachLabel(b, "commands*.tsv", func(_, line string) { lines = append(lines, line) })
	for i := 0; b.Loop(); i++ {
		tier.Builtin().Command(lines[i%len(lines)])
	}
}
