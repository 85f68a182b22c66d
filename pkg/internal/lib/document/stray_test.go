package document

import (
	"fmt"
	"testing"
)

func TestAStrayCharacterIsNamed(t *testing.T) {
	parseJSON := func(path string, data []byte) (*Document, error) { return ParseJSON(path, data, JSON) }
	for _, test := range []struct {
		parse      func(string, []byte) (*Document, error)
		text, want string
	}{
		{ParseTOML, "a =\u00a01", "f:1:4: invalid TOML: a no-break space (U+00A0) stands in place of a space"},
		{ParseTOML, "a = “b”", "f:1:5: invalid TOML: a curly quote stands in place of a straight one"},
		{ParseTOML, "a = 1\rb = 2\r", "f:1:6: invalid TOML: line ending U+000D is neither LF nor CRLF"},
		{ParseTOML, "# a\rb = 2\r", "f:1:4: invalid TOML: line ending U+000D is neither LF nor CRLF"},
		{ParseTOML, "# caf\xe9\n", "f:1:6: invalid TOML: the file is not saved as UTF-8"},
		{ParseTOML, "a = \"caf\xe9\"\n", "f:1:9: invalid TOML: the file is not saved as UTF-8"},
		{ParseTOML, "\u200ba = 1", "f:1:1: invalid TOML: the invisible character U+200B stands here"},
		{ParseTOML, "```toml\na = 1\n```", "f:1:1: invalid TOML: this line is a Markdown fence; remove it"},
		{parseJSON, "{\n\u00a0\"a\": 1}", "f:2:1: invalid JSON: a no-break space (U+00A0) stands in place of a space"},
		{parseJSON, "```json\n{}\n```", "f:1:1: invalid JSON: this line is a Markdown fence; remove it"},
		{parseJSON, "[\"café", "f:1:7: invalid JSON: the file ends too early"},
		{ParseYAML, "```yaml\na: 1\n```", "f:1:1: invalid YAML: this line is a Markdown fence; remove it"},
	} {
		if _, err := test.parse("f", []byte(test.text)); fmt.Sprint(err) != test.want {
			t.Errorf("%q:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}
