package scan

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// What a backslash escapes in each context, as shell.Unescape takes it.
const (
	unquoted     = ""
	doubleQuoted = "$`\"\\"
	hereDocument = "$`"
)

// substitutedFile is the file that <(command) stands for.
const substitutedFile = "/dev/fd/63"

// mayBeSeveral reports whether a word may expand to more fields than one, or to none.
func mayBeSeveral(word *syntax.Word) bool {
	isList := func(part syntax.WordPart) bool {
		expansion, is := part.(*syntax.ParamExp)
		return is && (expansion.Index != nil || expansion.Param == nil || expansion.Param.Value == "@")
	}
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return strings.ContainsAny(part.Value, "*?{")
		case *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return slices.ContainsFunc(part.Parts, isList)
		}
		return true
	})
}

// fields expands words into a command's arguments.
func (sh *shellScanner) fields(words []*syntax.Word) []value {
	var fields []value
	for _, word := range words {
		v := sh.word(word)
		switch {
		case len(v) == 1 && v[0].kind == listTerm && sh.spend(len(v[0].items)):
			fields = append(fields, v[0].items...)
		case len(v) > 0 && shell.IsOnly[*syntax.ParamExp](word):
			fields = append(fields, split(v)...)
		default:
			fields = append(fields, v.orUnknown())
		}
	}
	return fields
}

// split cuts an unquoted variable at white space. Its alternatives share their first words, their second, and so on.
func split(v value) []value {
	var fields []value
	for _, t := range v {
		for i, field := range strings.Fields(t.text) {
			i = min(i, maxItems-1)
			if i == len(fields) {
				fields = append(fields, nil)
			}
			fields[i] = fields[i].or(text(field))
		}
	}
	return fields
}

func (sh *shellScanner) word(word *syntax.Word) value {
	if word == nil {
		return text("")
	}
	return sh.parts(word.Parts, unquoted)
}

func (sh *shellScanner) parts(parts []syntax.WordPart, context string) value {
	sh.spend(1)
	if len(parts) == 1 {
		return sh.part(parts[0], context)
	}
	joined := text("")
	for _, part := range parts {
		joined = sh.combine(joined, sh.part(part, context), concatenate)
	}
	return joined
}

func (sh *shellScanner) part(part syntax.WordPart, context string) value {
	switch part := part.(type) {
	case *syntax.Lit:
		literal := shell.Unescape(part.Value, context)
		if context != unquoted || !strings.Contains(literal, ",") || strings.Count(literal, "{") != 1 || !strings.Contains(literal, "}") {
			return text(literal)
		}
		alternatives := expandBraces(literal[:min(len(literal), maxText)])
		return list(collect.Map(alternatives, text)...).elements()
	case *syntax.SglQuoted:
		return text(part.Value)
	case *syntax.DblQuoted:
		return sh.parts(part.Parts, doubleQuoted)
	case *syntax.ParamExp:
		return sh.parameter(part)
	case *syntax.CmdSubst:
		return sh.subshell(part.Stmts)
	case *syntax.ProcSubst:
		sh.subshell(part.Stmts)
		return text(substitutedFile)
	}
	sh.expansions(part)
	return unknown()
}

func (sh *shellScanner) parameter(expansion *syntax.ParamExp) value {
	if expansion.Param == nil {
		return unknown()
	}
	v := sh.variable(expansion)
	if expansion.Index != nil && expansion.Param.Value != "BASH_SOURCE" {
		sh.expansions(expansion.Index)
		if index, isWord := expansion.Index.(*syntax.Word); !isWord || !wordlist.Has("@ *", index.Lit()) {
			v = v.elements()
		}
	}
	switch {
	case expansion.Repl != nil:
		sh.word(expansion.Repl.With)
	case expansion.Length || expansion.Excl || expansion.Slice != nil:
	case expansion.Exp == nil:
		return v
	default:
		operand := sh.word(expansion.Exp.Word)
		switch expansion.Exp.Op {
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			sh.set(sh.scope, expansion.Param.Value, v.or(operand))
			return v.or(operand)
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			return v.or(operand)
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
			return v
		case syntax.RemSmallSuffix:
			if slices.Equal(operand, text("/*")) {
				return v.mapText(dirname)
			}
			if strings.HasPrefix(only(operand), ".") {
				return v.mapText(withoutExtension)
			}
		}
	}
	return unknown()
}

// variable returns a parameter's value. One in capitals that the script has not set comes from the environment.
func (sh *shellScanner) variable(expansion *syntax.ParamExp) value {
	name := expansion.Param.Value
	args := sh.scope.names[parameters].orUnknown()
	position, err := strconv.Atoi(name)
	switch v, set := sh.scope.names[name]; {
	case name == "0" || name == "BASH_SOURCE":
		return text(sh.file)
	case name == "@" || name == "*":
		return args
	case err == nil && args[0].kind == listTerm && position > 0 && position <= len(args[0].items):
		return args[0].items[position-1]
	case err == nil && arePassed(args):
		return text(passed)
	case err == nil && args[0].kind == listTerm && args[0].open:
		return value{args[0]}.elements().or(unknown())
	case err == nil && args[0].kind == listTerm:
		return nil
	case name == "PWD":
		return sh.scope.names[workingFolder]
	case set && sh.counters[name]:
		return unknown()
	case set:
		return v
	case name == strings.ToUpper(name) && name != strings.ToLower(name) && !shellTable().Ambient.has(name):
		sh.site(expansion).variable(permission.Read, name)
	}
	return text(variableValue(name))
}
