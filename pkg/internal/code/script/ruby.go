package script

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

var rubyRequire = lazy.Regexp(`(?m)^[ \t]*(require_relative|require|load)[ \t(]*["']([^"'\n]+)["']`)

func (t *tracer) ruby(content string, in *scope) {
	if !t.spend(len(content)) {
		return
	}
	for _, match := range rubyRequire().FindAllStringSubmatch(content, -1) {
		name, dirs := match[2], in.dirs
		if match[1] == "require_relative" {
			dirs = t.here(in)
		} else if !strings.HasPrefix(name, ".") {
			continue
		}
		if path.Ext(name) != ".rb" {
			name += ".rb"
		}
		for _, dir := range dirs {
			if file, inside := inRepository(join(dir, name)); inside {
				t.load(file, ruby, in)
			}
		}
	}
}
