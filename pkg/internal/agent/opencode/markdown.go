package opencode

import (
	"bytes"
	"cmp"

	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

// loadMarkdown returns a file's content, unless its frontmatter names a
// language after the dashes: the client's parser then reads JSON or evaluates JavaScript.
func (r *reading) loadMarkdown() ([]byte, bool) {
	data, ok := r.Source.Load(r.File)
	if namesLanguage(data) {
		r.File.ReviewWhole(digest.Text(string(data)), "has frontmatter in another language than YAML, which may hold rules or run as code")
		return nil, false
	}
	return data, ok
}

func namesLanguage(data []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n"))
	language, fenced := bytes.CutPrefix(bytes.TrimSpace(first), []byte("---"))
	return fenced && len(language) > 0 && language[0] != '-'
}

func (r *reading) readAgentFile() {
	data, ok := r.loadMarkdown()
	if !ok {
		return
	}
	parsed, err := frontmatter.Parse(r.File.Path, data)
	if err != nil {
		r.File.Reject(err, "OpenCode skips the agent")
		return
	}
	if parsed.Document == nil {
		// The client also takes frontmatter that is never closed.
		opens := bytes.HasPrefix(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("---"))
		if opens && (bytes.Contains(data, []byte("permission")) || bytes.Contains(data, []byte("tools"))) {
			r.File.ReviewWhole(digest.Text(string(data)), "has frontmatter without a plain closing line, which may hold rules")
		}
		return
	}
	root := parsed.Document.Root
	r.File.Adopt(parsed.Document)
	r.File.ReportSecrets(root)
	r.Agent = cmp.Or(root.Get("name").Str(), r.Agent, ".md")
	r.RulesAt(cmp.Or(root.Member("permission").Key, root.Member("tools").Key))
	r.addSection(r.Agent, lastmatch.InTurn, r.readAgent(r.Agent, "", root))
}
