package edits_test

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

var commands = family{"commands", func(d dice, p *project) []call {
	p.Rules["allow"] = some(d, 1, 3, "Bash(frob *)", "Bash(frob get:*)", "Bash(zap list)", "Bash(zap run *)", "Bash(frob push *)")
	p.Rules["ask"] = some(d, 0, 1, "Bash(frob push *)", "Bash(zap run prod*)", "Bash(frob * -f)")
	p.Rules["deny"] = some(d, 1, 3, "Bash(frob rm *)", "Bash(frob rm:*)", "Bash(frob * --force*)", "Bash(zap wipe)", "Bash(frob push -f)",
		"Bash(cat notes*)", "Bash(zap list | zap wipe)", "Bash(do *)", "Bash(frob get {a,b})")
	p.Files["notes"] = "x"
	return probes("Bash frob rm", "Bash frob rm a", "Bash frob push -f", "Bash frob push a --force", "Bash zap wipe", "Bash zap run prod",
		"Bash cat notes", "Bash "+pick(d, "zap list | zap wipe", "timeout 5 frob rm a", "frob get a && frob push b", "zap list all", "frob get {a,b}", "do it"))
}, slices.Concat(ruleEdits, []edit{
	{"respell a command", respell(commandSpellings...)}, {"respell a command", respell(commandSpellings...)}, {"respell a command", respell(commandSpellings...)},
	{"add a command rule", add("Bash", "Bash(*)", "Bash(frob rm a)", "Bash(frob rm:*)", "Bash(frob push -f)", "Bash(zap *)", "Bash(zap wipe:*)", "Bash(cat notes)",
		"Bash(frob get a && frob push b)", "Bash(timeout:*)", "Bash(!frob rm *)", "Bash(zap list | zap wipe)", "Bash(frob push a --force)", "Bash(z*)", "B*")},
})}

var guardedPaths = family{"guarded paths", func(d dice, p *project) []call {
	p.Rules["allow"] = some(d, 0, 1, "Edit(**)", "Edit(**)", "Write", "Read(~/**)")
	guards := some(d, 2, 4, "Read(.env)", "Read(.env*)", "Read(./keys/**)", "Read(*.pem)", "Read(/keys/a.pem)", "Edit(/tmp/**)", "Edit(gen/**)", "Read(~/vault/**)",
		"Read(/etc/**)", "Read(**/keys/*)", "Edit(*.lock)", "Read({a,b}.pem)", "Read($HOME/**)")
	p.Rules["deny"] = append(guards[1:], some(d, 0, 1, "Read(!.env.sample)", "Read(!b.pem)", "Edit(!x.lock)")...)
	list := d.word("ask deny deny")
	p.Rules[list] = insert(d, p.Rules[list], guards[0])
	for name := range strings.FieldsSeq(".env sub/.env .env.sample keys/a.pem sub/keys/b.pem tmp/a etc/a ../vault/a {a,b}.pem $HOME/a") {
		p.Files[name] = "x"
	}
	calls := probes("Read .env", "Read sub/.env", "Bash cat .env", "Read keys/a.pem", "Read sub/keys/b.pem")
	for _, probe := range [][2]string{
		{"tmp", "Write tmp/new"}, {"gen", "Write sub/gen/new"}, {"gen", "Bash echo x > gen/new"}, {"vault", "Read ../vault/a"}, {"etc", "Read etc/a"}, {"lock", "Write x.lock"},
		{"{a", "Read {a,b}.pem"}, {"HOME", "Read $HOME/a"}, {"keys", "Bash cat keys/a.pem"}, {"keys", "Write keys/new"}, {".env*", "Read .env.sample"},
	} {
		if strings.Contains(strings.Join(guards, " "), probe[0]) {
			calls = append(calls, probes(probe[1])...)
		}
	}
	return calls
}, slices.Concat(ruleEdits, pathEdits)}

var allowedPaths = family{"allowed paths", func(d dice, p *project) []call {
	p.Rules["allow"] = some(d, 1, 3, "Edit(*.md)", "Edit(docs/*)", "Edit(src/*.go)", "Edit(/docs/**)", "Edit(./src/**)", "Edit(*)")
	for _, exception := range some(d, 1, 2, "Edit(!CLAUDE.md)", "Edit(!docs/plan.md)", "Edit(!main.go)", "Edit(!*.md)", "Edit(!/CLAUDE.md)") {
		p.Rules["allow"] = slices.Insert(p.Rules["allow"], max(1, len(p.Rules["allow"])-d.IntN(3)/2), exception)
	}
	return probes("Write CLAUDE.md", "Write docs/CLAUDE.md", "Write docs/plan.md", "Write a.md", "Write src/main.go", "Write src/a.go", "Write sub/docs/a")
}, slices.Concat(ruleEdits, pathEdits, []edit{{"reorder", reorder}, {"reorder", reorder}, {"remove a rule", remove},
	{"add a path", add("Edit(CLAUDE.md)", "Edit(/CLAUDE.md)", "Edit(docs/plan.md)", "Edit(/*.md)", "Edit(**/*.md)", "Edit(src/main.go)", "Edit(a.md)", "Edit(/src/*.go)")},
})}

var hosts = family{"hosts", func(d dice, p *project) []call {
	p.Rules["allow"] = some(d, 1, 2, "WebFetch", "WebFetch(domain:*.acme.test)", "WebFetch(domain:acme.test)")
	p.Rules["ask"] = some(d, 0, 1, "WebFetch(domain:b.acme.test)", "Write")
	p.Rules["deny"] = some(d, 1, 2, "WebFetch(domain:a.acme.test)", "WebFetch(domain:*.a.acme.test)", "WebFetch(domain:acme.*)", "Read", "Skill(go)")
	p.Files["a"], p.Files[skillPath] = "x", "Text.\n"
	return probes("WebFetch https://acme.test/", "WebFetch https://a.acme.test/", "WebFetch https://b.acme.test/", "WebFetch https://x.a.acme.test/", "Read a", "Write new", "Skill go")
}, slices.Concat(ruleEdits, []edit{
	{"respell a host", respell("domain:→", "domain:→Domain:", "domain:→domain: ", "domain:→domain:https://", "domain:→domain:*.", "domain:→domain:*", "*.→*", "*.→", ")→.)", ")→:443)", ")→/*)", "acme→ACME", "acme→*")},
	{"respell a tool", respell("Read→Read(**)", "Read→Read(*)", "Read→Rea*", "Read→Read(//**)", "Write→Edit", "Write→Edit(**)", "Write→Write(*)", "(go→(/go", "(go→(go:*", "(go→(go *", "(go→(skill:go", "(go→(g*")},
})}

var commandSpellings = []string{
	" *)→:*)", " *)→*)", " *)→)", " *)→ **)", " *)→ * *)", " *)→ :*)", " *)→  *)", ":*)→ *)", ":*)→:**)", ":*)→: *)", ")→ *)", ")→:*)", ")→*)", "*)→:*)", " →  ", " →\t", " →*", " →\u00a0",
	"(→(*", "(→(* ", "(→(/usr/bin/", "(→(sudo ", "(→(command:", "frob→FROB", "frob→'frob'", "*→\\*", "*→?", "*→.*", " *)→ a)",
}

var pathEdits = []edit{
	{"respell a path", respell(pathSpellings...)}, {"respell a path", respell(pathSpellings...)}, {"respell a path", respell(pathSpellings...)},
	{"add an exception", addException}, {"add an exception", addException}, {"add an exception", addException},
	{"name the whole tool", onRule(func(d dice, p *project, list string, i int) {
		tool, _, _ := strings.Cut(p.Rules[list][i], "(")
		p.Rules[list][i] = pick(d, tool, tool+"(*)", tool+"(**)", tool[:3]+"*", "Write", tool+"(/**)", tool+"(//**)", tool+"(./)")
	})},
}

var pathSpellings = []string{
	"(→(./", "(→(/", "(→(//", "(→(**/", "(→(././", "(→(.//", "(→(./~/", "(→(~/", "(→(//**/", "(→(*/", "(→(\\", "(→(#", "(→(../repo/", "(→(//home/dev/repo/", "(→(~/repo/",
	"(./→(", "(./→(/", "(/→(", "(/→(//", "(**/→(", "/**)→)", "/**)→/)", "/**)→/*)", "/**)→/**/*)", "/**)→**)", "/**)→/***)", "/**)→/*.*)", "/**)→/**/)", ")→/)", ")→/**)", ")→*)", ")→\\ )", ")→\t)",
	"/→\\", "/→//", "*→?", "*→**", ".→\\.", ".→[.]", ".→[!a]", "e→E", "e→[d-f]", "e→[f-d]", "k→\u212a", "e→\\w", "n→\\n", "e→\\x65", "e→[[:alpha:]]", "e→[^a]", "e→[A-z]", "e→[\\e]", "(→(\ufeff", ")→\u00a0)", ")→\n)", ")→$)", "(→(^", "e→(e|f)", "e→e+", "/→/./", "/→/**/",
	"!→\\!", "!→./!", "!→!./", "!→!/", "!→!!", "!→ !", "!→!**/", "Read→Edit", "Edit→Read", "Edit→Write",
}

func addException(d dice, p *project) {
	mark := pick(d, "!", "!", "!", "./!", "./!", "././!", ".//!", "/!", "!/", "!./", "!**/", " !", "\\!", "!!", "~/!", "//!", "\ufeff!", "x\n!", "./!/", "**/!")
	name := d.word(".env .env* * ** *.pem a.pem keys keys/ keys/** sub sub/ sub/** gen gen/** *.lock CLAUDE.md *.md .ENV [.]env /** .env/** .env\\ docs tmp .e\\wv .en[u-w] .en[^a] .en[[:alpha:]] .e?v **/ */ .env// keys//a.pem keys/*")
	list := p.anyList(d)
	exception := d.word("Read Read Edit") + "(" + mark + name + ")"
	if list == "allow" {
		exception = "Edit(" + mark + name + ")"
	}
	p.Rules[list] = slices.Insert(p.Rules[list], len(p.Rules[list])-d.IntN(4)/3, exception)
}

// ruleEdits suit any rules.
var ruleEdits = []edit{
	{"remove a rule", remove},
	{"reorder", reorder},
	{"respell the frame", respell("(→ (", "(→( ", ")→ )", ")→) ", ")→", ")→))", "(→((", ")→\\)", ")→)\n", "→ ", "→\u200b", "→\ufeff", "→// ", "a→A", "(→:", ")→),")},
	{"move to another list", onRule(func(d dice, p *project, list string, i int) {
		rule, to := p.take(list, i), d.word("allow ask ask deny")
		p.Rules[to] = insert(d, p.Rules[to], rule)
	})},
	{"copy to a list", onRule(func(d dice, p *project, list string, i int) {
		to := pick(d, list, list, "allow", "ask", "deny")
		p.Rules[to] = insert(d, p.Rules[to], p.Rules[list][i])
	})},
	{"move to another file", onRule(func(d dice, p *project, list string, i int) {
		rule := p.Rules[list][i]
		if d.IntN(4) > 0 {
			p.take(list, i)
		}
		name := pick(d, localPath, localPath, localPath, ".claude/Settings.json", "sub/.claude/settings.json", ".claude/settings.jsonc")
		p.Files[name] = object{"permissions": object{list: jsonList([]string{rule})}.String()}.String()
	})},
	{"reshape a list", func(d dice, p *project) {
		list := p.anyList(d)
		rules := p.Rules[list]
		quoted := collect.Map(rules, document.Quote)
		p.Permissions[list] = pick(d, document.Quote(strings.Join(rules, ",")), "["+document.Quote(strings.Join(rules, ", "))+"]", "["+jsonList(rules)+"]", "null",
			"["+strings.Join(insert(d, quoted, pick(d, oddValues...)), ",")+"]", "["+strings.Join(insert(d, quoted, pick(d, oddValues...)), ",")+"]")
	}},
	{"change the file", changeFile},
}

func changeFile(d dice, p *project) {
	if d.IntN(6) == 0 {
		p.SettingsAt = pick(d, ".claude/Settings.json", ".Claude/settings.json", localPath, "sub/"+sharedPath)
		return
	}
	before, after, _ := strings.Cut(pick(d,
		`→`+"\ufeff", `→`+"\ufeff\ufeff", `→`+"\u00a0", `→`+"\f", `→// note`+"\n", `]→,]`, `"deny"→"Deny"`, `"deny"→"d\u0065ny"`, `"deny"→"deny "`, `"permissions"→"__proto__"`, `]}→],"deny":[]}`,
		`{→{"permissions":{},`, `]}→],"defaultMode":"acceptEdits"}`, `]}→],"defaultMode":"plan"}`, `]}→],"defaultMode":"dontAsk"}`, `]}→],"defaultMode":"Default"}`, `]}→],"additionalDirectories":[".."]}`,
		`]}→],"_comment":"x"}`, `{→{`+strings.Repeat(" ", 1<<(18+d.IntN(4))), `{→{"$schema":"x",`, `{→{"__proto__":null,`, `{→{"sandbox":{"enabled":true},`, `{→{"disableAllHooks":true,`,
	), "→")
	p.Rewrite = [2]string{before, after}
}

// anyList picks a list that has rules, the longer ones more often.
func (p *project) anyList(d dice) string {
	return pick(d, collect.Flat([]string{"allow", "ask", "deny"}, func(list string) []string { return slices.Repeat([]string{list}, len(p.Rules[list])) })...)
}

func (p *project) take(list string, i int) string {
	rule := p.Rules[list][i]
	p.Rules[list] = slices.Delete(p.Rules[list], i, i+1)
	return rule
}

// onRule makes an edit of one rule.
func onRule(change func(d dice, p *project, list string, i int)) func(dice, *project) {
	return func(d dice, p *project) {
		list := p.anyList(d)
		change(d, p, list, d.IntN(len(p.Rules[list])))
	}
}

var (
	remove  = onRule(func(_ dice, p *project, list string, i int) { p.take(list, i) })
	reorder = onRule(func(d dice, p *project, list string, i int) {
		rule := p.take(list, i)
		p.Rules[list] = insert(d, p.Rules[list], rule)
	})
)

// rewritten applies one of the replacements, each written "old→new", that fits the text.
func rewritten(d dice, text string, replacements ...string) string {
	for _, i := range d.Perm(len(replacements)) {
		if before, after, _ := strings.Cut(replacements[i], "→"); strings.Contains(text, before) {
			return strings.Replace(text, before, after, 1)
		}
	}
	return text
}

func respell(replacements ...string) func(dice, *project) {
	return onRule(func(d dice, p *project, list string, i int) {
		p.Rules[list][i] = rewritten(d, p.Rules[list][i], replacements...)
	})
}

func add(rules ...string) func(dice, *project) {
	return func(d dice, p *project) {
		list := d.word("allow allow ask ask deny")
		p.Rules[list] = insert(d, p.Rules[list], pick(d, rules...))
	}
}
