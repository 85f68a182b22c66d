package secret

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func parsed(t *testing.T, text string) *document.Node {
	t.Helper()
	doc, err := document.ParseJSON("", []byte(text), document.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return doc.Root
}

func TestNestedValuesAreMaskedButNotInDigests(t *testing.T) {
	for text, want := range map[string]string{
		`{"DB_PASSWORD":["hunter"]}`:                      `{"DB_PASSWORD":["§"]}`,
		`{"DB_PASSWORD":[123456]}`:                        `{"DB_PASSWORD":["§"]}`,
		`{"DB_PASSWORD":-1234.56}`:                        `{"DB_PASSWORD":"§"}`,
		`{"DB_PASSWORD":{"c3j7n2n4j8c5q6h3g4":true}}`:     `{"DB_PASSWORD":{"§":true}}`,
		`{"API_TOKEN":123456789}`:                         `{"API_TOKEN":"§"}`,
		`{"apiKey":{"type":"plain","value":"abc"}}`:       `{"apiKey":{"type":"plain","value":"§"}}`,
		`{"apiKey":{"a":"hunter2","b":["k3v9x2m8q7w4"]}}`: `{"apiKey":{"a":"§","b":["§"]}}`,
		`{"apiKeys":["k3v9x2m8q7w4"]}`:                    `{"apiKeys":["§"]}`,
		`{"auth":{"a":"c3j7n2n4j8c5q6h3g4"}}`:             `{"auth":{"a":"§"}}`,
		`["--token",["k3v9x2m8q7w4"]]`:                    `["--token",["§"]]`,
	} {
		want = strings.ReplaceAll(want, "§", Placeholder)
		masked := MaskNested(parsed(t, text))
		if got := masked.Canonical(); got != want || len(InTree(masked)) > 0 {
			t.Errorf("%s gives %s", text, got)
		}
		if got := MaskTree(parsed(t, text)).Canonical(); got != text {
			t.Errorf("a digest of %s would hash %s", text, got)
		}
	}
}

func TestOrdinaryNestedValuesStay(t *testing.T) {
	for _, text := range []string{
		`{"secrets": ["API_TOKEN", "K8S_S3_KEY2", "db-password-2"]}`, `{"maxTokens": 4096}`, `{"budget_token": 200000}`,
		`{"credentials": {"mode": "deny", "files": [{"path": "~/.aws", "mode": "deny"}]}}`,
		`{"auth": {"clientId": "0oa1b2c3d4e5f6g7h8i9", "scopes": ["repo"]}}`,
		`{"token": ["gh", "auth", "token"]}`, `{"apiKey": {"env": "KEY2", "store": "keychain"}}`, `{"API_KEY": ["${KEY}"]}`,
		`{"1password": {"command": "op2mcp", "args": ["v2beta1"], "timeout": 60000000, "autoApprove": ["get_item2"]}}`,
		`{"x-token": {"source": {"sha": "a1b2c3d4e5f6a7b8c9d0"}}}`, `{"password": [true, null, {}]}`,
	} {
		if leaks := InTree(parsed(t, text)); len(leaks) > 0 {
			t.Errorf("%s is taken for a secret in %s", leaks[0].Node.Text, text)
		}
	}
}

func TestKnownSecretsAreFoundInAnyShape(t *testing.T) {
	known := KnownIn([]string{"Read(https://u:pw1@host/)", "PGPASSWORD=postgres2 psql", "DB_PASS=admin x", "API_KEY=Ab3dEf5h//Zy9xWv7u"})
	for text, want := range map[string]string{
		"https:/u:pw1@host/pw1": "https:/u:§@host/pw1",
		"xPOSTGRES2x":           "x§x",
		"su admin":              "su admin",
		"ab3def5h/zy9xwv7u":     "§/§",
	} {
		if got := known.Mask(text); got != strings.ReplaceAll(want, "§", Placeholder) {
			t.Errorf("%s gives %s", text, got)
		}
	}
}
