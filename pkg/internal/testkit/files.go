package testkit

import (
	"io/fs"
	"maps"
	"strings"
	"testing/fstest"
)

// Files is a repository in memory, by path and content.
type Files map[string]string

// With returns a copy with other files laid over it. An empty content deletes a file.
func (f Files) With(changes Files) Files {
	changed := Files{}
	maps.Copy(changed, f)
	maps.Copy(changed, changes)
	maps.DeleteFunc(changed, func(_, content string) bool { return content == "" })
	return changed
}

// FS returns the files as a file system. One that starts with #! gets the run bit.
func (f Files) FS() fs.FS {
	files := fstest.MapFS{}
	for name, content := range f {
		files[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
		if strings.HasPrefix(content, "#!") {
			files[name].Mode = 0o755
		}
	}
	return files
}
