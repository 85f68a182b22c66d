package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const settingsPath = ".claude/settings.json"

// project is Claude Code's permissions and a manifest, which is given without its version.
func project(permissions, manifest string) testkit.Files {
	return testkit.Files{settingsPath: `{"permissions": {` + permissions + `}}`, ".permgate.yml": "version: 1\n" + manifest}
}

func inMemory(files testkit.Files) engine.Target {
	return engine.Target{Tree: engine.Tree{Files: files.FS()}}
}

func wantLines(t *testing.T, want string, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" {
		t.Error(diff)
	}
}

// readers holds each function that only reads, asked for all that it can tell.
var readers = map[string]func(context.Context, engine.Target) (any, error){
	"Check": func(ctx context.Context, target engine.Target) (any, error) {
		base := inMemory(project("", "")).Tree
		return engine.Check(ctx, engine.CheckRequest{Target: target, Base: base, Lines: finding.Notice, Summary: true})
	},
	"List": func(ctx context.Context, target engine.Target) (any, error) { return engine.List(ctx, target) },
	"Diff": func(ctx context.Context, target engine.Target) (any, error) {
		return engine.Diff(ctx, target, inMemory(nil).Tree)
	},
	"Diff from it": func(ctx context.Context, target engine.Target) (any, error) {
		return engine.Diff(ctx, inMemory(nil), target.Tree)
	},
	"Explain": func(ctx context.Context, target engine.Target) (any, error) {
		return engine.Explain(ctx, target, engine.Question{Agent: "claude", Input: "git push " + leakedFlag})
	},
	"Fix": func(ctx context.Context, target engine.Target) (any, error) {
		return engine.Fix(ctx, engine.FixRequest{Target: target, DryRun: true})
	},
	"Reach": func(ctx context.Context, target engine.Target) (any, error) {
		return engine.Reach(ctx, engine.SurveyRequest{Target: target})
	},
}

var busyProject = project(`"allow": ["Bash(git reset *)", "Bash(make *)"], "deny": ["Write(dist/**)"]`, "extends: [recommended@1]").With(testkit.Files{
	".mcp.json":     `{"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}`,
	"opencode.json": `{"permission": {"bash": {"rm *": "deny", "*": "ask"}}}`,
})

func TestConcurrentCallsAgree(t *testing.T) {
	target := inMemory(busyProject)
	for name, read := range readers {
		t.Run(name, func(t *testing.T) {
			results, errs := make([]any, 3), make([]error, 3)
			var group sync.WaitGroup
			for i := range results {
				group.Go(func() { results[i], errs[i] = read(t.Context(), target) })
			}
			group.Wait()
			if err := errors.Join(errs...); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(results[1:], results[:2]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// cancellingFS ends a run once it is under way: when it opens the settings.
type cancellingFS struct {
	fs.FS
	cancel context.CancelFunc
}

func (c cancellingFS) Open(name string) (fs.File, error) {
	if name == settingsPath {
		c.cancel()
	}
	return c.FS.Open(name)
}

func TestACancelledRunHasNoResult(t *testing.T) {
	for name, read := range readers {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result, err := read(ctx, engine.Target{Tree: engine.Tree{Files: cancellingFS{busyProject.FS(), cancel}}})
			if !errors.Is(err, context.Canceled) || !reflect.ValueOf(result).IsZero() {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
}

const (
	leaked     = "k3v9x2m8q7w4"
	leakedFlag = "--token=" + leaked
)

func TestNoResultOrErrorHoldsASecret(t *testing.T) {
	hook := `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "vet ` + leakedFlag + `"}]}]}}`
	for place, files := range map[string]testkit.Files{
		"a rule":                project(`"allow": ["Bash(git push `+leakedFlag+` *)"]`, ""),
		"a stale entry":         project("", "allow: [Bash(vet "+leakedFlag+")]"),
		"a bad manifest":        project("", "extends: [vet "+leakedFlag+"]"),
		"a hook":                {settingsPath: hook},
		"a variable":            {settingsPath: `{"env": {"API_TOKEN": "` + leaked + `"}, "permissions": {"deny": ["Write(a)"]}}`},
		"a server's arguments":  {".mcp.json": `{"mcpServers": {"db": {"command": "npx", "args": ["db", "--token", "` + leaked + `"]}}}`},
		"a server's address":    {".mcp.json": `{"mcpServers": {"db": {"type": "http", "url": "http://me:` + leaked + `@db.example"}}}`},
		"a file that is broken": {settingsPath: `{"env": {"API_TOKEN": "` + leaked + `",}}`},
	} {
		for name, read := range readers {
			t.Run(place+"/"+name, func(t *testing.T) {
				result, err := read(t.Context(), inMemory(project("", "").With(files)))
				if err != nil && place != "a bad manifest" && place != "a file that is broken" {
					t.Fatal(err)
				}
				// cmp visits every field, those that JSON leaves out and those behind pointers too.
				cmp.Equal(result, result, cmp.FilterPath(func(path cmp.Path) bool {
					if value, _ := path.Last().Values(); value.Kind() == reflect.String && strings.Contains(value.String(), leaked) {
						t.Errorf("%#v is %q", path, value)
					}
					return false
				}, cmp.Ignore()))
				if strings.Contains(fmt.Sprint(err), leaked) {
					t.Error(err)
				}
			})
		}
	}
}

func TestWritersRefuseWhatIsNoWorkTree(t *testing.T) {
	for name, tree := range map[string]engine.Tree{"memory": {Files: busyProject.FS()}, "a commit": {Revision: "HEAD"}} {
		tree.Dir = t.TempDir()
		ctx, target := t.Context(), engine.Target{Tree: tree}
		errs := map[string]error{}
		_, errs["Init"] = engine.Init(ctx, target)
		_, errs["Approve"] = engine.Approve(ctx, target, review.Request{All: true})
		_, errs["Drop"] = engine.Drop(ctx, target, review.Request{})
		_, errs["Prune"] = engine.Prune(ctx, target)
		_, errs["Fix"] = engine.Fix(ctx, engine.FixRequest{Target: target})
		for writer, err := range errs {
			if err == nil || !strings.Contains(err.Error(), "only a work tree") {
				t.Errorf("%s in %s: got %v", writer, name, err)
			}
		}
	}
}
