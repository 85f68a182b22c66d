package wordlist

import "testing"

func TestHas(t *testing.T) {
	for word, want := range map[string]bool{"sh": true, "zsh": true, "bash": true, "ash": false, "sh bash": false, "": false} {
		if got := Has("sh bash\n\tzsh ", word); got != want {
			t.Errorf("%q: got %t", word, got)
		}
	}
}
