package claude

import (
	"path"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// installScripts are those that a package manager runs without being asked for them by name.
const installScripts = "preinstall install postinstall preprepare prepare postprepare prepublish prepack postpack dependencies"

// readPackage reads a package.json in an agent's folder, where skills tell the agent to install.
func (r *reading) readPackage() {
	root := r.source.LoadJSON(r.file, document.JSONC, "") // Bun accepts comments
	r.follower.Dir = path.Dir(r.file.Path)
	scripts := root.Get("scripts")
	if scripts != nil && !scripts.Is(document.Object) && !isEmpty(scripts) {
		r.add(setting(keyPath{"scripts"}, scripts, "is not an object, so permgate cannot tell what an install runs"))
	}
	for _, entry := range scripts.LiveFields() {
		if wordlist.Has(installScripts, entry.Key.Text) {
			item := setting(keyPath{"scripts", entry.Key.Text}, entry.Value, "runs that command when the package is installed")
			r.runs(&item, entry.Value.Str(), false)
			r.add(item)
			r.file.ReportSecrets(entry.Value)
		}
	}
	for _, at := range []keyPath{{"trustedDependencies"}, {"pnpm", "onlyBuiltDependencies"}} {
		for _, dependency := range root.Get(at...).Listed() {
			r.add(setting(at, dependency, "lets that dependency run its install scripts"))
		}
	}
}
