package conformance

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

// One flaw makes Codex or Gemini CLI drop a whole file, and its guards with it.
// What is expected here was recorded from Codex 0.177.3 and Gemini CLI 0.72.0.

const endOfFile = "# end"

// appending returns the edits that put each text at the end of a file.
func appending(fails string, texts ...string) []edit {
	var edits []edit
	for _, text := range texts {
		edits = append(edits, edit{endOfFile, text + "\n", fails})
	}
	return edits
}

func TestWhatMakesCodexDropItsRules(t *testing.T) {
	files := testkit.Files{codexRules: `prefix_rule(["make"], "forbidden")` + "\n" + endOfFile}
	t.Run("loaded", func(t *testing.T) {
		tryEdits(t, files, appending("",
			"\t", "\t# c", "# \tc", "x = 'a\tb'", "x = \"\"\"\n\ta\n\"\"\"", "x = [1, # a\tb\n]", "if True:\n  x = 1\n\t\n  y = 1",
			"x = 1, 2", "for x in (1, 2):\n  continue", `x = "a".split("a", 1)`, "def f():\n  prefix_rule = 1",
			`network_rule(host = "[::1]:80", protocol = "https", decision = "deny")`,
			`network_rule(host = "a.example", protocol = "socks5_tcp", decision = "deny")`,
			`prefix_rule(["zz"], "forbidden", match = ["#a\nzz"])`,
			`prefix_rule(["zz"], "forbidden", match = ["/bin/zz/"])`,
		)...)
	})
	t.Run("the cause is named", func(t *testing.T) {
		tryEdits(t, files, appending(invalid,
			"x = [\n\t\"a\",\n]", "for x in [\"a\"]:\n\tpass", "x = 1\t# c", "x = 1\t", "x = [\n\t# c\n 1]", "x = \\\n\t1",
			`network_rule(host = "a.example", protocol = "tcp", decision = "deny")`,
			`network_rule(host = "a?b", protocol = "https", decision = "deny")`,
			`network_rule("a", "https", "deny", " ")`,
			`prefix_rule(["zz"], "forbidden", None)`,
			`prefix_rule(["zz"], "forbidden", not_match = ["#a\nzz"])`,
			`prefix_rule(["zz"], "forbidden", not_match = ["zz/."])`,
			`prefix_rule(["zz"], "forbidden", match = ["zz\ra"])`,
			`prefix_rule(["zz"], "forbidden", match = ["$'zz'"])`,
			`host_executable("..", [])`,
		)...)
	})
	t.Run("the program is not judged", func(t *testing.T) {
		tryEdits(t, files, appending(grant+" "+guard,
			"x = 00", "é = 1", "assert = 1", "1, 2", "for x in 1, 2:\n  pass", "prefix_rule = 1", "x = None\nNone = 1",
			`x = "a".split("a", 99999999999)`,
			`network_rule(host = "[::1", protocol = "https", decision = "deny")`,
		)...)
	})
	t.Run("an example with a path", func(t *testing.T) {
		limited := files.With(testkit.Files{codexRules: `host_executable("make", ["/bin/make"])` + "\n" + files[codexRules]})
		tryEdits(t, limited,
			edit{`"forbidden"`, `"forbidden", match = ["/bin/make"]`, ""},
			edit{`"forbidden"`, `"forbidden", match = ["/usr/bin/make"]`, invalid},
		)
	})
}

func TestWhatMakesGeminiDropAPolicy(t *testing.T) {
	const checker = "[[safety_checker]]\ntoolName = 'write_file'\n"
	const builtIn = checker + "checker = {type = 'in-process', name = 'allowed-path'}\n"
	files := withPolicy(shellRule("ls", "deny", 100, endOfFile))
	t.Run("loaded", func(t *testing.T) {
		tryEdits(t, files, appending("",
			`denyMessage = """"a"""`, "x = {a = 1,}", "x = {a = [\n\"a\"]}", `x = [[1], ["a"]]`, "x = 1e06", "x.a = 1\n[rule.x.b]",
			builtIn+"priority = -2000", checker+"checker = {type = 'external', name = 'x'}",
		)...)
	})
	t.Run("dropped", func(t *testing.T) {
		tryEdits(t, files, appending(invalid+" "+guard,
			`denyMessage = "\e"`, `denyMessage = "\x41"`, `denyMessage = """a""""`, "denyMessage = '''a''''",
			"x = {\na = 1\n}", "x = [1, 1.5]", "x = 07:32", "x = 1979-13-45", "x = 0e0", "[rule.x]\n[rule.x]", "x = []\n[[rule.x]]",
			`allow_command_substitution = "a"`,
			checker, builtIn+"priority = 1.5", builtIn+"modes = ['x']", checker+"checker = {type = 'in-process', name = 'x'}",
			checker+"checker = {type = 'external', name = 'x', config = 1}", "[safety_checker]\ntoolName = 'a'",
		)...)
	})
	t.Run("where it may be loaded, its allows count", func(t *testing.T) {
		tryEdits(t, files, appending(invalid+" "+grant+" "+guard, "x = 1979-05-27\n"+shellRule("make", "allow", 100))...)
	})
}

func TestAGeminiPriorityCountsByItsValue(t *testing.T) {
	var edits []edit
	for _, same := range []string{"1_00", "0x64", "0o144", "0b1100100", "+100", "100.0", "1e2"} {
		edits = append(edits, edit{"100", same, ""})
	}
	for _, refused := range []string{"100.5", "0x3e8", "inf", "nan"} {
		edits = append(edits, edit{"100", refused, invalid + " " + guard})
	}
	tryEdits(t, withPolicy(shellRule("git push", "deny", 100)), edits...)
}
