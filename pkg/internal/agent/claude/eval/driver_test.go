package eval_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
)

// drive is this binary's main inside the sandbox. It reads one recording, plays
// its calls to the client, and prints the verdicts.
func drive() int {
	var r recording
	err := json.NewDecoder(os.Stdin).Decode(&r)
	if err == nil {
		err = createProject(r.Files)
	}
	var verdicts []string
	if err == nil {
		verdicts, err = play(r.Calls)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(verdicts)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func inProject(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(agent.Root, name)
}

func createProject(projectFiles map[string]string) error {
	files := map[string]string{
		agent.Home + "/.claude.json": `{"hasCompletedOnboarding": true, "projects": {"` + agent.Root + `": {"hasTrustDialogAccepted": true}}}`,
		// The preflight would ask a server about each host.
		agent.Home + "/.claude/settings.json": `{"skipWebFetchPreflight": true}`,
	}
	maps.Copy(files, projectFiles)
	for name, content := range files {
		if err := os.MkdirAll(path.Dir(inProject(name)), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(inProject(name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return exec.Command("git", "init", "--quiet", agent.Root).Run()
}

func play(calls []recordedCall) ([]string, error) {
	api := httptest.NewServer(&mockModel{calls: calls})
	defer api.Close()
	client := exec.Command(clientPath, "--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--permission-prompt-tool=stdio")
	client.Dir = agent.Root
	client.Env = []string{
		"HOME=" + agent.Home, "PATH=/usr/bin:/bin", "SHELL=/bin/bash", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ANTHROPIC_API_KEY=mock", "ANTHROPIC_BASE_URL=" + api.URL, "HTTPS_PROXY=" + api.URL, "NO_PROXY=127.0.0.1",
	}
	if slices.ContainsFunc(calls, func(call recordedCall) bool { return call.Tool == "Bash" }) {
		// Each allowed command becomes an argument of true. So would an MCP server, which is why it is not always set.
		client.Env = append(client.Env, "CLAUDE_CODE_SHELL_PREFIX=/bin/true")
	}
	toClient, err := client.StdinPipe()
	if err != nil {
		return nil, err
	}
	fromClient, err := client.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := client.Start(); err != nil {
		return nil, err
	}
	defer func() {
		_ = client.Process.Kill()
		_ = client.Wait()
	}()
	byID, err := converse(toClient, json.NewDecoder(fromClient))
	verdicts := make([]string, len(calls))
	for i := range calls {
		verdicts[i] = byID[callID(i)]
	}
	return verdicts, err
}

// clientMessage is a line of the client's output.
type clientMessage struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string `json:"subtype"`
		CallID  string `json:"tool_use_id"`
	} `json:"request"`
	Message json.RawMessage `json:"message"`
}

type toolResult struct {
	CallID  string          `json:"tool_use_id"`
	IsError bool            `json:"is_error"`
	Content json.RawMessage `json:"content"`
}

// converse plays a user who refuses whatever is asked, and returns each call's verdict by its ID.
func converse(toClient io.Writer, fromClient *json.Decoder) (map[string]string, error) {
	verdicts := map[string]string{}
	fmt.Fprintln(toClient, `{"type": "user", "message": {"role": "user", "content": "start"}}`)
	for {
		var message clientMessage
		if err := fromClient.Decode(&message); err != nil {
			return nil, fmt.Errorf("the client stopped early: %w", err)
		}
		var user struct{ Content []toolResult }
		switch {
		case message.Type == "result":
			return verdicts, nil
		case message.Request.Subtype == "can_use_tool":
			verdicts[message.Request.CallID] = "ask"
			fmt.Fprintf(toClient, `{"type": "control_response", "response": {"subtype": "success", "request_id": %q,`+
				` "response": {"behavior": "deny", "message": "no"}}}`+"\n", message.RequestID)
		case message.Type == "user" && json.Unmarshal(message.Message, &user) == nil:
			for _, result := range user.Content {
				if verdicts[result.CallID] == "" {
					verdicts[result.CallID] = result.verdict()
				}
			}
		}
	}
}

func (r toolResult) verdict() string {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(r.Content), word) })
	}
	switch {
	case !r.IsError, mentions("proxy refused"): // an allowed fetch gets as far as the mock
		return "allow"
	case mentions("denied", "deny rule", "No such tool", "blocked by permission rules"):
		return "deny"
	}
	return "error"
}
