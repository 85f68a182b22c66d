package usage

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

const longestLine = 16 << 20

// ErrEmpty is the error for a log that holds nothing at all.
var ErrEmpty = errors.New("the log is empty")

// Reader streams the calls of hook logs, PreToolUse payloads and transcripts,
// which it tells apart line by line. The zero value is ready to use.
type Reader struct {
	// Context, if it is set, ends the reading with its error once it is done.
	Context context.Context
	// Since drops earlier calls. One without a time is kept.
	Since time.Time
	// Under drops calls that were made outside this folder.
	Under string
	// Progress is called now and then with the number of lines read.
	Progress func(lines int)

	// Skipped counts the lines that were blank, torn, too long or of no known format.
	Skipped int

	input   lineReader
	decoder decoder
	ids     idSet
	times   timeDoubts
	lines   int
	usable  int
}

// Read streams a log, which may be gzipped, to visit, which must not keep the
// pointer. A log without one tool call is an error.
func (r *Reader) Read(name string, log io.Reader, visit func(*Call)) error {
	return r.expectCalls(name, func() error { return r.read(name, log, visit) })
}

// ReadPath reads a file, or every .jsonl and .jsonl.gz file below a folder.
func (r *Reader) ReadPath(path string, visit func(*Call)) error {
	return r.expectCalls(path, func() error { return r.readPath(path, visit) })
}

// ReadTranscripts reads, as one log, the calls that Claude Code's sessions made in root or below it. It sets Under.
func (r *Reader) ReadTranscripts(root string, visit func(*Call)) error {
	folders, err := transcriptFolders(root)
	if err != nil {
		return err
	}
	r.Under = root // the folders' names are lossy
	return r.expectCalls(strings.Join(folders, ", "), func() error {
		for _, folder := range folders {
			if err := r.readPath(folder, visit); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remarks says which times were in doubt, and which of the reader's bounds were hit.
func (r *Reader) Remarks() []string {
	remarks := r.times.remarks(r.Since)
	if r.ids.forgot {
		remarks = append(remarks, fmt.Sprintf("a tool-use id that returns after more than %d others may be counted again", idsKept))
	}
	return remarks
}

func (r *Reader) expectCalls(name string, read func() error) error {
	lines, usable := r.lines, r.usable
	switch err := read(); {
	case err != nil:
		return err
	case r.lines == lines:
		return fmt.Errorf("%s: %w", name, ErrEmpty)
	case r.usable == usable:
		return fmt.Errorf("%s: no usable line: expected tool calls in a hook log, PreToolUse payloads or a transcript, one JSON object a line", name)
	}
	return nil
}

func (r *Reader) readPath(path string, visit func(*Call)) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	if !info.IsDir() {
		return r.readFile(path, visit)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if !entry.Type().IsRegular() || !strings.Contains(entry.Name(), ".jsonl") {
			return nil
		}
		return r.readFile(filepath.Join(path, name), visit)
	})
}

func (r *Reader) readFile(path string, visit func(*Call)) error {
	file, err := snapshot.OpenNamed(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return r.read(filepath.ToSlash(path), file, visit)
}

// read decodes on one core while visit runs on the caller's.
func (r *Reader) read(name string, log io.Reader, visit func(*Call)) error {
	s := newStream(r, name)
	var err error
	go func() {
		defer close(s.full)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error on line %d, please report it: %v", s.line, cause)
			}
		}()
		err = s.run(log)
	}()
	for batch := range s.full {
		for i := range batch.calls {
			visit(&batch.calls[i])
		}
		if r.Progress != nil {
			r.Progress(batch.lines)
		}
		clear(batch.calls)
		s.spare <- batch.calls[:0]
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}

// lineReader returns lines of any length in bounded memory.
type lineReader struct {
	source *bufio.Reader
	long   []byte
}

// reset starts on another log, keeping the buffer for long lines.
func (l *lineReader) reset(log io.Reader) error {
	const buffer = 64 << 10
	source := bufio.NewReaderSize(log, buffer)
	if magic, _ := source.Peek(2); string(magic) == "\x1f\x8b" {
		inflated, err := gzip.NewReader(source)
		if err != nil {
			return err
		}
		source = bufio.NewReaderSize(inflated, buffer)
	}
	l.source = source
	return nil
}

// next returns a line that is valid until the next call. One that is too long comes back empty.
func (l *lineReader) next() ([]byte, error) {
	line, err := l.source.ReadSlice('\n')
	size := len(line)
	if errors.Is(err, bufio.ErrBufferFull) {
		if l.long == nil {
			l.long = make([]byte, 0, longestLine+len("\r\n")) // pages cost nothing until they are used
		}
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = l.source.ReadSlice('\n')
			if size += len(line); size <= cap(l.long) {
				l.long = append(l.long, line...)
			}
		}
		if line = bytes.TrimRight(l.long, "\r\n"); size > cap(l.long) || len(line) > longestLine {
			line = nil
		}
	}
	if errors.Is(err, io.EOF) && size > 0 {
		err = nil
	}
	return bytes.TrimPrefix(line, []byte("\uFEFF")), err
}
