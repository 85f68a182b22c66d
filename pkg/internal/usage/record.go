package usage

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const longestSummary = 2000

// hookLine is one line of the hook log. Its fields are promised for ever.
type hookLine struct {
	time                              time.Time
	session, tool, summary, cwd, mode string
}

func (line hookLine) String() string {
	field := func(text string) string { return document.Quote(cmp.Or(text, "unknown")) }
	return escape.JSON(`{"ts":"` + line.time.UTC().Format(time.RFC3339) + `","session_id":` + field(line.session) + `,"tool":` + field(line.tool) +
		`,"input_summary":` + field(line.summary) + `,"cwd":` + field(line.cwd) + `,"permission_mode":` + field(line.mode) + "}\n")
}

// Record appends one PreToolUse payload to the hook log at path, with its secrets masked.
func Record(path string, payload io.Reader, now time.Time) error {
	data, err := io.ReadAll(io.LimitReader(payload, longestLine))
	if err != nil {
		return err
	}
	// The client must be able to finish writing.
	if _, err := io.Copy(io.Discard, payload); err != nil {
		return err
	}
	text := func(key string) string {
		value, _ := member(data, key)
		return cut(secret.Mask(string(unquote(value, new([]byte)))), longestName-2)
	}
	line := hookLine{time: now, session: text("session_id"), tool: text("tool_name"), cwd: text("cwd"), mode: text("permission_mode")}
	input, _ := member(data, "tool_input")
	if line.tool == "" && input == nil {
		return errors.New("not a PreToolUse payload")
	}
	line.summary = cut(summarize(input, mainField(line.tool)), longestSummary)
	return appendLine(path, line.String())
}

// summarize returns a tool's input as compact, masked JSON. The field that rules judge comes first, so that a cut spares it.
func summarize(input []byte, first string) string {
	doc, err := document.ParseJSON("tool_input", input, document.JSON)
	if err != nil || !doc.Root.Is(document.Object) {
		value, cutOff := member(input, first)
		summary := summaryOf(first, secret.Mask(string(unquote(value, new([]byte)))))
		if cutOff {
			return strings.TrimSuffix(summary, `"}`)
		}
		return summary
	}
	var members []string
	for _, field := range secret.MaskNested(doc.Root).Members {
		members = append(members, field.Key.Canonical()+":"+field.Value.Canonical())
		if last := len(members) - 1; field.Key.Text == first {
			members[0], members[last] = members[last], members[0]
		}
	}
	return shortEscapes.Replace("{" + strings.Join(members, ",") + "}")
}

// shortEscapes respells the common control characters of JSON text, which are many in a command.
var shortEscapes = strings.NewReplacer(`\\`, `\\`, `\u000a`, `\n`, `\u0009`, `\t`)

func summaryOf(field, value string) string {
	if field == "" || value == "" {
		return "{}"
	}
	return shortEscapes.Replace("{" + document.Quote(field) + ":" + document.Quote(value) + "}")
}

// cut shortens text to at most that many bytes, and never ends inside a character.
func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}

// appendLine makes one write to a file opened for appending, so that concurrent writers cannot interleave.
func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return errors.New("the log is not a regular file") // opening a pipe could block the agent
	}
	if err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, 0o600); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600) // a pipe must not hold the agent up
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}
