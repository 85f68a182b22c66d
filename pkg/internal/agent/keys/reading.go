package keys

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Reading adds the items and problems of one file's settings. Version 1 of the manifest knows none of them.
type Reading struct {
	Source agent.Source
	File   *agent.File
	Table  Table
	// Dirs are further folders in which some versions of the client run its commands.
	Dirs []string

	follower *script.Follower
	seen     map[agent.Identity]bool
}

// Walk reads all of a file's settings.
func (r *Reading) Walk(root *document.Node) {
	for _, member := range root.LiveFields() {
		r.Read(Path{member.Key.Text}, member)
	}
}

// Read reads one setting.
func (r *Reading) Read(at Path, member document.Member) { r.read(at, member, Group{}) }

// read takes the group of the key above, which counts where no other names this one.
func (r *Reading) read(at Path, member document.Member, above Group) {
	value := member.Value
	g := r.Table.Classify(at, textOf(value))
	if g.Class == Unknown && r.Table.Named(at...).Class == Unknown {
		g, g.Named = above, false
	}
	isSection := value.Is(document.Object) && (r.Table.goesBelow(at) || g.Class == Grants || g.Class == Guards || g.Class == Runs)
	switch {
	case r.File.Broken, g.Class == Read && !isSection:
	case len(at) == 1 && IsComment(member):
		r.reportTokens(value)
	case isSection:
		if g.Named {
			r.Add(Setting(at, document.Field("", &document.Node{Kind: document.Bool, Text: "true", Span: member.Key.Span}), g))
		}
		for _, inner := range value.LiveFields() {
			r.read(at.With(inner.Key.Text), inner, g)
		}
	case g.Class == Harmless:
		r.reportTokens(value)
	default:
		r.File.ReportSecrets(document.ObjectOf(member))
		r.record(at, member, g)
	}
}

// textOf returns what a group's "when" is held against.
func textOf(value *document.Node) string {
	if value.IsContainer() {
		return value.Canonical()
	}
	return value.Text
}

// IsComment reports whether a member is one of the usual stand-ins for a comment.
func IsComment(member document.Member) bool {
	key := member.Key.Text
	isText := !slices.ContainsFunc(member.Value.Listed(), func(line *document.Node) bool { return line.Kind != document.String })
	return isText && (strings.HasPrefix(key, "//") || strings.HasPrefix(key, "_comment") || key == "$comment" || key == "comment")
}

func (r *Reading) reportTokens(prose *document.Node) {
	prose.EachString(true, func(text *document.Node) {
		if found := secret.FindTokens(text.Text); len(found) > 0 {
			problem := agent.SecretProblem(found[0].Name, text.Span)
			problem.Since = format.V2 // version 1 did not read every file that this does
			if r.File.Former != nil {
				problem.Since = 0
			}
			r.File.Problems = append(r.File.Problems, problem)
		}
	})
}

func (r *Reading) record(at Path, member document.Member, g Group) {
	switch g.Class {
	case Dead:
		r.Report(agent.DeadRule, member.Key.Span, at.String(), g.Effect, g.Fix)
	case Invalid:
		r.Report(agent.Invalid, member.Value.Span, at.String(), g.Effect, cmp.Or(g.Fix, "correct the value"))
	case Hooks:
		r.ReadHooks(member.Value, g.Blocking)
	case Unknown:
		r.Add(Setting(at, member, g))
	case Runs, Loads:
		if !g.Passes(textOf(member.Value)) {
			item := Setting(at, member, g)
			r.follow(&item, member.Value, g)
			r.Add(item)
		}
	default:
		r.recordValues(at, member, g)
	}
}

func (r *Reading) recordValues(at Path, member document.Member, g Group) {
	if g.Class == Limits {
		r.Add(Limit(at.String(), member.Key.Span))
	}
	if !member.Value.Is(document.Array) {
		if !g.Passes(member.Value.Text) {
			r.Add(Setting(at, member, g))
		}
		return
	}
	for _, element := range member.Value.Items {
		item := Setting(at, document.Member{Key: member.Key, Value: element}, g)
		item.Span = element.Span
		r.Add(item)
	}
}

// Setting returns the item for a value of a group.
func Setting(at Path, member document.Member, g Group) agent.Item {
	// The value is masked with the help of its own key, and the keys are masked one by one.
	item := agent.Grant("", document.Field(at[len(at)-1], member.Value), g.Describe())
	item.Key, item.Span, item.Tier = at.String(), agent.SpanOf(member), g.Tier
	item.StricterThan = collect.Map(g.Looser, document.Quote)
	switch g.Class {
	case Guards:
		item.Grants, item.Guards, item.Effect = false, true, cmp.Or(g.Effect, "holds the agent back")
	case Lifts:
		item.Tier, item.Example = tier.Destructive, AnyCommand
	}
	return item
}

// Limit returns the guard that a list is there at all.
func Limit(key string, at finding.Span) agent.Item {
	return agent.Item{Identity: agent.Identity{Kind: agent.Setting, Key: key, Value: "[]"}, Span: at, Guards: true, Effect: "refuses what the list does not name"}
}

// Add records an item once, however often the file repeats it.
func (r *Reading) Add(item agent.Item) {
	if r.seen == nil {
		r.seen = map[agent.Identity]bool{}
	}
	if r.seen[item.Identity] || r.File.Broken {
		return
	}
	r.seen[item.Identity], item.Since = true, format.V2
	if r.File.Items = append(r.File.Items, item); len(r.File.Items) > agent.MaxRules {
		r.File.Reject(&document.Error{Span: item.Span, Message: fmt.Sprintf("the file exceeds the limit of %d settings", agent.MaxRules)}, "")
		r.File.Problems[len(r.File.Problems)-1].Since = format.V2 // version 1 approves the file by its digest
	}
}

// Report adds a problem. effect completes a sentence that starts with the subject.
func (r *Reading) Report(kind agent.ProblemKind, at finding.Span, subject, effect, fix string) {
	const most = 200
	if len(r.File.Problems) < most || kind == agent.Invalid && r.File.Defect() == nil {
		r.File.Problems = append(r.File.Problems, agent.Problem{Kind: kind, Span: at, Subject: subject, Message: subject + " " + effect, Fix: fix, Since: format.V2})
	}
}

// Tracer returns what ties an item to the files that its commands run.
func (r *Reading) Tracer(item *agent.Item) mcp.Tracer {
	if r.follower == nil {
		r.follower = mcp.NewFollower(r.Source, r.File)
		for _, variable := range []string{"CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath"} {
			r.follower.Folders[variable] = r.File.Dir
		}
	}
	return mcp.Tracer{Follower: r.follower, File: r.File, Item: item, Dirs: append([]string{r.File.Dir}, r.Dirs...)}
}

func (r *Reading) follow(item *agent.Item, value *document.Node, g Group) {
	switch {
	case g.Class == Loads:
		value.EachString(false, func(name *document.Node) {
			for _, dir := range append([]string{path.Dir(r.File.Path)}, r.Dirs...) {
				// A file with entries of its own needs no digest.
				if full := path.Join(dir, name.Text); r.Source.Agents.Owner(full) == nil {
					tracer := r.Tracer(item)
					tracer.Dirs = []string{dir}
					tracer.Loads(name.Text)
				}
			}
		})
	case g.Takes == "words":
		r.RunArgs(item, value.Listed())
	default:
		value.EachString(false, func(line *document.Node) { r.RunLine(item, line.Text) })
	}
}

// RunLine rates a command line that an item runs, and watches its scripts.
func (r *Reading) RunLine(item *agent.Item, line string) {
	r.rate(item, line)
	tracer := r.Tracer(item)
	tracer.Line(line, secret.Mask(line))
	tracer.Finish()
}

// RunArgs is RunLine for a program that starts without a shell.
func (r *Reading) RunArgs(item *agent.Item, words []*document.Node) {
	argv := collect.Map(words, func(word *document.Node) string { return word.Text })
	r.rate(item, shell.FromArgs(argv).Text)
	tracer := r.Tracer(item)
	tracer.Args(argv, secret.MaskWords(argv))
	tracer.Finish()
}

func (r *Reading) rate(item *agent.Item, line string) {
	if rated := r.Source.Catalogue.Fixed(line); item.Tier == tier.Unclassified || rated.Tier.Rank() > item.Tier.Rank() {
		item.Rate(rated)
	}
}
