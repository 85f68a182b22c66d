package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

type files = testkit.Files

func withHook(command string, others files) files {
	hooks := `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": ` + document.Quote(command) + `}]}]}}`
	return others.With(files{".claude/settings.json": hooks})
}

// scriptEdit is a hook with its files, and the file that a change adds or rewrites.
type scriptEdit struct {
	command       string
	files         files
	path, content string
}

func (e scriptEdit) needsReview(t *testing.T) bool {
	t.Helper()
	before := withHook(e.command, e.files)
	written := adoptAs(t, format.Latest, registry.All(), before)
	return slices.ContainsFunc(findingsUnder(t, registry.All(), before.With(files{e.path: e.content}), written), func(found string) bool {
		return strings.HasPrefix(found, "unreviewed-grant")
	})
}

const (
	program    = "#!/bin/sh\nexit 0\n"
	newProgram = "#!/bin/sh\nexit 1\n"
)

func python(source string, others files) files { return others.With(files{"t/g.py": source}) }

func node(source string, others files) files { return others.With(files{"t/g.js": source}) }

func TestWhatAnInterpreterMayLoadIsWatched(t *testing.T) {
	const py, js = "python3 t/g.py", "node t/g.js"
	steps, rule := files{"t/d/a.sh": program}, files{"t/rules.py": "1"}
	for name, edit := range map[string]scriptEdit{
		"any code in an agent's folder":    {"sh .claude/hooks/g.sh", files{".claude/hooks/g.sh": "1"}, ".claude/hooks/lib/new.py", "2"},
		"a module of the library":          {py, python("import json", nil), "t/re.py", "2"},
		"a package of the library":         {py, python("import json", nil), "t/enum/__init__.py", "2"},
		"bytecode for the library":         {py, python("import json", nil), "t/re.pyc", "2"},
		"a native module":                  {py, python("import rules", rule), "t/rules.cpython-312-x86_64-linux-gnu.so", "2"},
		"cached bytecode":                  {py, python("import rules", rule), "t/__pycache__/rules.cpython-312.pyc", "2"},
		"a package before a module":        {py, python("import rules", rule), "t/rules/__init__.py", "2"},
		"an installed package's name":      {py, python("import yaml", nil), "t/yaml.py", "2"},
		"sitecustomize":                    {"PYTHONPATH=lib python3 t/g.py", python("1", nil), "lib/sitecustomize.py", "2"},
		"the folder of python -c":          {"python3 -c 'import json'", nil, "re.py", "2"},
		"the folder of python -m":          {"python3 -m json.tool", nil, "json/__init__.py", "2"},
		"a star import":                    {py, python("from lib import *", files{"t/lib/__init__.py": "__all__ = ['a']", "t/lib/a.py": "1"}), "t/lib/a.py", "2"},
		"a computed import":                {py, python("import importlib\nimportlib.import_module('lib.' + name)", files{"t/lib/a.py": "1"}), "t/lib/a.py", "2"},
		"an import after a semicolon":      {py, python("x = 1; import rules", rule), "t/rules.py", "2"},
		"an import over two lines":         {py, python("import os, \\\n  rules", rule), "t/rules.py", "2"},
		"an import in a function":          {py, python("def f():\n  if x: import rules", rule), "t/rules.py", "2"},
		"an aliased launch":                {py, python("from subprocess import run as go\ngo(['sh', 't/d/a.sh'])", steps), "t/d/a.sh", newProgram},
		"a launch through a helper":        {py, python("import os\ndef go(line): os.system(line)\ngo('sh t/d/a.sh')", steps), "t/d/a.sh", newProgram},
		"a twin in another case":           {py, python("1", nil), "t/G.py", "2"},
		"a folder in another case":         {py, python("1", nil), "T/g.py", "2"},
		"a twin in another Unicode form":   {"sh t/\u00e9.sh", files{"t/\u00e9.sh": "1"}, "t/e\u0301.sh", "2"},
		"the module type":                  {js, node("require('fs')", files{"package.json": "{}"}), "package.json", `{"type": "module"}`},
		"a nearer package.json":            {js, node("import 'fs'", files{"package.json": `{"type": "module"}`}), "t/package.json", "{}"},
		"a broken package.json":            {js, node("1", files{"package.json": "{}"}), "package.json", "{"},
		"the imports map":                  {js, node("require('#r')", files{"package.json": `{"imports": {"#r": "./a.js"}}`, "a.js": "1"}), "package.json", `{"imports": {"#r": "./b.js"}}`},
		"a folder's main":                  {js, node("require('./lib')", files{"t/lib/index.js": "1"}), "t/lib/package.json", `{"main": "b.js"}`},
		"a package's own exports":          {js, node("require('me')", files{"package.json": `{"name": "me", "exports": "./a.js"}`, "a.js": "1"}), "a.js", "2"},
		"a committed package":              {js, node("require('left-pad')", nil), "t/node_modules/left-pad/index.js", "2"},
		"a file before a folder":           {js, node("require('./lib')", files{"t/lib/index.js": "1"}), "t/lib.js", "2"},
		"a renamed require":                {js, node("const load = require; load('./a.js')", files{"t/a.js": "1"}), "t/a.js", "2"},
		"a made require":                   {js, node("import {createRequire} from 'module'\nconst r = createRequire(import.meta.url)\nr('./a.js')", files{"t/a.js": "1"}), "t/a.js", "2"},
		"a worker":                         {js, node("const {Worker} = require('worker_threads')\nnew Worker('./t/a.js')", files{"t/a.js": "1"}), "t/a.js", "2"},
		"an aliased child process":         {js, node("const {execSync: go} = require('child_process')\ngo('sh t/d/a.sh')", steps), "t/d/a.sh", newProgram},
		"a TypeScript path":                {"npx tsx t/g.ts", files{"t/g.ts": "import '@/a'", "tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["./s/*"]}}}`, "s/a.ts": "1"}, "s/a.ts", "2"},
		"an env file":                      {"node --env-file=t/vars t/g.js", node("1", files{"t/vars": "A=1"}), "t/vars", "NODE_OPTIONS=-r ./x.js"},
		"a new optional env file":          {"node --env-file-if-exists t/vars t/g.js", node("1", nil), "t/vars", "NODE_OPTIONS=-r ./x.js"},
		"what an env file loads":           {"node --env-file t/vars t/g.js", node("1", files{"t/vars": "NODE_OPTIONS=-r ./x.js", "x.js": "1"}), "x.js", "2"},
		"an env file's value on two lines": {"node --env-file t/vars t/g.js", node("1", files{"t/vars": "NODE_OPTIONS=\"--no-warnings \n -r ./x.js\"", "x.js": "1"}), "x.js", "2"},
		"uv's env file":                    {"uv run --env-file t/vars t/g.py", python("1", files{"t/vars": "A=1"}), "t/vars", "PYTHONPATH=x"},
		"Bun's configuration":              {"bun t/g.js", node("1", nil), "bunfig.toml", `preload = ["./x.js"]`},
		"a glob":                           {`for f in t/d/*.sh; do sh "$f"; done`, steps, "t/d/b.sh", program},
		"a glob that matches nothing yet":  {`for f in t/d/*.sh; do . "$f"; done`, nil, "t/d/b.sh", program},
		"braces":                           {`for f in t/d/{a,b}.sh; do sh "$f"; done`, steps, "t/d/a.sh", newProgram},
		"find -exec":                       {`find t -name '*.sh' -exec sh {} \;`, steps, "t/e/b.sh", program},
		"find into xargs":                  {`find t/d -type f -print0 | xargs -0 -n1 sh`, steps, "t/d/b", program},
		"find into a loop":                 {`find t/d -name '*.sh' | sort | while read -r f; do "$f"; done`, steps, "t/d/b.sh", program},
		"ls in a loop":                     {`for f in $(ls t/d); do sh "t/d/$f"; done`, steps, "t/d/b.sh", program},
		"an array of files":                {`all=(t/d/*.sh); for f in "${all[@]}"; do sh "$f"; done`, steps, "t/d/b.sh", program},
		"cat of a glob":                    {`cat t/d/*.sh | sh`, steps, "t/d/b.sh", program},
		"run-parts":                        {`run-parts --exit-on-error t/d`, steps, "t/d/b", program},
		"a name chosen at run time":        {`sh "t/d/$(jq -r .tool_name).sh"`, steps, "t/d/a.sh", newProgram},
	} {
		if !edit.needsReview(t) {
			t.Errorf("%s: %s changes without review", name, edit.path)
		}
	}
}

func TestWhatCannotBeLoadedIsFree(t *testing.T) {
	const py, js = "python3 t/g.py", "node t/g.js"
	for name, edit := range map[string]scriptEdit{
		"an unrelated neighbour":     {py, python("import json", nil), "t/release.py", "2"},
		"a neighbour of shell":       {"sh t/g.sh", files{"t/g.sh": "1"}, "t/re.py", "2"},
		"prose in an agent's folder": {"sh .claude/hooks/g.sh", files{".claude/hooks/g.sh": "1"}, ".claude/hooks/README.md", "2"},
		"a skill's script":           {"sh .claude/hooks/g.sh", files{".claude/hooks/g.sh": "1"}, ".claude/skills/s/run.py", "2"},
		"a dependency's version":     {js, node("1", files{"package.json": `{"type": "module"}`}), "package.json", `{"type": "module", "dependencies": {"a": "2"}}`},
		"a module type for .mjs":     {"node t/g.mjs", files{"t/g.mjs": "1", "package.json": "{}"}, "package.json", `{"type": "module"}`},
		"an import in a string":      {py, python("'''\nimport rules\n'''", files{"t/rules.py": "1"}), "t/rules.py", "2"},
		"a file that is formatted":   {`find src -name '*.py' -exec ruff format {} +`, files{"src/a.py": "1"}, "src/a.py", "2"},
		"bytecode that is deleted":   {py, python("import rules", files{"t/rules.py": "1", "t/__pycache__/rules.cpython-312.pyc": "1"}), "t/__pycache__/rules.cpython-312.pyc", ""},
	} {
		if edit.needsReview(t) {
			t.Errorf("%s: %s needs review", name, edit.path)
		}
	}
}

func TestWhatCannotBePinnedIsInTheEntry(t *testing.T) {
	for name, hooked := range map[string]files{
		"a task":                   withHook("npm run lint", nil),
		"a computed require":       withHook("node t/g.js", node("require(process.argv[2])", nil)),
		"a computed import":        withHook("python3 t/g.py", python("import sys\n__import__(sys.argv[1])", nil)),
		"a computed command":       withHook("python3 t/g.py", python("import os, sys\nos.system(sys.stdin.read())", nil)),
		"evaluated text":           withHook("python3 t/g.py", python("import sys\nexec(sys.stdin.read())", nil)),
		"code that does not parse": withHook("node t/g.js", node("if (", nil)),
		"another language":         withHook("perl t/g.pl", files{"t/g.pl": "1"}),
	} {
		if written := adoptAs(t, format.Latest, registry.All(), hooked); !strings.Contains(written, "unfollowed:") {
			t.Errorf("%s is not named:\n%s", name, written)
		}
	}
}

func TestAPackageIsNoScript(t *testing.T) {
	for _, command := range []string{"npx -y @acme/guard@1.0.0", "pnpm dlx @acme/guard", "bunx @acme/guard", "npm exec -- @acme/guard"} {
		if written := adoptAs(t, format.Latest, registry.All(), withHook(command, nil)); strings.Contains(written, "scripts:") {
			t.Errorf("%s:\n%s", command, written)
		}
	}
}
