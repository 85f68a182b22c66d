package digest

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// These bytes are scheme v1. Changing any of them invalidates stored approvals.
func TestVectors(t *testing.T) {
	value := func(text string) string {
		doc, err := document.ParseJSON("f", []byte(text), document.JSONC)
		if err != nil {
			t.Fatal(err)
		}
		return Value(doc.Root)
	}
	script := func(content string) string {
		sum, err := Content(snapshot.FromFiles(map[string]string{"Run.sh": content}), "run.sh")
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	long := strings.Repeat("x", 4095)
	for _, test := range []struct{ got, hashed string }{
		{value("{\r\n \"b\": [1.0, \"\\u00e9\\n\"], // c\n \"a\": true,}"), "json\n" + `{"a":true,"b":[1,"é\u000a"]}`},
		{value(`{"env": {"DB_PASSWORD": "k3v9x2m8q7"}}`), "json\n" + `{"env":{"DB_PASSWORD":"REDACTED"}}`},
		{Text("\uFEFFa\r\nb\r"), "text\na\nb\r"},
		{script("PASSWORD=k3v9x2m8q7\r\n"), "file\nPASSWORD=k3v9x2m8q7\n"},
		{script(long + "\r\n" + long + "\rx"), "file\n" + long + "\n" + long + "\rx"},
		{Opaque(&snapshot.OpaqueError{Path: "a", Target: "../b"}), "link\n../b"},
		{Opaque(&snapshot.OpaqueError{Path: "a", Target: "0123", Submodule: true}), "submodule\n0123"},
	} {
		if want := fmt.Sprintf("v1:%x", sha256.Sum256([]byte(test.hashed))); test.got != want {
			t.Errorf("%.60q: got %s, want %s", test.hashed, test.got, want)
		}
	}
	if sum, err := Script(snapshot.FromFiles(nil), "run.sh"); sum != "absent" || err != nil {
		t.Errorf("a missing script has the digest %q, %v", sum, err)
	}
}

func TestLineEndsCountWhereTheyCanStopAScript(t *testing.T) {
	for _, test := range []struct{ name, content, note string }{
		{"a.sh", "exit 2\n", ""},
		{"a.sh", "exit 2\r\n", " crlf"},
		{"a.py", "exit(2)\r\n", ""},
		{"a.py", "#!/usr/bin/env python3\r\nexit(2)\r\n", " crlf"},
		{"a", "\x7fELF\x00\r\n", ""},
	} {
		files := snapshot.FromFiles(map[string]string{test.name: test.content})
		plain, _ := Content(files, test.name)
		if sum, err := Script(files, test.name); sum != plain+test.note || err != nil {
			t.Errorf("%s with %q: got %s, %v; want the note %q", test.name, test.content, sum, err, test.note)
		}
	}
	first, _ := Script(snapshot.FromFiles(map[string]string{"a.sh": "a\r\nb\n"}), "a.sh")
	second, _ := Script(snapshot.FromFiles(map[string]string{"a.sh": "a\nb\r\n"}), "a.sh")
	if first == second {
		t.Error("it makes no difference which line has CRLF")
	}
}
