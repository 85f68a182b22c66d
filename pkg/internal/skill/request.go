package skill

import (
	"math"

	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// codeName stands for the file of a request's code, whose lines count from its own start.
const codeName = "code_content"

// ReadRequests reads the JSON form in which a skill is submitted without its folder, or a list of them.
func ReadRequests(name string, data []byte, catalogue *tier.Catalogue) ([]*Skill, error) {
	root, err := parseJSON(name, data)
	if err != nil {
		return nil, err
	}
	requests := root.Items
	if len(requests) == 0 {
		requests = []*document.Node{root}
	}
	var d decoder
	var skills []*Skill
	for _, node := range requests {
		skill := d.request(node)
		language := d.language(node)
		if d.err != nil {
			return nil, d.err
		}
		skill.file, skill.catalogue = name, catalogue
		if code := node.Get(codeName); code != nil {
			skill.scan(scan.Code{Text: document.NewText(codeName, []byte(code.Text)), End: len(code.Text), Language: language, Name: codeName})
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func (d *decoder) request(node *document.Node) *Skill {
	d.keys(node, "a request", "skill_id", "declared_permissions", codeName, "language", "requested_permission", "context")
	skill := &Skill{ID: d.text(node, "skill_id"), Context: d.context(optional(node.Get("context")))}
	requested := node.Get("requested_permission")
	whole := node.Get("declared_permissions") != nil || node.Get(codeName) != nil
	switch {
	case skill.ID == "":
		d.fail(node, "skill_id is missing")
	case whole == (requested != nil):
		d.fail(node, "a request holds either declared_permissions with code_content, or one requested_permission")
	case requested != nil:
		skill.requested = new(d.permission(requested))
	}
	for _, p := range d.permissions(node, "declared_permissions") {
		skill.declared = append(skill.declared, declaration{Permission: p})
	}
	return skill
}

// language returns that of a request's code, if it has any.
func (d *decoder) language(request *document.Node) scan.Language {
	code, named := d.text(request, codeName), request.Get("language")
	if request.Get(codeName) == nil {
		return ""
	}
	if named == nil {
		return scan.Detect(code)
	}
	language := scan.LanguageNamed(named.Str())
	if language == "" {
		d.fail(named, "the language is not one of python, javascript, typescript and shell")
	}
	return language
}

func (d *decoder) context(node *document.Node) risk.Context {
	d.keys(node, "context", "skill_age_days", "author_trust", "permission_count")
	return risk.Context{
		AgeDays:     d.number(node, "skill_age_days", math.MaxInt32),
		Trust:       d.number(node, "author_trust", 1),
		Permissions: int(d.amount(node, "permission_count", 0)),
	}
}
