package sandbox

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// AddCall checks the actions of a logged tool call, whether or not it was let through.
func (v *Verifier) AddCall(call *usage.Call, catalogue *tier.Catalogue) {
	if call.Repeat {
		return
	}
	project := cmp.Or(call.Project, call.Cwd)
	add := func(resource permission.Resource, level permission.Level, target string, aliases ...string) {
		action := Action{Permission: permission.Permission{Resource: resource, Level: level, Path: target}, Aliases: aliases, File: call.Log, Line: call.Line}
		if resource.IsFile() && action.Resolved() && target != permission.Keychain {
			spellings := spellingsOf(target, call.Cwd, project)
			action.Path, action.Aliases = spellings[0], spellings[1:]
		}
		action.Permission = action.Classified()
		v.Add(action)
	}
	switch call.Tool {
	case "Bash":
		result := scan.Scan(scan.Code{Text: document.NewText(call.Log, []byte(call.Input)), End: len(call.Input), Language: scan.Shell}, catalogue)
		for _, access := range result.Accesses {
			switch {
			case access.Incidental:
			case access.Resource == permission.Process && access.Command != "" && path.IsAbs(project):
				add(access.Resource, access.Level, access.Path, access.Command, strings.ReplaceAll(access.Command, " "+project+"/", " "))
			case access.Resource == permission.Process && access.Command != "":
				add(access.Resource, access.Level, access.Path, access.Command)
			default:
				add(access.Resource, access.Level, access.Path)
			}
		}
		if result.Defect != nil || call.Truncated {
			add(permission.Process, permission.Execute, permission.Unknown)
		}
	case "PowerShell":
		add(permission.Process, permission.Execute, "powershell")
	case "Read":
		add(permission.Filesystem, permission.Read, cmp.Or(call.Input, permission.Unknown))
	case "Grep", "Glob", "LS":
		add(permission.Filesystem, permission.Read, cmp.Or(call.Input, "."))
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		add(permission.Filesystem, permission.Write, cmp.Or(call.Input, permission.Unknown))
	case "WebFetch":
		add(permission.Network, permission.Execute, cmp.Or(permission.Host(secret.Mask(call.Input)), permission.Unknown))
	case "WebSearch":
		add(permission.Network, permission.Execute, permission.Unknown)
	default:
		if mcpname.Is(call.Tool) {
			add(permission.Process, permission.Execute, call.Tool)
		}
	}
}

// spellingsOf returns a path from the project, from the home folder and in full, as far as each applies.
func spellingsOf(name, cwd, project string) []string {
	name = permission.CleanPath(name)
	if !path.IsAbs(name) && !strings.HasPrefix(name, "~") && path.IsAbs(cwd) {
		name = path.Join(cwd, name)
	}
	var spellings []string
	if rest, inside := strings.CutPrefix(name+"/", project+"/"); inside && path.IsAbs(project) {
		spellings = append(spellings, "./"+strings.TrimSuffix(rest, "/"))
	}
	if home := homeOf(project); home != "" && strings.HasPrefix(name, home+"/") {
		spellings = append(spellings, "~"+name[len(home):])
	}
	return append(spellings, name)
}

// homeOf returns the home folder that dir is in, or "". A log does not name it.
func homeOf(dir string) string {
	switch parts := strings.Split(dir, "/"); {
	case len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users"):
		return strings.Join(parts[:3], "/")
	case len(parts) > 1 && parts[1] == "root":
		return "/root"
	}
	return ""
}
