package opencode

import (
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// mayNamePlugins matches text that holds the key "plugin", or could spell it otherwise.
var mayNamePlugins = lazy.Regexp(`"plugin"|\{env:|\{file:|\\u00[67]`)

// readInterface reads tui.json, in which only plugins matter.
func (r *reading) readInterface() {
	if r.Role == projectInterface {
		// Other programs have a file of this name too.
		if data, err := r.Source.Files.Read(r.File.Path); err == nil && !mayNamePlugins().Match(data) {
			return
		}
	}
	root := r.loadJSON()
	if root.Get("plugin") != nil {
		r.readPlugins(root.Member("plugin"))
	}
	// The client lifts the keys of "tui" to the top.
	if nested := root.Get("tui"); nested.Get("plugin") != nil {
		first := len(r.File.Items)
		r.readPlugins(nested.Member("plugin"))
		for i := first; i < len(r.File.Items); i++ {
			r.File.Items[i].Since = format.V2
		}
	}
	r.readReferringKeys("", root)
	r.File.ReportSecretsSince(format.V2, root)
}
