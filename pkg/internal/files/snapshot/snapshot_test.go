//go:build unix

package snapshot

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const layout = `
mkdir -p repo && cd repo && git init -q . && mkdir -p conf/deep sparse
echo outside >../outside; echo a >conf/a; echo b >conf/deep/b; echo s >sparse/s; echo private >private; echo private >.gitignore
echo run >run; chmod +x run
ln -s conf linked; ln -s ../conf/deep/b conf/file; ln -s ../outside out; ln -s /etc/hostname abs; ln -s private hidden
ln -s loop2 loop1; ln -s loop1 loop2; ln -s .. conf/deep/up
git add -A; mkdir sub; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,sub
git -c user.name=t -c user.email=t@example.com commit -qm one
git update-index --skip-worktree sparse/s; rm -r sparse
`

func setUp(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = t.TempDir()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return cmd.Dir + "/repo"
}

func describe(files *Snapshot, path string) string {
	data, err := files.Read(path)
	if err != nil {
		return err.Error()
	}
	file, _ := files.Stat(path)
	return fmt.Sprint(file.Path, " ", files.Executable(file), " ", strings.TrimSpace(string(data)))
}

func TestWorkTreeAndCommitAgree(t *testing.T) {
	dir := setUp(t, layout)
	want := map[string]string{
		"run":           "run true run",
		"linked/file":   "conf/deep/b false b",
		"sparse/s":      "sparse/s false s",
		"private":       "file does not exist",
		"conf":          "file does not exist",
		"linked/absent": "file does not exist",
		"../outside":    "the path leaves the repository",
		"out":           "out is a link to ../outside, which is not in the repository",
		"abs":           "abs is a link to /etc/hostname, which is not in the repository",
		"hidden":        "hidden is a link to private, which is not in the repository",
		"sub/a":         "sub is a submodule",
		"loop1":         "symbolic links form a loop or exceed the limit of 40 in a row",
	}
	for name, open := range map[string]func() (*Snapshot, error){
		"work tree": func() (*Snapshot, error) { return WorkTree(t.Context(), dir) },
		"commit":    func() (*Snapshot, error) { return Commit(t.Context(), dir, "HEAD") },
	} {
		files, err := open()
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for path := range want {
			got[path] = describe(files, path)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if diff := cmp.Diff([]string{"linked/a", "linked/deep/b", "linked/deep/up", "linked/file"}, files.Under("linked")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		files.Close()
	}
}

func TestRunBitsAreThoseThatGitWouldCommit(t *testing.T) {
	for trusted, want := range map[string]string{"true": "run true x", "false": "run false x"} {
		files, err := WorkTree(t.Context(), setUp(t, "git init -q repo; cd repo; echo x >run; git add run; chmod +x run; git config core.fileMode "+trusted))
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(files, "run"); got != want {
			t.Errorf("with core.fileMode %s: got %q, want %q", trusted, got, want)
		}
		files.Close()
	}
}

func TestRefusals(t *testing.T) {
	for _, start := range []string{"git init -q repo", "mkdir repo"} {
		files, err := WorkTree(t.Context(), setUp(t, start+"; cd repo; mkfifo pipe; head -c 2097153 /dev/zero >big"))
		if err != nil {
			t.Fatal(err)
		}
		got := []string{describe(files, "pipe"), describe(files, "big")}
		if diff := cmp.Diff([]string{"it is not a regular file", "the file exceeds the limit of 2 MiB"}, got); diff != "" {
			t.Errorf("%s: %s", start, diff)
		}
		files.Close()
	}
}

func TestGitRunsNothingThatTheRepositoryConfigures(t *testing.T) {
	dir := setUp(t, "git init -q repo; cd repo; echo a >a; git add a; git config core.fsmonitor 'touch ran; true'")
	for range 2 {
		files, err := WorkTree(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]string{"a"}, files.Paths()); diff != "" {
			t.Error(diff)
		}
		files.Close()
	}
}
