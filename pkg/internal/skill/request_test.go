package skill

import (
	"errors"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

const asked = `"requested_permission": {"resource_type": "network", "access_level": "read"}`

var badRequests = map[string]string{
	`[]`:                                   "a request is a list, not an object",
	`[1]`:                                  "a request is a number",
	`{"code_content": ""}`:                 "skill_id is missing",
	`{"skill_id": 1}`:                      "skill_id is a number",
	`{"skill_id": "a"}`:                    "either declared_permissions",
	`{"skill_id": "a", "skill_id": "b"}`:   "a key is repeated",
	`{"skill_id": "a", "code_content": 1}`: "code_content is a number",
	`{"skill_id": "a", "code_content": "", "language": "ruby"}`:                "the language is not one of",
	`{"skill_id": "a", "code_content": "", ` + asked + `}`:                     "either declared_permissions",
	`{"skill_id": "a", "declared_permissions": {}}`:                            "is an object, not a list",
	`{"skill_id": "a", "declared_permissions": [{"resource_type": "memory"}]}`: "access_level is missing",
	`{"skill_id": "a", "requested_permission": null}`:                          "a permission is an object",
	`{"skill_id": "a", ` + asked + `, "context": {"author_trust": 1.5}}`:       "from 0 to 1",
	`{"skill_id": "a", ` + asked + `, "context": {"skill_age_days": "2"}}`:     "0 or more",
	`{"skill_id": "a", ` + asked + `, "context": {"trust": 0}}`:                `no key "trust"`,
}

func TestBadRequests(t *testing.T) {
	for text, want := range badRequests {
		_, err := ReadRequests("r.json", []byte("\n"+text), tier.Builtin())
		if err == nil || !strings.HasPrefix(err.Error(), "r.json:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q on line 2", text, err, want)
		}
	}
}

func FuzzReadRequests(f *testing.F) {
	for text := range badRequests {
		f.Add(text)
	}
	f.Add(`{"skill_id": "a", "declared_permissions": [{"resource_type": "filesystem", "access_level": "write", "resource_path": "../a/*"}], "code_content": "echo > ../a/$1"}`)
	f.Add(`{"skill_id": "a", ` + asked + `}`)
	f.Fuzz(func(t *testing.T, text string) {
		skills, err := ReadRequests("r.json", []byte(text), tier.Builtin())
		if _, located := errors.AsType[*document.Error](err); err != nil && !located {
			t.Fatalf("%v has no place", err)
		}
		for _, skill := range skills {
			report, policy := Audit(skill), Sandbox(skill, true)
			if settings, _ := policy.Runtime(); report.RiskScore != policy.RiskScore || settings.Filesystem.AllowWrite == nil {
				t.Fatalf("the audit %+v and the policy %+v disagree", report, policy)
			}
		}
	})
}
