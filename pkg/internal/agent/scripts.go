package agent

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Follower returns what traces the commands that run in dir to the files that they execute.
func (s Source) Follower(dir string) *script.Follower {
	inAgentFolder := func(name string) string {
		folder, _ := s.Agents.FolderOf(name)
		return folder.Rest
	}
	return &script.Follower{Files: s.Files, Catalogue: s.Catalogue, Dir: dir, InAgentFolder: inAgentFolder}
}

// Attach returns a function that adds a Follower's answer to item, as in
// file.Attach(&item)(follower.Line(command)).
func (f *File) Attach(item *Item) func(script.Result, error) {
	return func(found script.Result, err error) {
		if err != nil {
			f.Untraceable(item.Span, err)
			return
		}
		item.Scripts = append(item.Scripts, found.Scripts...)
		item.Unfollowed = append(item.Unfollowed, found.Unfollowed...)
		slices.SortFunc(item.Scripts, func(a, b Script) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Since, b.Since)) })
		slices.Sort(item.Unfollowed)
		item.Scripts, item.Unfollowed = slices.CompactFunc(item.Scripts, Script.Same), slices.Compact(item.Unfollowed)
	}
}

// Untraceable fails the file for a command whose scripts are unknown, since no approval could cover them.
func (f *File) Untraceable(span finding.Span, err error) {
	message := "a command cannot be reviewed: " + err.Error()
	if last := len(f.Problems) - 1; last < 0 || f.Problems[last].Message != message {
		f.Problems = append(f.Problems, Problem{Kind: Invalid, Span: span, Subject: f.Path, Message: message, Fix: "make it run fewer or readable files"})
	}
}

// Runs ties an item to the repository files that argv executes in the file's project.
func (s Source) Runs(file *File, item *Item, argv ...string) {
	file.Attach(item)(s.Follower(file.Dir).Args(argv))
}

// Loads ties an item to a module of the repository, which is a file or a folder, and to what that imports.
func (s Source) Loads(file *File, item *Item, module string) {
	follower := s.Follower(".")
	if !s.Files.IsFolder(module) {
		file.Attach(item)(follower.Args([]string{"node", "./" + module}))
		return
	}
	code := collect.Where(s.Files.Under(module), func(name string) bool {
		return IsModule(name) && !strings.Contains(name, "/node_modules/") || strings.HasSuffix(name, module+"/package.json")
	})
	file.Attach(item)(follower.Content(code...))
}

// IsModule reports whether a file holds JavaScript or TypeScript, by its name.
func IsModule(name string) bool {
	return wordlist.Has(".js .ts .mjs .cjs .mts .cts .jsx .tsx", strings.ToLower(name[max(strings.LastIndexByte(name, '.'), 0):]))
}

// ReadProgram sends a file that the client executes to review, with the files that trace
// attaches to its item. The file may be of any size.
func (s Source) ReadProgram(file *File, effect string, trace func(*Item)) {
	if _, err := s.Files.Stat(file.Path); err != nil {
		s.Load(file) // it records why
		return
	}
	sum, err := digest.Content(s.Files, file.Path)
	if err != nil {
		file.Reject(err, "")
		return
	}
	file.ReviewWhole(sum, effect)
	item := &file.Items[len(file.Items)-1]
	trace(item)
	hasOwnEntry := func(other Script) bool {
		return other.Path == file.Path || other.Bystander && path.Dir(other.Path) == path.Dir(file.Path) && s.Agents.Owner(other.Path) != nil
	}
	item.Scripts = slices.DeleteFunc(item.Scripts, hasOwnEntry)
}

// ReadCode is ReadProgram for a module, or for a file that decides which modules load.
func (s Source) ReadCode(file *File, effect string) {
	s.ReadProgram(file, effect, func(item *Item) {
		if IsModule(file.Path) {
			item.Tier = tier.Workspace
			s.Loads(file, item, file.Path)
		}
	})
}
