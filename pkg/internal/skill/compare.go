package skill

import (
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// maxComparisons bounds declarations times accesses. Declarations past it cover nothing.
const maxComparisons = 1_000_000

// Skill is a skill that has been read, from a folder or from a request.
type Skill struct {
	ID string
	// Folder holds the skill, and File is its SKILL.md or request. A request has no folder.
	Folder, File string

	Declared []Declaration
	Accesses []scan.Access
	// HasCode is false for a skill of instructions alone, and for a request without code.
	HasCode bool
	// Launches are the commands that would start its scripts.
	Launches []string
	// Instructions is the body of SKILL.md. It can show that a declaration is used, and nothing else.
	Instructions string
	// Unread lists the code that could not be read, and Invalid the declarations.
	Unread, Invalid []scan.Defect

	// Requested is the one permission that a request asks for, or nil.
	Requested *permission.Permission
	Context   risk.Context
}

// Add takes in the scan of one piece of the skill's code.
func (s *Skill) Add(result scan.Result) {
	s.HasCode, s.Accesses = true, append(s.Accesses, result.Accesses...)
	if result.Defect != nil {
		s.Unread = append(s.Unread, *result.Defect)
	}
}

// Standing is what the code says of a declaration.
type Standing int

// The standings.
const (
	// Used declarations cover an access, or may cover one whose target is unknown.
	Used Standing = iota
	// Presumed ones cover none, but the instructions or unread code may need them.
	Presumed
	Unused
	TooBroad
)

// Judged is a declaration with its standing.
type Judged struct {
	Declaration
	Standing Standing
	// Narrower is what would do in place of one that is TooBroad. It may be empty.
	Narrower []permission.Permission
}

// Comparison is the outcome of Compare.
type Comparison struct {
	Declared []Judged
	// Undeclared is in the order of the code.
	Undeclared []scan.Access
	// Implied holds the effects of commands that allowed-tools approves by name.
	Implied []permission.Permission
	// Truncated reports that there were too many declarations to compare them all.
	Truncated bool
}

// Compare matches the skill's declarations with its accesses.
func Compare(skill *Skill) Comparison {
	var result Comparison
	covered, implied := make([]bool, len(skill.Accesses)), make([]bool, len(skill.Accesses))
	evidence, seen := instructions{text: skill.Instructions}, map[permission.Permission]bool{}
	for _, declaration := range skill.Declared {
		key := declaration.Permission
		if key.Justification = ""; seen[key] {
			continue
		}
		if seen[key] = true; len(seen)*len(skill.Accesses) > maxComparisons {
			result.Truncated = true
			break
		}
		var uses []scan.Access
		possible := false
		for i, access := range skill.Accesses {
			switch {
			case covers(declaration, access):
				covered[i], uses = true, append(uses, access)
			case approvesCommand(declaration, access):
				implied[i] = true
			case declaration.SameKind(access.Permission) && (!access.Resolved() || access.Reaches(declaration.Permission)):
				possible = true
			}
		}
		result.Declared = append(result.Declared, judge(skill, declaration, uses, possible, &evidence))
	}
	for i, access := range skill.Accesses {
		switch {
		case covered[i] || access.Incidental:
		case implied[i]:
			result.Implied = append(result.Implied, access.Permission)
		default:
			result.Undeclared = append(result.Undeclared, access)
		}
	}
	return result
}

func command(access scan.Access) permission.Permission {
	return permission.Permission{Resource: permission.Process, Level: permission.Execute, Path: access.Command}
}

func covers(declaration Declaration, access scan.Access) bool {
	return declaration.Covers(access.Permission) || access.Resource == permission.Process && access.Command != "" && declaration.Covers(command(access))
}

// approvesCommand reports whether a rule such as Bash(curl *) names the command that makes the access.
func approvesCommand(declaration Declaration, access scan.Access) bool {
	return declaration.Format == AllowedTools && access.Command != "" && !access.Resource.IsSensitive() &&
		!declaration.Unlimited() && declaration.Covers(command(access))
}

func judge(skill *Skill, declaration Declaration, uses []scan.Access, possible bool, evidence *instructions) Judged {
	judged := Judged{Declaration: declaration}
	tool, partial := declaration.Format == AllowedTools, len(skill.Unread) > 0
	open := slices.ContainsFunc(uses, func(use scan.Access) bool { return !use.Resolved() || use.Sweeping() && !use.Incidental })
	switch {
	case open:
	case tool && declaration.Resource == permission.Process && declaration.Unlimited():
		judged.Standing, judged.Narrower = TooBroad, commandRules(skill, uses)
	case len(uses) > 0 && (partial || !tooBroad(declaration, uses)):
	case len(uses) == 0 && possible:
	case partial || evidence.mayNeed(declaration, skill):
		judged.Standing = Presumed
	case len(uses) > 0:
		judged.Standing, judged.Narrower = TooBroad, Minimum(uses)
	default:
		judged.Standing = Unused
	}
	return judged
}

// tooBroad reports whether a declaration has a wildcard, or a reach, that none of its uses has.
func tooBroad(declaration Declaration, uses []scan.Access) bool {
	if declaration.Sweeping() {
		return true
	}
	// In allowed-tools a wildcard is the only way to name a folder, and in a command it stands for arguments.
	return declaration.Format != AllowedTools && declaration.Resource != permission.Process && strings.Contains(declaration.Path, "*") &&
		!slices.ContainsFunc(uses, func(use scan.Access) bool { return strings.Contains(use.Path, "*") })
}

// commandRules returns what to approve instead of every command: the scripts, and the commands in SKILL.md.
func commandRules(skill *Skill, uses []scan.Access) []permission.Permission {
	var rules []permission.Permission
	for _, launch := range skill.Launches {
		rules = append(rules, command(scan.Access{Command: launch + " *"}))
	}
	for _, use := range uses {
		if use.Span.File == skill.File && use.Command != "" {
			rules = append(rules, command(use))
		}
	}
	slices.SortFunc(rules, permission.Compare)
	return slices.Compact(rules)
}

// Minimum returns the fewest permissions that cover the accesses, sorted.
func Minimum(accesses []scan.Access) []permission.Permission {
	needed := []permission.Permission{}
	for _, access := range accesses {
		if !access.Incidental {
			needed = append(needed, access.Permission)
		}
	}
	slices.SortFunc(needed, permission.Compare)
	if needed = slices.Compact(needed); len(needed)*len(needed) > maxComparisons {
		return needed
	}
	all := slices.Clone(needed)
	return slices.DeleteFunc(needed, func(p permission.Permission) bool {
		return slices.ContainsFunc(all, func(other permission.Permission) bool {
			return other.Covers(p) && (!p.Covers(other) || permission.Compare(other, p) < 0)
		})
	})
}

// instructions answers whether the prose of a skill may need a declaration. It
// errs towards yes, since a wrong no is a false alarm.
type instructions struct {
	text  string
	words map[string]bool
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

func (in *instructions) has(word string) bool {
	if in.words == nil {
		in.words = map[string]bool{}
		for _, word := range wordsOf(in.text) {
			in.words[word] = true
		}
	}
	return in.words[word]
}

func (in *instructions) mayNeed(declaration Declaration, skill *Skill) bool {
	tool, target := declaration.Format == AllowedTools, declaration.Path
	if declaration.Resource == permission.Process {
		target, _, _ = strings.Cut(target, " ")
	}
	named := wordsOf(target)
	switch {
	case !skill.HasCode && (declaration.Format != Permissions || skill.Folder == ""):
		return true
	case len(named) > 0 && !strings.Contains(target, "*") && !slices.ContainsFunc(named, func(word string) bool { return !in.has(word) }):
		return true
	case declaration.Resource == permission.Process:
		return launches(declaration, skill)
	case !tool || declaration.Resource.IsSensitive():
		return false
	case declaration.Resource == permission.Network:
		return slices.ContainsFunc(strings.Fields("webfetch fetch download browse web url http https online"), in.has)
	case declaration.Level == permission.Write:
		return slices.ContainsFunc(strings.Fields("write edit create save update modify change fix add generate implement"), in.has)
	}
	return true // every skill has the model read files
}

// launches reports whether a declaration names one of the skill's scripts, or a program that runs one.
func launches(declaration Declaration, skill *Skill) bool {
	program, _, _ := strings.Cut(declaration.Path, " ")
	language, _ := scan.ParseLanguage(program)
	return slices.ContainsFunc(skill.Launches, func(launch string) bool {
		interpreter, script, _ := strings.Cut(launch, " ")
		own, _ := scan.ParseLanguage(interpreter)
		return own == language || strings.Contains(declaration.Path, script[strings.LastIndexByte(script, '/')+1:])
	}) || len(skill.Launches) > 0 && strings.Contains(declaration.Path, permission.SkillFolder)
}
