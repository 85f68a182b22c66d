// Package dotenv reads committed .env files, through which a repository can move an agent's settings or steer its calls.
package dotenv

import (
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
		r := &keys.Reading{Source: source, File: file}
		data, err := source.Files.Read(name)
		if doc, unreadable := document.ParseEnv(name, data); err == nil && unreadable == nil {
			r.ReadVariables(keys.Path{"env"}, doc.Root, isAgents)
		} else if _, isLink := errors.AsType[*snapshot.OpaqueError](err); err != nil && (isAgents || !isLink) {
			source.Load(file) // it records why
			return file
		}
		file.Absent = len(file.Items)+len(file.Problems) == 0
		return file
	})
}

// Nearest returns the variables of the first .env from dir upwards, with the one in an agent's folder before the one beside it.
func Nearest(source agent.Source, dir, folder string) *document.Node {
	for ; ; dir = path.Dir(dir) {
		for _, name := range []string{path.Join(dir, folder, base), path.Join(dir, base)} {
			if data, err := source.Files.Read(name); err == nil {
				if doc, err := document.ParseEnv(name, data); err == nil {
					return doc.Root
				}
			}
		}
		if dir == "." {
			return nil
		}
	}
}
