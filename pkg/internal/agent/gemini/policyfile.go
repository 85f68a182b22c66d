package gemini

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/digested"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// readPolicies reads the files, and the folders of files, that a list of the settings names.
func (r *reading) readPolicies(list *document.Node, priority int) {
	for _, entry := range list.Elements() {
		named := path.Join(r.File.Dir, entry.Str())
		if !fs.ValidPath(named) || strings.IndexAny(entry.Str(), "/~$") == 0 {
			continue // it lies outside the repository, and the entry itself needs approval
		}
		names := []string{named}
		if r.Source.Files.IsFolder(named) {
			names = collect.Map(slices.Sorted(slices.Values(r.Source.Files.Entries(named))), func(base string) string { return path.Join(named, base) })
		}
		for _, name := range collect.Where(names, func(name string) bool { return path.Ext(name) == ".toml" && !r.File.Included(name) }) {
			r.readPolicyFile(name, priority)
		}
	}
}

const dropsFile = "Gemini CLI drops every rule of the file"

func (r *reading) readPolicyFile(name string, priority int) {
	named := &agent.File{Path: name}
	root := r.Source.LoadWith(named, document.ParseTOML, dropsFile)
	for _, item := range named.Items {
		r.Add(keys.Setting(keys.Path{"policy"}, document.Field("", &document.Node{Kind: document.String, Text: name + " " + item.Digest, Span: item.Span}), keys.Group{Effect: item.Effect}))
	}
	// A file in the usual folder reports these itself.
	if digested.ClientOf(name) == "" {
		named.ReportSecrets(root)
		for _, problem := range named.Problems {
			problem.Since = format.V2
			r.File.Problems = append(r.File.Problems, problem)
		}
	}
	if root == nil {
		return
	}
	r.File.Includes = append(r.File.Includes, named.Document)
	if bytes.HasPrefix(named.Document.Data, []byte("\ufeff")) {
		r.Report(agent.Invalid, document.Start(name), name, "starts with a byte order mark; "+dropsFile, "save it as UTF-8 without one")
		return
	}
	doubt := document.UnportableTOML(named.Document.Text)
	if doubt != nil {
		r.Report(agent.Invalid, doubt.Span, name, "has "+doubt.Message+", for which Gemini CLI may drop every rule of the file", "write it in another way")
	}
	for _, rule := range r.validRules(root) {
		// Where the file may or may not load, its allows count and its guards do not.
		if doubt == nil || decisions[rule.Get("decision").Str()] == agent.Allow {
			r.readRule(rule, priority)
		}
	}
}

func (r *reading) readRule(rule *document.Node, base int) {
	stored := agent.OrderedRule{Action: decisions[rule.Get("decision").Str()]}
	matcher, patterns := matcherOf(rule)
	options := optionsOf(rule, matcher, base)
	stored.Options = strings.Join(options, ", ")
	if matcher == "" && rule.Get("toolName").Str() == shellTool {
		r.reportMatchingAll(rule)
	}
	for _, tool := range rule.Get("toolName").Listed() {
		for _, pattern := range patterns {
			stored.Tool, stored.Pattern = tool.Text, pattern.Text
			at := cmp.Or(pattern.Span, tool.Span)
			if !r.build(len(stored.Tool)+len(stored.Pattern)+len(stored.Options), at) {
				return
			}
			if matcher == commandRegex || matcher == argsPattern {
				if !r.expressions.Admit(r.File, pattern.Text, at) {
					return
				}
				parsed, err := syntax.Parse(pattern.Text, syntax.Perl)
				if err != nil {
					r.Report(agent.DeadRule, at, stored.String(), "is dropped, as its expression is not valid RE2", "correct it; RE2 has no look-ahead")
					continue
				}
				if !r.build(stepsOf(parsed), at) {
					return
				}
				if hasAnchor(parsed) {
					r.Report(agent.DeadRule, at, stored.String(), "never matches where it has ^ or $, as it is held against the call's JSON", `drop the ^, and write \" in place of $`)
				}
			}
			ranked.Add(r.File, stored, at)
		}
	}
}

// matcherOf returns the key that picks a rule's calls, if one does, and its patterns.
func matcherOf(rule *document.Node) (key string, patterns []*document.Node) {
	for _, key := range []string{"commandPrefix", commandRegex, argsPattern} {
		if value := rule.Get(key); value.Str() != "" || value.Is(document.Array) {
			// An empty prefix in a list matches only a command that starts with a space.
			return key, collect.Where(value.Listed(), func(pattern *document.Node) bool { return pattern.Text != "" })
		}
	}
	return "", []*document.Node{document.Plain("")}
}

// reportMatchingAll finds the key that was meant to pick some commands.
func (r *reading) reportMatchingAll(rule *document.Node) {
	for _, member := range rule.LiveFields() {
		key := member.Key.Text
		lower := strings.ToLower(key)
		isMeant := slices.ContainsFunc([]string{"comm", "prefix", "regex", "pattern", "args"}, func(part string) bool { return strings.Contains(lower, part) })
		if isMeant && !wordlist.Has("allowCommandSubstitution allow_command_substitution comment", key) {
			r.Report(agent.DeadRule, member.Key.Span, key, "is misspelt or empty, so the rule matches every command", "write commandPrefix with the command's first words")
		}
	}
}

// stepsOf returns about how many instructions an expression compiles to. The parser has bounded that.
func stepsOf(node *syntax.Regexp) int {
	steps := len(node.Rune)
	if node.Op != syntax.OpLiteral {
		steps = 1
	}
	for _, part := range node.Sub {
		steps += stepsOf(part)
	}
	return steps * max(node.Min, node.Max, 1)
}

func hasAnchor(node *syntax.Regexp) bool {
	return node.Op == syntax.OpBeginText || node.Op == syntax.OpEndText || slices.ContainsFunc(node.Sub, hasAnchor)
}

// optionsOf spells what the manifest stores of a rule beside its tool, pattern and verdict. parse reads it again.
func optionsOf(rule *document.Node, matcher string, base int) []string {
	priority, _ := wholeNumber(rule.Get("priority")) // mistakeInRule has checked it
	options := []string{"priority " + strconv.Itoa(priority)}
	add := func(isSet bool, option string) {
		if isSet {
			options = append(options, option)
		}
	}
	word := func(node *document.Node) string { return strings.ReplaceAll(node.Text, ",", "%2C") } // so that no name can pass for an option
	add(base == adminPolicies, "admin")
	add(matcher == commandRegex || matcher == argsPattern, matcher)
	add(cmp.Or(rule.Get(redirection), rule.Get("allow_redirection")).IsTrue(), redirection)
	add(cmp.Or(rule.Get(substitution), rule.Get("allow_command_substitution")).IsTrue(), substitution)
	for _, key := range []string{"mcpName", "modes", "interactive", "subagent"} {
		values := collect.Map(rule.Get(key).Listed(), word)
		add(len(values) > 0, key+" "+strings.Join(values, " "))
	}
	add(rule.Get("toolAnnotations") != nil, "toolAnnotations "+word(document.Plain(rule.Get("toolAnnotations").Canonical())))
	return options
}
