package secret

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// holder is a credential's name while the values inside its list or object are judged.
// The further a value is from the name, the more it has to show: a mask also hides a change from the reviewer.
type holder struct {
	name  string
	level strength
	// steps counts the objects, and the lists of several values, between the name and the value.
	steps int
}

// holderOf also takes a plural, such as apiKeys. That counts as a step, since it often lists names: secrets: [API_TOKEN].
func holderOf(name string) holder {
	if level := nameStrength(name); level != unrelated {
		return holder{name: name, level: level}
	}
	if singular := strings.TrimRight(name, "sS"); len(singular) == len(name)-1 {
		return holder{name: name, level: nameStrength(singular), steps: 1}
	}
	return holder{}
}

// descriptive lists the last words of keys that say where a credential is, whose it is or how it is used.
const descriptive = "command args env environment headers cwd url uri endpoint host domain path paths file files source from " +
	"id name names type kind mode provider model models version ref sha scope scopes audience tenant region account user username " +
	"email description header prefix algorithm var variable timeout ttl expires at ms seconds length size limit"

// nested finds what digest scheme v1 passes over below a credential's name: the content of lists and objects, and shorter numbers.
func (w *walker) nested(node *document.Node, under holder) {
	if node == nil || under.level == unrelated {
		return
	}
	further := under
	further.steps++
	for _, item := range node.Items {
		if len(node.Items) == 1 && under.steps == 0 {
			w.nested(item, under)
		} else {
			w.nested(item, further)
		}
	}
	for _, member := range node.Members {
		if under.level >= token && looksRandom(member.Key.Text) {
			w.nested(member.Key, further)
		}
		switch _, last := cutLastWord(member.Key.Text); {
		case strings.EqualFold(member.Key.Text, "value"):
			w.nested(member.Value, under)
		case !wordlist.Has(descriptive, strings.ToLower(last)):
			w.nested(member.Value, further)
		}
	}
	if node.Is(document.String) || node.Is(document.Number) {
		for _, match := range under.find(node) {
			w.nestedLeaks = append(w.nestedLeaks, Leak{Node: node, Match: match, Nested: true})
		}
	}
}

// find returns the secrets in a string or number.
func (h holder) find(node *document.Node) []Match {
	text, level := node.Text, h.level
	if node.Is(document.Number) {
		text = node.Canonical() // as the manifest stores it
	}
	if digits := strings.Replace(strings.TrimPrefix(text, "-"), ".", "", 1); all(digits, isDigit) {
		if len(digits) < h.fewestDigits() {
			return nil
		}
		return []Match{{End: len(node.Text), Name: h.name}}
	}
	if h.steps > 0 {
		level = min(level, guarded)
	}
	if h.steps > 0 && isUpperSnake(text) || h.steps > 1 && alternations(text) < 3 {
		return nil
	}
	return inScalar(node.Text, option{name: h.name, level: level})
}

func (h holder) fewestDigits() int {
	switch {
	case h.level == password && h.steps == 0:
		return 6
	case h.level >= guarded && h.steps <= 1:
		return 8
	}
	return 16
}
