//go:build !noservice

package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

const (
	settingsPath  = ".claude/settings.json"
	someSettings  = `{"permissions": {"allow": ["Bash(git push *)"], "deny": ["Read(./.env)"]}}`
	widerSettings = `{"permissions": {"allow": ["Bash(git push *)", "Bash(sudo *)"], "deny": ["Read(./.env)"]}}`
	someSkill     = `{"skill_id": "notes", "code_content": "open('notes/a.md', 'w')", "declared_permissions": []}`
	someRun       = `{"policy": {}, "actions_taken": [{"resource_type": "network", "access_level": "read"}]}`
)

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// serving starts permgate serve, and returns its address.
func serving(t testing.TB) (string, *exec.Cmd) {
	t.Helper()
	server := exec.Command("permgate", "serve", "--listen", "127.0.0.1:0")
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Kill() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line), server
}

func bodyOf(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func connect(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func overStdio(t *testing.T) *mcp.ClientSession {
	return connect(t, &mcp.CommandTransport{Command: exec.Command("permgate", "mcp")})
}

// callTool returns a tool's text, after "error: " if it failed.
func callTool(t *testing.T, session *mcp.ClientSession, tool, arguments string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "error: " + text
	}
	return text
}

func TestTheServiceAnswersAsTheCommandsDo(t *testing.T) {
	inFolder(t, testkit.Files{settingsPath: someSettings, "config": someSettings, "after": widerSettings, "request": someSkill, "run/request": someRun})
	address, server := serving(t)
	sessions := []*mcp.ClientSession{overStdio(t), connect(t, &mcp.StreamableClientTransport{Endpoint: address + "/mcp"})}
	unwrapped := func(text string) string {
		var all struct{ Skills []json.RawMessage }
		var one bytes.Buffer
		if err := json.Unmarshal([]byte(text), &all); err != nil || json.Indent(&one, all.Skills[0], "", "  ") != nil {
			t.Fatalf("got %s", text)
		}
		return one.String() + "\n"
	}
	config := `{"config": ` + quoted(someSettings)
	for _, test := range []struct{ route, tool, request, want string }{
		{"calculate", "agent_permission_graph", config + `, "denyTools": ["Bash(git push -f*)"], "roots": ["/"]}`,
			printed("graph", "config", "--format=json", "--deny=Bash(git push -f*)", "--file-root=/")},
		{"explain", "explain", config + `, "tool": "Read", "command": ".env"}`, printed("explain", "--format=json", "--tool=Read", ".env")},
		{"diff", "diff", `{"before": ` + quoted(someSettings) + `, "after": ` + quoted(widerSettings) + `}`, printed("diff", "--format=json", "config", "after")},
		{"skills/analyze", "audit_skill", someSkill, unwrapped(printed("skill", "audit", "--format=json", "request"))},
		{"skills/sandbox", "", someSkill, unwrapped(printed("skill", "sandbox", "--format=json", "request"))},
		{"skills/verify", "", someRun, printed("-C", "run", "skill", "verify", "--format=json", "request")},
	} {
		answers := []string{bodyOf(http.Post(address+"/api/v1/"+test.route, "application/json", strings.NewReader(test.request)))}
		if test.tool != "" {
			answers = append(answers, callTool(t, sessions[0], test.tool, test.request), callTool(t, sessions[1], test.tool, test.request))
		}
		for i, answer := range answers {
			if diff := cmp.Diff(test.want, answer); diff != "" {
				t.Errorf("%s, answer %d: %s", test.route, i, diff)
			}
		}
	}
	if diff := cmp.Diff(printed("skill", "audit", "--matrix", "--format=json"), bodyOf(http.Get(address+"/api/v1/skills/matrix"))); diff != "" {
		t.Error(diff)
	}

	for i, want := range []string{"agent_permission_graph audit_skill check diff explain", "agent_permission_graph audit_skill diff explain"} {
		listed, err := sessions[i].ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		readOnly := collect.Where(listed.Tools, func(tool *mcp.Tool) bool { return tool.Annotations.ReadOnlyHint })
		if got := strings.Join(collect.Map(readOnly, func(tool *mcp.Tool) string { return tool.Name }), " "); got != want || len(readOnly) != len(listed.Tools) {
			t.Errorf("of %d tools, these only read: %s", len(listed.Tools), got)
		}
	}
	if runtime.GOOS != "windows" {
		if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
			t.Errorf("SIGTERM ends the service with %v", err)
		}
	}
}

func TestAnAgentCanAskBeforeItEdits(t *testing.T) {
	hook := `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh tools/stop.sh"}]}]}}`
	inFolder(t, testkit.Files{"agent/settings.json": someSettings, "app/" + settingsPath: hook, "app/tools/stop.sh": "echo done"})
	if err := os.Symlink("agent", ".claude"); err != nil {
		t.Skip(err)
	}
	session := overStdio(t)
	if got := callTool(t, session, "check", `{"files": {".mcp.json": "{}"}}`); !strings.Contains(got, "error: there is no manifest") {
		t.Errorf("without a manifest: %s", got)
	}
	printed("init")
	today := printed("check", "--format=json")
	whole, _ := filepath.Abs(settingsPath)
	for _, test := range []struct{ path, text, want string }{
		{settingsPath, widerSettings, `"passed": false.*"unreviewed-grant".*"direction": "wider"`},
		{whole, widerSettings, `"passed": false`},
		{"agent/settings.json", widerSettings, `"passed": false`},
		{settingsPath, `{"permissions": {"allow": ["Bash(git push *)"]}}`, `"passed": false.*"missing-guard"`},
		{settingsPath, `{"permissions": {"deny": ["Read(./.env)", "WebFetch"]}}`, `"passed": true.*"direction": "narrower"`},
		{settingsPath, "{", `"passed": false.*"invalid-config"`},
		{".mcp.json", `{"mcpServers": {"a": {"command": "a"}}}`, `"passed": false.*"server:a"`},
		{"app/tools/stop.sh", "echo changed", `"passed": false`},
		{"README.md", "Hello", `"passed": true`},
		{".claude/settings.local.json", widerSettings, `^error: .* without links|"passed": false`},
		{"./.permgate.yml", "version: 2", `^error: ./.permgate.yml holds the approvals`},
		{"../settings.json", "{}", `^error: .* is not a file of the repository`},
	} {
		got := callTool(t, session, "check", `{"files": {`+quoted(test.path)+`: `+quoted(test.text)+`}}`)
		if !regexp.MustCompile("(?s)" + test.want).MatchString(got) {
			t.Errorf("%s as %s: %s", test.path, test.text, got)
		}
	}
	if diff := cmp.Diff(today, callTool(t, session, "check", "{}")); diff != "" || !strings.Contains(today, `"passed": true`) {
		t.Errorf("the repository is not as it was: %s", diff)
	}
}

// BenchmarkService has 64 clients send requests, and fails on an answer that is neither right nor a clean refusal.
func BenchmarkService(b *testing.B) {
	graphOf := func(rules int) string {
		allow := make([]string, rules)
		for i := range allow {
			allow[i] = fmt.Sprintf(`"Bash(%s%d *)"`, []string{"git push remote", "npm run task", "make target", "rm -r folder"}[i%4], i)
		}
		return `{"config": ` + quoted(`{"permissions": {"deny": ["Read(./.env)"], "allow": [`+strings.Join(allow, ",")+`]}}`) + `}`
	}
	type exchange struct{ route, request, answer string }
	usual := []exchange{
		{route: "/api/v1/calculate", request: graphOf(20)},
		{route: "/api/v1/explain", request: `{"command": "git push -f", "config": ` + quoted(someSettings) + `}`},
		{route: "/api/v1/diff", request: `{"before": ` + quoted(someSettings) + `, "after": ` + quoted(widerSettings) + `}`},
		{route: "/api/v1/skills/analyze", request: someSkill},
		{route: "/api/v1/calculate", request: `{"config": "{"}`},
	}
	for _, load := range []struct {
		name      string
		exchanges []exchange
	}{{"usual", usual}, {"largest", []exchange{{route: "/api/v1/calculate", request: graphOf(8500)}}}} {
		b.Run(load.name, func(b *testing.B) {
			const clients = 64
			address, server := serving(b)
			client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
			ask := func(e exchange) string {
				return bodyOf(client.Post(address+e.route, "application/json", strings.NewReader(e.request)))
			}
			for i, e := range load.exchanges {
				load.exchanges[i].answer = ask(e)
			}
			var sent, answered, refused atomic.Int64
			var running sync.WaitGroup
			idle := make(chan struct{}, clients)
			for b.Loop() {
				idle <- struct{}{}
				running.Go(func() {
					defer func() { <-idle }()
					e := load.exchanges[int(sent.Add(1))%len(load.exchanges)]
					switch got := ask(e); {
					case got == e.answer:
						answered.Add(1)
					case strings.Contains(got, "the service is busy"):
						refused.Add(1)
					default:
						b.Errorf("%s gives %.300s", e.route, got)
					}
				})
			}
			running.Wait()
			b.ReportMetric(float64(answered.Load())/b.Elapsed().Seconds(), "answers/s")
			b.ReportMetric(float64(refused.Load())/b.Elapsed().Seconds(), "refusals/s")
			// Only Linux has this file.
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
			if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
				kilobytes, _ := strconv.ParseFloat(string(peak[1]), 64)
				b.ReportMetric(kilobytes/1024, "peak-MB")
			}
		})
	}
}
