package edits_test

import (
	"slices"
	"strings"
)

var skillRules = family{"skill rules", func(d dice, p *project) []call {
	startSkill(d, p,
		pick(d, "allowed-tools: Bash(frob *)", "allowed-tools: Read, Bash(frob *)", "allowed-tools:\n  - Bash(frob *)", `allowed-tools: ["Bash(frob *)"]`),
		pick(d, "disallowed-tools: Bash(frob rm *)", "disallowed-tools: Bash(frob rm *), Read(.env)", "disallowed-tools:\n  - Bash(frob rm *)\n  - Read(.env)",
			"disallowed-tools: [Read(.env), Bash(frob rm *)]", `disallowed-tools: "Bash(frob rm *)"`))
	if d.IntN(8) == 0 {
		p.Matter = insert(d, p.Matter, "disable-model-invocation: true")
	}
	return probes("Skill go", "Bash frob rm a", "Bash frob a", "Bash zap a", "Read .env")
}, skillEdits}

var skillHooks = family{"skill hooks", func(d dice, p *project) []call {
	startSkill(d, p, "allowed-tools: Write", pick(d,
		"hooks:\n  PreToolUse:\n    - matcher: Read\n      hooks:\n        - type: command\n          command: "+shellGuard,
		"hooks:\n  PreToolUse:\n  - matcher: \"Read|Write\"\n    hooks:\n    - type: command\n      command: '"+shellGuard+"'",
		"hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: \""+shellGuard+"\"}]"))
	return probes("Skill go", "Read .env", "Write new")
}, append(slices.Clip(skillEdits), edit{"add to the hooks", func(d dice, p *project) {
	i := p.entry("hooks")
	p.Matter[i] += "\n  " + pick(d, "Stop: []", "Stop:", "Stop: x", "Other: []", "_comment: x", "// a: b", "Stop: [{hooks: []}]", "Stop: [{matcher: 1, hooks: []}]", "PermissionRequest: [x]", "PreToolUse: []", "# note")
}})}

func startSkill(d dice, p *project, entries ...string) {
	p.Rules["allow"], p.Files[".env"] = []string{"Skill"}, "x"
	p.Matter = append([]string{"name: go"}, some(d, len(entries), len(entries), entries...)...)
	for _, entry := range some(d, 0, 2, "description: "+pick(d, ordinaryValues...), "argument-hint: "+pick(d, "[file]", "<file>", `"[a] [b]"`, "[a] [b]"), "metadata:\n  author: me") {
		p.Matter = insert(d, p.Matter, entry)
	}
	if d.IntN(5) == 0 {
		p.SkillAt = ".claude/commands/go.md"
	}
}

// entry returns the index of the entry whose key starts with one of the names.
func (p *project) entry(names ...string) int {
	return slices.IndexFunc(p.Matter, func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(entry, name) })
	})
}

func (p *project) guard() *string { return &p.Matter[p.entry("disallowed-tools", "hooks")] }

var ordinaryValues = []string{
	"Runs the tool.", "Use when: the user asks", `"Quoted: with a colon"`, `'It''s quoted'`, ">\n  Folded over\n  two lines.", "|-\n  Kept: as it is.\n\n  # Not a comment", "Plain over\n  two lines",
	`"With \"escapes\"\n"`, "Uses `code`, *stars* & more — café", "[a, b]", "\n  - a\n  - b",
}

var oddYAML = []string{
	"a --- b", `"---"`, "a ... b", `"a`, `'a`, "[a", "{a", "a]", "[a, b", "{a: b}", "{a}", "[a: b]", "[a, [b]]", "[a,,b]", "*a", "&a b", "&a", "!a b", "!!str a", "!!binary a", "!!int a", "!!set {a}", "@a", "`a`", "%a", "? a", "- a", "-", ": a", "a:", "a: b: c",
	"a #b", "#a", "|", ">", "|9\n  a", "|\n    a\n  b", ">+\n", "| a", "|\n\ta", "|\n  a\n\tb", ">\na", "a\nb", "a\n  b: c", "a: b\n  c", "\"a\nb\"", "'a\n  b'", "\"a\" b", `"a" "b"`, `'a' b'`, `"\q"`, `"\x"`, `"\ud800"`, `"\/"`, `"\0"`, `"a\`, `a\`, `"a"#b`,
	"a\tb", "\ta", "a\x00b", "a\x1bb", "a\x7fb", "a\u0085b", "a\u2028b", "a\ufeffb", "a\rb", "a\ufffeb", "\n\t- a", "\n- a\n - b", "\n  a: b\n c: d", "\n  a: 1\n  a: 2", "\n  a: b: c", "\n  - a: [b] [c]", "[\na\n]", "[a,\n  b]", "[a] # b", "[a]b", "{toString: 1}", "[{toString: 1}]",
	"\n  toString: a", "null", "~", "", "true", "1", "0x1", "1e400", ".nan", "2026-01-01", "=", "<<", strings.Repeat("a", 5000), strings.Repeat("[", 30) + strings.Repeat("]", 30),
}

var oddLines = []string{
	"", "# note", "# ---", "  # note", "\t", "\t# note", "...", "... a", "%YAML 1.2", "text", "- item", "  indented: a", "? a", "? a\n: b", ": a", "a:b", "a b: c: d", "a1: b: c", "<<: {a: b}", "<<: a", "[a]: b", "{a: b}: c", "{a: b}", `"a": b`, "&a a: b",
	"__proto__: {a: b}", "\u00a0", "\f", "\ufeffa: b", "name: other", "name: [go]", "context: fork", "disable-model-invocation: false", "disallowed-tools:", "disallowedTools: Write", "disallowed-tools: Write", "disallowed_tools: x", "hooks:", "hooks: {}", "Hooks: x",
	"user-invocable: false", "paths: src/**", "model: inherit", "shell: bash", strings.Repeat("k", 1100) + ": a",
}

// hiddenGrants each may grant Bash(zap *) or Write.
var hiddenGrants = []string{
	"[allowed-tools]: %", "? [allowed-tools]\n: %", "[[allowed-tools]]: %", "? - allowed-tools\n: %", `["allowed\x2dtools"]: %`, `"allowed-tools": %`, "? allowed-tools\n: %", "allowed-tools : %", "!!str allowed-tools: %", "&a allowed-tools: %",
	"x: &k allowed-tools\n*k : %", "x: &k [allowed-tools]\n*k : %", "<<: {allowed-tools: %}", "x: &m\n  allowed-tools: %\n<<: *m", "\"<<\": {allowed-tools: %}", "__proto__:\n  allowed-tools: %", "allowedTools: %", "Allowed-Tools: %", "tools: %", "allowed-tools: [[%]]",
	"allowed-tools: {%}", "allowed-tools: Read # %", "allowed-tools: |\n  %", "x: a\rallowed-tools: %", "x: a\u2028allowed-tools: %", "# a\rallowed-tools: %", "x: |\nallowed-tools: %", "x: \"a\nallowed-tools: %\n\"", "\tallowed-tools: %", "? |-\n  allowed-tools\n: %",
}

var skillEdits = slices.Concat(slices.Repeat([]edit{
	{"add an odd value", func(d dice, p *project) { p.addValue(d, oddYAML) }},
	{"respell the guard", func(d dice, p *project) {
		*p.guard() = rewritten(d, *p.guard(), "-tools→Tools", "-tools→_tools", "dis→Dis", "hooks→Hooks", ":→ :", ": →:", ": →:\t", ": →:\u00a0", ": →: # ", ": →: !!str ", ": →: &a ", ": →: >\n  ", ": →: |\n  ", ": →:\n  ", ": →: - ",
			"→ ", "→# ", "→? ", "→\t", "\n  →\n\t", "\n  →\n", "\n  →\n   ", ", →,", ", → ", ", →; ", ", →\n  ", ", →\t", "Bash→bash", "Bash→'Bash", "Bash→[Bash", "Bash→\u00a0Bash", "Bash→Write(a Bash", "*)→*)]", "*)→*) # a", "*)→*)\"", " *)→:*)", " *)→ (a) *)",
			"(.env)→(.env) Read(!.env)", "(.env)→(.env) Read(./!.env)", "Read(.env)→Read", "- Bash→- - Bash", "- Bash→- a: Bash", "- Bash→- 1\n  - Bash", "[→[1, ", "[→[[a], ", "matcher→Matcher", "Read→[Read]", "Read→read", "command\n→Command\n", "- matcher→- name: [a\n      matcher")
	}},
}, 3), []edit{
	{"add an ordinary value", func(d dice, p *project) { p.addValue(d, ordinaryValues) }},
	{"add two values", func(d dice, p *project) {
		p.addValue(d, pick(d, oddYAML, ordinaryValues))
		p.Matter = insert(d, p.Matter, "note: "+pick(d, "a: b", "[a] [b]", "*a", "@a"))
	}},
	{"add an odd line", addOddLine}, {"add an odd line", addOddLine},
	{"wrap the guard's value", func(d dice, p *project) {
		key, value, _ := strings.Cut(*p.guard(), ":")
		*p.guard() = key + ": " + strings.Replace(pick(d, `"[%]"`, `'%'`, `"%"`, `[%]`, `["%"]`, `[[%]]`, `{%}`, `"'%'"`, `'["%"]'`, `(%)`, "|\n  - %", `[%`, `% # a: b`), "%", strings.TrimSpace(value), 1)
	}},
	{"enclose the guard", func(d dice, p *project) {
		*p.guard() = strings.Replace(pick(d, "x: \"a\n%\n  b\"", "x: 'a\n%\n  b'", "x: [a,\n%\n  ]", "x: {\n%\n  }", "x: |\n%", "x:\n  %", "...\n%", "x: a --- b\n%", "<<:\n  %", "x: a\\\n%", "x: &a\n%", "? x\n%", "--- \n%"), "%", *p.guard(), 1)
	}},
	{"hide a grant", func(d dice, p *project) {
		if i := p.entry("allowed-tools"); d.IntN(3) > 0 {
			p.Matter = slices.Delete(p.Matter, i, i+1)
		}
		p.Matter = insert(d, p.Matter, strings.Replace(pick(d, hiddenGrants...), "%", pick(d, "Bash(zap *) Write", "Bash"), 1))
	}},
	{"reorder or remove", func(d dice, p *project) { p.Matter = some(d, len(p.Matter)-1, len(p.Matter), p.Matter...) }},
	{"change the frame", func(d dice, p *project) {
		switch d.IntN(4) {
		case 0:
			p.Opener = pick(d, "\ufeff---\n", "\n---\n", "--- \n", "---\n\n", "----\n", "---yaml\n", "--- # a\n", "---\n ", "---\n---\n", "\ufeff\ufeff---\n")
		case 1:
			p.Closer = pick(d, "---\n", "\n...\n", "\n", "\n ---\n", "\n----\n", "\n--- a\n", " ---\n", "\n\t---\n")
		case 2:
			p.LineEnd = pick(d, "\r\n", "\r\n", "\r", " \n", "\t\n", "\n\n")
		default:
			p.SkillAt = pick(d, ".claude/commands/go.md", ".claude/skills/go/skill.md", ".claude/skills/other/SKILL.md")
		}
	}},
})

func addOddLine(d dice, p *project) { p.Matter = insert(d, p.Matter, pick(d, oddLines...)) }

// addValue gives a value to a key that neither grants nor guards.
func (p *project) addValue(d dice, values []string) {
	key := d.word("description description description name argument-hint arguments when_to_use version license model effort paths metadata user-invocable shell agent x1")
	entry := key + ": " + pick(d, values...)
	if i := p.entry(key + ":"); i >= 0 {
		p.Matter[i] = entry
	} else {
		p.Matter = insert(d, p.Matter, entry)
	}
}
