package agent

import (
	"encoding/json"

	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// Subject returns the short stable name that findings show and approve takes.
// Content is named by the file that holds it.
func (id Identity) Subject(file string) string {
	switch id.Kind {
	case Setting:
		return id.Key + "=" + plainValue(id.Value)
	case Hook:
		name := "hook:" + id.Event
		if id.Matcher != "" {
			name += "(" + id.Matcher + ")"
		}
		return name + ":" + shorten(id.Run)
	case Server:
		return "server:" + id.Name
	default:
		return file
	}
}

// plainValue drops the quotes of a JSON string.
func plainValue(canonical string) string {
	var text string
	if canonical != "null" && json.Unmarshal([]byte(canonical), &text) == nil {
		return shorten(text)
	}
	return shorten(canonical)
}

func shorten(text string) string { return phrase.Clip(text, 80) }
