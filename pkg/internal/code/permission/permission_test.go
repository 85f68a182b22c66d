package permission

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func parse(text string) Permission {
	parts := strings.SplitN(text, " ", 3)
	return Permission{Resource: Resource(parts[0]), Level: Level(parts[1]), Path: parts[2]}.Classified()
}

func TestCovers(t *testing.T) {
	for _, test := range []struct {
		kind, declared string
		yes, no        []string
	}{
		{"filesystem read", "./notes/", []string{"notes", "notes/a/b", "./notes/*.md", `notes\a`}, []string{"notes2/a", "notes/../a", "/notes/a", "notes/.env", "notes/SOUL.md", Unknown, "unknown/notes/a"}},
		{"filesystem read", "data/*.csv", []string{"data/a.csv", "data/*.csv"}, []string{"data/a.json", "data/*", "data/x/a.csv"}},
		{"filesystem read", "./**", []string{"a", "a/b"}, []string{"../a", "/etc/hosts", "~/a", "C:/a", Unknown}},
		{"filesystem read", ".", []string{"a"}, []string{"..", "../a", "/a", "~"}},
		{"filesystem read", "~", []string{"~/a", "$HOME/a", "~"}, []string{"~/../a", "~/.ssh/id_rsa", "a"}},
		{"filesystem read", "../a", []string{"../a/b"}, []string{"a/b", "../../a/b"}},
		{"filesystem read", "/tmp/*", []string{"/tmp", "/tmp/a/b"}, []string{"tmp/a", "/tmp/../etc/a"}},
		{"filesystem read", "*", []string{"a", "/a", Unknown}, []string{"~/.aws/credentials", "MEMORY.md"}},
		{"filesystem read", "~/.aws", []string{"~/.aws/credentials"}, []string{"~/.ssh/id_rsa"}},
		{"filesystem read", ".env", []string{"./.env"}, []string{"~/.env", "unknown/.env"}},
		{"memory write", "MEMORY.md", []string{"~/w/MEMORY.md", "unknown/MEMORY.md"}, []string{"SOUL.md"}},
		{"network execute", "https://API.example.com/v1", []string{"api.example.com", "api.example.com:8443"}, []string{"api.example.com.evil.example", "https://api.example.com@evil.example", "example.com", Unknown}},
		{"network execute", "*.example.com", []string{"a.b.example.com", "*.a.example.com"}, []string{"example.com", "badexample.com"}},
		{"network execute", "localhost:80", []string{"localhost:80", "localhost"}, []string{"localhost:22"}},
		{"environment read", "APP_*", []string{"APP_KEY"}, []string{"AWS_KEY", Any}},
		{"process execute", "git log *", []string{"git log", "/usr/bin/git log -1"}, []string{"git", "git logs", "git push"}},
	} {
		declared := parse(test.kind + " " + test.declared)
		for want, targets := range map[bool][]string{true: test.yes, false: test.no} {
			for _, target := range targets {
				if access := parse(test.kind + " " + target); declared.Covers(access) != want {
					t.Errorf("%s covers %s: want %v", declared, access, want)
				}
			}
		}
	}
}

func TestLevels(t *testing.T) {
	for _, test := range []struct {
		declared, access string
		want             bool
	}{
		{"filesystem write a", "filesystem read a", false},
		{"filesystem write a", "filesystem delete a", false},
		{"network read a.example", "network execute a.example", true},
		{"network execute a.example", "network write a.example", true},
		{"network read a.example", "network write a.example", false},
		{"credential read API_KEY", "environment read API_KEY", true},
		{"environment read *", "credential read keychain", false},
	} {
		if got := parse(test.declared).Covers(parse(test.access)); got != test.want {
			t.Errorf("%s covers %s: got %v", test.declared, test.access, got)
		}
	}
}

func TestClassified(t *testing.T) {
	for want, paths := range map[Resource]string{
		Credential: `~/.ssh ~/.SSH/config /root/.aws/credentials .env.local .env* prod.env tls/server.key C:\Users\a\.npmrc /proc/self/environ a/../.netrc`,
		Memory:     "SOUL.md w/MEMORY.md memory/2026-01-02.md ~/.claude/CLAUDE.md",
		Filesystem: "token.txt src/secrets.py docs/credentials.md .env.example .env/lib/a.py ~/.ssh/id_rsa.pub ca.pem keys/en.json environment user.md CLAUDE.md",
	} {
		for name := range strings.FieldsSeq(paths) {
			if got := parse("filesystem read " + name).Resource; got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
}

func TestFolderCoversOnlyWhatIsInIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"notes", "a", "..", "."}), 1, 6).Draw(t, "segments"), "/")
		clean := CleanPath(name)
		if got, want := parse("filesystem read notes").Covers(parse("filesystem read "+name)), clean == "notes" || strings.HasPrefix(clean, "notes/"); got != want {
			t.Fatalf("notes covers %s: got %v", name, got)
		}
	})
}
