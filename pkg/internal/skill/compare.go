package skill

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// maxComparisons bounds declarations times accesses. Declarations past it cover nothing.
const maxComparisons = 1_000_000

// standing is what the code says of a declaration.
type standing int

const (
	// used declarations cover an access, or may cover one whose target is unknown.
	used standing = iota
	// presumed ones cover none, but the instructions or unread code may need them.
	presumed
	unused
	tooBroad
)

// judged is a declaration with its standing.
type judged struct {
	declaration
	standing standing
	// narrower is what would do in place of one that is too broad. It may be empty.
	narrower []permission.Permission
	// uses are the accesses that it covers.
	uses []scan.Access
}

// comparison holds a skill's declarations against its accesses.
type comparison struct {
	*Skill
	judged []judged
	// undeclared is in the order of the code.
	undeclared []scan.Access
	// implied holds the effects of commands that allowed-tools approves by name.
	implied []permission.Permission
	// justified says for each access whether a declaration with a justification stands for it.
	justified []bool
	// unjudged holds the declarations past the limit on comparisons.
	unjudged []declaration
	// words are those of the instructions, once they are asked for.
	words map[string]bool
}

func compare(skill *Skill) *comparison {
	c := &comparison{Skill: skill, justified: make([]bool, len(skill.accesses))}
	covered, implied := make([]bool, len(c.accesses)), make([]bool, len(c.accesses))
	for _, d := range collect.UniqueBy(c.declared, declaration.withoutReason) {
		if (len(c.judged)+1)*len(c.accesses) > maxComparisons {
			c.unjudged = append(c.unjudged, d)
			continue
		}
		var uses []scan.Access
		possible := false
		for i, access := range c.accesses {
			switch {
			case d.Covers(access.Permission), access.Resource == permission.Process && d.coversCommand(access):
				covered[i], uses = true, append(uses, access)
				c.justified[i] = c.justified[i] || d.isJustified()
			case d.approvesCommand(access):
				implied[i], c.justified[i] = true, true
			case d.SameKind(access.Permission) && (!access.Resolved() || access.Reaches(d.Permission)):
				possible = true
			}
		}
		standing, narrower := c.judge(d, uses, possible)
		c.judged = append(c.judged, judged{d, standing, narrower, uses})
	}
	for i, access := range c.accesses {
		switch {
		case covered[i] || access.Incidental:
		case implied[i]:
			c.implied = append(c.implied, access.Permission)
		default:
			c.undeclared = append(c.undeclared, access)
		}
	}
	return c
}

func (d declaration) withoutReason() permission.Permission {
	return permission.Permission{Resource: d.Resource, Level: d.Level, Path: d.Path}
}

func (d declaration) coversCommand(access scan.Access) bool {
	return access.Command != "" && d.Covers(permission.Running(access.Command))
}

// approvesCommand reports whether a rule such as Bash(curl *) names the command that makes the access.
func (d declaration) approvesCommand(access scan.Access) bool {
	return d.format == allowedTools && !access.Resource.IsSensitive() && !d.Unlimited() && d.coversCommand(access)
}

// judge takes the accesses that d covers, and whether it may cover another.
func (c *comparison) judge(d declaration, uses []scan.Access, possible bool) (_ standing, narrower []permission.Permission) {
	partlyRead := len(c.unread) > 0
	switch {
	case slices.ContainsFunc(uses, d.isOpenEnded):
		return used, nil
	case d.format == allowedTools && d.Resource == permission.Process && d.Unlimited():
		return tooBroad, c.commandRules(uses)
	case len(uses) > 0 && (partlyRead || !d.exceeds(uses)), len(uses) == 0 && possible:
		return used, nil
	case partlyRead || c.instructionsMayNeed(d):
		return presumed, nil
	case len(uses) > 0:
		return tooBroad, minimum(uses)
	}
	return unused, nil
}

// isOpenEnded reports whether nothing narrow in d's format would cover an access.
func (d declaration) isOpenEnded(access scan.Access) bool {
	if access.FromCaller() {
		return d.format != permissionList // only a list can name the caller's path
	}
	return !access.Resolved() || access.Sweeping() && !access.Incidental
}

// exceeds reports whether a declaration has a wildcard, or a reach, that none of its uses has.
func (d declaration) exceeds(uses []scan.Access) bool {
	if d.Sweeping() {
		return true
	}
	// In allowed-tools a wildcard is the only way to name a folder, and in a command it stands for arguments.
	return d.format != allowedTools && d.Resource != permission.Process && strings.Contains(d.Path, "*") &&
		!slices.ContainsFunc(uses, func(use scan.Access) bool { return strings.Contains(use.Path, "*") })
}

// commandRules returns what to approve instead of every command: the scripts, and the commands in SKILL.md.
func (s *Skill) commandRules(uses []scan.Access) []permission.Permission {
	rules := []permission.Permission{}
	for _, script := range s.scripts {
		rules = append(rules, permission.Running(script.language.Interpreter()+" "+permission.SkillFolder+"/"+script.name+" *"))
	}
	for _, use := range uses {
		if use.Span.File == s.file && use.Command != "" {
			rules = append(rules, permission.Running(use.Command))
		}
	}
	slices.SortFunc(rules, permission.Compare)
	return slices.Compact(rules)
}

// minimum returns the fewest permissions that cover the accesses, sorted.
func minimum(accesses []scan.Access) []permission.Permission {
	needed := []permission.Permission{}
	for _, access := range accesses {
		if !access.Incidental {
			needed = append(needed, access.Permission)
		}
	}
	slices.SortFunc(needed, permission.Compare)
	needed = slices.Compact(needed)
	if len(needed)*len(needed) > maxComparisons {
		return needed
	}
	all := slices.Clone(needed)
	return slices.DeleteFunc(needed, func(p permission.Permission) bool {
		return slices.ContainsFunc(all, func(other permission.Permission) bool {
			return other.Covers(p) && (!p.Covers(other) || permission.Compare(other, p) < 0)
		})
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// mentions reports whether the instructions hold a word.
func (c *comparison) mentions(word string) bool {
	if c.words == nil {
		c.words = collect.SetOf(wordsOf(c.instructions))
	}
	return c.words[word]
}

// instructionsMayNeed errs towards yes, since a wrong no is a false alarm.
func (c *comparison) instructionsMayNeed(d declaration) bool {
	target := d.Path
	if d.Resource == permission.Process {
		target, _, _ = strings.Cut(target, " ")
	}
	named := wordsOf(target)
	switch {
	case !c.hasCode && (d.format != permissionList || c.folder == ""):
		return true
	case len(named) > 0 && !strings.Contains(target, "*") && !slices.ContainsFunc(named, func(word string) bool { return !c.mentions(word) }):
		return true
	case d.Resource == permission.Process:
		// It may name one of the skill's scripts, or a program that runs one.
		return slices.ContainsFunc(c.scripts, func(own script) bool {
			return own.language == scan.LanguageNamed(target) || strings.Contains(d.Path, path.Base(own.name)) || strings.Contains(d.Path, permission.SkillFolder)
		})
	case d.format != allowedTools || d.Resource.IsSensitive():
		return false
	case d.Resource == permission.Network:
		return slices.ContainsFunc(strings.Fields("webfetch fetch download browse web url http https online"), c.mentions)
	case d.Level == permission.Write:
		return slices.ContainsFunc(strings.Fields("write edit create save update modify change fix add generate implement"), c.mentions)
	}
	return true // every skill has the model read files
}
