package scan

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

func TestLibrariesAreConsistent(t *testing.T) {
	for _, language := range []Language{Python, JavaScript} {
		known, listed := libraryOf(language), map[string]bool{}
		in := &interpreter{scanner: &scanner{budget: baseBudget}, language: language, library: known}
		for _, e := range slices.Concat(known.Calls, known.Properties) {
			for pattern := range strings.FieldsSeq(e.Names) {
				for _, name := range expandBraces(pattern) {
					if listed[name] || known.canonical(name) != name {
						t.Errorf("%s: %s is listed twice, or hidden by an alias", language, name)
					}
					listed[name] = true
				}
			}
			e.Type = ""
			args := arguments{positional: []value{text("a"), text("b")}, self: "c"}
			if e.Returns != "" && in.result(&e, args, &syntax.Node{}) == nil {
				t.Errorf("%s: %s returns %q, which computes nothing", language, e.Names, e.Returns)
			}
		}
	}
}

func TestProgramsAreConsistent(t *testing.T) {
	roles := []role{
		roleText, roleRead, roleWrite, roleDelete, roleEdit, roleMove, roleList, roleConnect, roleVariable,
		roleData, roleGuess, roleCode, roleScript, roleScriptFile, roleTarget, rolePair, rolePairFile,
	}
	for i, p := range shellTable().Programs {
		used := slices.AppendSeq(slices.Collect(maps.Keys(p.Options)), maps.Keys(p.Touches))
		for _, operand := range p.Operands {
			used = append(used, role(operand))
		}
		for _, r := range used {
			if !slices.Contains(roles, r) {
				t.Errorf("%s: no role is called %q", p.Names, r)
			}
		}
		options := slices.Concat(slices.Collect(maps.Values(p.Options))...)
		if slices.Sort(options); len(slices.Compact(slices.Clone(options))) != len(options) {
			t.Errorf("%s: an option has two roles", p.Names)
		}
		for _, name := range p.Names {
			if shellTable().byName[name] != &shellTable().Programs[i] {
				t.Errorf("%s is listed twice", name)
			}
		}
	}
}
