// Package testkit holds the set-up that every package's tests share.
package testkit

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// Main runs a package's tests with an empty temporary home, no ambient git or
// GitHub variables, and a fixed seed for property tests unless -rapid.seed gives another.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is Main without the exit.
func Run(m *testing.M) int {
	home, err := os.MkdirTemp("", "permgate-home")
	if err != nil {
		panic(err)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"GIT_", "GITHUB_", "CLAUDE_", "XDG_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		_ = os.Setenv(name, value)
	}
	if flag.Lookup("rapid.seed") != nil {
		_ = flag.Set("rapid.seed", "1")
		_ = flag.Set("rapid.nofailfile", "true")
	}
	status := m.Run()
	_ = os.RemoveAll(home)
	return status
}
