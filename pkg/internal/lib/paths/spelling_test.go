package paths_test

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

func TestNormal(t *testing.T) {
	for want, spellings := range map[string][]string{
		"~/.ssh": {
			"~/.ssh", "~/a/../.ssh/", "~ann/.ssh", "$HOME/.ssh", "${HOME}/.ssh", "${env:HOME}/.ssh", "{env:HOME}/.ssh", "${userHome}/.ssh",
			`%USERPROFILE%\.ssh`, `$env:UserProfile\.ssh`, `%HOMEDRIVE%%HOMEPATH%\.ssh`, "/home/ann/.ssh", "/Users/ann/.ssh", "/root/.ssh",
			`C:\Users\ann\.ssh`, "d:/users/ann/.ssh", "/c/Users/ann/.ssh", "/mnt/d/Users/ann/.ssh", "/home/*/.ssh", "~/../bob/.ssh",
		},
		"~":                     {"~", "$HOME", "/home/ann", "/root/"},
		"~/AppData/Roaming/npm": {`%APPDATA%\npm`},
		"/etc":                  {"~/../../etc"},
		"/mnt/c/Windows":        {`C:\Windows`, `%SystemDrive%\Windows`},
		"src":                   {"./src", "$PWD/src", "${workspaceFolder}/src", "${CLAUDE_PROJECT_DIR:-.}/src", "$(git rev-parse --show-toplevel)/src"},
	} {
		for _, spelling := range spellings {
			if got := paths.Normal(spelling); got != want {
				t.Errorf("Normal(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestNormalKeepsWhatIsNobodysHome(t *testing.T) {
	for _, name := range []string{
		"/home", "/home/**/.env", "/Users/Shared/x", "/home/linuxbrew/bin", "/rootfs/x", "/srv/home/ann", "home/ann",
		"$HOMEBREW_PREFIX/bin", "{home}/x", "~$report.docx", "/x/lib",
	} {
		if got := paths.Normal(name); got != name {
			t.Errorf("Normal(%q) = %q", name, got)
		}
	}
}

func TestWithoutDrive(t *testing.T) {
	for name, want := range map[string]string{
		"/mnt/z": "/", "/mnt/c/Windows": "/Windows", "/d/src": "/src", "/c:/src": "/src",
		"/x": "/x", "/mnt": "/mnt", "/mnt/data": "/mnt/data", "c/src": "c/src",
	} {
		if got := paths.WithoutDrive(name); got != want {
			t.Errorf("WithoutDrive(%q) = %q, want %q", name, got, want)
		}
	}
}
