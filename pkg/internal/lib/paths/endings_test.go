package paths

import "testing"

// Each wildcard stands for letters that the pattern does not spell out.
func TestEndingsWithWildcards(t *testing.T) {
	var endings Endings
	if err := endings.UnmarshalText([]byte("*.pem login?data log/[a-c]x.md keys/")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"a/b.pem": true, "login data": true, "log/bx.md": true, "a/keys/b/c": true, "[x]/b.pem": true,
		"a.pem/b": false, "logindata": false, "log/dx.md": false, "monkeys/a": false,
	} {
		if got := endings.Match(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
