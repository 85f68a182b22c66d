package claude

import (
	"fmt"
	"strings"
	"testing"
)

func TestHarmlessIsAKeyAndAValue(t *testing.T) {
	var crowd []string
	for i := range 1000 {
		crowd = append(crowd, fmt.Sprintf(`"DISABLE_PROMPT_CACHING_%d": "1"`, i))
	}
	const free, review, dropped = "", "grant ", "invalid-config "
	for members, want := range map[string]string{
		`"env": {"PYTHONUTF8": 1, "TZ": "America/Argentina/Buenos_Aires", "LANG": "en_US.UTF-8", "CI": true, "ANTHROPIC_MODEL": "opus[1m]"}`: free,
		`"theme": "dark", "attribution": {"commit": "a\nb"}, "spinnerTipsOverride": {"tips": ["a"]}`:                                         free,

		`"env": {"PYTHONUTF8": "true"}`:                         review,
		`"env": {"PYTHONIOENCODING": "none"}`:                   review,
		`"env": {"NO_COLOR": ["1"]}`:                            review,
		`"env": {"DISABLE_PROMPT_CACHING=x": "1"}`:              review,
		`"env": {"TZ": "` + strings.Repeat("a", 140_000) + `"}`: review,
		`"env": {` + strings.Join(crowd, ",") + `}`:             review,
		`"theme": 3`:         review,
		`"model": "a\u0000"`: review,
		`"model": "` + strings.Repeat("a", 140_000) + `"`: review,
		`"modelPicker": {"toString": 1}`:                  review,

		`"env": {"TZ": {"toString": 1}}`:         dropped,
		`"env": {"OTHER": [{"toString": null}]}`: dropped,
	} {
		got := strings.Join(summary(readSettings("{"+members+"}")), "; ")
		if !strings.HasPrefix(got, want) || want == free && got != "" {
			t.Errorf("%.80s: got %.80q, want %q", members, got, want)
		}
	}
}

func TestMatchersThatNameNoTool(t *testing.T) {
	for matcher, want := range map[string]string{
		"mcp__tickets": "write mcp__tickets__.*", "Edit|bash": "write Bash", "Edit Write": "write Edit|Write",
		"mcp__tickets__.*": "", "mcp__tickets__close": "", "Edit, Write": "", "Bash|bash": "", "Novel": "",
	} {
		file := readSettings(`{"hooks": {"PreToolUse": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "vet"}]}]}}`)
		got := ""
		for _, problem := range file.Problems {
			got += problem.Fix
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", matcher, got, want)
		}
	}
}
