package snapshot_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

func TestFromFS(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	files, err := snapshot.FromFS(ctx, fstest.MapFS{
		".git/config": {},
		"conf/a":      {Data: []byte("a"), Mode: 0o644},
		"conf/link":   {Data: []byte("../run"), Mode: fs.ModeSymlink},
		"folder":      {Data: []byte("conf"), Mode: fs.ModeSymlink},
		"out":         {Data: []byte("../outside"), Mode: fs.ModeSymlink},
		"pipe":        {Mode: fs.ModeNamedPipe},
		"run":         {Data: []byte("b"), Mode: 0o755},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	if diff := cmp.Diff([]string{"conf/a", "conf/link", "folder", "out", "pipe", "run"}, files.Paths()); diff != "" {
		t.Error(diff)
	}
	if !files.Tracked("conf/a") {
		t.Error("every file must count as committed")
	}
	for _, test := range []struct{ name, path, want string }{
		{"a file has its content", "conf/a", "a"},
		{"a file has its run bit", "run", "b, executable"},
		{"a link has its target's", "conf/link", "b, executable"},
		{"a link to a folder is followed", "folder/a", "a"},
		{"a link that leaves is not", "out", "out is a link to ../outside, which is not in the repository"},
		{"a folder is no file", "conf", "file does not exist"},
		{"git's own files are not there", ".git/config", "file does not exist"},
		{"a pipe is not opened", "pipe", "it is not a regular file"},
	} {
		data, err := files.Read(test.path)
		got := string(data)
		if err != nil {
			got = err.Error()
		} else if file, _ := files.Stat(test.path); files.Executable(file) {
			got += ", executable"
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
	cancel()
	if _, err := files.Read("conf/a"); !errors.Is(err, context.Canceled) {
		t.Errorf("after the run has ended: got %v", err)
	}
}
