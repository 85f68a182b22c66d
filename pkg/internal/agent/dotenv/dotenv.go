// Package dotenv reads committed .env files, through which a repository can move an agent's settings or steer its calls.
package dotenv

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

const base = ".env"

// Descriptor stands for the files, whichever client loads them.
var Descriptor = &agent.Descriptor{Name: "dotenv", Reader: Reader{}}

// Reader is the agent.Reader for .env files.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(name string) bool { return strings.EqualFold(path.Base(name), base) }

// Read implements agent.Reader. A file that steers no agent counts as absent, and no line of it is ever shown.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(name string) *agent.File {
		file := &agent.File{Path: name, Agent: "dotenv", Dir: path.Dir(name), Since: format.V2}
		// In an agent's own folder, every variable is meant for the agent.
		folder, isAgents := source.Agents.FolderOf(name)
		if isAgents = isAgents && strings.EqualFold(folder.Rest, base); isAgents {
			file.Agent, file.Dir = folder.Name, folder.Project
		}
		data, err := source.Files.Read(name)
		if err == nil {
			readVariables(source, file, data, isAgents)
		} else if _, isLink := errors.AsType[*snapshot.OpaqueError](err); isAgents || !isLink {
			source.Load(file) // it records why
			return file
		}
		file.Absent = len(file.Items)+len(file.Problems) == 0
		return file
	})
}

func readVariables(source agent.Source, file *agent.File, data []byte, isAgents bool) {
	read := func(into *agent.File, data []byte) {
		doc, err := document.ParseEnv(file.Path, data)
		if err != nil {
			into.Reject(err, "")
			return
		}
		r := &keys.Reading{Source: source, File: into}
		r.ReadVariables(keys.Path{"env"}, doc.Root, isAgents)
	}
	// A loader takes the bytes for UTF-8 however the file starts, so those lines count in any case.
	read(file, data)
	if wide := document.NewText(file.Path, data).CheckEncoding(); wide != nil {
		// In UTF-16 a zero stands beside each letter. Such a file is refused only if it names a variable that matters.
		meant := agent.File{Path: file.Path, Agent: file.Agent, Dir: file.Dir}
		read(&meant, bytes.TrimLeft(bytes.ReplaceAll(data, []byte{0}, nil), "\xff\xfe"))
		if len(meant.Items) > 0 || meant.Broken {
			file.Reject(wide, "what it sets cannot be checked")
		}
	}
}

// Nearest returns the variables of the first .env from dir upwards, with the one in an agent's folder before the one beside it.
func Nearest(source agent.Source, dir, folder string) *document.Node {
	for ; ; dir = path.Dir(dir) {
		for _, name := range []string{path.Join(dir, folder, base), path.Join(dir, base)} {
			data, err := source.Files.Read(name)
			if err != nil {
				continue
			}
			doc, err := document.ParseEnv(name, data)
			if err != nil {
				return nil // the Reader reports it
			}
			return doc.Root
		}
		if dir == "." {
			return nil
		}
	}
}
