package cli

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

const linuxArchive = "permgate_1.2.3_linux_amd64.tar.gz"

// releasedAction is the Action's folder as a runner unpacks it, with its release on a loopback server.
type releasedAction struct {
	t                *testing.T
	folder, archives string
	server           *httptest.Server
	requests         atomic.Int32
}

func newReleasedAction(t *testing.T) *releasedAction {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell")
	}
	a := &releasedAction{t: t, folder: filepath.Join(t.TempDir(), "the action"), archives: t.TempDir()}
	for _, name := range []string{"go.mod", "go.sum", "cmd/permgate/main.go", "pkg/cli/root.go", "policies/tiers/vcs.yml"} {
		a.write(name, "as released\n")
	}
	for _, script := range []string{"scripts/action-digest.sh", "scripts/action-download.sh", "scripts/release-record.sh"} {
		a.write(script, readDoc(t, script))
	}
	a.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requests.Add(1)
		if name, found := strings.CutPrefix(r.URL.Path, "/v1.2.3/"); found {
			http.Redirect(w, r, "/storage/"+name, http.StatusFound) // as GitHub does
			return
		}
		http.StripPrefix("/storage", http.FileServer(http.Dir(a.archives))).ServeHTTP(w, r)
	}))
	t.Cleanup(a.server.Close)

	checksums := a.publish(linuxArchive, "for Linux") +
		a.publish("permgate_1.2.3_darwin_arm64.tar.gz", "for macOS") +
		a.publish("permgate_1.2.3_windows_amd64.zip", "for Windows")
	a.write("dist/checksums.txt", checksums)
	record := exec.CommandContext(t.Context(), "bash", "scripts/release-record.sh", "v1.2.3", a.server.URL+"/v1.2.3", "dist/checksums.txt")
	record.Dir = a.folder
	if printed, err := record.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return a
}

func (a *releasedAction) must(errs ...error) {
	a.t.Helper()
	if err := errors.Join(errs...); err != nil {
		a.t.Fatal(err)
	}
}

func (a *releasedAction) path(name string) string { return filepath.Join(a.folder, name) }

func (a *releasedAction) write(name, text string) {
	a.must(os.MkdirAll(filepath.Dir(a.path(name)), 0o700), os.WriteFile(a.path(name), []byte(text), 0o600))
}

// publish serves an archive whose program prints some words, and returns its line of checksums.txt.
func (a *releasedAction) publish(name, words string) string {
	program := []byte("#!/bin/sh\nprintf '" + words + "'\n")
	var archive bytes.Buffer
	if strings.HasSuffix(name, ".zip") {
		files := zip.NewWriter(&archive)
		file, err := files.Create("permgate.exe")
		a.must(err)
		_, err = file.Write(program)
		a.must(err, files.Close())
	} else {
		compressed := gzip.NewWriter(&archive)
		files := tar.NewWriter(compressed)
		a.must(files.WriteHeader(&tar.Header{Name: "permgate", Mode: 0o755, Size: int64(len(program))}))
		_, err := files.Write(program)
		a.must(err, files.Close(), compressed.Close())
	}
	a.must(os.WriteFile(filepath.Join(a.archives, name), archive.Bytes(), 0o600))
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(archive.Bytes()), name)
}

// downloadStep is what the Action's first step did.
type downloadStep struct {
	log    string
	failed bool
	// prints is what the program that it handed on prints. It is empty if there is none.
	prints string
}

// download runs the step on Linux, unless variables say otherwise.
func (a *releasedAction) download(variables ...string) downloadStep {
	temp := a.t.TempDir()
	outputs := filepath.Join(temp, "outputs")
	command := exec.CommandContext(a.t.Context(), "bash", a.path("scripts/action-download.sh"))
	command.Dir = temp
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + outputs}
	command.Env = append(command.Env, variables...)
	log, err := command.CombinedOutput()
	step := downloadStep{log: string(log), failed: err != nil}
	if written, _ := os.ReadFile(outputs); len(written) > 0 {
		printed, err := exec.CommandContext(a.t.Context(), strings.TrimPrefix(strings.TrimSpace(string(written)), "program=")).Output()
		a.must(err)
		step.prints = string(printed)
	}
	return step
}

func (s downloadStep) wantProgram(t *testing.T, prints string) {
	t.Helper()
	if s.failed || s.prints != prints || !strings.HasPrefix(s.log, "Using the release v1.2.3") {
		t.Errorf("got %+v, want the program %s", s, prints)
	}
}

func (s downloadStep) wantBuild(t *testing.T, reason string) {
	t.Helper()
	if s.failed || s.prints != "" || !strings.HasPrefix(s.log, "Building permgate from source") || !strings.Contains(s.log, reason) {
		t.Errorf("got %+v, want a build because of %q", s, reason)
	}
}

// pathWith returns a PATH that has only the basic tools, and some more.
func pathWith(t *testing.T, more ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, tool := range append(strings.Fields("chmod cut dirname find gzip mktemp rm sed sort tar tr"), more...) {
		found, err := exec.LookPath(tool)
		if err != nil {
			t.Skip(err)
		}
		if err := os.Symlink(found, filepath.Join(folder, tool)); err != nil {
			t.Fatal(err)
		}
	}
	return "PATH=" + folder
}

func TestTheActionUsesAVerifiedRelease(t *testing.T) {
	t.Run("Linux", func(t *testing.T) {
		newReleasedAction(t).download().wantProgram(t, "for Linux")
	})
	t.Run("macOS, which has shasum", func(t *testing.T) {
		step := newReleasedAction(t).download("RUNNER_OS=macOS", "RUNNER_ARCH=ARM64", pathWith(t, "curl", "shasum"))
		step.wantProgram(t, "for macOS")
	})
	t.Run("Windows, whose sha256sum marks each file as binary", func(t *testing.T) {
		a := newReleasedAction(t)
		record, err := os.ReadFile(a.path("action-release.txt"))
		a.write("action-release.txt", strings.ReplaceAll(string(record), "\n", "\r\n"))
		a.write("bin/sha256sum", "#!/bin/sh\nexec shasum -a 256 -b \"$@\"\n")
		a.must(err, os.Chmod(a.path("bin/sha256sum"), 0o700))
		step := a.download("RUNNER_OS=Windows", pathWith(t, "curl", "shasum", "unzip")+":"+a.path("bin"))
		step.wantProgram(t, "for Windows")
	})
	t.Run("after a commit of docs and tests", func(t *testing.T) {
		a := newReleasedAction(t)
		for _, name := range []string{"README.md", "docs/ci.md", "pkg/cli/root_test.go", "pkg/cli/testdata/a.go", "pkg/internal/testkit/testkit.go"} {
			a.write(name, "new\n")
		}
		a.download().wantProgram(t, "for Linux")
	})
}

func TestTheActionFailsOnATamperedRelease(t *testing.T) {
	a := newReleasedAction(t)
	checksum := a.publish(linuxArchive, "tampered")
	a.must(os.WriteFile(filepath.Join(a.archives, "checksums.txt"), []byte(checksum), 0o600))
	step := a.download()
	if !step.failed || step.prints != "" || !strings.HasPrefix(step.log, "::error") || !strings.Contains(step.log, "has the SHA-256 "+checksum[:64]) {
		t.Errorf("got %+v, want an error and no program", step)
	}
}

func TestTheActionBuildsWhereAReleaseIsMissing(t *testing.T) {
	a := newReleasedAction(t)
	a.download("RUNNER_ARCH=ARM").wantBuild(t, "v1.2.3 has no program for Linux on ARM")
	a.download(pathWith(t, "shasum")).wantBuild(t, "the runner has no curl")

	a.must(os.Remove(filepath.Join(a.archives, linuxArchive)))
	a.download().wantBuild(t, "HTTP status 404")

	a.must(os.Remove(a.path("action-release.txt")))
	a.download().wantBuild(t, "this commit records no release")
}

func TestTheActionBuildsChangedSource(t *testing.T) {
	for name, change := range map[string]func(*releasedAction){
		"code":          func(a *releasedAction) { a.write("pkg/cli/root.go", "changed\n") },
		"modules":       func(a *releasedAction) { a.write("go.sum", "changed\n") },
		"embedded data": func(a *releasedAction) { a.write("policies/tiers/vcs.yml", "changed\n") },
		"line ends":     func(a *releasedAction) { a.write("policies/tiers/vcs.yml", "as released\r\n") },
		"a new file":    func(a *releasedAction) { a.write("pkg/cli/a new one.go", "") },
		"a lost file":   func(a *releasedAction) { a.must(os.Remove(a.path("pkg/cli/root.go"))) },
		"a new name": func(a *releasedAction) {
			a.must(os.Rename(a.path("pkg/cli/root.go"), a.path("pkg/cli/root_windows.go")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newReleasedAction(t)
			change(a)
			a.download().wantBuild(t, "the source differs from that of v1.2.3")
			if requests := a.requests.Load(); requests > 0 {
				t.Errorf("it made %d requests for a release that it cannot use", requests)
			}
		})
	}
}
