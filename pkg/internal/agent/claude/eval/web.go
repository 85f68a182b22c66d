package eval

import "github.com/permgate/permgate/pkg/internal/agent/claude/rule"

func (e *Evaluator) webFetch(p *part, address string) {
	host := rule.HostOf(address)
	near := e.rules().hosts.matching(reverseLabels(host))
	p.matches = append(p.matches, near.where(func(r *entry) bool { return r.Host.Match(host) })...)
	p.ruling = p.matches.decide(asked(noRule))
}
