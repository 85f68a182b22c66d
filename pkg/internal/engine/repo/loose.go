package repo

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// ReadLoose reads two versions of one agent file, under any names, each as if
// it stood alone in a repository. An empty head means the work tree's version.
func ReadLoose(root, base, head string) (before, after *agent.File, err error) {
	names, contents := [2]string{base, head}, [2][]byte{}
	as := manifest.MainFile
	for i := range names {
		if names[i] == "" {
			names[i] = filepath.Join(root, as)
		}
		if contents[i], err = ReadFile(names[i], snapshot.MaxFileSize); err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", names[i], err)
		}
		if as == manifest.MainFile {
			as = usualPath(names[i], contents[i])
		}
	}
	var files [2]*agent.File
	for i, content := range contents {
		alone := snapshot.FromFiles(map[string]string{as: string(content)})
		files[i] = agent.Source{Files: alone, Catalogue: tier.Builtin(), Agents: registry.All()}.Read([]string{as})[0]
		var defect *document.Error
		if files[i].Broken && errors.As(files[i].Defect(), &defect) {
			defect.Span.File = filepath.ToSlash(names[i])
			return nil, nil, defect
		}
	}
	return files[0], files[1], nil
}

// usualPath says which agent file this is, by its name or else by its keys.
func usualPath(name string, content []byte) string {
	if base := filepath.Base(name); registry.All().Owner(base) != nil {
		return base
	}
	doc, err := document.ParseJSON(name, content, document.JSONC)
	switch {
	case err != nil || doc.Root.Get("permissions") != nil:
		return manifest.MainFile
	case doc.Root.Get("yoloMode") != nil || filepath.Base(filepath.Dir(name)) == "pi-permission-system":
		return pi.Descriptor.MainFile
	case doc.Root.Get("permission") != nil:
		return "opencode.jsonc"
	case doc.Root.Get("mcpServers") != nil && len(doc.Root.Members) == 1:
		return ".mcp.json"
	default:
		return manifest.MainFile
	}
}
