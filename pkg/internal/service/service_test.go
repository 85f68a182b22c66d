package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	token    = "ghp_" + "0b1C2d3F4g5H6j7K8m9NpQrBcDfGhJkMnPqR"
	settings = `{"permissions": {
  "allow": ["Bash(git push *)"],
  "deny": ["Bash(git push --force *)"]}}`
	servers = `{"mcpServers": {
  "files": {"command": "npx", "args": ["files@1.0.0", "/"], "env": {"API_TOKEN": "` + token + `"}},
  "old": {"command": "sh", "disabled": true}}}`
	forecast = `{"skill_id": "forecast", "code_content": "import requests\nrequests.get('https://api.example.com/v1')", "declared_permissions": [
  {"resource_type": "network", "access_level": "execute", "resource_path": "api.example.com", "justification": "Gets the forecast"}]}`
	readsKeys = `{"resource_type": "credential", "access_level": "read", "resource_path": "~/.env"}`
)

var handler = sync.OnceValue(func() http.Handler { return Handler("1.2.3", Callers{}) })

func jsonOf[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// fields spells a request whose values are all text.
func fields(keysAndValues ...string) string {
	request := map[string]string{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		request[pair[0]] = pair[1]
	}
	return jsonOf(request)
}

func send(method, route, body string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler().ServeHTTP(response, httptest.NewRequest(method, "http://127.0.0.1:8080"+route, strings.NewReader(body)))
	return response
}

func post(route, body string) *httptest.ResponseRecorder { return send(http.MethodPost, route, body) }

// goodRequests holds, for each route, a request and some of its answer.
var goodRequests = []struct{ route, body, want string }{
	{graphRoute, fields("config", servers), `"check": "mcp-broad-path"`},
	{"/api/v1/explain", fields("config", settings, "command", "git push --force"), `"verdict": "deny"`},
	{"/api/v1/diff", fields("before", "{}", "after", settings), `"widened": true`},
	{"/api/v1/skills/analyze", forecast, `"permission_grade": "A"`},
	{"/api/v1/skills/check", `{"skill_id": "a", "requested_permission": ` + readsKeys + `}`, `"allowed": false`},
	{"/api/v1/skills/sandbox", forecast, `"max_file_ops": 0`},
	{"/api/v1/skills/verify", `{"policy": {"max_network_calls": 5}, "actions_taken": [` + readsKeys + `]}`, `"verdict": "critical_violation"`},
}

func TestRoutesAnswerAsOpenAPISays(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("api.json", send(http.MethodGet, "/openapi.json", "").Body); err != nil {
		t.Fatal(err)
	}
	holds := func(route, pointer, text string) {
		t.Helper()
		var value any
		schema, err := compiler.Compile("api.json#/paths/" + strings.ReplaceAll(route, "/", "~1") + pointer + "/schema")
		if err = errors.Join(err, json.Unmarshal([]byte(text), &value)); err == nil {
			err = schema.Validate(value)
		}
		if err != nil {
			t.Errorf("%s%s: %#v", route, pointer, err)
		}
	}
	for _, good := range goodRequests {
		answer := post(good.route, good.body).Body.String()
		if !strings.Contains(answer, good.want) {
			t.Errorf("%s gives %s", good.route, answer)
		}
		holds(good.route, "/post/requestBody/content/application~1json", good.body)
		holds(good.route, "/post/responses/200/content/application~1json", answer)
		holds(good.route, "/post/responses/4XX/content/application~1problem+json", post(good.route, "[").Body.String())
	}
	if len(goodRequests) != len(operations()) {
		t.Error("a route has no good request")
	}
	holds(matrixRoute, "/get/responses/200/content/application~1json", send(http.MethodGet, matrixRoute, "").Body.String())
	input, err := jsonschema.CompileString("tool.json", send(http.MethodGet, schemaRoute, "").Body.String())
	if err != nil || !slices.Equal(input.Required, []string{"config"}) || input.Properties["allowTools"] == nil {
		t.Errorf("the input's schema is %v, %v", input, err)
	}
}

func TestWhatIsPastedIsUnderstood(t *testing.T) {
	bypass := `{"permissions": {"defaultMode": "bypassPermissions"}}`
	for name, test := range map[string]struct{ route, body, want string }{
		"a disabled server": {graphRoute, fields("config", servers), `"label": "old",.*?"disabled": true`},
		"a secret":          {graphRoute, fields("config", servers), `API_TOKEN\) is written in plain text`},
		"a mode":            {graphRoute, fields("config", bypass), `"label": "permissions.defaultMode=bypassPermissions"`},
		"a hook":            {graphRoute, fields("config", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "rm -rf ~"}]}]}}`), `"check": "tier4-allowed"`},
		"a dropped file":    {graphRoute, fields("config", `{"permissions": {"deny": ["Bash"],}}`), `"check": "invalid-config"`},
		"a file root":       {graphRoute, `{"config": "{}", "roots": ["", " ~ "]}`, `"check": "mcp-broad-path"`},
		"an added rule":     {graphRoute, `{"config": ` + jsonOf(servers) + `, "allowTools": ["files.*"]}`, `"label": "mcp__files__\*"`},
		"a byte order mark": {graphRoute, "\ufeff" + fields("config", "\ufeff"+strings.ReplaceAll(settings, "\n", "\r\n")), `"line": 2`},
		"a Windows path":    {graphRoute, fields("config", servers, "name", `C:\Users\me\.cursor\mcp.json`), `"label": "cursor`},
		"a name in use":     {graphRoute, fields("config", servers, "name", "command line"), `"check": "mcp-broad-path"`},

		"a user's mode":        {"/api/v1/explain", fields("config", bypass, "command", "rm -rf x"), `^{.*?"verdict": "allow"`},
		"a mode and rules":     {"/api/v1/explain", `{"config": ` + jsonOf(bypass) + `, "denyTools": ["Bash(ls)"], "command": "rm -rf x"}`, `^{\s+"version": 1,\s+"verdict": "allow"`},
		"an added deny":        {"/api/v1/explain", `{"config": ` + jsonOf(settings) + `, "denyTools": ["Bash(git *)"], "command": "git push"}`, `"verdict": "deny",\s+"file": "command line"`},
		"only added rules":     {"/api/v1/explain", `{"config": ` + jsonOf(servers) + `, "allowTools": ["files"], "tool": "mcp__files__read", "command": ""}`, `"verdict": "allow".*only the added rules`},
		"Cursor":               {"/api/v1/explain", fields("config", `{"permissions": {"deny": ["Shell(rm)"]}}`, "command", "rm x"), `"file": ".cursor/cli.json"`},
		"Codex's rules":        {"/api/v1/explain", fields("config", `prefix_rule(pattern = ["rm"], decision = "forbidden")`, "command", "rm x"), `"verdict": "deny"`},
		"Codex's settings":     {graphRoute, fields("config", `sandbox_mode = "danger-full-access"`), `"label": "codex".*tier4-allowed`},
		"Gemini's settings":    {"/api/v1/explain", fields("config", `{"tools": {"allowed": ["run_shell_command(rm)"]}}`, "command", "rm x"), `"file": ".gemini/settings.json"`},
		"OpenCode":             {"/api/v1/explain", fields("config", `{"permission": {"bash": {"rm *": "deny"}}}`, "command", "rm x"), `"verdict": "deny"`},
		"a workflow":           {graphRoute, fields("config", "on: push\njobs:\n  a:\n    steps:\n      - run: claude -p hi --allowedTools 'Bash(sudo *)'\n"), `tier4-allowed`},
		"VS Code's servers":    {"/api/v1/diff", fields("before", `{"servers": {}}`, "after", `{"servers": {"x": {"command": "sh"}}} // new`), `"subject": "server:x"`},
		"a server switched on": {"/api/v1/diff", fields("before", servers, "after", strings.Replace(servers, "true", "false", 1)), `"subject": "server:old",\s+"detail": "is no longer disabled`},
		"no change":            {"/api/v1/diff", fields("before", servers, "after", servers), `"changes": \[\]`},
		"Claude's lost guard":  {"/api/v1/diff", fields("before", settings, "after", `{"permissions": {"allow": ["Shell(ls)"]}}`), `"direction": "wider"`},
	} {
		t.Run(name, func(t *testing.T) {
			if answer := post(test.route, test.body); answer.Code != http.StatusOK || !regexp.MustCompile("(?s)"+test.want).Match(answer.Body.Bytes()) {
				t.Errorf("got %d: %s", answer.Code, answer.Body)
			}
		})
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	for _, test := range []struct {
		route, body string
		status      int
		want        string
	}{
		{graphRoute, "", 400, "request:1:1: the file is empty"},
		{graphRoute, "{\n\"config\": {", 400, "request:2:11: invalid JSON: the file ends too early"},
		{graphRoute, "[]", 400, "request:1:1: the request is a list, not an object"},
		{graphRoute, `{"config": null}`, 400, "config is missing"},
		{graphRoute, "{\n\"Config\": \"\"}", 400, `request:2:1: the request has no key "Config": use config, name, allowTools, denyTools, roots`},
		{graphRoute, `{"config": "", "config": "{}"}`, 400, "a key is repeated"},
		{graphRoute, "{\n\"config\": {\n}}", 400, "request:2:11: config has a value that should be a string"},
		{graphRoute, "{\"config\": \"{}\",\n\"roots\": \"~\"}", 400, "request:2:12: roots has a value that should be a list"},
		{graphRoute, strings.Repeat("[", 5000), 400, "limit"},
		{graphRoute, "\xff\xfe{\x00}\x00", 400, "UTF-16"},
		{graphRoute, fields("config", strings.Repeat(" ", maxBody)), 413, "exceeds the limit of 256 KiB"},
		{graphRoute, fields("config", "{\n\"a\" 1}"), 422, "config:2:5: invalid JSON: expected a colon after the key"},
		{graphRoute, fields("config", "model = \n"), 422, "config:1:"},
		{"/api/v1/explain", fields("config", settings, "command", " "), 422, "the command is empty"},
		{"/api/v1/explain", fields("config", settings, "command", strings.Repeat("ls;", 1000)), 422, "give fewer commands at once"},
		{graphRoute, `{"config": ` + jsonOf(servers) + `, "allowTools": [` + strings.Repeat(`"*",`, 20000) + `"*"]}`, 422, "the added rules exceed the limit"},
		{"/api/v1/explain", fields("config", servers, "command", "ls"), 422, "config holds no rules"},
		{"/api/v1/explain", fields("config", `{"permissions": {},}`, "command", "ls"), 422, "config:1:19: JSON does not allow a trailing comma"},
		{"/api/v1/explain", `{"config": "{\"permission\": {}}", "denyTools": ["Bash"], "command": "ls"}`, 422, "does not know how opencode layers"},
		{"/api/v1/diff", fields("before", settings, "after", "{\n\n]"), 422, "after:3:1:"},
		{"/api/v1/diff", fields("before", "{", "after", settings, "name", "../settings.json"), 422, "before/settings.json:1:1:"},
		{"/api/v1/skills/check", forecast, 400, `no key "code_content"`},
		{"/api/v1/skills/check", `{"skill_id": "a", "requested_permission": {"resource_type": "disk"}}`, 400, "request:1:61: resource_type is not valid"},
		{"/api/v1/skills/verify", `{"actions_taken": []}`, 400, "policy is missing"},
	} {
		answer := post(test.route, test.body)
		var got problem
		if err := json.Unmarshal(answer.Body.Bytes(), &got); err != nil || answer.Code != test.status || !strings.Contains(got.Detail, test.want) {
			t.Errorf("%.80q gives %d: %s", test.body, answer.Code, answer.Body)
		}
		if place := fmt.Sprintf("%s:%d:%d: ", got.File, got.Line, got.Column); got.Line > 0 && !strings.HasPrefix(got.Detail, place) {
			t.Errorf("%s is placed at %s", got.Detail, place)
		}
	}
}

func TestNoAnswerHoldsASecret(t *testing.T) {
	for _, body := range []string{
		fields("config", servers), fields("config", servers, "name", token), fields("config", "{", "name", token), fields(token, ""),
		fields("config", settings, "command", "git push https://"+token+"@example.com"), fields("config", settings, "command", "", "tool", token),
		fields("before", "{}", "after", servers, "name", token), fields("before", "{}", "after", servers),
		`{"config": "{}", "allowTools": ["Bash(sudo ` + token + `)"], "roots": ["/` + token + `"]}`,
	} {
		for _, route := range []string{graphRoute, "/drawing", "/api/v1/explain", "/api/v1/diff"} {
			if answer := post(route, body).Body.String(); strings.Contains(answer, token[4:14]) {
				t.Errorf("%s gives %s", route, answer)
			}
		}
	}
}

func TestARequestCannotNameAFileOnTheDisk(t *testing.T) {
	t.Chdir(t.TempDir())
	file, _ := filepath.Abs("run.sh")
	at := jsonOf(filepath.ToSlash(file))
	answers := func() (all []string) {
		for _, config := range []string{
			`{"mcpServers": {"a": {"command": "sh", "args": ["run.sh", ` + at + `], "envFile": ` + at + `}}}`,
			`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./run.sh"}]}]}}`,
			`{"permission": {"bash": "{file:` + at[1:len(at)-1] + `}"}}`,
		} {
			all = append(all, post(graphRoute, fields("config", config, "name", file)).Body.String(),
				post("/api/v1/explain", fields("config", config, "command", "./run.sh")).Body.String(),
				post("/api/v1/diff", fields("before", "{}", "after", config, "name", file)).Body.String())
		}
		return all
	}
	before := answers()
	if err := os.WriteFile(file, []byte("allow"), 0o700); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(before, answers()); diff != "" {
		t.Error(diff)
	}
}

func FuzzRequests(f *testing.F) {
	for _, good := range goodRequests {
		f.Add(good.body, "", "git push")
	}
	f.Add(settings, ".claude/settings.json", "git push -f")
	f.Add(servers, "a#b/mcp.json", "files.*")
	f.Add(`prefix_rule(pattern = ["git"])`, "", "<script>")
	f.Fuzz(func(t *testing.T, text, name, command string) {
		pasted := `{"config": ` + jsonOf(text) + `, "name": ` + jsonOf(name) + `, "allowTools": [` + jsonOf(command) + `]}`
		answers := []*httptest.ResponseRecorder{
			post(graphRoute, pasted),
			post("/api/v1/explain", fields("config", text, "name", name, "command", command)),
			post("/api/v1/diff", fields("before", settings, "after", text, "name", name)),
		}
		for _, good := range goodRequests {
			answers = append(answers, post(good.route, text))
		}
		for _, answer := range answers {
			if answer.Code >= 500 || !json.Valid(answer.Body.Bytes()) {
				t.Errorf("got %d: %s", answer.Code, answer.Body)
			}
		}
		if drawn := post("/drawing", pasted); drawn.Code == http.StatusOK && strings.Contains(drawn.Body.String(), "<script") {
			t.Errorf("text became markup: %s", drawn.Body)
		}
	})
}
