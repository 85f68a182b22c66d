package sandbox

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/code/permission"
)

func permissions(texts ...string) (list []permission.Permission) {
	for _, text := range texts {
		parts := strings.SplitN(text, " ", 3)
		list = append(list, permission.Permission{Resource: permission.Resource(parts[0]), Level: permission.Level(parts[1]), Path: parts[2], Justification: "x"})
	}
	return list
}

func TestRuntime(t *testing.T) {
	settings, gaps := Policy{
		Allowed: permissions(
			"network read https://A.example/v1", "network read *.b.example", "network read localhost:8080", "network read *", "network read *.com", "network read intranet",
			"filesystem write out/*.md", "filesystem delete /tmp/x/**", "filesystem write *", "filesystem write ~/*.txt", "filesystem write /*",
			"credential read ~/.netrc", "memory write MEMORY.md", "filesystem write .claude"),
		Denied: permissions("credential read keys/a.pem", "credential read *", "credential read keychain", "environment read API_KEY", "environment read *", "environment read PATH"),
	}.Runtime()
	files := settings.Filesystem
	for name, pair := range map[string][2][]string{
		"allowedDomains": {{"*.b.example", "a.example", "localhost:8080"}, settings.Network.AllowedDomains},
		"allowWrite":     {{"./.claude", "./MEMORY.md", "./out", "/tmp/x"}, files.AllowWrite},
		"allowRead":      {{"~/.netrc"}, files.AllowRead},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if !slices.Contains(files.DenyRead, "./keys/a.pem") || slices.Contains(files.DenyRead, "~/.netrc") || slices.Contains(files.DenyWrite, "./MEMORY.md") || !slices.Contains(files.DenyWrite, "./.claude") {
		t.Errorf("denyRead %q, denyWrite %q", files.DenyRead, files.DenyWrite)
	}
	if want := []hiddenVariable{{"API_KEY", "deny"}}; !slices.Equal(settings.Credentials.EnvVars, want) {
		t.Errorf("envVars %v", settings.Credentials.EnvVars)
	}
	if got := strings.Count(strings.Join(gaps, "\n"), "left out"); got != 6 {
		t.Errorf("%d permissions are said to be left out, want 6:\n%s", got, strings.Join(gaps, "\n"))
	}
}

func TestEveryHiddenPlaceIsSensitive(t *testing.T) {
	settings, _ := Policy{}.Runtime()
	for _, name := range settings.Filesystem.DenyRead {
		if p := permissions("filesystem read " + name)[0].Classified(); !p.Resource.IsSensitive() {
			t.Errorf("the sandbox hides %s, which an audit takes for an ordinary file", name)
		}
	}
}
