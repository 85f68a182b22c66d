package claude

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func TestSkills(t *testing.T) {
	for matter, want := range map[string][]string{
		"name: s\ndescription: Use when: hooks break\nargument-hint: [a] [b]\ndisable-model-invocation: true\ndisallowed-tools: Bash\nallowed-tools:": nil,
		"description: Examples:\nuser: \"set hooks: x\"\nuser: again\n\"quoted\" stray line\ncontext: fork\nagent: a":                                 nil,

		"allowed-tools: Bash(git add *), Read mcp__db":                                                    {"allow Bash(git add *)", "allow Read", "allow mcp__db"},
		"allowedTools: [Read]\nallowed_tools:\n- Grep":                                                    {"allow Read", "allow Grep"},
		"allowed-tools: Read # not Bash":                                                                  {"allow Read"},
		"hint: [a] [b]\nallowed-tools: Read # Only Bash":                                                  {"allow Read", "allow Bash"},
		"allowed-tools: Bash(a: b)":                                                                       {"allow Bash(a: b)"},
		"allowed-tools: Read\nallowed-tools: Grep":                                                        {"allow Read", "allow Grep", "invalid-config allowed-tools"},
		"allowed-tools: {Bash: true}":                                                                     {`grant allowed-tools={"Bash":true}`},
		"hint: [a] [b]\nx:\n  y: &a Bash\nallowed-tools:\n  - *a":                                         {"grant file"},
		"{\"allowed\\x2dtools\": Bash, x: \"\x01\"}":                                                      {"grant file"},
		"allowed-tools: Bash\ndisallowed-tools: Bash(rm *)\ndisable-model-invocation: yes":                {"allow Bash", "deny Bash(rm *)", "guard disable-model-invocation=true"},
		"allowed-tools: Bash\nx: a --- b\ndisallowed-tools: Bash(rm *)":                                   {"allow Bash", "guard disallowed-tools=Bash(rm *)", "grant file", "dead-rule disallowed-tools"},
		"allowed-tools: Bash\ndescription: Use when: x\ndisallowed-tools: [Bash(rm *)]":                   {"allow Bash", "deny Bash(rm *)"},
		"allowed-tools: Bash\ndisallowed-tools: \"[Bash(rm *)]\"":                                         {"allow Bash", "deny [Bash(rm *)]"},
		"allowed-tools: Bash\ndisallowed-tools: Read\ncontext: fork":                                      {"allow Bash", "deny Read", "grant context=fork"},
		"[allowed-tools]: Bash":                                                                           {"grant file"},
		"\"<<\": {allowed-tools: Bash}":                                                                   {"grant file"},
		"allowed-tools: Edit\ncontext: fork\nagent: fixer":                                                {"allow Edit", "grant agent=fixer"},
		"hooks:\n  PreToolUse:\n  - hooks:\n    - type: command\n      command: ${CLAUDE_SKILL_DIR}/g.sh": {"both hook:PreToolUse:${CLAUDE_SKILL_DIR}/g.sh +.claude/skills/s/g.sh"},
		"hooks:\n  PreToolUse:\n  - command: ./g.sh":                                                      {"grant hook:PreToolUse:./g.sh +g.sh", "dead-rule hooks.PreToolUse"},
	} {
		content := "---\n" + matter + "\n---\nRun `rm -rf /` with allowed-tools: Bash!\n"
		for _, spelled := range []string{content, "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")} {
			expect(t, spelled, want, summary(readTree(tree{skillPath: spelled})[skillPath]))
		}
	}
}

func TestSubagents(t *testing.T) {
	const name = ".claude/agents/a.md"
	for matter, want := range map[string][]string{
		"tools: Bash, Edit\npermissionMode: plan\nmemory: project\nskills: [s]": nil,
		"permissionMode: acceptEdits\nskills: [s]":                              {"grant permissionMode=acceptEdits", "grant skills=s"},
		"permissionMode: bypassPermissions":                                     {"grant permissionMode=bypassPermissions (4)"},
		"permissionMode: new":                                                   {"grant permissionMode=new"},
		"memory: user\ninitialPrompt: go":                                       {"grant memory=user", "grant initialPrompt=go"},
		"mcpServers:\n- db: {command: ./db}":                                    {"grant server:db +db"},
	} {
		expect(t, matter, want, summary(readTree(tree{name: "---\n" + matter + "\n---\nSay !`this`.\n"})[name]))
	}
}

func TestRulesAndCommandsHaveExactSpans(t *testing.T) {
	content := "\uFEFF---\r\nhint: [é] [b]\r\nallowed-tools: \"Read, Bash(é *) Read\"\r\nallowedTools:\r\n\t- Grep\r\nallowed_tools: >\r\n  Glob\r\n  Edit\r\n---\r\né !`sh ${CLAUDE_SKILL_DIR}/a.sh`\r\n"
	file := readTree(tree{skillPath: content})[skillPath]
	text := document.NewText(skillPath, []byte(content))
	var got []string
	last := 0
	for _, rule := range append(file.Rules, agent.Rule{Span: file.Items[0].Span}) {
		start, end := text.Offset(rule.Span.Line, rule.Span.Column), text.Offset(rule.Span.EndLine, rule.Span.EndColumn)
		if got = append(got, content[start:end]); start < last {
			t.Errorf("%s is placed before the rule that precedes it", rule.Text)
		}
		last = end
	}
	expect(t, "spans", []string{"Read", "Bash(é *)", "Read", "Grep", "Glob", "Edit", "sh ${CLAUDE_SKILL_DIR}/a.sh"}, got)
	expect(t, "inline", []string{"grant inline-command=sh ${CLAUDE_SKILL_DIR}/a.sh +.claude/skills/s/a.sh"}, summary(file)[len(file.Rules):])
}

func TestUTF16SkillIsRefused(t *testing.T) {
	expect(t, "problems", []string{"1:1 the file is saved as UTF-16, not UTF-8"}, problems(readTree(tree{skillPath: "\xff\xfe-\x00"})[skillPath]))
}
