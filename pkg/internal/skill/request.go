package skill

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// codeName stands for the file of a request's code, whose lines count from its own start.
const codeName = "code_content"

// Invalid returns an error placed at node.
func Invalid(node *document.Node, format string, args ...any) error {
	return &document.Error{Span: node.Span, Message: fmt.Sprintf(format, args...)}
}

// Parse reads JSON, and refuses a repeated key, which two readers might settle differently.
func Parse(name string, data []byte) (*document.Node, error) {
	doc, err := document.ParseJSON(name, data, document.JSON)
	if err != nil {
		return nil, err
	}
	if len(doc.Repeated) > 0 {
		return nil, Invalid(doc.Repeated[0], "a key is repeated")
	}
	return doc.Root, nil
}

// Keys requires node to be an object with no other keys, so that a misspelt one is not taken for an empty one.
func Keys(node *document.Node, what string, known ...string) error {
	if !node.Is(document.Object) {
		return Invalid(node, "%s is %s, not an object", what, node.Kind)
	}
	for _, member := range node.Members {
		if !slices.Contains(known, member.Key.Text) {
			return Invalid(member.Key, "%s has no key %.40q: use %s", what, secret.Mask(member.Key.Text), strings.Join(known, ", "))
		}
	}
	return nil
}

// Number returns the number under key, from 0 to most, or nil if there is none.
func Number(object *document.Node, key string, most float64) (*float64, error) {
	node := object.Get(key)
	if node == nil || node.Is(document.Null) {
		return nil, nil
	}
	number, err := strconv.ParseFloat(node.Text, 64)
	switch {
	case node.Is(document.Number) && err == nil && number >= 0 && number <= most:
		return &number, nil
	case most > 1:
		return nil, Invalid(node, "%s must be a number, 0 or more", key)
	}
	return nil, Invalid(node, "%s must be a number from 0 to %g", key, most)
}

// Text returns the string under key, or "" if there is none.
func Text(object *document.Node, key string) (string, error) {
	node := object.Get(key)
	if node != nil && !node.Is(document.String) {
		return "", Invalid(node, "%s is %s, not a string", key, node.Kind)
	}
	return node.Str(), nil
}

// ReadRequests returns the skills of one request, or of a list of them.
func ReadRequests(name string, data []byte, catalogue *tier.Catalogue) ([]*Skill, error) {
	root, err := Parse(name, data)
	if err != nil {
		return nil, err
	}
	requests := root.Items
	if len(requests) == 0 {
		requests = []*document.Node{root}
	}
	var skills []*Skill
	for _, node := range requests {
		skill := &Skill{File: name}
		if err := decode(node, skill, catalogue); err != nil {
			return nil, err
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func decode(node *document.Node, skill *Skill, catalogue *tier.Catalogue) (err error) {
	if err := Keys(node, "a request", "skill_id", "declared_permissions", codeName, "language", "requested_permission", "context"); err != nil {
		return err
	}
	if skill.ID, err = Text(node, "skill_id"); err != nil {
		return err
	}
	if skill.Context, err = context(node.Get("context")); err != nil {
		return err
	}
	requested, whole := node.Get("requested_permission"), node.Get("declared_permissions") != nil || node.Get(codeName) != nil
	switch {
	case skill.ID == "":
		return Invalid(node, "skill_id is missing")
	case whole == (requested != nil):
		return Invalid(node, "a request holds either declared_permissions with code_content, or one requested_permission")
	case whole:
		return decodeSkill(node, skill, catalogue)
	}
	p, err := Decode(requested)
	skill.Requested = &p
	return err
}

func decodeSkill(node *document.Node, skill *Skill, catalogue *tier.Catalogue) error {
	declared, err := DecodeList(node, "declared_permissions")
	if err != nil {
		return err
	}
	for _, p := range declared {
		skill.Declared = append(skill.Declared, Declaration{Permission: p})
	}
	code, err := Text(node, codeName)
	if err != nil || node.Get(codeName) == nil {
		return err
	}
	var language scan.Language
	if named := node.Get("language"); named == nil {
		language = scan.Detect(code)
	} else if language, err = scan.ParseLanguage(named.Str()); err != nil {
		return Invalid(named, "%v", err)
	}
	skill.Add(scan.Scan(scan.Code{Text: document.NewText(codeName, []byte(code)), End: len(code), Language: language, Name: codeName}, catalogue))
	return nil
}

func context(node *document.Node) (c risk.Context, err error) {
	if node == nil || node.Is(document.Null) {
		return c, nil
	}
	if err := Keys(node, "context", "skill_age_days", "author_trust", "permission_count"); err != nil {
		return c, err
	}
	if c.AgeDays, err = Number(node, "skill_age_days", math.MaxInt32); err != nil {
		return c, err
	}
	if c.Trust, err = Number(node, "author_trust", 1); err != nil {
		return c, err
	}
	count, err := Number(node, "permission_count", math.MaxInt32)
	if count != nil {
		c.Permissions = int(*count)
	}
	return c, err
}
