package usage

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

const (
	// longestInput keeps a command, with what mend adds, within what the shell parser takes.
	longestInput = 255 << 10
	longestName  = 1024
)

// fields are the members of one line, as JSON text. The three formats share some and not others.
type fields struct {
	time, session, cwd []byte
	// The hook log has tool and summary, and a PreToolUse payload tool, input and id.
	tool, summary, input, id []byte
	// A transcript has the rest.
	kind, message, denial, decision []byte
}

// split reads a line's members, and reports whether it is one whole object.
func (f *fields) split(line []byte) bool {
	*f = fields{}
	c := object(line)
	for c.next() {
		switch string(c.key) {
		case "ts", "timestamp":
			f.time = c.value
		case "session_id", "sessionId":
			f.session = c.value
		case "cwd":
			f.cwd = c.value
		case "tool", "tool_name":
			f.tool = c.value
		case "input_summary":
			f.summary = c.value
		case "tool_input":
			f.input = c.value
		case "tool_use_id":
			f.id = c.value
		case "type":
			f.kind = c.value
		case "message":
			f.message = c.value
		case "toolDenialKind":
			f.denial = c.value
		case "permissionDecision":
			f.decision = c.value
		}
	}
	return c.closed
}

// decoder turns lines into calls.
type decoder struct {
	fields
	// outer and inner are scratch space for the two levels of escaping in a hook log.
	outer, inner []byte
	// projects holds the folder that each session started in.
	projects memo[string]
}

// decode passes on what a line holds, and reports whether it is of a known format.
func (d *decoder) decode(line []byte, to *stream) bool {
	if !d.split(line) {
		return false
	}
	switch {
	case d.tool != nil && (d.summary != nil || d.input != nil):
		input := d.input
		if d.summary != nil {
			input = unquote(d.summary, &d.outer)
		}
		call := d.call(d.tool, input)
		if call.Tool == "" {
			return false
		}
		to.call(call, hashID(d.id), false)
	case d.kind == nil:
		return false
	default:
		content, _ := member(d.message, "content")
		for blocks := list(content); blocks.next(); {
			d.block(blocks.value, to)
		}
	}
	return true
}

// block reads one element of a transcript message's content.
func (d *decoder) block(data []byte, to *stream) {
	var kind, id, name, input, content, failed []byte
	for c := object(data); c.next(); {
		switch string(c.key) {
		case "type":
			kind = c.value
		case "id", "tool_use_id":
			id = c.value
		case "name":
			name = c.value
		case "input":
			input = c.value
		case "content":
			content = c.value
		case "is_error":
			failed = c.value
		}
	}
	switch string(kind) {
	case `"tool_use"`:
		if call := d.call(name, input); call.Tool != "" {
			to.call(call, hashID(id), id != nil)
		}
	case `"tool_result"`:
		to.result(hashID(id), string(failed) == "true" && d.refusal(content))
	}
}

// refusal tells a call that was not let through from one that ran and failed.
func (d *decoder) refusal(content []byte) bool {
	switch decision, _ := member(d.decision, "decision"); {
	case string(decision) == `"reject"`, len(d.denial) > 2 && d.denial[0] == '"':
		return true
	case decision != nil:
		return false
	}
	// Older clients say so only in words. The output of a command that ran may hold the same words.
	start := content[:min(len(content), 4096)]
	text := cmp.Or(string(unquote(start, &d.outer)), string(start))
	return !strings.Contains(text, "Exit code ") &&
		(strings.Contains(text, "doesn't want to") || strings.Contains(text, "has been denied") || strings.Contains(text, "haven't granted it yet"))
}

func (d *decoder) call(tool, input []byte) Call {
	call := Call{Tool: d.name(tool), Cwd: slashed(d.name(d.cwd))}
	if call.Cwd == "unknown" {
		call.Cwd = ""
	}
	call.Project = d.project(call.Cwd)
	if field := mainField(call.Tool); field != "" {
		value, cut := member(input, field)
		text := unquote(value, &d.inner)
		call.Truncated = cut || len(text) > longestInput
		call.Input = strings.ToValidUTF8(string(text[:min(len(text), longestInput)]), "\uFFFD")
	}
	return call
}

func (d *decoder) name(value []byte) string {
	if len(value) > longestName {
		return ""
	}
	return strings.ToValidUTF8(string(unquote(value, &d.inner)), "\uFFFD")
}

// project returns the folder that the line's session started in, because a cd moves cwd away from it.
func (d *decoder) project(cwd string) string {
	if len(d.session) <= len(`""`) || len(d.session) > longestName || string(d.session) == `"unknown"` {
		return cwd
	}
	project, found := d.projects.get(d.session)
	if _, inside := below(project, cwd); found && inside {
		return project
	}
	if _, above := below(cwd, project); !found || above && !isHomeOrAbove(cwd) {
		d.projects.put(d.session, cwd, len(cwd))
	}
	return cwd
}

func isHomeOrAbove(folder string) bool {
	_, end := paths.FindHome(folder)
	return end == len(folder) || strings.Count(folder, "/") < 2
}

func hashID(id []byte) uint64 {
	if !bytes.HasPrefix(id, []byte{'"'}) || len(id) <= len(`""`) {
		return 0
	}
	hash := fnv.New64a()
	hash.Write(id)
	return hash.Sum64() | 1
}
