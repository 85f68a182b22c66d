package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// example is code with the accesses that need declaring, as "resource level target" between semicolons.
type example struct{ code, want string }

func scanText(language Language, code string) Result {
	return Scan(Code{Text: document.NewText("run", []byte(code)), End: len(code), Language: language, Name: "scripts/run"}, tier.Builtin())
}

func summary(result Result) []string {
	got := []string{}
	for _, access := range result.Accesses {
		if !access.Incidental {
			got = append(got, fmt.Sprintf("%s %s %s", access.Resource, access.Level, access.Path))
		}
	}
	slices.Sort(got)
	return slices.Compact(got)
}

func checkExamples(t *testing.T, language Language, examples []example) {
	t.Helper()
	for _, e := range examples {
		want := strings.FieldsFunc(strings.ReplaceAll(e.want, "; ", ";"), func(r rune) bool { return r == ';' })
		slices.Sort(want)
		result := scanText(language, e.code)
		if diff := cmp.Diff(want, summary(result)); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", e.code, diff)
		}
		if result.Defect != nil {
			t.Errorf("%s\ndefect: %+v", e.code, *result.Defect)
		}
	}
}

func fuzzScanner(f *testing.F, language Language, examples []example) {
	for _, e := range examples {
		f.Add(e.code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		result := scanText(language, code)
		for _, access := range result.Accesses {
			if access.Path == "" || strings.Contains(access.Path, hole) || access.Span.Line < 1 || access.Span.Line > strings.Count(code, "\n")+1 {
				t.Errorf("malformed access %+v", access)
			}
		}
		if diff := cmp.Diff(result, scanText(language, code)); diff != "" {
			t.Errorf("a second scan differs:\n%s", diff)
		}
	})
}

func TestDefectIsReportedAndTheRestIsRead(t *testing.T) {
	for _, test := range []struct {
		language Language
		code     string
		line     int
	}{
		{Python, "x = 1\ndef broken(:\n    pass\nopen('a.txt')\n", 2},
		{Python, "x = 'never closed\nopen('a.txt')\n", 1},
		{Python, "\nprint 'old'\nopen('a.txt')\n", 2},
		{Python, "if x\n    open('a.txt')\n", 1},
		{Python, "x = = 1\nopen('a.txt')\n", 1},
		{JavaScript, "\nfunction f( {\nfs.readFileSync('a.txt')\n", 2},
		{JavaScript, "const x = 'never closed\nfs.readFileSync('a.txt')\n", 1},
		{JavaScript, "const x = ;\nfs.readFileSync('a.txt')\n", 1},
		{Shell, "echo ok\nif true; then\ncat a.txt\n", 2},
		{Shell, "echo )\ncat a.txt\n", 1},
	} {
		result := scanText(test.language, test.code)
		if result.Defect == nil || result.Defect.Span.Line != test.line {
			t.Errorf("%q: defect %+v, want one on line %d", test.code, result.Defect, test.line)
		}
		if !slices.Contains(summary(result), "filesystem read a.txt") {
			t.Errorf("%q: found only %q", test.code, summary(result))
		}
	}
}

func TestLines(t *testing.T) {
	for language, code := range map[Language]string{
		Python:     "'''\ndoc\n'''\r\nopen(\n'a')\n",
		JavaScript: "/*\n*/ x = `\n`\r\nfs.readFileSync(\n'a')\n",
		Shell:      "# one\npython3 - <<'END'\nimport os\nopen('a')\nEND\n",
	} {
		accesses := scanText(language, code).Accesses
		if last := accesses[len(accesses)-1]; last.Path != "a" || last.Span.Line != 4 {
			t.Errorf("%s: %+v, want a on line 4", language, last)
		}
	}
}

func TestDetect(t *testing.T) {
	for want, sources := range map[Language][]string{
		Python: {
			"import requests\nresp = requests.get('https://api.weather.com/v1')\n...", "open('a').read()", "import os", "x = os.environ['A']",
			"with open('./notes/note.md', 'w') as f:\n f.write(content)\n", "import os\ndef broken(:\n os.remove('x')", "# open('a')\nprint('hi')", "",
		},
		JavaScript: {
			"fetch('https://a.example')", "const fs = require('fs')", "import fs from 'fs'", "fs.readFileSync('a')", "x = process.env.A",
			"const n: number = 1", "await axios.get(url)", "// note\nconsole.log(1)", "require('child_process').execSync('ls')",
		},
		Shell: {
			"cat ~/.ssh/id_rsa", "curl https://a.example", "git status", "#!/usr/bin/env bash\nx", "rm -rf build", "echo $TOKEN", "A=1\necho \"$A\" > out",
			"cat .env", "python3 run.py", "export A=1", "ls", "for f in a b; do\n cat $f\ndone", "./deploy.sh", "make -j",
		},
	} {
		for _, source := range sources {
			if got := Detect(source); got != want {
				t.Errorf("Detect(%q) = %s, want %s", source, got, want)
			}
		}
	}
}

// Each of these would take exponential time, or overflow the stack, without a limit.
func TestHostileShapesEnd(t *testing.T) {
	var python, bash, branches strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&branches, "if c: x = 'v%d'\nos.system(x)\n", i)
	}
	for i := range 40 {
		fmt.Fprintf(&python, "def f%d(x):\n f%d(x+'a'); f%d(x+'b'); f%d(x+x)\n", i, i+1, i+1, i+1)
		fmt.Fprintf(&bash, "f%d() { f%d $1a; f%d $1b; f%d $1$1; }\n", i, i+1, i+1, i+1)
	}
	for _, test := range []struct {
		language Language
		code     string
	}{
		{Python, "open('a')\n" + python.String() + "f0('x')"},
		{Shell, "cat a\n" + bash.String() + "f0 x"},
		{Python, "open('a')\n" + strings.Repeat("(", 20000)},
		{Python, "open('a')\nx = " + strings.Repeat("f'{", 5000)},
		{Python, "open('a')\nx = 'a'" + strings.Repeat("+x", 20000)},
		{Python, "open('a')\nx = 'ab'\n" + strings.Repeat("x = x + x\n", 200)},
		{Python, "open('a')\nx = 'exec(x);exec(x)'\nexec(x)"},
		{JavaScript, "fs.readFileSync('a');" + strings.Repeat("x=>", 20000)},
		{JavaScript, "fs.readFileSync('a');" + strings.Repeat("!", 20000) + "/x/"},
		{JavaScript, "fs.readFileSync('a');" + strings.Repeat("a[", 100) + "0" + strings.Repeat("]+=1", 100)},
		{Python, "open('a')\n" + branches.String()},
		{Shell, "cat a; x='eval $x; eval $x'; eval $x"},
	} {
		if got := summary(scanText(test.language, test.code)); !slices.Contains(got, "filesystem read a") {
			t.Errorf("%.40q: found only %q", test.code, got)
		}
	}
}

func TestAHugeFileIsReadUpToTheLimit(t *testing.T) {
	for language, code := range map[Language]string{
		Python:     "open('a')\nx = f'" + strings.Repeat("{}", 300_000) + "'",
		JavaScript: "fs.readFileSync('a');" + strings.Repeat(";", 300_000),
	} {
		result := scanText(language, code)
		if result.Defect == nil || !strings.Contains(result.Defect.Message, "limit of 250000 tokens") || !slices.Contains(summary(result), "filesystem read a") {
			t.Errorf("%s: defect %v, found %q", language, result.Defect, summary(result))
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for language, examples := range map[Language][]example{Python: pythonExamples, JavaScript: javaScriptExamples, Shell: shellExamples} {
		var code strings.Builder
		for _, e := range examples {
			code.WriteString(e.code + "\n")
		}
		for _, copies := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%d", language, copies), func(b *testing.B) {
				source := strings.Repeat(code.String(), copies)
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					scanText(language, source)
				}
			})
		}
	}
}

func BenchmarkLoadLibrary(b *testing.B) {
	for b.Loop() {
		loadLibrary(Python)
	}
}
