package manifest

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Each demand has a From: the day until which it only warns, or zero.

// IgnoredPath is a path that must stay out of git.
type IgnoredPath struct {
	Text
	From time.Time
}

// Expectation is a call, and the verdict that it must get.
type Expectation struct {
	// Call is spelled as a rule is. Tool is empty for the shell.
	Call        Text
	Tool, Input string
	Verdict     agent.Verdict
	// Agent and File choose the configuration, as they do for explain.
	Agent, File, Reason string
	From                time.Time
}

// Only lists what agents may use. A kind that it lacks is not limited.
type Only struct {
	Globs  map[agent.OriginKind][]string
	Reason string
	From   time.Time
}

// Approvals says what an approval must have.
type Approvals struct {
	// NeedsReason and NeedsExpiry hold for tier 4.
	NeedsReason, NeedsExpiry bool
	// LongestDays is how far ahead any approval may expire, or 0.
	LongestDays int
	From        time.Time
}

// RequiredSetting is a value that each of an agent's configurations must have.
type RequiredSetting struct {
	// Value is canonical JSON.
	Agent, Key, Value, Reason string
	From                      time.Time
}

// Exception excuses some repositories from a policy's findings on one subject.
type Exception struct {
	// Repository is OWNER/NAME, or a glob.
	Repository string `json:"repository"`
	Subject    string `json:"subject"`
	Check      string `json:"check,omitempty"`
	Reason     string `json:"reason"`
	// Expires is its last day in UTC, as YYYY-MM-DD.
	Expires string `json:"expires"`
}

// Concerns reports whether the exception is for a repository.
func (e Exception) Concerns(repository string) bool {
	matched, _ := path.Match(strings.ToLower(e.Repository), strings.ToLower(repository)) // the parser has checked the glob
	return matched
}

// IsOver reports whether the exception's last day has ended.
func (e Exception) IsOver(now time.Time) bool { return now.UTC().Format(time.DateOnly) > e.Expires }

// date reads a key's value, and returns zero without one.
func (d *decoder) date(holder *document.Node, key string) time.Time {
	node := holder.Get(key)
	if node == nil {
		return time.Time{}
	}
	day, err := ParseDate(node.Text)
	if err != nil {
		d.fail(node, "%v", err)
	}
	return day
}

func (d *decoder) expectation(node *document.Node) Expectation {
	call := node.Get("call")
	expected := Expectation{
		Call: Text{plainSpaces(call.Text), call.Span}, Agent: node.Get("agent").Str(), Reason: node.Get("reason").Str(), From: d.date(node, "from"),
	}
	_ = expected.Verdict.UnmarshalText([]byte(node.Get("verdict").Text)) // the schema has checked it
	if file := node.Get("file"); file != nil {
		expected.File = d.path(file)
	}
	tool, rest, hasInput := strings.Cut(expected.Call.Value, "(")
	input, isClosed := strings.CutSuffix(rest, ")")
	if hasInput != isClosed || tool == "" || strings.ContainsAny(tool, " *") || tool == "Bash" && input == "" {
		d.fail(call, "%q is not a call; write it as Bash(git status), Read(.env) or mcp__server__tool", call.Text)
	}
	if expected.Input = input; tool != "Bash" {
		expected.Tool = tool
	}
	return expected
}

func (d *decoder) only(node *document.Node) Only {
	only := Only{Globs: map[agent.OriginKind][]string{}, Reason: node.Get("reason").Str(), From: d.date(node, "from")}
	for _, kind := range agent.OriginKinds {
		if list := node.Get(string(kind)); list != nil {
			only.Globs[kind] = collect.Map(list.Items, d.glob)
		}
	}
	for _, glob := range node.Get(string(agent.Hosts)).Elements() {
		if strings.Contains(glob.Text, "/") {
			d.fail(glob, "%q is not a host; did you mean %q?", glob.Text, agent.HostOf(glob.Text))
		}
	}
	return only
}

func (d *decoder) glob(node *document.Node) string {
	if !doublestar.ValidatePattern(node.Text) {
		d.fail(node, "%q is not a valid glob; did you mean %q?", node.Text, strings.NewReplacer("[", "", "]", "", "{", "", "}", "", `\`, "").Replace(node.Text))
	}
	return node.Text
}

func (d *decoder) approvals(node *document.Node) Approvals {
	needed := collect.Map(node.Get("tier4").Elements(), (*document.Node).Str)
	approvals := Approvals{NeedsReason: slices.Contains(needed, "reason"), NeedsExpiry: slices.Contains(needed, "expires"), From: d.date(node, "from")}
	if longest := node.Get("longest"); longest != nil {
		number, inDays := strings.CutSuffix(longest.Text, "d")
		if approvals.LongestDays, _ = strconv.Atoi(number); !inDays || approvals.LongestDays < 1 || approvals.LongestDays > 100_000 {
			d.fail(longest, "%q is not a number of days; write it as 180d", longest.Text)
		}
	}
	return approvals
}

// policy reads the keys that a manifest lacks, or has in another sense.
func (d *decoder) policy(m *Manifest) {
	root := m.Document.Root
	m.Entries = collect.Where(m.Entries, func(entry *Entry) bool { return entry.Section != Settings })
	for _, guard := range m.Entries {
		guard.Demand = new(notation.Demand(guard.Rule, guard.Span))
		guard.Demand.From = d.date(root.Get(string(guard.Section)).Items[guard.index], "from")
	}
	m.Settings = collect.Map(root.Get("settings").Elements(), func(node *document.Node) RequiredSetting {
		return RequiredSetting{
			Agent: cmp.Or(node.Get("agent").Str(), "claude"), Key: node.Get("key").Text, Value: node.Get("value").Canonical(),
			Reason: node.Get("reason").Str(), From: d.date(node, "from"),
		}
	})
	m.Exceptions = collect.Map(root.Get("exceptions").Elements(), d.exception)
}

func (d *decoder) exception(node *document.Node) Exception {
	repository := node.Get("repository")
	if !strings.Contains(d.glob(repository), "/") {
		d.fail(repository, "%q is not a repository; write it as OWNER/NAME", repository.Text)
	}
	if check := node.Get("check"); check != nil && !slices.Contains(checkNames(), check.Text) {
		d.fail(check, "there is no check %q; did you mean %q?", check.Text, cmp.Or(nearest(check.Text, checkNames()), "never-allowed"))
	}
	return Exception{
		Repository: repository.Text, Subject: node.Get("subject").Text, Check: node.Get("check").Str(),
		Reason: node.Get("reason").Text, Expires: d.date(node, "expires").Format(time.DateOnly),
	}
}
