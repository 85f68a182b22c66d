package keys

import (
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

var variableKeys = Embedded("env-files.yml")

// ReadVariables reviews variables that an agent or its commands get. Only those that steer it need approval, unless all do.
func (r *Reading) ReadVariables(under Path, variables *document.Node, all bool) {
	for _, variable := range variables.LiveFields() {
		g := variableKeys().Classify(Path{variable.Key.Text}, variable.Value.Text)
		if g.Class == Harmless || g.Class == Unknown && !all {
			continue
		}
		if g.Class == Unknown {
			g.Effect = "sets a variable for the agent and every command that it runs"
		}
		r.File.ReportSecretsSince(format.V2, document.ObjectOf(variable))
		r.record(under.With(variable.Key.Text), variable, g)
	}
}
