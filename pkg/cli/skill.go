package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/skill"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

const skillPathHelp = `A PATH is a skill's folder or SKILL.md, a folder of skills, a JSON request, or -
for a request on standard input. The default is every skill in the repository
that the manifest does not exclude.`

func skillCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "skill",
		Short: "Hold what skills declare against what their code does",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("use skill audit, skill sandbox or skill verify")
		},
	}
	command.AddCommand(skillAuditCommand(a), skillSandboxCommand(a), skillVerifyCommand(a))
	return command
}

// skillList is the JSON output of audit and sandbox.
type skillList[T any] struct {
	Version int `json:"version"`
	Skills  []T `json:"skills"`
}

// skillLoader adds the flags that audit and sandbox share, and returns the function that reads their arguments.
func skillLoader(a *app, command *cobra.Command) func(paths []string) ([]*skill.Skill, error) {
	flags := command.Flags()
	age := flags.Float64("skill-age-days", 0, "the skill's age in `days` (default: no effect on the score)")
	trust := flags.Float64("author-trust", 0, "trust in its author, a `number` from 0 to 1 (default: no effect on the score)")
	return func(paths []string) ([]*skill.Skill, error) {
		var given risk.Context
		if flags.Changed("skill-age-days") {
			given.AgeDays = age
		}
		if flags.Changed("author-trust") {
			given.Trust = trust
		}
		switch {
		case *age < 0 || math.IsNaN(*age):
			return nil, errors.New("--skill-age-days must be 0 or more")
		case *trust < 0 || *trust > 1 || math.IsNaN(*trust):
			return nil, errors.New("--author-trust must be from 0 to 1")
		}
		skills, err := a.skills(paths)
		for _, loaded := range skills {
			loaded.Context = given.Over(loaded.Context)
		}
		return skills, err
	}
}

func (a *app) skills(paths []string) ([]*skill.Skill, error) {
	if len(paths) == 0 {
		return a.repositorySkills()
	}
	var all []*skill.Skill
	for _, name := range paths {
		skills, err := a.skillsAt(name)
		if err != nil {
			return nil, err
		}
		if len(skills) == 0 {
			return nil, fmt.Errorf("%s holds no SKILL.md", name)
		}
		all = append(all, skills...)
	}
	return all, nil
}

// repositorySkills reads every skill that the manifest does not exclude.
func (a *app) repositorySkills() ([]*skill.Skill, error) {
	files, terms, err := repo.OpenTerms(a.ctx, a.target(engine.Target{}))
	if err != nil {
		return nil, err
	}
	defer files.Close()
	r := repo.Repository{Checkout: files, Terms: terms}
	return loadSkills(agent.Source{Files: r.Files, Catalogue: r.Catalogue}, r.Root, ".", r.Excludes), nil
}

func (a *app) skillsAt(name string) ([]*skill.Skill, error) {
	place := a.inputPath(name)
	switch info, err := os.Stat(place); {
	case name == "-" || err != nil: // reading it gives the reason
	case info.IsDir():
		return skillsUnder(place, name, "")
	case skill.IsManifest(filepath.ToSlash(name)):
		return skillsUnder(filepath.Dir(place), filepath.Dir(name), filepath.Base(name))
	}
	name, data, err := a.readInput(name)
	if err != nil {
		return nil, err
	}
	return skill.ReadRequests(name, data, tier.Builtin())
}

// skillsUnder reads the skills in dir, which the user knows as shown, or only the one whose SKILL.md is given.
func skillsUnder(dir, shown, only string) ([]*skill.Skill, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := snapshot.WorkTree(context.Background(), dir)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	isOther := func(manifest string) bool { return only != "" && manifest != only }
	return loadSkills(agent.Source{Files: files, Catalogue: tier.Builtin()}, dir, shown, isOther), nil
}

func loadSkills(source agent.Source, dir, shown string, skip func(manifest string) bool) []*skill.Skill {
	var skills []*skill.Skill
	for _, manifest := range slices.DeleteFunc(skill.Find(source.Files), skip) {
		loaded := skill.Load(source, manifest, filepath.ToSlash(shown))
		if loaded.ID == "." || loaded.ID == ".." {
			loaded.ID = filepath.Base(dir)
		}
		skills = append(skills, loaded)
	}
	return skills
}
