package policy

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// world is a small family of rules, with every call that could tell two of them apart.
type world struct {
	rules []string
	calls []agent.Call
}

// sequences returns each run of one to most of words.
func sequences(separator string, most int, words ...string) []string {
	all := slices.Clone(words)
	for i := 0; strings.Count(all[i], separator) < most-1; i++ {
		for _, word := range words {
			all = append(all, all[i]+separator+word)
		}
	}
	return all
}

func callsOf(tool, start string, inputs ...string) []agent.Call {
	var calls []agent.Call
	for _, input := range inputs {
		calls = append(calls, agent.Call{Tool: tool, Input: start + input})
	}
	return calls
}

var worlds = sync.OnceValue(func() []world {
	files := sequences("/", 3, "a", "b", "ab", "c")
	var commands []agent.Call
	for _, start := range []string{"", "nohup ", "xargs "} {
		commands = append(commands, callsOf("Bash", start, "frob", "frobs")...)
		commands = append(commands, callsOf("Bash", start+"frob ", sequences(" ", 2, "a", "b", "ab", "c")...)...)
	}
	return []world{
		{strings.Split("Bash,Bash(frob),Bash(frob *),Bash(frob:*),Bash(frob*),Bash(frob **),Bash(frob a),Bash(frob a *),Bash(frob a*),"+
			"Bash(frob * b),Bash(frob *b*),Bash(* a),Bash(frob a b),Bash(frob * *),Bash(nohup *),Bash(nohup frob a)", ","), commands},
		{
			strings.Fields("Read Write Edit(**) Edit(a) Edit(/a) Edit(a*) Edit(a/*) Edit(*/b) Edit(a/**/b) Edit(?) Edit([ab]) Edit(b/) Edit(!b) Edit(!a*) Edit(!a/b) " +
				"Read(a) Read(/a/b) Read(*b) Read(!ab) Read(!a) Read(//**/a)"),
			slices.Concat(callsOf("Read", "", files...), callsOf("Write", "", files...)),
		},
		{
			strings.Fields("WebFetch WebFetch(domain:a.b) WebFetch(domain:*.b) WebFetch(domain:*.a.b) WebFetch(domain:a.*) WebFetch(domain:a*.b) " +
				"mcp__a mcp__a__* mcp__a__b mcp__a__b* mcp__* mcp__*__b"),
			slices.Concat(callsOf("WebFetch", "https://", sequences(".", 3, "a", "b", "ab")...),
				[]agent.Call{{Tool: "mcp__a__b"}, {Tool: "mcp__a__bc"}, {Tool: "mcp__a__c"}, {Tool: "mcp__c__b"}, {Tool: "mcp__c__c"}}),
		},
	}
})

func drawWorld(t *rapid.T) world {
	return worlds()[rapid.IntRange(0, len(worlds())-1).Draw(t, "world")]
}

func (w world) draw(t *rapid.T, lists ...agent.Verdict) []agent.Rule {
	var rules []agent.Rule
	for _, list := range lists {
		for _, text := range rapid.SliceOfN(rapid.SampledFrom(w.rules), 0, 3).Draw(t, list.String()) {
			rules = append(rules, rulesOf(sharedFile, list.String()+" "+text)...)
		}
	}
	return rules
}

func (w world) drawAll(t *rapid.T) []agent.Rule { return w.draw(t, agent.Allow, agent.Ask, agent.Deny) }

func policyWith(rules []agent.Rule) *Policy {
	return policyIn(sharedFile, eval.Config{Rules: rules})
}

func clientWith(rules []agent.Rule) *eval.Evaluator {
	return eval.New(eval.Config{Rules: rules}, tier.Builtin())
}

// guardOn returns the list of the guard that decides call, or Allow where none does.
func guardOn(client *eval.Evaluator, call agent.Call) agent.Verdict {
	strictest := agent.Allow
	for _, part := range client.Decide(call).Parts {
		if part.Rule != nil {
			strictest = max(strictest, part.Rule.Verdict)
		}
	}
	return strictest
}

// overrideBehindWrapper reports whether an ask overrides a deny on a call that
// wraps the ask's command. That is a documented limit of the analysis.
func overrideBehindWrapper(call agent.Call, rules ...[]agent.Rule) bool {
	wrapped := strings.HasPrefix(call.Input, "nohup ") || strings.HasPrefix(call.Input, "xargs ")
	return wrapped && slices.ContainsFunc(rules, func(rules []agent.Rule) bool {
		denies := slices.DeleteFunc(slices.Clone(rules), func(r agent.Rule) bool { return r.Verdict != agent.Deny })
		return clientWith(rules).Verdict(call) == agent.Ask && clientWith(denies).Verdict(call) == agent.Deny
	})
}

func TestCoverageAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		text, approved := rapid.SampledFrom(w.rules).Draw(t, "rule"), rapid.SliceOfN(rapid.SampledFrom(w.rules), 1, 4).Draw(t, "approved")
		coverage, err := policyOf("").Coverage([]string{text}, approved)
		if err != nil {
			t.Fatal(err)
		}
		var used []string
		for _, i := range coverage[0] {
			used = append(used, approved[i])
		}
		if slices.Contains(approved, text) && used == nil && !strings.Contains(strings.Join(approved, ""), "!") && text != "mcp__*" && text != "mcp__*__b" {
			t.Fatal("a rule does not cover itself")
		}
		alone, named, all := clientWith(agent.Listed(agent.Allow, text)), clientWith(agent.Listed(agent.Allow, used...)), clientWith(agent.Listed(agent.Allow, approved...))
		for _, call := range w.calls {
			if used != nil && alone.Verdict(call) == agent.Allow && (named.Verdict(call) != agent.Allow || all.Verdict(call) != agent.Allow) {
				t.Fatalf("%s is newly allowed", call.Example())
			}
		}
	})
}

func TestGapsAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		required, live := w.draw(t, agent.Ask, agent.Deny), w.draw(t, agent.Ask, agent.Deny)
		gaps, err := policyWith(live).Gaps(required)
		if err != nil {
			t.Fatal(err)
		}
		was, now := clientWith(required), clientWith(live)
		for _, gap := range gaps {
			list := required[gap.Required].Verdict
			if strings.HasPrefix(gap.Example.Input, "curl ") && required[gap.Required].Text == "WebFetch(domain:*.b)" {
				continue // a host that the sandbox no longer blocks, which no verdict shows
			}
			stopped := guardOn(clientWith(required[gap.Required:gap.Required+1]), gap.Example) >= list
			if !stopped || guardOn(now, gap.Example) >= list || now.Verdict(gap.Example) != gap.Now {
				t.Fatalf("%s does not prove a gap in %s", gap.Example.Example(), required[gap.Required].Text)
			}
		}
		for _, call := range w.calls {
			if len(gaps) == 0 && guardOn(now, call) < guardOn(was, call) && !overrideBehindWrapper(call, live) {
				t.Fatalf("%s is released", call.Example())
			}
		}
	})
}

func TestChangesAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		before := w.drawAll(t)
		after := slices.Concat(before, w.draw(t, rapid.SampledFrom([]agent.Verdict{agent.Allow, agent.Ask, agent.Deny}).Draw(t, "list")))
		after = rapid.Permutation(after).Draw(t, "order")
		after = after[min(len(after), rapid.IntRange(0, 2).Draw(t, "removed")):]
		changes, err := policyWith(after).Changes(policyWith(before))
		if err != nil {
			t.Fatal(err)
		}
		was, now, seen := clientWith(before), clientWith(after), map[bool]bool{}
		for _, c := range changes {
			if seen[c.Wider()] = true; c.Before == c.After || was.Verdict(c.Example) != c.Before || now.Verdict(c.Example) != c.After {
				t.Fatalf("%+v is untrue", c)
			}
		}
		for _, call := range w.calls {
			if was, now := was.Verdict(call), now.Verdict(call); was != now && !seen[now < was] && !overrideBehindWrapper(call, before, after) {
				t.Fatalf("%s went from %s to %s unseen", call.Example(), was, now)
			}
		}
	})
}

func TestBreachesAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		rules, never := w.drawAll(t), rapid.SampledFrom(w.rules).Draw(t, "never")
		if strings.Contains(never, "!") || strings.HasPrefix(never, "Read") {
			never = "Edit(a*)"
		}
		breaches, err := policyWith(rules).Breaches(agent.Demand{Text: never})
		if err != nil {
			t.Fatal(err)
		}
		client, forbidden := clientWith(rules), clientWith(agent.Listed(agent.Deny, never))
		for _, breach := range breaches {
			if client.Verdict(breach.Example) != agent.Allow {
				t.Fatalf("%s does not run", breach.Example.Example())
			}
		}
		for _, call := range w.calls {
			if len(breaches) == 0 && client.Verdict(call) == agent.Allow && forbidden.Verdict(call) == agent.Deny {
				t.Fatalf("%s runs unseen", call.Example())
			}
		}
	})
}

func TestSpareRulesDecideNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		rules := w.drawAll(t)
		for i := range rules {
			rules[i].Span.Line = i
		}
		problems, err := policyWith(rules).Lint()
		if err != nil {
			t.Fatal(err)
		}
		kept := slices.DeleteFunc(slices.Clone(rules), func(r agent.Rule) bool {
			return slices.ContainsFunc(problems, func(p agent.Problem) bool { return p.Span == r.Span && p.Example == "" })
		})
		with, without := clientWith(rules), clientWith(kept)
		for _, call := range w.calls {
			if with.Verdict(call) != without.Verdict(call) && !overrideBehindWrapper(call, rules, kept) {
				t.Fatalf("%s needs one of %+v", call.Example(), problems)
			}
		}
	})
}

func TestRepairIsIdempotentAndNeverWidens(t *testing.T) {
	extras := strings.Split("Write(a),Write(!b),Grep(a*),bash(frob *),Bash(frob * b:*),Read(/etc/**),Bash(git push *),Bash(git reset *),Bash(rm *)", ",")
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.rules = slices.Concat(w.rules, extras)
		data, required := asJSON(t, w.drawAll(t)), w.draw(t, agent.Ask, agent.Deny)
		before, after := settings(t, data), settings(t, repaired(t, data, required).Data)
		for _, call := range w.calls {
			if after.client.Verdict(call) < before.client.Verdict(call) {
				t.Fatalf("%s is looser", call.Example())
			}
		}
		if gaps, err := after.Gaps(required); err != nil || slices.ContainsFunc(gaps, func(g agent.Gap) bool { return g.Exception == nil || g.Exception.Verdict != agent.Ask }) {
			t.Fatalf("%+v, %v", gaps, err)
		}
		assessments, err := after.Assess()
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range assessments {
			if len(a.Deny) > 0 || a.Example.Tool != "" && after.client.Verdict(a.Example) != agent.Allow {
				t.Fatalf("%+v", a)
			}
		}
	})
}
