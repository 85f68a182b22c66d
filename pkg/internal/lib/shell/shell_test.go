package shell

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

// outline spells a command on one line: assignments, values between bars, redirects and source.
func outline(commands []Command) []string {
	var lines []string
	for _, cmd := range commands {
		line := ""
		if cmd.Substituted {
			line = "$ "
		}
		for _, assignment := range cmd.Assignments {
			line += assignment.Name + "=" + assignment.Value.Value + " "
		}
		line += strings.Join(cmd.Values(), "|")
		for _, redirect := range cmd.Redirects {
			line += " " + redirect.Op + redirect.Target.Value
		}
		if cmd.Piped != nil {
			line += " from " + cmd.Piped.Name()
		}
		lines = append(lines, line)
	}
	return lines
}

func TestCommands(t *testing.T) {
	for line, want := range map[string][]string{
		"":                               nil,
		"# rm -rf a":                     nil,
		`git commit -m "a && b; c"`:      {"git|commit|-m|a && b; c"},
		`r\m 'a b'"c\"\d" $'\x41\n\101'`: {"rm|a bc\"\\d|A\nA"},
		`echo $'\u00e9\q\0cut'`:          {`echo|é\q`},
		"a && b || c; d &":               {"a", "b", "c", "d"},
		"a | b |& c":                     {"a", "b from a", "c from b"},
		"(a; b) | { c; d; }":             {"a", "b", "c from b", "d from b"},
		"A=1 B=$(b) c":                   {"A=1 B=$(b) c", "$ b"},
		"a \"$(b `c`)\" <(d)":            {"a|$(b `c`)|<(d)", "$ b|`c`", "$ c", "$ d"},
		"for f in $(a); do b; done >out": {"$ a", "b >out"},
		"if a; then b; else c; fi":       {"a", "b", "c"},
		"f() { a; }":                     {"a"},
		"[[ -n $(a) ]] && (( $(b) ))":    {"$ a", "$ b"},
		"[[ -n x ]] >out":                {" >out"},
		"export A=$(a) B -n":             {"export|A=$(a)|B|-n", "$ a"},
		"x[$(a)]=1 y=($(b))":             {"x=1 y=($(b)) ", "$ a", "$ b"},
		"echo ${x:-$(a)}":                {"echo|${x:-$(a)}", "$ a"},
		"time ! a":                       nil,
		"time a":                         {"a"},
		"a <<'E'\n$(b)\nE":               {"a <<$(b)\n"},
		"a <<E\n'$(b)'\nE":               {"a <<'$(b)'\n", "$ b"},
		"a 2>&1 <in >$(b)":               {"a >&1 <in >$(b)", "$ b"},
	} {
		commands, _ := Commands(line)
		if diff := cmp.Diff(want, outline(commands)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", line, diff)
		}
	}
}

func TestWordsAndText(t *testing.T) {
	commands, err := Commands(`true; A=1 ls *.go '*' \? "$x" [ >out`)
	if err != nil {
		t.Fatal(err)
	}
	cmd := commands[1]
	if want := `A=1 ls *.go '*' \? "$x" [`; cmd.Text != want || cmd.Offset != 6 {
		t.Errorf("got %q at %d, want %q at 6", cmd.Text, cmd.Offset, want)
	}
	want := []Word{
		{Text: "*.go", Value: "*.go", Literal: true, Glob: true},
		{Text: "'*'", Value: "*", Literal: true},
		{Text: `\?`, Value: "?", Literal: true},
		{Text: `"$x"`, Value: "$x"},
		{Text: "[", Value: "[", Literal: true},
	}
	if diff := cmp.Diff(want, cmd.Words[1:]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRedirectKinds(t *testing.T) {
	for text, want := range map[string][3]bool{ // writes, reads, inline
		">a": {true}, "2>>a": {true}, "&>a": {true}, ">|a": {true}, ">&a": {true}, "<>a": {true, true},
		"2>&1": {}, ">&-": {}, "<&0": {}, "<a": {false, true}, "<<<a": {false, false, true},
	} {
		commands, err := Commands("x " + text)
		if err != nil {
			t.Fatal(err)
		}
		if r := commands[0].Redirects[0]; [3]bool{r.Writes(), r.Reads(), r.Inline()} != want {
			t.Errorf("%s: got %v %v %v, want %v", text, r.Writes(), r.Reads(), r.Inline(), want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(opener, closer string, depth int) string {
		return strings.Repeat(opener, depth) + "a" + strings.Repeat(closer, depth)
	}
	for _, test := range []struct {
		name, line string
		want       error
	}{
		{"deep enough", nested("$(", ")", maxDepth), nil},
		{"too deep", nested("$(", ")", maxDepth+1), errTooDeep},
		{"deep ifs", nested("if a; then ", "; fi", maxDepth+1), errTooDeep},
		{"unclosed", strings.Repeat("$(", 100_000), errTooDeep},
		{"arithmetic", "echo $((" + strings.Repeat("!", 200_000), errTooDeep},
		{"long chain", strings.Repeat("a && ", 5000) + "a", nil},
		{"many elifs", "if a; then b; " + strings.Repeat("elif a; then b; ", 200) + "fi", nil},
		{"too long", strings.Repeat("a", maxBytes+1), errTooLong},
		{"redirects", "{ a; }" + strings.Repeat(" >b", maxRedirects+1), errTooManyRedirects},
	} {
		if _, err := Commands(test.line); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, err, test.want)
		}
	}
}

func TestPowerShellCommands(t *testing.T) {
	for line, want := range map[string][]string{
		`Remove-Item C:\a\b -Recurse; dir`:       {`Remove-Item|C:\a\b|-Recurse`, "dir"},
		`echo 'a; b' "c | d" e` + "`;f":          {"echo|a; b|c | d|e;f"},
		"a | b && c || d":                        {"a", "b from a", "c", "d"},
		"gci | ? { $_.Size -gt 1 } | % { ri x }": {"gci", "?|{ $_.Size -gt 1 } from gci", "%|{ ri x } from ?", "$ ri|x"},
		`$x = a "$(b)"`:                          {"a|$(b)", "$ b"},
		"if (a) { b } else { c }":                {"$ a", "$ b", "$ c"},
		`& "C:\Program Files\a.exe" b`:           {`C:\Program Files\a.exe|b`},
		"a >out 2>&1 2>$null # b":                {"a >out >&1 >$null"},
		"[IO.File]::Delete('a')":                 {"[IO.File]::Delete('a')"},
		"(gi a).Delete()":                        {"(gi a).Delete()", "$ gi|a"},
		`"$(b)" 'unclosed`:                       nil,
		"a }":                                    nil,
	} {
		commands, err := PowerShellCommands(line)
		if diff := cmp.Diff(want, outline(commands)); diff != "" || (err != nil) != (want == nil) {
			t.Errorf("%q: %v (-want +got):\n%s", line, err, diff)
		}
	}
}

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{
		"a/b.c": "a/b.c", "": "''", "a b": "'a b'", "it's": `'it'\''s'`, "Bash(git *)": "'Bash(git *)'",
		"A=1": "'A=1'", "if": "'if'", "~": "'~'", "a\nb'": `$'a\nb\''`, "\x1b[0m": `$'\x1b[0m'`, "\u202e": `$'\xe2\x80\xae'`,
	} {
		if got := Quote(word); got != want {
			t.Errorf("Quote(%q) = %s, want %s", word, got, want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"a b", "it's", "a\nb", "$(x)", "\xff1", "é\\", "!x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if strings.Contains(word, "\x00") || len(word) > maxBytes/8 {
			t.Skip("no argument can hold it")
		}
		quoted := Quote(word)
		commands, err := Commands("echo " + quoted)
		if err != nil || len(commands) != 1 || !cmp.Equal(commands[0].Values(), []string{"echo", word}) || !commands[0].Words[1].Literal {
			t.Fatalf("%s reads as %q, %v", quoted, outline(commands), err)
		}
		if strings.ContainsFunc(quoted, unicode.IsControl) {
			t.Fatalf("%q holds a control character", quoted)
		}
	})
}

func FuzzCommands(f *testing.F) {
	for _, seed := range []string{"a | b $(c) >d", "a <<E\n`b`\nE", "x=(1) y[2]=3", "% { $_.a() } 2>&1", `$'\x4'`, "case a in b) c;; esac"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, read := range []func(string) ([]Command, error){Commands, PowerShellCommands} {
			commands, _ := read(line)
			for _, cmd := range commands {
				if cmd.Text != "" && !strings.HasPrefix(line[cmd.Offset:], cmd.Text) {
					t.Fatalf("%q is not at offset %d", cmd.Text, cmd.Offset)
				}
			}
		}
	})
}
