// Package rule reads Claude Code's permission rules: what each one matches,
// and why one that looks right does nothing.
package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Kind says what a rule is matched against.
type Kind int

// The kinds.
const (
	// Ignored rules match nothing. They are always Dead.
	Ignored Kind = iota
	// WholeTool rules match every call of the tools that Patterns name.
	WholeTool
	// Command rules match a Bash or PowerShell command with Patterns.
	Command
	// File rules match a path with Path. Their Tool is Read or Edit.
	File
	// Domain rules match a WebFetch host with Host.
	Domain
	// Named rules match the name of a skill or subagent with Patterns.
	Named
	// Parameter rules match a field of the call other than its main input, as
	// Bash(run_in_background:true) does. An agent.Call has no such fields.
	Parameter
)

// Rule is a permission rule as the client reads it in one list.
type Rule struct {
	Text string
	List agent.Verdict
	Kind Kind
	// Tool is the name before the parenthesis, with an old name replaced by
	// today's. It is empty where the text has no such name.
	Tool string
	// Specifier is the text in parentheses, unescaped.
	Specifier string

	// Patterns are alternatives: of tool names, commands, or skill or subagent names.
	Patterns []wildcard.Pattern
	// Exact marks a command rule without a wildcard. It is compared with the
	// command as typed, and approves some commands that no wildcard does.
	Exact bool
	// Prefix marks a command rule that ends in :*, or whose only wildcard is a
	// final " *". Its Patterns are the bare command, then the command with arguments.
	Prefix bool
	// ProjectOnly marks an allow such as Write(*), which unlike the bare name
	// stops at the working directories.
	ProjectOnly bool
	Path        Path
	Host        Host

	// Dead is nil for a rule that does what it appears to.
	Dead *Dead
}

// Dead explains a rule that the client never consults, or that cannot mean what
// it appears to. Unless the rule is Ignored, it still matches what it literally
// says: deny Read(/etc/**) guards the project's own etc folder.
type Dead struct {
	// Reason completes a sentence that starts with the rule.
	Reason string
	// Spellings are the rules that together do what this one appears to, if any do.
	Spellings []string
	// Advice says what to do where there are no Spellings.
	Advice string
	// Quiet marks clutter that misleads nobody: comments, saved shell fragments, retired tools.
	Quiet bool
}

// Fix says what to do about the rule.
func (d *Dead) Fix() string {
	if len(d.Spellings) > 0 {
		return "write " + strings.Join(d.Spellings, " and ")
	}
	return d.Advice
}

// GuardsLiterally reports whether r is an ask or deny rule that looks mistaken, yet stops what it literally says.
func (r *Rule) GuardsLiterally() bool {
	return r.isGuard() && r.Dead != nil && !r.Dead.Quiet && r.Kind != Ignored && r.Kind != WholeTool && !r.Path.Negated
}

// IsNegation reports whether text is an exception such as Read(!x), in whichever list it stands.
func IsNegation(text string) bool {
	return strings.Contains(text, "!") && Parse(text, agent.Allow).Path.Negated
}

// Parse reads text as an entry of the allow, ask or deny list. It accepts any text.
func Parse(text string, list agent.Verdict) Rule {
	r := parse(text, list)
	if r.Dead != nil && len(r.Dead.Spellings) > 0 {
		r.Dead.Spellings = working(r.Dead.Spellings, list, maxRespellings)
	}
	if r.Dead != nil && len(r.Dead.Spellings) == 0 && r.Dead.Advice == "" {
		r.Dead.Advice = "delete it"
	}
	return r
}

// maxRespellings bounds how many mistakes in one rule are mended in turn.
const maxRespellings = 4

// working mends the mistakes that remain in spellings. It returns nil if one cannot be mended.
func working(spellings []string, list agent.Verdict, tries int) []string {
	const most = 32
	var live []string
	for _, spelling := range spellings {
		mended := []string{spelling}
		if dead := parse(spelling, list).Dead; dead != nil {
			if tries == 0 {
				return nil
			}
			mended = working(dead.Spellings, list, tries-1)
		}
		if len(mended) == 0 || len(live)+len(mended) > most {
			return nil
		}
		live = collect.Unique(append(live, mended...))
	}
	return live
}

func parse(text string, list agent.Verdict) Rule {
	r := Rule{Text: text, List: list}
	trimmed := strings.TrimSpace(text)
	switch {
	case isComment(trimmed):
		r.Dead = &Dead{Reason: "is a comment, not a rule", Quiet: true}
		return r
	case trimmed != text:
		r.ignore("is skipped because of the space around it", trimmed)
		return r
	}
	name, rest, scoped := strings.Cut(text, "(")
	if !isToolName(name) {
		r.notARule(name, rest, scoped)
		return r
	}
	r.Tool = cmp.Or(renamedTools[name], name)
	if !scoped {
		r.wholeTool()
		return r
	}
	inner, closed := strings.CutSuffix(rest, ")")
	if !closed || escaped(rest, len(inner)) {
		r.unclosed(rest)
		return r
	}
	r.Specifier = unescape(inner)
	r.scoped()
	if pieces := joinedRules(text); pieces != nil {
		r.suspect("is several rules in one string, which the client reads as one", pieces...)
	}
	return r
}

func (r *Rule) scoped() {
	switch {
	case mcpname.Is(r.Tool):
		r.scopedMCP()
	case r.Specifier == "":
		r.ignore("is skipped because its parentheses are empty")
		r.Dead.Advice = "put a pattern in them, or write " + r.Tool + " for the whole tool"
	case r.Specifier == "*":
		r.wholeTool()
		r.ProjectOnly = r.List == agent.Allow && PathTool(r.Tool) != ""
	case r.parameter():
	case r.Tool == "Bash" || r.Tool == "PowerShell":
		r.command()
	case PathTool(r.Tool) != "":
		r.file()
	case r.Tool == "WebFetch":
		r.domain()
	case r.Tool == "Skill":
		r.skill()
	case r.Tool == "Agent":
		r.Kind, r.Patterns = Named, []wildcard.Pattern{wildcard.Literal(r.Specifier)}
	default:
		r.scopedOther()
	}
}

func (r *Rule) notARule(name, rest string, scoped bool) {
	switch tool, pattern, colon := strings.Cut(r.Text, ":"); {
	case scoped && isToolName(strings.TrimSpace(name)):
		r.ignore("is skipped because of the space before its parenthesis", strings.TrimSpace(name)+"("+rest)
	case colon && mcpname.Is(tool) && pattern == "*":
		r.ignore("names no tool, because :* belongs to command rules", tool)
	case colon && isKnownTool(tool) && pattern == "*":
		r.ignore("names no tool", tool)
	case colon && isKnownTool(tool):
		r.ignore("names no tool, because a pattern goes in parentheses", tool+"("+strings.TrimSpace(pattern)+")")
	case mcpname.Is(name) && !scoped:
		r.ignore("names no tool: the client writes _ for each dot or space in a name", mcpName(name))
	case looksLikeCommand(r.Text):
		r.ignore("is skipped because it names no tool", Spell("Bash", r.Text))
	default:
		r.ignore("is skipped because it is not of the form Tool or Tool(pattern)")
	}
}

func (r *Rule) unclosed(rest string) {
	const reason = "is skipped because it does not end at its closing parenthesis"
	end := strings.LastIndexByte(rest, ')')
	switch {
	case end < 0:
		r.ignore(reason, r.Text+")")
	case rest[end+1:] == "*" || rest[end+1:] == ":*":
		r.ignore(reason, r.Tool+"("+rest[:end]+rest[end+1:]+")")
	case rest[end+1:] == "," || rest[end+1:] == ";":
		r.ignore(reason, r.Tool+"("+rest[:end+1])
	default:
		r.ignore(reason)
		r.Dead.Advice = "end it at the parenthesis"
	}
}

// ignore marks a rule that matches nothing.
func (r *Rule) ignore(reason string, spellings ...string) {
	r.Kind, r.Patterns, r.Exact, r.Prefix = Ignored, nil, false, false
	r.suspect(reason, spellings...)
}

// suspect marks a rule that matches something other than it appears to.
func (r *Rule) suspect(reason string, spellings ...string) {
	r.Dead = &Dead{Reason: reason, Spellings: spellings}
}

// with returns this tool's rule for another specifier.
func (r *Rule) with(specifier string) string { return Spell(r.Tool, specifier) }

func (r *Rule) isGuard() bool { return r.List != agent.Allow }

// Spell returns the rule of tool whose Specifier is specifier.
func Spell(tool, specifier string) string {
	var text strings.Builder
	for i := range len(specifier) {
		if specifier[i] == '\\' && (i+1 == len(specifier) || strings.IndexByte(`\()`, specifier[i+1]) >= 0) {
			text.WriteByte('\\')
		}
		text.WriteByte(specifier[i])
	}
	return tool + "(" + text.String() + ")"
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(text)
}

// escaped reports whether an odd number of backslashes precedes text[at].
func escaped(text string, at int) bool {
	return (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1
}

func isComment(text string) bool {
	starts := []string{"//", "#", "/* ", "--", "==", "_comment", "<!--"}
	return text == "" || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func looksLikeCommand(text string) bool {
	return text[0] >= 'a' && text[0] <= 'z' && !strings.ContainsAny(text, "()")
}

// joinedRules returns the rules of a string such as "Bash(a), Bash(b)", or nil.
func joinedRules(text string) []string {
	if strings.Count(text, "(") < 2 {
		return nil
	}
	rules := collect.Map(Split(text), func(piece Piece) string { return piece.Text })
	namesNoTool := slices.ContainsFunc(rules, func(piece string) bool {
		name, _, _ := strings.Cut(piece, "(")
		return !isKnownTool(name) && !mcpname.Is(name)
	})
	if len(rules) < 2 || namesNoTool {
		return nil
	}
	return rules
}
