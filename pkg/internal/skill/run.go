package skill

import (
	"cmp"
	"math"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

// Request is a run to verify.
type Request struct {
	SkillID string
	// Policy is still to be read with DecodePolicy, and is nil if the request has none.
	Policy *document.Node
	// Actions is nil if the request has no list of them.
	Actions []sandbox.Action
	Seconds float64
}

// DecodeRequest reads a request. A bare list is taken for its actions, and a bare policy for its policy.
func DecodeRequest(root *document.Node) (r Request, err error) {
	list := root
	if root.Get("allowed_permissions") != nil || root.Get("skills") != nil {
		return Request{Policy: root}, nil
	}
	if !root.Is(document.Array) {
		if err := Keys(root, "a request", "skill_id", "policy", "actions_taken", "duration_seconds"); err != nil {
			return r, err
		}
		if r.SkillID, err = Text(root, "skill_id"); err != nil {
			return r, err
		}
		seconds, err := Number(root, "duration_seconds", math.MaxInt32)
		if err != nil {
			return r, err
		}
		r.Policy, r.Seconds, list = root.Get("policy"), *cmp.Or(seconds, new(0.0)), root.Get("actions_taken")
	}
	if list == nil {
		return r, nil
	}
	if !list.Is(document.Array) {
		return r, Invalid(list, "actions_taken is %s, not a list", list.Kind)
	}
	r.Actions = []sandbox.Action{}
	for _, item := range list.Items {
		p, err := Decode(item)
		if err != nil {
			return r, err
		}
		r.Actions = append(r.Actions, sandbox.Action{Permission: p, File: item.Span.File, Line: item.Span.Line})
	}
	return r, nil
}

// DecodePolicy reads one policy, or picks that of skillID from the output of permgate skill sandbox.
func DecodePolicy(node *document.Node, skillID string) (p sandbox.Rules, err error) {
	if skills := node.Get("skills"); skills != nil {
		if node, err = pick(skills, skillID); err != nil {
			return p, err
		}
	}
	err = Keys(node, "a policy", "skill_id", "allowed_permissions", "denied_permissions",
		"max_network_calls", "max_file_ops", "timeout_seconds", "risk_score", "risk_level", "notes", "version")
	if err != nil {
		return p, err
	}
	if p.SkillID, err = Text(node, "skill_id"); err != nil {
		return p, err
	}
	if p.SkillID != "" && skillID != "" && p.SkillID != skillID {
		return p, Invalid(node.Get("skill_id"), "the policy is for another skill")
	}
	p.SkillID = cmp.Or(p.SkillID, skillID)
	if p.Allowed, err = DecodeList(node, "allowed_permissions"); err != nil {
		return p, err
	}
	if p.Denied, err = DecodeList(node, "denied_permissions"); err != nil {
		return p, err
	}
	if p.MaxNetworkCalls, err = Number(node, "max_network_calls", math.MaxInt32); err != nil {
		return p, err
	}
	if p.MaxFileOps, err = Number(node, "max_file_ops", math.MaxInt32); err != nil {
		return p, err
	}
	p.TimeoutSeconds, err = Number(node, "timeout_seconds", math.MaxInt32)
	return p, err
}

func pick(skills *document.Node, skillID string) (*document.Node, error) {
	var matches []*document.Node
	for _, policy := range skills.Elements() {
		if skillID == "" || policy.Get("skill_id").Str() == skillID {
			matches = append(matches, policy)
		}
	}
	if len(matches) != 1 {
		return nil, Invalid(skills, "%d policies match: name one skill with skill_id or --skill", len(matches))
	}
	return matches[0], nil
}
