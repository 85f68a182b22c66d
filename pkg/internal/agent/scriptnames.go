package agent

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// keepSecretsOutOfScripts clears the paths that a file's items watch of secrets, since the manifest stores them.
//
// A secret is easily taken for a script that is not there, as in "node --token X server.js". Such a path
// is left out, which loses nothing: if the file appears, it is a script that no approval lists.
func (s Source) keepSecretsOutOfScripts(file *File) {
	isAbsent := func(script Script) bool { return script.Digest == digest.Absent }
	items := collect.Where([]*Item{file.Former}, func(item *Item) bool { return item != nil })
	for i := range file.Items {
		items = append(items, &file.Items[i])
	}
	var known secret.Known
	if all := collect.Flat(items, func(item *Item) []Script { return item.Scripts }); slices.ContainsFunc(all, isAbsent) {
		known = s.secretsOf(file, slices.DeleteFunc(all, isAbsent))
	}
	isSecret := func(script Script) bool {
		return isAbsent(script) && known.Mask(secret.Mask(script.Path)) != script.Path
	}
	for _, item := range items {
		if len(item.Scripts) > 0 {
			item.Scripts = renameScripts(slices.DeleteFunc(slices.Clone(item.Scripts), isSecret), secret.Mask)
		}
	}
}

// secretsOf collects the secrets in a file and in the scripts that it runs.
func (s Source) secretsOf(file *File, scripts []Script) secret.Known {
	names := append(collect.Map(scripts, func(script Script) string { return script.Path }), file.Path)
	texts := collect.Map(collect.Unique(names), func(name string) string {
		data, _ := s.Files.Read(name) // no path was taken from a file that cannot be read
		return string(data)
	})
	if file.Document == nil {
		return secret.KnownIn(texts)
	}
	return secret.KnownIn(texts, secret.InTree(file.Document.Root())...)
}

// AsRunning returns an entry's scripts under the names that the running ones have.
// They differ where an earlier release stored a path with its secret.
func AsRunning(stored, running []Script) []Script {
	return renameScripts(stored, func(name string) string {
		masked := secret.Mask(name)
		if masked != name && slices.ContainsFunc(running, func(script Script) bool { return script.Path == masked }) {
			return masked
		}
		return name
	})
}

// renameScripts returns scripts under other paths. Those that come to share one get a digest that covers them all.
func renameScripts(scripts []Script, rename func(string) string) []Script {
	renamed := slices.Clone(scripts)
	for i := range renamed {
		renamed[i].Path = rename(renamed[i].Path)
	}
	slices.SortStableFunc(renamed, Script.Compare)
	merged := renamed[:0]
	for _, script := range renamed {
		last := len(merged) - 1
		if last < 0 || merged[last].Path != script.Path {
			merged = append(merged, script)
			continue
		}
		merged[last].Digest = digest.Text(digest.Plain(merged[last].Digest) + "\n" + digest.Plain(script.Digest))
		merged[last].Since = min(merged[last].Since, script.Since)
	}
	return merged
}
