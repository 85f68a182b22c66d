package mcp

import (
	"path"
	"slices"
	"strings"
)

// enabledElsewhere reports whether another layer may switch a disabled server back on. OpenCode,
// Codex and Zed merge a server's keys across files, so the disabled definition would then be what runs.
func (r *reading) enabledElsewhere(name string) bool {
	if r.layers == nil {
		r.layers = new(r.otherLayers())
	}
	// The search is by text, so anything that could spell the name counts, and so does too much to search.
	const mostSearched = 64 << 20
	if r.searched += len(*r.layers); r.searched > mostSearched {
		return true
	}
	return slices.ContainsFunc([]string{name, `\u`, `\U`, `\x`, `\/`, "{file:"}, func(text string) bool {
		return *r.layers != "" && strings.Contains(*r.layers, text)
	})
}

// otherLayers returns the text of the client's other files that could enable a server.
func (r *reading) otherLayers() string {
	wanted, key := r.dialect.MergedFiles, r.dialect.MergedKey
	if len(wanted) == 0 {
		return ""
	}
	var layers strings.Builder
	for _, name := range r.source.Files.Paths() {
		if !slices.ContainsFunc(wanted, func(base string) bool { return strings.EqualFold(base, path.Base(name)) }) {
			continue
		}
		data, _ := r.source.Files.Read(name) // one that cannot be read fails by itself
		text := string(data)
		mentions := strings.Count(text, key) + strings.Count(strings.ToLower(text), `\u00`)
		if name == r.file.Path && (!r.dialect.MergesItself || mentions < 2) {
			continue
		}
		if mentions > 0 && (strings.Contains(text, "true") || strings.Contains(text, "{file:") || strings.Contains(text, "{env:")) {
			layers.WriteString(text)
		}
	}
	return layers.String()
}
