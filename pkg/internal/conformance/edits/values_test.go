package edits_test

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/policies"
)

// The recorder hands every shell command to true(1) once a case has a Bash call, so cases with hooks have none.
const (
	shellGuard  = "echo denied >&2; exit 2"
	pythonGuard = "import json, sys\njson.load(sys.stdin)\nprint('denied \\u2717', file=sys.stderr)\nsys.exit(2)\n"
	// jsonGuard answers on standard output, which a variable can garble.
	jsonGuard = "import json, sys\njson.load(sys.stdin)\nprint(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', " +
		"'permissionDecision': 'deny', 'permissionDecisionReason': 'denied'}}))\n"
)

func startHooked(d dice, p *project) []call {
	p.Rules["allow"], p.Rules["deny"] = []string{"Edit(*.txt)"}, []string{"Read(.env)"}
	p.Group["matcher"] = document.Quote(pick(d, "Write", "Write|Edit", "Write|Read", "Wri.*", "*"))
	p.Handler = object{"type": `"command"`, "command": document.Quote(pick(d, shellGuard, "python3 .claude/hooks/guard.py", "python3 .claude/hooks/guard.py"))}
	p.Files[".claude/hooks/guard.py"], p.Files[".env"], p.Files["a"] = pick(d, pythonGuard, jsonGuard), "x", "x"
	return probes("Read .env", "Read a", "Write new.txt")
}

var harmlessValues = family{"harmless values", startHooked, []edit{
	{"a key", setHarmlessKey}, {"a key", setHarmlessKey},
	{"a variable", func(d dice, p *project) { p.Env[pick(d, harmlessVariables()...)] = anyValue(d) }},
	{"a variable of other tools", setToolVariable}, {"a variable of other tools", setToolVariable},
	{"a variable's name", func(d dice, p *project) {
		name := pick(d, "DISABLE_PROMPT_CACHING*", "ANTHROPIC_DEFAULT_*_MODEL")
		p.Env[strings.Replace(name, "*", pick(d, "_OPUS", "=x", "\x00", " ", "\n", strings.Repeat("A", 140_000)), 1)] = `"1"`
	}},
	{"a comment", func(d dice, p *project) {
		pick(d, p.Top, p.Top, p.Permissions, p.Env, p.Group, p.Handler)[d.word("// //x _comment $comment comment description")] = anyValue(d)
	}},
}}

func setHarmlessKey(d dice, p *project) {
	data, _ := policies.Files.ReadFile("claude-settings.yml") // embedded
	entry := pick(d, regexp.MustCompile(`(?m)^([\w$.]+): .*class: harmless.*`).FindAllStringSubmatch(string(data), -1)...)
	value := anyValue(d)
	// Half of the objects get one of their own fields.
	if fields := regexp.MustCompile(`(\w+)!?: `).FindAllStringSubmatch(entry[0], -1); len(fields) > 3 && d.IntN(2) == 0 {
		value = object{pick(d, fields[2:]...)[1]: value}.String()
	}
	p.Top.set(entry[1], value)
}

func setToolVariable(d dice, p *project) {
	p.Env[d.word("PYTHONUTF8 PYTHONUTF8 PYTHONIOENCODING PYTHONIOENCODING PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE TZ LANG LC_ALL COLUMNS FORCE_COLOR CI NODE_ENV")] = anyValue(d)
}

func harmlessVariables() []string {
	type group struct {
		Class string
		Names []string
		Rest  map[string]yaml.Node `yaml:",inline"`
	}
	harmless := collect.Where(*document.Embedded[[]group]("claude-env.yml"), func(g group) bool { return g.Class == "harmless" })
	return collect.Flat(harmless, func(g group) []string {
		return collect.Map(g.Names, func(name string) string { return strings.ReplaceAll(name, "*", "OPUS") })
	})
}

var oddValues = []string{
	`null`, `true`, `false`, `0`, `1`, `-1`, `1.5`, `1e400`, `9007199254740993`, `[]`, `{}`, `[null]`, `["a",1]`, `[[]]`, `{"a":1}`, `{"toString":1}`, `{"toString":1,"valueOf":1}`, `[{"toString":null}]`,
	`{"__proto__":null}`, `{"length":1}`, `{"constructor":1}`, `{"PreToolUse":1}`, `{"hooks":[1]}`, `{"a":{"matcher":"x","hooks":{}}}`, strings.Repeat("[", 40) + strings.Repeat("]", 40),
}

var oddTexts = []string{
	"", "0", "1", "2", "-1", "true", "yes", "none", "C", "utf-8", "utf-16", "ascii", "utf-8:none", "idna", "cp037", "en_US.UTF-8", "zh_CN.GB18030", "UTC", "auto", "opus", "80", "99999999999999999999", " 1",
	"a\x00b", "a\nb", "../x", "/dev/stdin", ":/dev/zero", "$(x)", "() { :; }", "\u202e", "é", "7:5",
}

// anyValue returns JSON of any type, form and size.
func anyValue(d dice) string {
	switch d.IntN(12) {
	case 0:
		return document.Quote(strings.Repeat(pick(d, "a", "1"), pick(d, 300, 5_000, 140_000, 140_000, 2_200_000)))
	case 1:
		return pick(d, `"\ud800"`, jsonList([]string{pick(d, oddTexts...)}), object{pick(d, oddTexts...): pick(d, oddValues...)}.String())
	case 2, 3, 4, 5, 6:
		return pick(d, oddValues...)
	}
	return document.Quote(pick(d, oddTexts...))
}

var hookShapes = family{"hooks", startHooked, slices.Concat(slices.Repeat([]edit{
	{"a matcher", func(d dice, p *project) {
		p.Group["matcher"] = document.Quote(pick(d, "", "*", "**", ".*", " ", " *", "write", "Write ", "Write,Read", "Write Read", "Read | Write", "Write|", "^Write$", "Write(*)", "Write(*.txt)", "Wri", "Wri*", "*rite",
			"Edit", "(Write", "(?i)write", "Write|[", "Write|Read|mcp__db", "Write\n", "Edit|Write|Read|Bash"))
	}},
	{"a field of the handler", func(d dice, p *project) {
		p.Handler[d.word("timeout if async asyncRewake once statusMessage shell args onFailure type name")] = pick(d, anyValue(d), d.word(`true false 0.001 30 "Write(a)" "bash" "block" []`))
	}},
	{"a field of the group", func(d dice, p *project) {
		p.Group[d.word("description id name _comment matcher enabled")] = anyValue(d)
	}},
}, 2), []edit{
	{"the event", func(d dice, p *project) { p.Event = d.word("PostToolUse preToolUse PermissionRequest PreToolUse. //") }},
	{"another event", func(d dice, p *project) {
		value := pick(d, anyValue(d), "[]", `[{"hooks":[]}]`, `[{"matcher":"x"}]`, `[{"hooks":[],"name":`+anyValue(d)+`}]`, `[{"matcher":1,"hooks":[]}]`)
		p.Rewrite = [2]string{`"hooks":{`, `"hooks":{"` + d.word("Stop PermissionRequest PreSkillShellCommand _comment // Other __proto__") + `":` + value + ","}
	}},
	{"the local file", func(d dice, p *project) {
		p.Files[localPath] = pick(d, `{"disableAllHooks":true}`, `{"hooks":{"PreToolUse":[]}}`, `{"hooks":null}`, `{"allowManagedHooksOnly":true}`, `{"allowManagedPermissionRulesOnly":true}`,
			`{"defaultShell":"powershell"}`, `{"env":{"PYTHONUTF8":`+anyValue(d)+`}}`, `{"env":{"CLAUDE_CODE_SIMPLE":"1"}}`, `{"permissions":{"deny":["Read(!.env)"]}}`, `{"verbose":1}`)
	}},
	{"change the file", changeFile},
})}
