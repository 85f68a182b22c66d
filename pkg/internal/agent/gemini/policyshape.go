package gemini

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The client holds a policy file against a schema, and one mistake anywhere makes it drop the file.

const checkerTable = "safety_checker"

// keyKinds gives the types that each key of a table may have. A list holds strings.
type keyKinds map[string][]document.Kind

var (
	// matcherKeys are those of both a rule and a safety checker.
	matcherKeys = keyKinds{
		"toolName": {document.String, document.Array}, "commandPrefix": {document.String, document.Array}, "modes": {document.Array},
		"priority": {document.Number}, "toolAnnotations": {document.Object},
		"commandRegex": {document.String}, "argsPattern": {document.String}, "mcpName": {document.String},
	}
	ruleKeys = keyKinds{
		"decision": {document.String}, "interactive": {document.Bool}, "subagent": {document.String},
		"allowRedirection": {document.Bool}, "allow_redirection": {document.Bool},
		"allowCommandSubstitution": {document.Bool}, "allow_command_substitution": {document.Bool},
		"denyMessage": {document.String}, "deny_message": {document.String},
	}
	checkerKeys = keyKinds{"required_context": {document.Array}, "config": {document.Object}}
)

var decisions = map[string]agent.Verdict{"allow": agent.Allow, "ask_user": agent.Ask, "deny": agent.Deny}

// validRules reports a policy's mistakes. It returns no rule if there is one, as the client loads none.
func (r *reading) validRules(root *document.Node) []*document.Node {
	for _, member := range root.LiveFields() {
		switch key := member.Key.Text; key {
		case "rule":
		case checkerTable:
			r.Add(keys.Setting(keys.Path{key}, member, keys.Group{Class: keys.Guards, Effect: "checks calls before they run"}))
		default:
			r.Report(agent.DeadRule, member.Key.Span, key, "is not a table of a policy file, so its rules do nothing", "write [[rule]]")
		}
	}
	if !r.checkList(root, "rule", mistakeInRule) || !r.checkList(root, checkerTable, mistakeInChecker) {
		return nil
	}
	return root.Get("rule").Elements()
}

// mistake is what is wrong with one key. The zero value is none.
type mistake struct{ key, message string }

// checkList reports the first mistake in the tables under a name, and whether they have none.
func (r *reading) checkList(root *document.Node, name string, mistakeIn func(*document.Node) mistake) bool {
	list := root.Get(name)
	if list != nil && !list.Is(document.Array) {
		r.Report(agent.Invalid, list.Span, name, "is not a list; "+dropsFile, "write [["+name+"]]")
		return false
	}
	for _, table := range list.Elements() {
		if found := cmp.Or(mistakeInMatcher(table), mistakeIn(table)); found != (mistake{}) {
			r.Report(agent.Invalid, cmp.Or(table.Get(found.key), table).Span, found.key, found.message+"; "+dropsFile, "correct the "+name)
			return false
		}
	}
	return true
}

func (k keyKinds) mistakeIn(table *document.Node) mistake {
	isNotText := func(element *document.Node) bool { return !element.Is(document.String) }
	for _, member := range table.LiveFields() {
		kinds := k[member.Key.Text]
		if kinds != nil && (!slices.Contains(kinds, member.Value.Kind) || slices.ContainsFunc(member.Value.Items, isNotText)) {
			return mistake{member.Key.Text, "must be " + kinds[0].String()}
		}
	}
	return mistake{}
}

func mistakeInMatcher(table *document.Node) mistake {
	isEmpty := func(tool *document.Node) bool { return tool.Text == "" }
	isUnknownMode := func(mode *document.Node) bool { return !wordlist.Has("default autoEdit yolo plan", mode.Text) }
	switch mistyped := matcherKeys.mistakeIn(table); {
	case mistyped != mistake{}:
		return mistyped
	case table.Get("toolName") == nil || slices.ContainsFunc(table.Get("toolName").Listed(), isEmpty):
		return mistake{"toolName", `must name a tool, or be "*"`}
	case slices.ContainsFunc(table.Get("modes").Elements(), isUnknownMode):
		return mistake{"modes", "may hold only default, autoEdit, yolo and plan"}
	}
	return mistake{}
}

func mistakeInRule(rule *document.Node) mistake {
	priority, isWhole := wholeNumber(rule.Get("priority"))
	switch mistyped := ruleKeys.mistakeIn(rule); {
	case mistyped != mistake{}:
		return mistyped
	case decisions[rule.Get("decision").Str()] == 0:
		return mistake{"decision", "must be allow, ask_user or deny"}
	case !isWhole || priority < 0 || priority > 999:
		return mistake{"priority", "must be a whole number from 0 to 999"}
	}
	return mistake{}
}

func mistakeInChecker(table *document.Node) mistake {
	if _, isWhole := wholeNumber(table.Get("priority")); !isWhole && table.Get("priority") != nil {
		return mistake{"priority", "must be a whole number"}
	}
	checker := table.Get("checker")
	kind, name := checker.Get("type").Str(), checker.Get("name")
	isExternal := kind == "external" && name.Is(document.String)
	isBuiltIn := kind == "in-process" && wordlist.Has("allowed-path conseca", name.Str())
	if !isExternal && !isBuiltIn {
		return mistake{"checker", "must be external with a name, or in-process and named allowed-path or conseca"}
	}
	return checkerKeys.mistakeIn(checker)
}

// wholeNumber reads a number by its value, as the client does: 100 may be written 1_00, 0x64 or 1e2.
func wholeNumber(number *document.Node) (whole int, isWhole bool) {
	if !number.Is(document.Number) {
		return 0, false
	}
	if integer, err := strconv.ParseInt(number.Text, 0, 32); err == nil {
		return int(integer), true
	}
	value, err := strconv.ParseFloat(number.Text, 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return 0, false
	}
	return int(value), true
}
