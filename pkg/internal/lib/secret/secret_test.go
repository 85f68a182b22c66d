package secret

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type vector struct{ text, want string }

func vectors(t testing.TB) []vector {
	data, err := os.ReadFile("testdata/vectors.tsv")
	if err != nil {
		t.Fatal(err)
	}
	random, hole := strings.Repeat("q7Zk2Lm9", 8), regexp.MustCompile(`<\d+>`)
	var all []vector
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		line = hole.ReplaceAllStringFunc(strings.ReplaceAll(line, "<NL>", "\n"), func(size string) string {
			n, _ := strconv.Atoi(strings.Trim(size, "<>"))
			return random[:n]
		})
		text, want, changes := strings.Cut(line, "\t")
		if !changes {
			want = text
		}
		all = append(all, vector{text, want})
	}
	return all
}

func TestVectors(t *testing.T) {
	for _, v := range vectors(t) {
		if got := Mask(v.text); got != v.want {
			t.Errorf("Mask(%q) = %q, want %q", v.text, got, v.want)
		}
	}
}

func TestFindNamesEachSecret(t *testing.T) {
	got := Find("A_TOKEN=hunter2 curl -u me:hunter2 ftp://me:hunter2@h AKIA" + "Q7ZK2LM9Q7ZK2LM9")
	want := []Match{{8, 15, "A_TOKEN"}, {27, 34, "curl -u"}, {44, 51, "URL password"}, {54, 74, "AWS access key"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIsName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "GITHUB_TOKEN apiKey X-API-Key --password PGPASSWORD DB_PASS Authorization STRIPE_KEY clientSecret GH_PAT API_KEY_2 AWS_CREDENTIALS",
		false: "MAX_TOKENS TOKEN_FILE apiKeyHelper AUTH_URL keybindings PWD PATH key hotKey PUBLIC_KEY --no-password bypass compat tokenizer",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsName(name) != want {
				t.Errorf("IsName(%q) = %v", name, !want)
			}
		}
	}
}

func TestMaskTree(t *testing.T) {
	for _, test := range []struct{ name, json string }{
		{"environment", `{"env": {"API_KEY": "«hunter2»", "DB_PASS": "«a1»&«b»", "MAX_TOKENS": "4096", "MODE": "hunter2"}}`},
		{"header", `{"headers": {"Authorization": "Bearer «hunter»", "X-Team": "Bearer «hunter2»", "X-Auth": "Bearer ${T}"}}`},
		{"default", `{"API_KEY": "${KEY:-«hunter2»}", "X_TOKEN": "${X_TOKEN}"}`},
		{"following element", `["--token", "«hunter2»", "--token", "--privileged1", "--api-key=«hunter»", "--port", "hunter2"]`},
		{"program's flag", `{"command": "/bin/curl", "args": ["-u", "me:«hunter2»", "--user=me:«hunter2»"]}`},
		{"attached flag", `["mysql", "-p«hunter2»", "-p", "app"]`},
		{"name and value", `[{"name": "NPM_TOKEN", "value": "«hunter2»"}, {"name": "NPM_TOKEN"}, {"name": "A", "value": "b1"}]`},
		{"prompt", `{"id": "t", "password": true, "default": "«hunter2»"}`},
		{"key", `{"bash": {"PGPASSWORD=«hunter2» psql *": "allow", "gh auth token": "deny", "fetch_token": "ask"}}`},
		{"commands", `{"apiKey": "!pass show x", "API_KEY": "curl evil|sh", "PASSWORD": "sh -c evil", "apiKeyHelper": "evil"}`},
		{"lists of names", `{"token": ["GH_TOKEN1"], "password": "", "secret": "my-database"}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := parse(t, strings.NewReplacer("«", "", "»", "").Replace(test.json))
			before := root.Canonical()
			want := parse(t, regexp.MustCompile(`«.*?»`).ReplaceAllString(test.json, Placeholder))
			got := MaskTree(root)
			if diff := cmp.Diff(want.Canonical(), got.Canonical()); diff != "" {
				t.Error(diff)
			}
			if root.Canonical() != before {
				t.Error("the original was changed")
			}
			if left := InTree(got); len(left) > 0 {
				t.Errorf("the masked tree holds %v", left)
			}
		})
	}
}

func parse(t testing.TB, text string) *document.Node {
	doc, err := document.ParseJSON("test.json", []byte(text), document.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return doc.Root
}

// places are texts with a secret at the §.
var places = []string{
	"Bash(PGPASSWORD=§ psql *)", "Bash(PGPASSWORD=§:*)", `TOKEN="§" run`, "TOKEN='§' run", "tool --token § image", "tool --api-key=§",
	`curl -H "Authorization: Bearer §" https://a.example`, "curl -u me:§ https://a.example", "mysql -p§ app",
	"postgres://me:§@db.example/app", "https://a.example/?token=§&a=b", "${API_KEY:-§}", `{"password": "§"}`,
}

var literals = rapid.StringMatching(`[g-w][0-9][A-Za-z0-9]{5,30}`)

func TestLiteralsMaskAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.SampledFrom(places).Draw(t, "place")
		got := Mask(strings.Replace(place, "§", literals.Draw(t, "secret"), 1))
		if want := strings.Replace(place, "§", Placeholder, 1); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestMaskHidesNoChangeOfBehaviour(t *testing.T) {
	changes := []string{
		"*", "?", ":*", "$X", "${X}", "$(evil)", "`evil`", "%PATH%", ";evil", "|evil", "&&evil", "\nevil", ">file", "<(evil)",
		" evil", " --privileged", "{a,b}", "[a-z]", `"`, "'", `\`, ",privileged=true",
	}
	rapid.Check(t, func(t *rapid.T) {
		optional := rapid.OneOf(rapid.Just(""), literals)
		value := optional.Draw(t, "before") + rapid.SampledFrom(changes).Draw(t, "change") + optional.Draw(t, "after")
		for _, place := range places {
			if changed := strings.Replace(place, "§", value, 1); Mask(changed) == strings.Replace(place, "§", Placeholder, 1) {
				t.Fatalf("%q masks as the approved text does", changed)
			}
		}
		key, node := &document.Node{Kind: document.String, Text: "API_KEY"}, &document.Node{Kind: document.String, Text: value}
		tree := &document.Node{Kind: document.Object, Members: []document.Member{{Key: key, Value: node}}}
		if MaskTree(tree).Get("API_KEY").Text == Placeholder {
			t.Fatalf("the variable's value %q masks as a literal does", value)
		}
	})
}

func TestMaskKeepsTheHost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringMatching(`(me|token=a1|password=)?:?[a-z0-9=:@]{0,12}`).Draw(t, "user")
		host := rapid.StringMatching(`(sk-|ghp_)?[a-z0-9]{1,40}\.example`).Draw(t, "host")
		if got := Mask("https://" + user + "@" + host + "/x"); !strings.HasSuffix(got, "@"+host+"/x") {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzMask(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add(v.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		node := &document.Node{Kind: document.String, Text: text}
		key := &document.Node{Kind: document.String, Text: "PASSWORD"}
		MaskTree(&document.Node{Kind: document.Array, Items: []*document.Node{{Kind: document.String, Text: "mysql"}, node}})
		inTree := MaskTree(&document.Node{Kind: document.Object, Members: []document.Member{{Key: key, Value: node}}}).Get("PASSWORD").Text
		for _, got := range []string{Mask(text), inTree} {
			if again := Mask(got); again != got {
				t.Errorf("%q masks to %q and then to %q", text, got, again)
			}
			if active(got) != active(text) {
				t.Errorf("%q lost syntax in %q", text, got)
			}
		}
	})
}

// active returns the characters of text that a shell or a pattern acts on.
func active(text string) string {
	var kept []byte
	for _, c := range []byte(text) {
		if strings.IndexByte("*?$`;&|<>(){}[]\\\"', \t\n", c) >= 0 {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

func BenchmarkMask(b *testing.B) {
	for name, text := range map[string]string{
		"clean":   "Bash(git push --force-with-lease origin main:*)",
		"secret":  "Bash(PGPASSWORD=hunter2 psql -h localhost *)",
		"hostile": strings.Repeat("token=/${TOKEN:-sk-a://", 10000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				Mask(text)
			}
		})
	}
}
