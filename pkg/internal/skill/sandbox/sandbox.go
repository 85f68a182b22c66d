// Package sandbox writes a skill's policy as the settings of a real sandbox, and holds what the skill did against it.
package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Policy is what a skill may do. Whatever Allowed does not cover is forbidden,
// and Denied wins over it.
type Policy struct {
	SkillID   string                  `json:"skill_id"`
	RiskScore float64                 `json:"risk_score"`
	RiskLevel string                  `json:"risk_level"`
	Allowed   []permission.Permission `json:"allowed_permissions"`
	Denied    []permission.Permission `json:"denied_permissions"`
	// A limit that does not apply is infinite.
	MaxNetworkCalls float64 `json:"max_network_calls"`
	MaxFileOps      float64 `json:"max_file_ops"`
	TimeoutSeconds  float64 `json:"timeout_seconds"`
	// Notes say what the skill declares or does that the policy leaves out.
	Notes []string `json:"notes"`
}

// Limits puts the three limits into words.
func (p Policy) Limits() string {
	return fmt.Sprintf("%g network calls, %g file operations and %g seconds", p.MaxNetworkCalls, p.MaxFileOps, p.TimeoutSeconds)
}

// Runtime is a settings file for sandbox-runtime, which wants empty lists and never null.
type Runtime struct {
	Network struct {
		AllowedDomains []string `json:"allowedDomains"`
		DeniedDomains  []string `json:"deniedDomains"`
	} `json:"network"`
	Filesystem struct {
		DenyRead   []string `json:"denyRead"`
		AllowRead  []string `json:"allowRead,omitempty"`
		AllowWrite []string `json:"allowWrite"`
		DenyWrite  []string `json:"denyWrite"`
	} `json:"filesystem"`
	Credentials struct {
		EnvVars []hiddenVariable `json:"envVars"`
	} `json:"credentials,omitzero"`
}

type hiddenVariable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

// Claude is the part of Claude Code's settings that turns its sandbox on, with no way round it.
type Claude struct {
	Sandbox struct {
		Enabled                  bool `json:"enabled"`
		FailIfUnavailable        bool `json:"failIfUnavailable"`
		AutoAllowBashIfSandboxed bool `json:"autoAllowBashIfSandboxed"`
		AllowUnsandboxedCommands bool `json:"allowUnsandboxedCommands"`
		Runtime
	} `json:"sandbox"`
}

type places struct {
	DenyRead  string `yaml:"deny_read"`
	DenyWrite string `yaml:"deny_write"`
}

// Claude returns the policy as Claude Code's settings, and what they cannot enforce.
func (p Policy) Claude() (settings Claude, gaps []string) {
	settings.Sandbox.Enabled, settings.Sandbox.FailIfUnavailable = true, true
	settings.Sandbox.Runtime, gaps = p.Runtime()
	return settings, append(gaps, "not enforced: tools other than Bash, writes inside the project, and other hosts, for which Claude Code prompts")
}

// Runtime returns the policy as sandbox-runtime's settings, and what they cannot enforce.
func (p Policy) Runtime() (settings Runtime, gaps []string) {
	usual := document.Embedded[places]("skill-sandbox.yml")
	files, network := &settings.Filesystem, &settings.Network
	network.AllowedDomains, network.DeniedDomains, files.AllowWrite = []string{}, []string{}, []string{}
	files.DenyRead, files.DenyWrite = append(paths.SecretPlaces(), strings.Fields(usual.DenyRead)...), strings.Fields(usual.DenyWrite)
	gaps = []string{
		"not enforced: the limits of " + p.Limits() + "; permgate skill verify checks them afterwards",
		"not enforced: which programs run, and which files and variables are read beyond those denied by name",
	}
	for _, denied := range p.Denied {
		settings.deny(denied)
	}
	for _, allowed := range p.Allowed {
		if gap := settings.allow(allowed); gap != "" {
			gaps = append(gaps, fmt.Sprintf("note: %s: %s", allowed, gap))
		}
	}
	for _, list := range []*[]string{&network.AllowedDomains, &files.DenyRead, &files.AllowRead, &files.AllowWrite, &files.DenyWrite} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return settings, gaps
}

func (r *Runtime) deny(p permission.Permission) {
	switch name, placed := sandboxPath(p.Path); {
	case p.Resource == permission.Environment && p.Level == permission.Read && isVariable(p.Path):
		r.Credentials.EnvVars = append(r.Credentials.EnvVars, hiddenVariable{p.Path, "deny"})
	case !p.Resource.IsSensitive() || !placed || p.Sweeping():
	case p.Level == permission.Read:
		r.Filesystem.DenyRead = append(r.Filesystem.DenyRead, name)
	default:
		r.Filesystem.DenyWrite = append(r.Filesystem.DenyWrite, name)
	}
}

// allow adds p, and returns how the settings depart from it, if they do.
func (r *Runtime) allow(p permission.Permission) (gap string) {
	files := &r.Filesystem
	switch name, placed := sandboxPath(p.Path); {
	case p.Resource == permission.Network && isDomain(permission.Host(p.Path)):
		r.Network.AllowedDomains = append(r.Network.AllowedDomains, permission.Host(p.Path))
	case p.Resource == permission.Network:
		return "left out, since only a host or *.a.b can be allowed"
	case !p.Resource.IsFile() || p.Resource == permission.Filesystem && p.Level == permission.Read || p.Level == permission.Execute:
	case p.FromCaller():
		return "left out, until --output names the path"
	case !placed:
		return "left out, since it names no place"
	case p.Level == permission.Read:
		files.AllowRead = append(files.AllowRead, name)
		files.DenyRead = slices.DeleteFunc(files.DenyRead, func(denied string) bool { return denied == name })
	default:
		place := writable(name)
		if place == "/" || place == "~" {
			return "left out, since it would open the whole home folder"
		}
		files.AllowWrite = append(files.AllowWrite, place)
		if p.Resource.IsSensitive() {
			files.DenyWrite = slices.DeleteFunc(files.DenyWrite, func(denied string) bool { return denied == name })
		}
		if place != strings.TrimSuffix(name, "/**") {
			return "all of " + place + " is writable, and must exist beforehand"
		}
		return "on Linux it must exist beforehand"
	}
	return ""
}

// sandboxPath spells a path as the sandboxes do, and reports whether it names a place.
func sandboxPath(name string) (string, bool) {
	clean := permission.CleanPath(name)
	if !strings.HasPrefix(clean, "/") && !strings.HasPrefix(clean, "~") && !strings.HasPrefix(clean, "../") && strings.Trim(clean, ".") != "" {
		clean = "./" + clean
	}
	return clean, strings.Trim(name, "*") != "" && name != permission.Keychain && !strings.Contains(clean, permission.SkillFolder)
}

// writable returns the place to open for writing name. On Linux a pattern cannot be opened, so its folder is.
func writable(name string) string {
	for strings.ContainsAny(name, "*?[") {
		name = path.Dir(name)
		if !strings.HasPrefix(name, "/") {
			name, _ = sandboxPath(name)
		}
	}
	return name
}

func isVariable(name string) bool {
	// Hiding these would break the sandboxed programs themselves.
	if name == "HOME" || name == "PATH" || name == "" || name[0] <= '9' {
		return false
	}
	return strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func isDomain(address string) bool {
	host, port, hasPort := strings.Cut(address, ":")
	if number, err := strconv.ParseUint(port, 10, 16); hasPort && (err != nil || number == 0 || port != strconv.FormatUint(number, 10)) {
		return false
	}
	name := strings.TrimPrefix(host, "*.")
	labels := strings.Split(name, ".")
	return host == "localhost" || len(labels) > 1 && !slices.Contains(labels, "") && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}
