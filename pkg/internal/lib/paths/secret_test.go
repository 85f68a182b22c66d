package paths_test

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

func TestSecret(t *testing.T) {
	const keys, cloud, project = "private keys", "cloud or registry credentials", "the project's secrets"
	for name, want := range map[string]string{
		"~/.ssh": keys, "/backup/.SSH/key": keys, "**/*.pem": keys, "~/.ssh/id_rsa.pub": "", "~/.ssh/known_hosts": "",
		"~/.config/op/**": cloud, `%USERPROFILE%\.gemini\oauth_creds.json`: cloud, "~/.gemini/settings.json": "",
		"~/.npmrc": cloud, "web/.npmrc": "",
		".env*": project, "a/.env.local": project, "db.env": project, ".env.example": "", "process.env": "",
		"secrets/*": project, "secrets/db/key": project, "secrets": "", "src/secrets/store.go": "",
		"/proc/*/environ": "passwords, history or other processes' secrets",
		"**":              "", "src/*": "", "tokenizer.go": "",
	} {
		if got := paths.Secret(name); got != want {
			t.Errorf("Secret(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestWhatProjectsCommitMayBeSecretInAnUnknownFolder(t *testing.T) {
	if !paths.MayBeSecret(".npmrc") || paths.MayBeSecret("package.json") {
		t.Error(".npmrc may be the one at home, and package.json is no secret anywhere")
	}
}

func TestExamplesAreSecret(t *testing.T) {
	for _, name := range paths.SecretExamples() {
		if paths.Secret(name) == "" {
			t.Errorf("the example %s is no secret", name)
		}
	}
}
