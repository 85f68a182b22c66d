package claude

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
	"github.com/permgate/permgate/policies"
)

// class is what a setting does. policies/claude-settings.yml explains each.
type class string

const (
	harmless     class = "harmless"
	grants       class = "grants"
	runsCode     class = "runs"
	guards       class = "guards"
	limits       class = "limits"
	ruleList     class = "rules"
	hookTable    class = "hooks"
	environment  class = "env"
	marketplaces class = "marketplaces"
)

// role is the class of a value, with what to say about it.
type role struct {
	Class  class
	Tier   tier.Tier
	Effect string
}

// key is an entry of policies/claude-settings.yml.
type key struct {
	role                                         `yaml:",inline"`
	Type                                         shape
	Expect                                       *shape
	Requires                                     []string
	When                                         string
	Values                                       []choice
	Holds, Worst                                 string
	Lenient, Nullable, Unordered, Ignored, Local bool
}

// choice is the role of some values of a key.
type choice struct {
	Is   []string
	role `yaml:",inline"`
}

// keyTable parses each entry when it is first needed, since a file uses few of them.
type keyTable struct {
	names   []string
	entries map[string]func() *key
}

var settingKeys = sync.OnceValue(func() keyTable {
	table := keyTable{entries: make(map[string]func() *key, 512)}
	data, _ := policies.Files.ReadFile("claude-settings.yml") // embedded
	for len(data) > 0 {
		length := 0
		for line := range bytes.Lines(data) {
			if length > 0 && line[0] != ' ' {
				break
			}
			length += len(line)
		}
		entry := data[:length]
		data = data[length:]
		if name, body, found := bytes.Cut(entry, []byte(":")); found && entry[0] != '#' {
			table.names = append(table.names, string(name))
			table.entries[string(name)] = sync.OnceValue(func() *key { return decodeKey(body) })
		}
	}
	return table
})

// lookUp returns the entry for a key, or nil.
func lookUp(at keyPath) *key {
	if entry := settingKeys().entries[strings.Join(at, ".")]; entry != nil && !strings.Contains(at[len(at)-1], ".") {
		return entry()
	}
	return nil
}

// meantKey returns the known key that an unknown one is a misspelling of, or is misplaced from, or "".
func meantKey(at keyPath) string {
	plain := strings.NewReplacer("_", "", "-", "")
	parent, written := strings.Join(at[:len(at)-1], "."), strings.ToLower(plain.Replace(at[len(at)-1]))
	switch written {
	case "allowedtools":
		return "permissions.allow"
	case "disallowedtools", "deniedtools", "blockedtools", "denylist":
		return "permissions.deny"
	}
	misplaced := ""
	for _, name := range settingKeys().names {
		dot := strings.LastIndexByte(name, '.')
		known := strings.ToLower(name[dot+1:])
		switch {
		case name[:max(dot, 0)] == parent && nearlyEqual(known, written), strings.EqualFold(name, strings.Join(at, ".")):
			return name
		case known == written && misplaced == "" && !wordlist.Has("enabled disabled type command", known):
			misplaced = name
		}
	}
	return misplaced
}

// nearlyEqual reports whether two words differ in one short stretch at most.
func nearlyEqual(a, b string) bool {
	length := min(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || max(len(a), len(b)) <= min(2, length/4)
}

// roleOf returns what one value or element does, and the values that are looser.
func (k *key) roleOf(value string) (found role, looser []string) {
	if i := slices.IndexFunc(k.Values, func(c choice) bool { return slices.Contains(c.Is, value) }); i >= 0 {
		looser = k.Values[i].Is
		if !k.Unordered {
			looser = collect.Flat(k.Values[i:], func(c choice) []string { return c.Is })
		}
		return k.Values[i].role, collect.Where(looser, func(other string) bool { return other != value })
	}
	if k.Class == "" || k.When != "" && k.When != value {
		return role{Class: harmless}, nil
	}
	return k.role, nil
}

// restricts reports whether the key can be a guard.
func (k *key) restricts() bool {
	return k.Class == guards || k.Class == limits || len(k.Values) > 0 && k.Values[0].Class == guards
}

// decodeKey reads one embedded entry, each of which a test decodes.
func decodeKey(data []byte) (value *key) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&value); err != nil {
		panic(fmt.Sprintf("embedded data is malformed: %v", err))
	}
	return value
}
