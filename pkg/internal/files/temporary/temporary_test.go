//go:build unix

package temporary

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// writerIn makes the test binary a run that is caught in the middle of writing in a folder.
const writerIn = "PERMGATE_TEST_WRITER_IN"

func TestMain(m *testing.M) {
	dir := os.Getenv(writerIn)
	if dir == "" {
		os.Exit(m.Run())
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		panic(err)
	}
	file, removeFile, fileErr := File(root, ".")
	folder, removeFolder, folderErr := Folder(root, ".")
	fmt.Println(errors.Join(fileErr, folderErr, root.WriteFile(file, []byte("half"), 0), root.WriteFile(folder+"/a", nil, 0o600)))
	_, _ = io.ReadAll(os.Stdin)
	removeFile()
	removeFolder()
}

func newRoot(t *testing.T) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func afterSweep(root *os.Root) []string {
	Sweep(root, ".")
	left, _ := filepath.Glob(filepath.Join(root.Name(), "*"))
	return left
}

func TestASweepTakesWhatAKilledRunLeft(t *testing.T) {
	root := newRoot(t)
	writer := exec.CommandContext(t.Context(), os.Args[0])
	writer.Env = append(os.Environ(), writerIn+"="+root.Name())
	_, inErr := writer.StdinPipe() // it stays open, so the writer waits
	out, outErr := writer.StdoutPipe()
	if err := errors.Join(inErr, outErr, writer.Start()); err != nil {
		t.Fatal(err)
	}
	if said, _ := bufio.NewReader(out).ReadString('\n'); said != "<nil>\n" {
		t.Fatalf("the writer said %q", said)
	}
	if left := afterSweep(root); len(left) != 2 {
		t.Errorf("of a live run's file and folder, %q are left", left)
	}

	if err := writer.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = writer.Wait() // it reports the kill
	if left := afterSweep(root); len(left) > 0 {
		t.Errorf("%q outlive a killed run", left)
	}
}

func TestASweepLeavesWhatOthersMade(t *testing.T) {
	root := newRoot(t)
	random := strings.Repeat("A", randomLength)
	files := []string{
		"notes.tmp", "settings.json.ORIGINAL.tmp", ".permgate-backup.tmp", ".permgate-" + random + ".tmp.bak",
		"my.permgate-" + random + ".tmp", ".permgate-" + strings.ToLower(random) + ".tmp",
	}
	for _, name := range files {
		if err := root.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := root.Symlink("notes.tmp", ".permgate-"+random+".tmp"); err != nil {
		t.Fatal(err)
	}
	if left := afterSweep(root); len(left) != len(files)+1 {
		t.Errorf("only %q are left", left)
	}
}

func TestRunsSideBySideKeepTheirFiles(t *testing.T) {
	root := newRoot(t)
	var runs sync.WaitGroup
	for _, create := range slices.Repeat([]func(*os.Root, string) (string, func(), error){File, Folder}, 2) {
		runs.Go(func() {
			for range 200 {
				name, remove, err := create(root, ".")
				if err != nil {
					t.Error(err)
					return
				}
				Sweep(root, ".")
				if _, err := root.Lstat(name); err != nil {
					t.Error(err)
				}
				remove()
			}
		})
	}
	runs.Wait()
	if left, _ := os.ReadDir(root.Name()); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}
