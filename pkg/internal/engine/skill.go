package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/skill"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// Input is a file from outside the inventory. With Content, Name only names it, and the disk is left alone.
// Otherwise Name is a path on the disk, which starts from the request's Dir if it is relative.
type Input struct {
	Name    string
	Content io.Reader
}

func (in Input) path(dir string) string {
	if filepath.IsAbs(in.Name) {
		return in.Name
	}
	return filepath.Join(dir, in.Name)
}

// Read returns the whole input, with its name for messages.
func (in Input) Read(dir string) (name string, data []byte, err error) {
	if in.Content == nil {
		file, err := snapshot.OpenNamed(in.path(dir))
		if err != nil {
			return "", nil, err
		}
		defer func() { _ = file.Close() }()
		in.Content = file
	}
	name = filepath.ToSlash(in.Name)
	data, err = snapshot.ReadLimited(in.Content, snapshot.MaxFileSize)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", name, err)
	}
	return name, data, nil
}

// SkillsRequest says which skills to read. By default it is all in Target that its manifest does not exclude.
type SkillsRequest struct {
	Target
	// Inputs are read instead: JSON requests, or on the disk a SKILL.md or a folder of skills.
	Inputs []Input
	// AgeDays and Trust, where they are set, replace what a JSON request says of its skill.
	AgeDays, Trust *float64
}

// AuditSkills compares each skill's declarations with its code, and scores the risk.
func AuditSkills(ctx context.Context, request SkillsRequest) ([]skill.Report, error) {
	return eachSkill(ctx, request, skill.Audit)
}

// SandboxSkills returns a policy of least privilege for each skill. See skill.Sandbox for undeclared.
func SandboxSkills(ctx context.Context, request SkillsRequest, undeclared bool) ([]sandbox.Policy, error) {
	return eachSkill(ctx, request, func(loaded *skill.Skill) sandbox.Policy { return skill.Sandbox(loaded, undeclared) })
}

func eachSkill[T any](ctx context.Context, request SkillsRequest, judge func(*skill.Skill) T) ([]T, error) {
	return seal(ctx, func() ([]T, error) {
		skills, err := request.load(ctx)
		if err != nil {
			return nil, err
		}
		results := []T{}
		for _, loaded := range skills {
			loaded.Context.AgeDays = cmp.Or(request.AgeDays, loaded.Context.AgeDays)
			loaded.Context.Trust = cmp.Or(request.Trust, loaded.Context.Trust)
			results = append(results, judge(loaded))
		}
		return results, nil
	})
}

func (q SkillsRequest) load(ctx context.Context) (all []*skill.Skill, failure error) {
	switch {
	case !inRange(q.AgeDays, math.Inf(1)):
		return nil, errors.New("--skill-age-days must be 0 or more")
	case !inRange(q.Trust, 1):
		return nil, errors.New("--author-trust must be from 0 to 1")
	case len(q.Inputs) == 0:
		files, terms, err := repo.OpenTerms(ctx, q.Target)
		if err != nil {
			return nil, err
		}
		defer files.Finish(&failure)
		r := repo.Repository{Checkout: files, Terms: terms}
		return skill.Load(ctx, r.Source(), filepath.Base(r.Root), ".", r.Excludes), nil
	}
	for _, input := range q.Inputs {
		if input.Content == nil && (q.Files != nil || q.Revision != "") {
			return nil, fmt.Errorf("%s: only a work tree has paths on the disk", input.Name)
		}
		skills, err := skillsIn(ctx, input, q.Dir)
		if err != nil {
			return nil, err
		}
		if len(skills) == 0 {
			return nil, fmt.Errorf("%s holds no SKILL.md", input.Name)
		}
		all = append(all, skills...)
	}
	return all, nil
}

// inRange reports whether a number, if there is one, lies between 0 and most. NaN does not.
func inRange(number *float64, most float64) bool {
	return number == nil || *number >= 0 && *number <= most
}

func skillsIn(ctx context.Context, input Input, dir string) ([]*skill.Skill, error) {
	if input.Content == nil {
		switch info, err := os.Stat(input.path(dir)); {
		case err != nil: // reading it gives the reason
		case info.IsDir():
			return skillsUnder(ctx, input.path(dir), input.Name, "")
		case skill.IsManifest(filepath.ToSlash(input.Name)):
			return skillsUnder(ctx, filepath.Dir(input.path(dir)), filepath.Dir(input.Name), filepath.Base(input.Name))
		}
	}
	name, data, err := input.Read(dir)
	if err != nil {
		return nil, err
	}
	return skill.ReadRequests(name, data, tier.Builtin())
}

// skillsUnder reads the skills in dir, which the user knows as shown, or only the one whose SKILL.md is given.
func skillsUnder(ctx context.Context, dir, shown, only string) ([]*skill.Skill, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := snapshot.WorkTree(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	isOther := func(manifest string) bool { return only != "" && manifest != only }
	return skill.Load(ctx, agent.Source{Files: files, Catalogue: tier.Builtin()}, filepath.Base(dir), filepath.ToSlash(shown), isOther), nil
}

// VerifyRequest names one run of a skill. It needs a policy, and actions or logs.
type VerifyRequest struct {
	Dir string
	// Run is a JSON request, and Policy replaces the policy in it. Either may be nil.
	Run, Policy *Input
	// SkillID picks one of several policies.
	SkillID string
	// Logs are tool-use logs, transcripts, or folders of them.
	Logs []Input
}

// VerifySkill checks what a skill did against its sandbox policy.
func VerifySkill(ctx context.Context, request VerifyRequest) (*sandbox.Result, error) {
	return seal(ctx, func() (*sandbox.Result, error) { return request.verify(ctx) })
}

func (q VerifyRequest) verify(ctx context.Context) (*sandbox.Result, error) {
	var run skill.Run
	if err := q.read(q.Run, run.ReadRequest); err != nil {
		return nil, err
	}
	if err := q.read(q.Policy, run.ReadPolicy); err != nil {
		return nil, err
	}
	verifier, err := run.Verifier(q.SkillID, len(q.Logs) > 0)
	if err != nil {
		return nil, err
	}
	reader := usage.Reader{Context: ctx}
	visit := func(call *usage.Call) { verifier.AddCall(call, tier.Builtin()) }
	for _, log := range q.Logs {
		if log.Content != nil {
			err = reader.Read(log.Name, log.Content, visit)
		} else {
			err = reader.ReadPath(log.path(q.Dir), visit)
		}
		if err != nil {
			return nil, err
		}
	}
	result := verifier.Result(run.Seconds)
	result.Skipped = reader.Skipped
	return &result, nil
}

func (q VerifyRequest) read(input *Input, decode func(name string, data []byte) error) error {
	if input == nil {
		return nil
	}
	name, data, err := input.Read(q.Dir)
	if err != nil {
		return err
	}
	return decode(name, data)
}
