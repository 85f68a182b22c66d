package skill

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// format is where a declaration comes from.
type format int

// Only permissionList describes the code alone and has a place for a
// justification; the others also serve the model as it follows the instructions.
const (
	permissionList format = iota
	allowedTools
	openClaw
)

// declaration is one declared permission.
type declaration struct {
	permission.Permission
	format format
	// rule is the entry of allowed-tools, as it is spelled.
	rule string
	span finding.Span
}

// isJustified is also true where the format has no place for a reason.
func (d declaration) isJustified() bool { return d.Justification != "" || d.format != permissionList }

// declare reads what frontmatter, which may be nil, says that the skill needs.
func (s *Skill) declare(front *document.Node) {
	for _, item := range stringsOf(front.Get("allowed-tools")) {
		for _, entry := range notation.AllowedTools(item.Text) {
			if p := permissionOf(entry); p.Path != "" {
				s.declared = append(s.declared, declaration{p.Classified(), allowedTools, entry.Text, item.Span})
			}
		}
	}
	for _, key := range []string{"openclaw", "clawdbot", "clawdis"} {
		s.declareOpenClaw(front.Get("metadata", key))
	}
	list := optional(front.Get("metadata", "permissions"))
	if list != nil && !list.Is(document.Array) {
		s.invalid = append(s.invalid, invalid(list, "metadata.permissions is %s, not a list", list.Kind))
	}
	for _, item := range list.Elements() {
		var d decoder
		if p := d.permission(item); d.err != nil {
			s.invalid = append(s.invalid, placed(s.file, d.err))
		} else {
			s.declared = append(s.declared, declaration{Permission: p, span: item.Span})
		}
	}
}

// stringsOf returns a string, or the strings of a list.
func stringsOf(node *document.Node) []*document.Node {
	items := append([]*document.Node{node}, node.Elements()...)
	return collect.Where(items, func(item *document.Node) bool { return item.Str() != "" })
}

// permissionOf returns the permission that an entry of allowed-tools stands for.
func permissionOf(entry notation.Allowed) permission.Permission {
	var p permission.Permission
	switch {
	case entry.Kind.IsCommand():
		p = permission.Permission{Resource: permission.Process, Level: permission.Execute, Path: commandPattern(entry.Target)}
	case entry.Kind == agent.Read:
		p = permission.Permission{Resource: permission.Filesystem, Level: permission.Read, Path: pathPattern(entry.Target)}
	case entry.Kind == agent.Write:
		p = permission.Permission{Resource: permission.Filesystem, Level: permission.Write, Path: pathPattern(entry.Target)}
	default:
		host := permission.MaskedHost(strings.TrimPrefix(entry.Target, "domain:"))
		p = permission.Permission{Resource: permission.Network, Level: permission.Execute, Path: host}
	}
	if entry.Target == "" {
		p.Path = permission.Any
	}
	return p
}

func commandPattern(specifier string) string {
	if prefix, legacy := strings.CutSuffix(specifier, ":*"); legacy {
		specifier = prefix + " *"
	}
	// Commands are compared as the scanner reports them: without quotes.
	specifier = strings.NewReplacer(`"`, "", "'", "").Replace(specifier)
	for spelling := range strings.FieldsSeq(permission.SkillFolderSpellings) {
		specifier = strings.ReplaceAll(specifier, spelling, permission.SkillFolder)
	}
	return specifier
}

// pathPattern turns a rule's gitignore pattern, where one slash is the project and two are the root, into a path.
func pathPattern(specifier string) string {
	switch {
	case strings.HasPrefix(specifier, "//"):
		return specifier[1:]
	case strings.HasPrefix(specifier, "/"):
		return "." + specifier
	case strings.Trim(specifier, "*") == "":
		return "./**"
	case strings.HasPrefix(specifier, "*") && !strings.Contains(specifier, "/"):
		return "**/" + specifier
	}
	return specifier
}

// entry returns p as an entry of a permissions list, valid as both JSON and YAML.
func entry(p permission.Permission) string {
	return fmt.Sprintf(`{"resource_type": "%s", "access_level": "%s", "resource_path": %s}`, p.Resource, p.Level, document.Quote(secret.Mask(p.Path)))
}

// name returns the declaration as its author would know it.
func (d declaration) name() string {
	return cmp.Or(d.rule, d.String())
}

// replacement returns narrower in the declaration's own format.
func (j judged) replacement() string {
	spell := entry
	if j.format == allowedTools {
		spell = ruleFor
	}
	return strings.Join(collect.Map(j.narrower, spell), ", ")
}

// ruleFor returns the entry of allowed-tools that permits p and no more, or "" if there is none.
func ruleFor(p permission.Permission) string {
	target := strings.ReplaceAll(secret.Mask(p.Path), permission.SkillFolder, "${CLAUDE_SKILL_DIR}")
	if strings.HasPrefix(target, "/") && p.Resource.IsFile() {
		target = "/" + target
	}
	switch {
	case p.Resource == permission.Process:
		return notation.Spell("Bash", target)
	case p.Resource == permission.Network:
		host, _, _ := strings.Cut(target, ":")
		return notation.Spell("WebFetch", "domain:"+host)
	case p.Resource.IsFile() && p.Level == permission.Read:
		return notation.Spell("Read", target)
	case p.Resource.IsFile() && p.Level == permission.Write:
		return notation.Spell("Edit", target)
	}
	return ""
}

func (s *Skill) declareOpenClaw(metadata *document.Node) {
	add := func(resource permission.Resource, level permission.Level, node *document.Node) {
		for _, item := range stringsOf(node) {
			p := permission.Permission{Resource: resource, Level: level, Path: item.Text}
			s.declared = append(s.declared, declaration{Permission: p.Classified(), format: openClaw, span: item.Span})
		}
	}
	add(permission.Environment, permission.Read, metadata.Get("requires", "env"))
	add(permission.Environment, permission.Read, metadata.Get("primaryEnv"))
	add(permission.Process, permission.Execute, metadata.Get("requires", "bins"))
	add(permission.Process, permission.Execute, metadata.Get("requires", "anyBins"))
	for _, item := range stringsOf(metadata.Get("requires", "config")) {
		if strings.Contains(item.Text, "/") || strings.HasPrefix(item.Text, ".") { // others are keys, such as browser.enabled
			add(permission.Filesystem, permission.Read, item)
		}
	}
}
