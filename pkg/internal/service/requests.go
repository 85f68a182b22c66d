package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// The types of this file are the API's requests. A jsonschema tag is a field's description in OpenAPI and MCP.

type fileName struct {
	Name string `json:"name,omitempty" jsonschema:"The file's name or path, such as .cursor/cli.json. It tells which client reads the file. Without it, the file's shape does."`
}

// slashed returns the name with forward slashes.
func (f fileName) slashed() string { return strings.ReplaceAll(strings.TrimSpace(f.Name), `\`, "/") }

type configuration struct {
	Config string `json:"config" jsonschema:"The text of one configuration file of any client. Secrets in it are masked, and never returned."`
	fileName
	AllowTools []string `json:"allowTools,omitempty" jsonschema:"Allow rules to add, such as Bash(git *), mcp__github__create_issue, github.* or filesystem/*."`
	DenyTools  []string `json:"denyTools,omitempty" jsonschema:"Deny rules to add, spelled like those of allowTools."`
}

func (c configuration) file() agent.Loose {
	name := cmp.Or(c.slashed(), "config")
	if name == pasted.CommandLine { // that name stands for the added rules
		name = "./" + name
	}
	return agent.Loose{Name: name, Data: []byte(c.Config)}
}

func (c configuration) typed() pasted.Typed {
	return pasted.Typed{Allow: filled(c.AllowTools), Deny: filled(c.DenyTools)}
}

// filled trims lines as people type them, and drops the blank ones.
func filled(lines []string) []string {
	return slices.DeleteFunc(collect.Map(lines, strings.TrimSpace), func(line string) bool { return line == "" })
}

type graphRequest struct {
	configuration
	Roots []string `json:"roots,omitempty" jsonschema:"The folders that the client exposes to its servers."`
}

type explainRequest struct {
	configuration
	Command string `json:"command" jsonschema:"The shell command to judge, or the input of another tool, such as a path or a URL. It is never run."`
	Tool    string `json:"tool,omitempty" jsonschema:"The tool that is called, such as Read, WebFetch or mcp__github__create_issue. By default it is the shell."`
}

type diffRequest struct {
	Before string `json:"before" jsonschema:"The text of a configuration file as it is."`
	After  string `json:"after" jsonschema:"The text of the same file after a change."`
	fileName
}

// files puts each version in a folder of its own, so that an error says which one is bad.
func (d diffRequest) files() (before, after agent.Loose) {
	name := path.Clean("/" + d.slashed())
	return agent.Loose{Name: path.Join("before", name), Data: []byte(d.Before)}, agent.Loose{Name: path.Join("after", name), Data: []byte(d.After)}
}

type checkRequest struct {
	Files map[string]string `json:"files,omitempty" jsonschema:"A proposed edit: the whole new text of each file, by its path in the repository. Nothing is written. Without it, the repository is checked as it is."`
}

// Package skill reads the requests below itself, from their text. Their types describe them, and bar what belongs to another route.

type skillID struct {
	SkillID string `json:"skill_id" jsonschema:"The skill's name."`
}

type skillPermission struct {
	Resource      permission.Resource `json:"resource_type"`
	Level         permission.Level    `json:"access_level"`
	Path          string              `json:"resource_path,omitempty" jsonschema:"A path, a host, a variable's name or a command. By default it is *."`
	Justification string              `json:"justification,omitempty"`
}

type skillContext struct {
	AgeDays     float64 `json:"skill_age_days,omitempty"`
	Trust       float64 `json:"author_trust,omitempty" jsonschema:"From 0 to 1."`
	Permissions float64 `json:"permission_count,omitempty"`
}

type skillRequest struct {
	skillID
	Declared []skillPermission `json:"declared_permissions,omitempty"`
	Code     string            `json:"code_content,omitempty" jsonschema:"The skill's code. It is read, and never run."`
	Language string            `json:"language,omitempty" jsonschema:"One of python, javascript, typescript and shell. By default it is detected."`
	Context  skillContext      `json:"context,omitzero"`
}

type permissionRequest struct {
	skillID
	Requested skillPermission `json:"requested_permission"`
	Context   skillContext    `json:"context,omitzero"`
}

type skillPolicy struct {
	SkillID         string            `json:"skill_id,omitempty"`
	Allowed         []skillPermission `json:"allowed_permissions,omitempty"`
	Denied          []skillPermission `json:"denied_permissions,omitempty"`
	MaxNetworkCalls float64           `json:"max_network_calls,omitempty"`
	MaxFileOps      float64           `json:"max_file_ops,omitempty"`
	TimeoutSeconds  float64           `json:"timeout_seconds,omitempty"`
}

type verifyRequest struct {
	SkillID string            `json:"skill_id,omitempty"`
	Policy  skillPolicy       `json:"policy" jsonschema:"A policy, such as the sandbox route returns. A limit that it leaves out does not apply."`
	Actions []skillPermission `json:"actions_taken"`
	Seconds float64           `json:"duration_seconds,omitempty"`
}
