package mcpname

import "testing"

func TestParseRule(t *testing.T) {
	for rule, want := range map[string]Name{
		"mcp__db": {"db", Every}, "mcp__db__*": {"db", Every}, "mcp__db__query": {"db", "query"}, "mcp__db__get_*": {"db", "get_*"},
		"mcp__a__b__*": {"a__b", Every}, "mcp__a__b__c": {"a", "b__c"}, "mcp__*": {"*", Every},
		"mcp__": {}, "mcp__db__": {}, "mcp____x": {}, "mcp__db__query(x)": {}, "Bash": {},
	} {
		if got, ok := ParseRule(rule); got != want || ok != (want != Name{}) {
			t.Errorf("%q: got %v, %v", rule, got, ok)
		}
		if got, _ := ParseRule(" " + rule + " "); got != want {
			t.Errorf("%q between spaces: got %v", rule, got)
		}
	}
}

func TestPlain(t *testing.T) {
	if got := Plain("My-srv_2/a.b c@é"); got != "My-srv_2_a_b_c__" {
		t.Error(got)
	}
}
