package opencode

import (
	"bytes"
	"cmp"

	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

// loadMarkdown returns a file's content, unless its frontmatter names a
// language after the dashes: the client's parser then reads JSON or evaluates JavaScript.
func (r *reading) loadMarkdown() ([]byte, bool) {
	data, ok := r.source.Load(r.file)
	first, _, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n"))
	if language, fenced := bytes.CutPrefix(bytes.TrimSpace(first), []byte("---")); fenced && len(language) > 0 && language[0] != '-' {
		r.file.ReviewWhole(digest.Text(string(data)), "has frontmatter in another language than YAML, which may hold rules or run as code")
		return nil, false
	}
	return data, ok
}

func (r *reading) readAgentFile(name string) {
	r.layer.Agent = name
	data, ok := r.loadMarkdown()
	if !ok {
		return
	}
	parsed, err := frontmatter.Parse(r.file.Path, data)
	if err != nil {
		r.file.Reject(err, "OpenCode skips the agent")
		return
	}
	if parsed.Document == nil {
		// The client also takes frontmatter that is never closed.
		if bytes.HasPrefix(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("---")) && (bytes.Contains(data, []byte("permission")) || bytes.Contains(data, []byte("tools"))) {
			r.file.ReviewWhole(digest.Text(string(data)), "has frontmatter without a plain closing line, which may hold rules")
		}
		return
	}
	root := parsed.Document.Root
	r.file.Adopt(parsed.Document)
	r.file.ReportSecrets(root)
	r.layer.Agent = cmp.Or(root.Get("name").Str(), name, ".md")
	r.layer.Locate(cmp.Or(root.Member("permission").Key, root.Member("tools").Key))
	r.addSection(r.layer.Agent, lastmatch.InTurn, r.readAgent(r.layer.Agent, "", root))
}

func (r *reading) readCommandFile() {
	data, ok := r.loadMarkdown()
	if !ok {
		return
	}
	text := document.NewText(r.file.Path, data)
	for _, line := range inlineCommands(string(data)) {
		r.addInlineCommand("shell", line.text, &document.Node{Span: text.Span(line.start, line.start+len(line.text))})
	}
}
