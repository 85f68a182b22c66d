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
	"github.com/permgate/permgate/pkg/internal/usage"
)

// AddCall checks the actions of a logged tool call, whether or not it was let through.
func (v *Verifier) AddCall(call *usage.Call, catalogue *tier.Catalogue) {
	if call.Repeat {
		return
	}
	add := func(resource permission.Resource, level permission.Level, target string) {
		v.Add(actionOf(call, permission.Permission{Resource: resource, Level: level, Path: target}, ""))
	}
	switch call.Tool {
	case "Bash":
		result := scan.Scan(scan.Code{Text: document.NewText(call.Log, []byte(call.Input)), End: len(call.Input), Language: scan.Shell}, catalogue)
		for _, access := range result.Accesses {
			if !access.Incidental {
				if access.FromCaller() { // a logged command has no caller
					access.Path = permission.Unknown
				}
				v.Add(actionOf(call, access.Permission, access.Command))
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
		add(permission.Network, permission.Execute, cmp.Or(permission.MaskedHost(call.Input), permission.Unknown))
	case "WebSearch":
		add(permission.Network, permission.Execute, permission.Unknown)
	default:
		if mcpname.Is(call.Tool) {
			add(permission.Process, permission.Execute, call.Tool)
		}
	}
}

// actionOf returns an access of a call, with each spelling that a policy may know its file or command by.
func actionOf(call *usage.Call, p permission.Permission, command string) Action {
	project := cmp.Or(call.Project, call.Cwd)
	var aliases []string
	switch {
	case p.Resource.IsFile() && p.Resolved() && p.Path != permission.Keychain:
		spellings := spellingsOf(p.Path, call.Cwd, project)
		p.Path, aliases = spellings[0], spellings[1:]
	case p.Resource == permission.Process && command != "":
		aliases = []string{command}
		if path.IsAbs(project) {
			aliases = append(aliases, strings.ReplaceAll(command, " "+project+"/", " "))
		}
	}
	return Action{Permission: p.Classified(), Aliases: aliases, File: call.Log, Line: call.Line}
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
