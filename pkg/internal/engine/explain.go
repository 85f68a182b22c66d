package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Question is a call to explain.
type Question struct {
	// Agent names the client that decides. File, if it is set, names the agent file to judge with instead.
	Agent, File string
	// Tool is empty for the shell.
	Tool, Input string
	// With names further files of settings on the disk: a user's, a local or a managed one.
	With []string
}

// Explanation is a client's verdict on a call.
type Explanation struct {
	agent.Decision
	// Defects describes the invalid files of the configuration.
	Defects []string
}

// Agents returns the names of the agents that can explain a call, the default one first.
func Agents() []string {
	return collect.Map(registry.All().Modelled(), func(d *agent.Descriptor) string { return d.Name })
}

// Explain returns the verdict on a call, part by part.
func Explain(ctx context.Context, target Target, question Question) (Explanation, error) {
	// An agent without files still has its defaults, which its absent main file stands for.
	mainFiles := collect.Map(target.Registry().Modelled(), func(d *agent.Descriptor) string { return d.MainFile })
	return reading(ctx, target, mainFiles, func(r *repo.Repository) (Explanation, error) {
		judge, err := judgeOf(r, question.Agent, question.File)
		if err != nil {
			return Explanation{}, err
		}
		loaded := collect.Where(r.Inventory, func(other *agent.File) bool {
			return other == judge || other.Main && other.Configuration() == judge.Configuration()
		})
		decision, err := decide(r, judge, question, nil)
		return Explanation{Decision: decision, Defects: defects(loaded)}, err
	})
}

// ExplainLoose is Explain for one configuration of any client, with the rules that were typed beside it.
// Of the question it takes only the call.
func ExplainLoose(ctx context.Context, loose agent.Loose, typed pasted.Typed, question Question) (Explanation, error) {
	at := registry.All().Recognise(loose)
	target := Target{Tree: Tree{Texts: map[string]string{at: string(loose.Data)}}, NoManifest: true, Personal: true}
	return reading(ctx, target, nil, func(r *repo.Repository) (Explanation, error) {
		files, err := pasted.Read(r.Agents, loose, r.Catalogue)
		if err != nil {
			return Explanation{}, err
		}
		read := collect.Where(r.Inventory, func(file *agent.File) bool { return file.Path == at })
		if err := agent.FirstBroken(read, loose.Name); err != nil {
			return Explanation{}, err
		}
		rules, err := typed.Rules(files)
		if err != nil {
			return Explanation{}, err
		}
		remarks := defects(read)
		judges := collect.Where(read, func(file *agent.File) bool { return file.Policy != nil })
		switch {
		case len(judges) > 1:
			return Explanation{}, fmt.Errorf("%s starts %d agents, each with verdicts of its own; keep only one in it", loose.Name, len(judges))
		case len(judges) == 0 && len(rules) == 0:
			return Explanation{}, fmt.Errorf("%s holds no rules that decide a call; give the settings that hold them, or add allow and deny rules", loose.Name)
		case len(judges) == 0:
			judges = collect.Where(r.Inventory, func(file *agent.File) bool { return file.Path == manifest.MainFile })
			remarks = append(remarks, "only the added rules were judged, as Claude Code would; what "+loose.Name+" approves by itself was not")
		}
		decision, err := decide(r, judges[0], Question{Tool: question.Tool, Input: question.Input}, rules)
		return Explanation{Decision: decision, Defects: remarks}, err
	})
}

func decide(r *repo.Repository, judge *agent.File, question Question, typed []agent.Rule) (agent.Decision, error) {
	call := agent.Call{Kind: r.Agents.KindOf(judge.Agent, question.Tool), Tool: question.Tool, Input: question.Input}
	if call.Kind.IsFile() && r.Root != "" {
		call.Input = portablePath(call.Input, filepath.Join(r.Root, judge.Dir))
	}
	policy, err := withLayers(r, judge, question.With, typed)
	if err != nil {
		return agent.Decision{}, err
	}
	return policy.Decide(call), nil
}

func withLayers(r *repo.Repository, judge *agent.File, names []string, typed []agent.Rule) (agent.Policy, error) {
	if len(names)+len(typed) == 0 {
		return judge.Policy, nil
	}
	client := r.Agents.Named(judge.Agent)
	if client.WithLayers == nil {
		return nil, fmt.Errorf("permgate does not know how %s layers a developer's own settings and rules; put them in its file", judge.Agent)
	}
	layers := make([]agent.Loose, len(names))
	for i, name := range names {
		var err error
		if layers[i], err = readLoose(name); err != nil {
			return nil, err
		}
	}
	return client.WithLayers(r.Source(), judge, layers, typed)
}

// judgeOf returns the named file, or else the one that an agent started at the root loads last.
func judgeOf(r *repo.Repository, name, only string) (*agent.File, error) {
	only = r.PathOf(only)
	inFile := collect.Where(r.Inventory, func(file *agent.File) bool { return file.Path == only && file.Name != "" && file.Policy != nil })
	if len(inFile) > 1 {
		return nil, fmt.Errorf("%s holds several configurations; give --file one of %s", only, strings.Join(agent.Keys(inFile), ", "))
	}
	var judge *agent.File
	for _, file := range r.Inventory {
		wanted := file.Key() == only || file.Path == only || only == "" && file.Agent == name && file.Main && file.Dir == "."
		if wanted && file.Policy != nil && (judge == nil || !file.Absent) {
			judge = file
		}
	}
	if judge == nil {
		return nil, fmt.Errorf("%s is not an agent file that holds rules; see permgate list", cmp.Or(only, name))
	}
	return judge, nil
}

// portablePath spells a path on this machine as rules see it on any: from the project, or from home.
func portablePath(given, project string) string {
	if !filepath.IsAbs(given) {
		return given
	}
	if inside, ok := repo.Below(project, given); ok {
		return inside
	}
	if home, err := os.UserHomeDir(); err == nil {
		if inside, ok := repo.Below(home, given); ok {
			return path.Join("~", inside)
		}
	}
	return given
}
