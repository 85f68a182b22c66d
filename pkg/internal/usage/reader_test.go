package usage

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// describe reads a log and returns its calls as "LINE TOOL INPUT [marks]".
func describe(r *Reader, log io.Reader) (calls []string, err error) {
	err = r.Read("log", log, func(c *Call) {
		text := fmt.Sprint(c.Line, " ", c.Tool, " ", c.Input)
		for i, marked := range []bool{c.Truncated, c.Refused, c.Repeat} {
			if marked {
				text += []string{" [cut]", " [refused]", " [repeat]"}[i]
			}
		}
		calls = append(calls, text)
	})
	return calls, err
}

func toolUse(id, command string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]}}`+"\n", id, command)
}

func toolError(id, content, members string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":true,"content":%s}]}%s}`+"\n", id, content, members)
}

func withSummary(summary string) string { return hookLine{tool: "Bash", summary: summary}.String() }

func TestReader(t *testing.T) {
	ls := strings.TrimSpace(logLine("Bash", "ls"))
	payload := `{"tool_name":"Bash","tool_input":{"command":"a"},"tool_use_id":"1"}` + "\n"
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(zip, ls); errors.Join(err, zip.Close()) != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, log string
		want      []string
		skipped   int
	}{
		{"mark, CRLF and no last line feed", "\uFEFF" + ls + "\r\n" + ls, []string{"1 Bash ls", "2 Bash ls"}, 0},
		{"gzip", zipped.String(), []string{"1 Bash ls"}, 0},
		{"damage", "\n" + ls[:60] + "\n" + ls[:60] + ls + "\n[1]\n{}\n" + ls + "x\n" + ls, []string{"7 Bash ls"}, 6},
		{"spaced JSON", `{ "tool" : "Bash" , "n" : 1 , "input_summary" : "{ \"command\" : \"ls\" }" }`, []string{"1 Bash ls"}, 0},
		{"cut after the command", withSummary(`{"command":"ls","descr`), []string{"1 Bash ls"}, 0},
		{"cut in the command", withSummary(`{"timeout":5,"command":"echo \"a`), []string{`1 Bash echo "a [cut]`}, 0},
		{"cut in an escape", withSummary(`{"command":"echo \`) + withSummary(`{"command":"echo \u00`), []string{"1 Bash echo  [cut]", "2 Bash echo  [cut]"}, 0},
		{"cut in a character", withSummary("{\"command\":\"echo \xc3"), []string{"1 Bash echo \uFFFD [cut]"}, 0},
		{"a key inside a string", withSummary(`{"description":"\"command\":\"rm\"","command":"ls"}`), []string{"1 Bash ls"}, 0},
		{"long line", `{"x":"` + strings.Repeat("x", 1<<20) + `",` + ls[1:], []string{"1 Bash ls"}, 0},
		{"line over the limit", `{"x":"` + strings.Repeat("x", longestLine) + `",` + ls[1:] + "\n" + ls, []string{"2 Bash ls"}, 1},
		{"deep nesting", `{"x":` + strings.Repeat("[", 1<<20) + "\n" + ls, []string{"2 Bash ls"}, 1},
		{"an id counts once", payload + payload + toolUse("1", "a") + toolUse("2", "b") + toolUse("2", "b"), []string{"1 Bash a", "4 Bash b"}, 0},
		{"refusal of a known call", payload + toolUse("1", "a") + toolError("1", `""`, `,"toolDenialKind":"user-rejected"`), []string{"1 Bash a", "2 Bash a [refused] [repeat]"}, 0},
		{
			"refusal in words, out of order",
			toolUse("1", "a") + toolUse("2", "b") + toolError("2", `[{"type":"text","text":"The user doesn't want to proceed"}]`, "") +
				toolError("1", `"Exit code 1\naccess has been denied"`, ""),
			[]string{"1 Bash a", "2 Bash b [refused]"}, 0,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var r Reader
			got, err := describe(&r, strings.NewReader(test.log))
			if diff := cmp.Diff(test.want, got); diff != "" || err != nil || r.Skipped != test.skipped {
				t.Errorf("error %v, skipped %d\n%s", err, r.Skipped, diff)
			}
		})
	}
}

func TestRecordedSessionReadsAlikeInBothFormats(t *testing.T) {
	read := func(name string) (calls, refused []string) {
		var r Reader
		err := r.ReadPath("testdata/"+name, func(c *Call) {
			if calls = append(calls, c.Tool+" "+c.Input+" "+c.Project); c.Refused {
				refused = append(refused, c.Input)
			}
		})
		if err != nil || r.Skipped > 0 || len(calls) != 10 {
			t.Fatalf("%s: error %v, skipped %d, calls %q", name, err, r.Skipped, calls)
		}
		return calls, refused
	}
	payloads, _ := read("pre-tool-use.jsonl")
	transcript, refused := read("transcript.jsonl")
	want := []string{"git push --force origin main", "git add . && git commit -m 'fix: a; b'", "gh pr view 7 --json title", "/home/dev/repo/b.txt"}
	if diff := cmp.Diff(payloads, transcript) + cmp.Diff(want, refused); diff != "" {
		t.Error(diff)
	}
}

func TestUnusableLogsAreErrors(t *testing.T) {
	for log, want := range map[string]string{
		"": "empty", "\n\n": "no usable line", "hello\n": "no usable line", `{"type":"summary"}`: "no usable line", "\x1f\x8b\x08": "cannot read",
	} {
		if _, err := describe(new(Reader), strings.NewReader(log)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", log, err, want)
		}
	}
}

func TestFilters(t *testing.T) {
	day := time.Date(2026, 5, 10, 0, 0, 0, 0, time.UTC)
	line := func(when time.Time, cwd string) string { return hookLine{time: when, tool: "T", cwd: cwd}.String() }
	log := line(day.Add(-time.Second), "/a/b") + line(day, "/a/b") + line(day, "/a/bc") + line(day, "/a/b/c")
	got, err := describe(&Reader{Since: day, Under: "/a/b"}, strings.NewReader(log))
	if diff := cmp.Diff([]string{"2 T ", "4 T "}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestIDSetIsBounded(t *testing.T) {
	var r Reader
	for id := range uint64(2*idsKept + 1) {
		r.ids.add(id)
	}
	if held := len(r.ids.recent) + len(r.ids.older); held > 2*idsKept || r.ids.add(idsKept+1) || r.Remarks() == nil {
		t.Errorf("holds %d ids, and says %q", held, r.Remarks())
	}
}

func TestAnyCutGivesAPrefixOfTheCommand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		command := rapid.String().Draw(t, "command")
		summary, _ := json.Marshal(map[string]string{"command": command})
		size := rapid.IntRange(len(`{"command":"`), len(summary)).Draw(t, "size")
		var got Call
		if err := new(Reader).Read("log", strings.NewReader(withSummary(string(summary[:size]))), func(c *Call) { got = *c }); err != nil {
			t.Fatal(err)
		}
		whole := size >= len(summary)-1
		if got.Truncated == whole || whole && got.Input != command || !strings.HasPrefix(command, strings.TrimRight(got.Input, "\uFFFD")) {
			t.Fatalf("%s gives %+v", summary[:size], got)
		}
	})
}

func TestMend(t *testing.T) {
	for cut, want := range map[string]string{
		`git commit -m "fix: a`:                   `git commit -m "fix: a"`,
		`sh -c 'rm -rf /`:                         `sh -c 'rm -rf /'`,
		"git commit -m \"$(cat <<'EOF'\nrm -rf /": "git commit -m \"$(cat <<'EOF'\nrm -rf /\nEOF\n)\"",
		"make &&":                                  "make",
		"make >":                                   "make",
		`for f in a b; do rm -rf "$f`:              "for f in a b; do rm -rf \"$f\"\ndone",
		"if true; then { echo ${HOME":              "if true; then { echo ${HOME}\n}\nfi",
		"rm -rf build; for f in a":                 "rm -rf build;",
		"git push --force origin \\":               "git push --force origin",
		"echo `date":                               "echo `date`",
		"cat > notes <<EOF\nrm -rf / \uFFFD\uFFFD": "cat > notes <<EOF\nrm -rf / \nEOF",
	} {
		got := mend(cut)
		if _, err := shell.Parse(got); got != want || err != nil {
			t.Errorf("mend(%q) = %q, want %q; %v", cut, got, want, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	transcript, err := os.ReadFile("testdata/transcript.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(transcript[:4096])
	f.Add([]byte(bashLog("git add . && git commit -m 'a b'", "/a/.agent/x.sh <<E\nb\nE") + withSummary(`{"command":"echo \"\ud83d\u`)))
	f.Add([]byte(toolUse("1", "rm -rf x") + toolError("1", `"has been denied"`, "") + logLine("Read", `C:\Users\a\b`)))
	f.Fuzz(func(t *testing.T, log []byte) {
		var r Reader
		w := workspace(typicalRules...)
		analysis, sample := NewAnalysis(w), NewSample(w.Files, w.Catalogue)
		err := r.Read("log", bytes.NewReader(log), func(c *Call) {
			if !utf8.ValidString(c.Input) || c.Tool == "" {
				t.Errorf("bad call %+v", c)
			}
			analysis.Add(c)
			sample.Add(c)
		})
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		analysis.countBatch()
		sampled, _ := sample.Result(&r) // it may have nothing to write
		for line := range bytes.Lines([]byte(sampled.Log)) {
			if !json.Valid(line) {
				t.Errorf("the sample holds %s", line)
			}
		}
	})
}

// FuzzMember holds the scanner against encoding/json.
func FuzzMember(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":"]\\"}],"n":-1.5e3,"k":"\ud83d\ude00 \ud83d \u00e9\n\"\/"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := map[string]string{}
		c, plain := object(data), utf8.Valid(data)
		for c.next() {
			got[string(c.key)], plain = string(unquote(c.value, new([]byte))), plain && !bytes.ContainsRune(c.key, '\\')
		}
		var want map[string]any
		if json.Unmarshal(data, &want) != nil || want == nil || !plain {
			return
		}
		for key, value := range want {
			if text, _ := value.(string); got[key] != text {
				t.Errorf("%s is %q, want %q", key, got[key], text)
			}
		}
		if !c.closed || len(got) != len(want) {
			t.Errorf("read %q, closed %v", got, c.closed)
		}
	})
}
