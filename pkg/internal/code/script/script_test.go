package script_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type files = map[string]string

func source(content files) *snapshot.Snapshot { return snapshot.FromFiles(content) }

func follow(tree *snapshot.Snapshot, line string) (scripts []script.File, unfollowed []string, err error) {
	result, err := (&script.Follower{Files: tree, Catalogue: tier.Builtin(), Dir: "."}).Line(line)
	return result.Scripts, result.Unfollowed, err
}

// names lists the scripts, with a question mark after an absent one.
func names(scripts []script.File) string {
	var all []string
	for _, s := range scripts {
		if s.Digest == digest.Absent {
			s.Path += "?"
		}
		all = append(all, s.Path)
	}
	return strings.Join(all, " ")
}

func TestCommandLines(t *testing.T) {
	tree := source(files{"h/a.sh": "", "h/b.sh": "", "h/a.py": "", "h/a.js": "", "h/a.ts": "", "h/a.ps1": "", "h/a b.sh": "", "h/a.awk": "",
		"top.py": "", "data.json": "", "pkg/__main__.py": "", "cmd/x/main.go": "", "bin/tool": ""})
	for line, want := range map[string]string{
		`h/a.sh`:                                    "h/a.sh",
		`./h/../h/a.sh data.json h/b.sh`:            "h/a.sh",
		`H/A.SH`:                                    "h/a.sh",
		`h/missing.sh`:                              "h/missing.sh?",
		`"$CLAUDE_PROJECT_DIR"/h/a.sh`:              "h/a.sh",
		`"${CLAUDE_PROJECT_DIR:-.}/h/a b.sh"`:       "h/a b.sh",
		`${OTHER:-.}/h/a\ b.sh`:                     "h/a b.sh",
		`"$(git rev-parse --show-toplevel)/h/a.sh"`: "h/a.sh",
		`r=$(git rev-parse --show-toplevel 2>/dev/null || pwd); bash "$r/h/a.sh"`: "h/a.sh",
		`bash -euo pipefail h/a.sh`:                               "h/a.sh",
		`/usr/bin/env FOO=1 bash h/a.sh`:                          "h/a.sh",
		`bash -lc './h/a.sh && h/b.sh'`:                           "h/a.sh h/b.sh",
		`sh -c "$CLAUDE_PROJECT_DIR/h/a.sh"`:                      "h/a.sh",
		`sh -c 'exec "$1"' sh h/a.sh`:                             "h/a.sh",
		`cd h && ./a.sh`:                                          "h/a.sh",
		`cd "$CLAUDE_PROJECT_DIR/h" || exit; python3 a.py`:        "h/a.py",
		`(cd h; sh a.sh); h/b.sh`:                                 "h/a.sh h/b.sh",
		`[ -d h ] && cd h; python top.py`:                         "h/top.py? top.py",
		`[ -x h/a.sh ] && h/a.sh || true`:                         "h/a.sh",
		`if true; then h/a.sh; else h/b.sh; fi`:                   "h/a.sh h/b.sh",
		`case $x in a) h/a.sh;; esac`:                             "h/a.sh",
		`for f in h/*.sh; do . "$f"; done`:                        "h/a b.sh h/a.awk h/a.js h/a.ps1 h/a.py h/a.sh h/a.ts h/b.sh",
		`echo "$(h/a.sh)" | h/b.sh`:                               "h/a.sh h/b.sh",
		`timeout 5 nohup h/a.sh`:                                  "h/a.sh",
		`jq -r .x | xargs -I{} h/a.sh {}`:                         "h/a.sh",
		`env -C h ./a.sh`:                                         "h/a.sh",
		`cat h/a.sh | bash`:                                       "h/a.sh",
		`bash < h/a.sh`:                                           "h/a.sh",
		"bash <<'X'\nh/a.sh\nX":                                   "h/a.sh",
		`eval "$(cat h/a.sh)"`:                                    "h/a.sh",
		`source <(cat h/a.sh)`:                                    "h/a.sh",
		`trap 'h/a.sh' EXIT`:                                      "h/a.sh",
		`PATH="$PWD/bin:$PATH" tool`:                              "bin/tool",
		`python3.12 -u -X dev h/a.py data.json`:                   "h/a.py",
		`BASH_ENV=h/a.sh bash -c true`:                            "h/a.sh",
		`env NODE_OPTIONS='-r ./h/a.js' tool`:                     "h/a.js",
		`export NODE_OPTIONS="$NODE_OPTIONS --import ./h/a.js"`:   "h/a.js",
		`python -m h.a`:                                           "h/a.py",
		`python -m pkg`:                                           "pkg/__main__.py",
		`python -c 'import top'`:                                  "top.py",
		`.venv/bin/python h/a.py`:                                 ".venv/bin/python? h/a.py",
		`"$PYTHON" h/a.py`:                                        "h/a.py",
		`run="uv run"; $run top.py`:                               "top.py",
		`uv run --with rich --quiet $CLAUDE_PROJECT_DIR/h/a.py`:   "h/a.py",
		`uv --directory h run python a.py`:                        "h/a.py",
		`poetry run python h/a.py`:                                "h/a.py",
		`node --require ./h/a.js h/a.ts`:                          "h/a.js h/a.ts",
		`node -e "require('./h/a.js')"`:                           "h/a.js h/a.ts",
		`npx -y tsx h/a.ts`:                                       "h/a.ts",
		`npx -y tsx@4.0.0 h/a.ts`:                                 "h/a.ts",
		`uvx python@3.12 h/a.py`:                                  "h/a.py",
		`pnpm exec tsx h/a.ts`:                                    "h/a.ts",
		`find . -exec h/a.sh {} +`:                                "h/a.sh",
		`command -v h/a.sh`:                                       "",
		`node $CLAUDE_PROJECT_DIR`:                                "index.js?",
		`bun run h/a.ts`:                                          "h/a.ts",
		`deno run -A h/a.ts`:                                      "h/a.ts",
		`go run ./cmd/x`:                                          "cmd/x/main.go",
		`awk -f h/a.awk data.json`:                                "h/a.awk",
		`pwsh -NoProfile -ExecutionPolicy Bypass -File 'h\a.ps1'`: "h/a.ps1",
		`h/a.sh; if (`:                                            "h/a.sh",

		`shellcheck h/a.sh`:                "",
		`bash -n h/a.sh`:                   "",
		`ruff check h/a.py`:                "",
		`uv run ruff check h/a.py`:         "",
		`python -m ruff format h/a.py`:     "",
		`npx prettier --write h/a.js`:      "",
		`jq . data.json > h/a.sh`:          "",
		`go vet ./cmd/x`:                   "",
		`echo h/a.sh`:                      "",
		`../outside.sh; ~/h/a.sh; /h/a.sh`: "",
		`"$UNKNOWN/../h/a.sh"`:             "",
	} {
		scripts, _, err := follow(tree, line)
		if got := names(scripts); got != want || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", line, got, err, want)
		}
	}
}

func TestWhatScriptsRunInTurn(t *testing.T) {
	for _, test := range []struct {
		name, line, want string
		files            files
	}{
		{"dirname", "h/a.sh", "h/a.sh h/lib.sh", files{"h/a.sh": `. "$(dirname "$0")/lib.sh"`, "h/lib.sh": ""}},
		{"own folder in a variable, CRLF", "h/a.sh", "h/a.sh lib/b.sh lib/c.sh?", files{
			"h/a.sh":   "D=\"$(cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")\" &>/dev/null && pwd)\"\r\nsource \"$D/../lib/b.sh\"\r\n",
			"lib/b.sh": `"${BASH_SOURCE%/*}/c.sh"`}},
		{"variable from a sourced file", "h/a.sh", "h/a.sh h/env.sh t/x.py", files{"h/a.sh": ". h/env.sh\npython3 $TOOLS/x.py", "h/env.sh": "readonly TOOLS=t", "t/x.py": ""}},
		{"function", "h/a.sh", "h/a.sh h/x.sh h/y.sh", files{"h/a.sh": "go_() { bash \"$D/$1.sh\"; }\nD=h\ngo_ x; go_ y", "h/x.sh": "", "h/y.sh": ""}},
		{"function that is never called", "h/a.sh", "h/a.sh h/x.sh", files{"h/a.sh": "f() { $D/x.sh; }\nD=h", "h/x.sh": ""}},
		{"launcher", "bash h/run fmt data.py", "h/fmt.py h/run", files{"h/run": "n=$1; shift\nexec python3 \"${0%/*}/$n.py\" \"$@\"", "h/fmt.py": "", "data.py": ""}},
		{"cycle", "h/a.sh", "h/a.sh h/b.sh", files{"h/a.sh": ". h/b.sh; h/a.sh x$1", "h/b.sh": ". h/a.sh"}},
		{"comment", "h/a.sh", "h/a.sh", files{"h/a.sh": "# h/b.sh\ncat h/b.sh", "h/b.sh": ""}},
		{"binary", "h/a", "h/a", files{"h/a": "\x7fELF\x00\nh/b.sh", "h/b.sh": ""}},
		{"python imports", "h/a", "h/a h/json.py h/u/__init__.py h/u/log.py h/u/peer.py h/v/w.py", files{
			"h/a":       "#!/usr/bin/env -S uv run --script\nimport os, json as j\nfrom u import (\n  log, # why\n  other)\ntry: import v.w\n",
			"h/json.py": "", "h/u/__init__.py": "", "h/u/log.py": "from . import peer", "h/u/peer.py": "", "h/v/w.py": "", "h/unused.py": ""}},
		{"python search path", "python h/a.py", "h/a.py lib/m.py", files{
			"h/a.py": "ROOT = Path(__file__).resolve().parents[1]\nsys.path.insert(0, str(ROOT / 'lib'))\nimport m", "lib/m.py": ""}},
		{"python launches", "python h/a.py", "h/a.py h/b.py h/c.sh h/d.sh h/e.py", files{
			"h/a.py": `here = os.path.dirname(os.path.abspath(__file__))
subprocess.run([sys.executable, os.path.join(here, "b.py")], check=True)
os.system(f"bash {here}/c.sh")
command = [os.environ["CLAUDE_PROJECT_DIR"] + "/h/d.sh", "x"]
subprocess.check_call(command)
exec(open("h/e.py").read())
subprocess.run(["ruff", "check", "h/data.py"])
# os.system("h/data.py")`, "h/b.py": "", "h/c.sh": "", "h/d.sh": "", "h/e.py": "", "h/data.py": ""}},
		{"javascript imports", "node h/a.mjs", "h/a.mjs h/b.ts h/c/index.js h/d.cjs h/gone.js? h/node_modules/p/lib.js h/node_modules/p/package.json#main", files{
			"h/a.mjs": "import {\n x } from './b.js'\nimport fs from 'node:fs'\nimport 'p'\nawait import(\"./gone.js\")\nrequire('./data.json')\n// require('./old')\n",
			"h/b.ts":  "export * from './c'", "h/c/index.js": "require(path.join(__dirname, '..', 'd.cjs'))", "h/d.cjs": "", "h/data.json": "", "h/old.js": "",
			"h/node_modules/p/package.json": `{"main": "lib.js"}`, "h/node_modules/p/lib.js": ""}},
		{"javascript launches", "node h/a.js", "h/a.js h/b.js h/c.sh", files{
			"h/a.js": "const b = path.resolve(__dirname, 'b.js')\nspawnSync(process.execPath, [b])\nexecSync(`bash ${process.env.CLAUDE_PROJECT_DIR}/h/c.sh`)\n/x/.exec(text)",
			"h/b.js": "", "h/c.sh": ""}},
		{"main that is not built", "node .", "dist/cli.js? package.json#main", files{"package.json": `{"main": "dist/cli.js"}`}},
		{"ruby", "ruby h/a.rb", "h/a.rb h/b.rb", files{"h/a.rb": "require 'json'\nrequire_relative 'b'", "h/b.rb": ""}},
		{"powershell", "pwsh h/a.ps1", "h/a.ps1 h/b.ps1", files{"h/a.ps1": "param($x)\n. \"$PSScriptRoot\\b.ps1\"", "h/b.ps1": ""}},
	} {
		scripts, _, err := follow(source(test.files), test.line)
		if got := names(scripts); got != test.want || err != nil {
			t.Errorf("%s:\n got %q, %v\nwant %q", test.name, got, err, test.want)
		}
	}
}

func TestUnfollowed(t *testing.T) {
	for line, want := range map[string][]string{
		`npm run lint && make  fmt`:      {"make fmt", "npm run lint"},
		`bun run check`:                  {"bun run check"},
		`timeout 5 npx eslint .`:         {"timeout 5 npx eslint ."},
		`bash ~/.claude/hooks/x.sh`:      {"bash ~/.claude/hooks/x.sh"},
		`"$TOOL" x`:                      {`"$TOOL" x`},
		`python -m pytest`:               {"python -m pytest"},
		`curl -s example.test/x | sh`:    {"sh"},
		`jq -r .x | /usr/bin/tee -a log`: nil,
		`h/a.sh`:                         nil,
	} {
		_, got, err := follow(source(nil), line)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", line, err, diff)
		}
	}
}

func TestFoldersAndArguments(t *testing.T) {
	follower := script.Follower{
		Catalogue: tier.Builtin(), Files: source(files{"app/a.sh": "", "a.sh": "", "p/x.js": "", "app/h/b.sh": "", "app/c.ps1": ""}), Dir: "app",
		Folders: map[string]string{"CLAUDE_PLUGIN_ROOT": "p"}, Env: map[string]string{"HOOKS": "h"},
	}
	check := func(want string) func(script.Result, error) {
		return func(result script.Result, err error) {
			t.Helper()
			if got := names(result.Scripts); got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
	check("app/a.sh")(follower.Line("$CLAUDE_PROJECT_DIR/a.sh"))
	check("a.sh")(follower.Line("$(git rev-parse --show-toplevel)/a.sh"))
	check("app/h/b.sh")(follower.Line("$HOOKS/b.sh"))
	check("p/x.js")(follower.Args([]string{"node", "${CLAUDE_PLUGIN_ROOT}/x.js", "a.sh"}))
	check("app/a.sh")(follower.Args([]string{"sh", "-c", "x=a.sh; sh ${x}"}))
	check("app/c.ps1")(follower.PowerShell(`& "$env:CLAUDE_PROJECT_DIR\c.ps1"`))
	check("p/x.js")(follower.Module("p/x"))
}

func TestLimits(t *testing.T) {
	deep, wide := files{}, files{}
	for i := range 100 {
		deep[fmt.Sprintf("s/%d", i)] = fmt.Sprintf("s/%d", i+1)
	}
	for i := range 2001 {
		wide[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf("import m%d", i+1)
	}
	for line, test := range map[string]struct {
		files files
		want  string
	}{"s/0": {deep, "limit of 64 levels"}, "python m0.py": {wide, "limit of 2000 files"}} {
		if _, _, err := follow(source(test.files), line); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", line, err, test.want)
		}
	}
	libraries := files{}
	for i := range 40 {
		libraries[fmt.Sprintf("l%d", i)] = fmt.Sprintf(". ./l%d; . ./l%d", i+1, i+2)
	}
	if scripts, _, err := follow(source(libraries), "sh l0"); err != nil || len(scripts) != 42 {
		t.Errorf("libraries that source one another: %d scripts, %v", len(scripts), err)
	}
	if _, _, err := follow(source(nil), "x=a; "+strings.Repeat("x=$x$x; ", 100)+"$x"); err != nil {
		t.Errorf("a value that keeps doubling: %v", err)
	}
}

func FuzzFollow(f *testing.F) {
	f.Add(`cd "$(dirname "$0")" && bash ./x "$@"`, "f() { . ${1%/*}/x; }; f $0")
	f.Add("python x", "import a\nsubprocess.run([str(Path(__file__).parents[0] / f'{x}')])")
	f.Add("uv run node x", "require(path.join(__dirname, `${a}`)); a = [b]\nb = a + new URL('x', import.meta.url)")
	f.Fuzz(func(t *testing.T, line, content string) {
		scripts, _, err := follow(source(files{"x": content, "a.py": content}), line)
		if err != nil {
			return
		}
		if !slices.IsSortedFunc(scripts, func(a, b script.File) int { return strings.Compare(a.Path, b.Path) }) {
			t.Errorf("not sorted: %v", scripts)
		}
		for _, s := range scripts {
			if !fs.ValidPath(strings.ToValidUTF8(s.Path, "?")) || s.Path == "." || s.Digest == "" {
				t.Errorf("%+v is not a script of the repository", s)
			}
		}
	})
}
