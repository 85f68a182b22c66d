package eval_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
)

// mockModel is a Messages API whose model makes the recorded calls, one a turn, and then stops.
type mockModel struct {
	calls []recordedCall
	lock  sync.Mutex
	made  int
}

func callID(number int) string { return "toolu_" + strconv.Itoa(number) }

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Tools []json.RawMessage
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
		// This is also the proxy that every fetch ends at.
		http.Error(w, "not implemented", http.StatusNotImplemented)
		return
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	id, stop := "last", "end_turn"
	block, delta := `{"type": "text", "text": ""}`, `{"type": "text_delta", "text": "done"}`
	// A request without tools is one of the client's own side questions.
	if len(request.Tools) > 0 && m.made < len(m.calls) {
		call := m.calls[m.made]
		id, stop = callID(m.made), "tool_use"
		block = fmt.Sprintf(`{"type": "tool_use", "id": %q, "name": %q, "input": {}}`, id, call.Tool)
		delta = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, toJSON(toJSON(call.arguments())))
		m.made++
	}

	w.Header().Set("Content-Type", "text/event-stream")
	const usage = `"usage": {"input_tokens": 1, "output_tokens": 1}`
	for _, event := range [][2]string{
		{"message_start", fmt.Sprintf(`, "message": {"id": "msg_%s", "type": "message", "role": "assistant", "model": %q, "content": [], %s}`, id, request.Model, usage)},
		{"content_block_start", `, "index": 0, "content_block": ` + block},
		{"content_block_delta", `, "index": 0, "delta": ` + delta},
		{"content_block_stop", `, "index": 0`},
		{"message_delta", fmt.Sprintf(`, "delta": {"stop_reason": %q}, %s`, stop, usage)},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %[1]s\ndata: {\"type\": %[1]q%s}\n\n", event[0], event[1])
	}
}

func (c recordedCall) arguments() map[string]string {
	switch c.Tool {
	case "Bash":
		return map[string]string{"command": c.Input}
	case "Read":
		return map[string]string{"file_path": inProject(c.Input)}
	case "Write":
		return map[string]string{"file_path": inProject(c.Input), "content": "x"}
	case "WebFetch":
		return map[string]string{"url": c.Input, "prompt": "x"}
	case "Skill":
		return map[string]string{"skill": c.Input}
	}
	return map[string]string{}
}

func toJSON[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
