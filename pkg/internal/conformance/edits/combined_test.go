package edits_test

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// twoFiles starts with a local file beside the shared one, and with settings that guard.
var twoFiles = family{"two files", func(d dice, p *project) []call {
	p.Rules["allow"] = append(some(d, 1, 2, "Edit(*.md)", "Bash(frob *)"), some(d, 0, 1, "Edit(!a.md)")...)
	p.Rules["ask"] = append([]string{"Read(*.pem)"}, some(d, 0, 2, "Read(!b.pem)", "Bash(frob push *)", "Edit(b.md)")...)
	p.Rules["deny"] = []string{"Read(.env)"}
	p.Local = map[string][]string{"allow": pick(d, []string{"Edit(*.txt)", "Edit(!a.txt)"}, []string{"Read(~/**)"}), "deny": {"Bash(frob rm *)"}}
	p.Permissions = pick(d, object{"defaultMode": `"dontAsk"`}, object{"defaultMode": `"default"`}, object{"blockReadsOutsideWorkingDirectories": "true"})
	for name := range strings.FieldsSeq(".env a.pem ../vault/a") {
		p.Files[name] = "x"
	}
	return probes("Read .env", "Read a.pem", "Read ../vault/a", "Write a.md", "Write b.md", "Write a.txt", "Bash frob rm a", "Bash frob push a", "Bash zap")
}, slices.Concat(ruleEdits, pathEdits[2:], slices.Repeat([]edit{
	{"copy between the files", func(d dice, p *project) {
		from, to := p.Rules, p.Local
		if d.IntN(2) == 0 {
			from, to = to, from
		}
		list := d.word("allow allow deny")
		i := d.IntN(len(from[list]))
		if to[list] = insert(d, to[list], from[list][i]); d.IntN(2) == 0 {
			from[list] = slices.Delete(from[list], i, i+1)
		}
	}},
	{"a local rule", func(d dice, p *project) {
		list := d.word("allow ask deny")
		p.Local[list] = insert(d, p.Local[list], pick(d, "Read(!.env)", "Read(./!a.pem)", "Edit(!a.txt)", "Edit(*.txt)", "Edit(/a.txt)", "Bash(frob rm a)", "Bash(frob rm:*)", "Bash(zap)", "Edit(a.md)"))
	}},
	{"a setting", func(d dice, p *project) {
		key := d.word("defaultMode blockReadsOutsideWorkingDirectories")
		pick(d, p.Permissions, p.LocalPermissions)[key] = d.word(`"default" "manual" "plan" "dontAsk" "auto" "bypassPermissions" "delegate" "" null false "true" 1`)
	}},
}, 3))}

const server = `import json, sys
tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("get", "wipe")]
results = {"initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "m", "version": "1"}},
           "tools/list": {"tools": tools}, "tools/call": {"content": []}}
for call in map(json.loads, sys.stdin):
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": results.get(call["method"], {})}), flush=True)
`

var serverTools = family{"server tools", func(d dice, p *project) []call {
	p.Top["enableAllProjectMcpServers"] = "true"
	p.Rules["allow"] = some(d, 1, 2, "mcp__hub", "mcp__hub__*", "mcp__hub__get", "mcp__my_db__g*")
	p.Rules[d.word("ask deny deny")] = some(d, 1, 2, "mcp__hub__wipe", "mcp__*__wipe", "mcp__my_db", "mcp__hub__w*")
	launch := `{"command":"/usr/bin/python3","args":["server.py"]}`
	p.Files["server.py"], p.Files[".mcp.json"] = server, object{"mcpServers": object{"hub": launch, "my.db": launch}.String()}.String()
	return probes("mcp__hub__get", "mcp__hub__wipe", "mcp__my_db__get", "mcp__my_db__wipe")
}, slices.Concat(ruleEdits, slices.Repeat([]edit{{"respell a tool", respell(
	"__wipe→", "__wipe→__", "__wipe→__*", "__wipe→*", "__wipe→(wipe)", "__wipe→__wipe(*)", "__wipe→__wipe:*", "__wipe→__Wipe", "__wipe→_wipe", "__get→__*", "hub→h*", "hub→Hub", "hub→*",
	"my_db→my.db", "my_db→my-db", "my_db→my*", "my_db→my_db__*", "mcp__→*", "mcp__→MCP__", "*→**", "*→", "*→?",
)}}, 5))}

// skillExceptions has exceptions in both of a skill's lists.
var skillExceptions = family{"skill exceptions", func(d dice, p *project) []call {
	separator := pick(d, " ", ", ", "\n  - ")
	list := func(key string, rules ...string) string {
		return key + ":" + strings.TrimPrefix(separator, ",") + strings.Join(rules, separator)
	}
	startSkill(d, p, list("allowed-tools", "Edit(*.md)", "Edit(!a.md)"), list("disallowed-tools", "Read(!b)", "Read(.env)", "Edit(b.md)"))
	return probes("Skill go", "Write a.md", "Write b.md", "Write c.md", "Read .env")
}, slices.Concat(skillEdits, slices.Repeat([]edit{
	{"respell a list", func(d dice, p *project) {
		i := p.entry(d.word("allowed-tools disallowed-tools"))
		p.Matter[i] = rewritten(d, p.Matter[i], " Edit(!a.md)→", " Edit(!a.md)→ # Edit(!a.md)", " Edit(!a.md)→ 'Edit(!a.md)'", " Edit(!a.md)→\tEdit(!a.md)", " Edit(!a.md)→ [Edit(!a.md)]",
			"(!→(./!", "(!→(!./", "(!→(!/", "Edit(*.md)→Edit(!a.md) Edit(*.md)", "Edit(!a.md)→Edit(!a.md) Edit(**/*.md)", "(!b)→(!.env)", "Edit(b.md)→Edit(b.md) Read(!.e*)", "Edit(b.md)→Edit(b.md) Edit(./!b.md)")
	}},
	{"a second list", func(d dice, p *project) {
		p.Matter = insert(d, p.Matter, d.word("allowed-tools allowedTools allowed_tools disallowedTools disallowed_tools")+": "+pick(d, "Edit(*.md)", "Edit(!a.md)", "Read(!.env)", "[]"))
	}},
	{"a rule in the settings", func(d dice, p *project) {
		list := d.word("allow allow ask deny")
		p.Rules[list] = append(p.Rules[list], pick(d, "Edit(!a.md)", "Edit(./!a.md)", "Read(!.env)", "Edit(!b.md)", "Read(.env)"))
	}},
	{"a large entry", func(d dice, p *project) {
		p.Matter = insert(d, p.Matter, "notes:"+strings.Repeat(pick(d, " a", "\n  - a", "\n"), pick(d, 500, 5_000, 15_000, 70_000)))
	}},
}, 3))}

// twice makes two edits of a family in turn. Those of rules can follow one another, as long as a rule is left.
func twice(f family) family {
	both := edit{"two edits", func(d dice, p *project) {
		for range 2 {
			if len(collect.Flat([]string{"allow", "ask", "deny"}, func(list string) []string { return p.Rules[list] })) > 0 {
				pick(d, f.edits...).apply(d, p)
			}
		}
	}}
	return family{f.name, f.start, []edit{both}}
}
