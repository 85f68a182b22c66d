package skill

import (
	"cmp"
	"errors"
	"math"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

// Run is what JSON files say of one run of a skill: its policy, and what it did.
type Run struct {
	// Seconds is 0 where it is not known.
	Seconds float64

	skillID string
	// These are nil where no file gave them. The policy is decoded last, as ReadPolicy may replace it.
	request, policy *document.Node
	actions         []sandbox.Action
}

// ReadRequest takes a bare list for a request's actions, and a bare policy for its policy.
func (r *Run) ReadRequest(name string, data []byte) error {
	root, err := parseJSON(name, data)
	if err != nil {
		return err
	}
	r.request = root
	if root.Get("allowed_permissions") != nil || root.Get("skills") != nil {
		r.policy = root
		return nil
	}
	var d decoder
	actions := root
	if !root.Is(document.Array) {
		d.keys(root, "a request", "skill_id", "policy", "actions_taken", "duration_seconds")
		r.skillID, r.Seconds = d.text(root, "skill_id"), d.amount(root, "duration_seconds", 0)
		r.policy, actions = root.Get("policy"), root.Get("actions_taken")
	}
	if actions != nil {
		r.actions = []sandbox.Action{}
	}
	for _, item := range d.expect(actions, "actions_taken", document.Array).Elements() {
		r.actions = append(r.actions, sandbox.Action{Permission: d.permission(item), File: item.Span.File, Line: item.Span.Line})
	}
	return d.err
}

// ReadPolicy replaces the request's policy with one of its own, or with the output of permgate skill sandbox.
func (r *Run) ReadPolicy(name string, data []byte) (err error) {
	r.policy, err = parseJSON(name, data)
	return err
}

// Verifier returns one that has checked the request's actions. skillID replaces the request's,
// and logged says that the calls of a log will follow.
func (r *Run) Verifier(skillID string, logged bool) (*sandbox.Verifier, error) {
	if r.policy == nil {
		return nil, r.lacks("there is no policy: give a request with one, or --policy")
	}
	if r.actions == nil && !logged {
		return nil, r.lacks("there is nothing to check: give a request with actions_taken, or --log")
	}
	var d decoder
	verifier := sandbox.NewVerifier(d.policy(r.policy, cmp.Or(skillID, r.skillID)))
	if d.err != nil {
		return nil, d.err
	}
	for _, action := range r.actions {
		verifier.Add(action)
	}
	return verifier, nil
}

func (r *Run) lacks(message string) error {
	if r.request == nil {
		return errors.New(message)
	}
	return invalid(r.request, "%s", message)
}

func (d *decoder) amount(object *document.Node, key string, otherwise float64) float64 {
	return *cmp.Or(d.number(object, key, math.MaxInt32), &otherwise)
}

func (d *decoder) policy(node *document.Node, skillID string) sandbox.Policy {
	if skills := node.Get("skills"); skills != nil {
		node = d.pick(skills, skillID)
	}
	d.keys(node, "a policy", "skill_id", "allowed_permissions", "denied_permissions",
		"max_network_calls", "max_file_ops", "timeout_seconds", "risk_score", "risk_level", "notes", "version")
	own := cmp.Or(d.text(node, "skill_id"), skillID)
	if skillID != "" && own != skillID {
		d.fail(node.Get("skill_id"), "the policy is for another skill")
	}
	unlimited := math.Inf(1)
	return sandbox.Policy{
		SkillID:         own,
		Allowed:         d.permissions(node, "allowed_permissions"),
		Denied:          d.permissions(node, "denied_permissions"),
		MaxNetworkCalls: d.amount(node, "max_network_calls", unlimited),
		MaxFileOps:      d.amount(node, "max_file_ops", unlimited),
		TimeoutSeconds:  d.amount(node, "timeout_seconds", unlimited),
	}
}

// pick returns the policy of skillID, or else the only one.
func (d *decoder) pick(skills *document.Node, skillID string) *document.Node {
	matches := collect.Where(skills.Elements(), func(policy *document.Node) bool {
		return skillID == "" || policy.Get("skill_id").Str() == skillID
	})
	if len(matches) != 1 {
		d.fail(skills, "%d policies match: name one skill with skill_id or --skill", len(matches))
		return nil
	}
	return matches[0]
}
