// Package service offers the engine as a page, a JSON API and an MCP server.
//
// All three call the operations of this file, and an operation returns what its command prints as JSON.
// Each works on the text of its request alone. Only the check tool, which HTTP does not offer, opens a repository.
package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/output/graph"
	"github.com/permgate/permgate/pkg/internal/output/report"
	"github.com/permgate/permgate/pkg/internal/skill"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

// operation is one question that the service answers.
type operation struct {
	// route is its path in the API, and tool its name in MCP. Either may be empty.
	route, tool, summary string
	request, response    *jsonschema.Schema
	answer               func(ctx context.Context, body []byte) ([]byte, error)
}

const graphRoute = "/api/v1/calculate"

func operations() []operation {
	return []operation{
		returningJSON(graphRoute, "agent_permission_graph", "Show what a configuration lets its agent reach (MCP servers, commands, files, hosts and secrets), with the risks.", calculate),
		returningJSON("/api/v1/explain", "explain", "Give the client's verdict on a call (allow, ask or deny) under a configuration, with the rule that decides it.", explain),
		returningJSON("/api/v1/diff", "diff", "Say what a new version of a configuration newly allows and newly stops, each with an example.", compare),
		returningJSON("/api/v1/skills/analyze", "audit_skill", "Compare what a skill declares with what its code does, and score the risk.", auditSkill[skillRequest]),
		returningJSON("/api/v1/skills/check", "", "Allow or refuse one permission of a skill, by its risk.", auditSkill[permissionRequest]),
		returningJSON("/api/v1/skills/sandbox", "", "Write a policy that allows a skill only what it declares and needs.", sandboxSkill),
		returningJSON("/api/v1/skills/verify", "", "Check what a skill did against its policy.", verifySkill),
	}
}

// call is a request, both decoded and as it was sent.
type call[Request any] struct {
	request Request
	body    []byte
}

func (c call[Request]) input() engine.Input {
	return engine.Input{Name: requestName, Content: bytes.NewReader(c.body)}
}

// taking returns an operation that decodes its request, and has write answer it.
func taking[Request any](write func(context.Context, call[Request], io.Writer) error) operation {
	schema := requestSchema[Request]()
	return operation{request: schema, answer: func(ctx context.Context, body []byte) ([]byte, error) {
		request, err := decode[Request](body, schema)
		if err != nil {
			return nil, err
		}
		var answer bytes.Buffer
		err = write(ctx, call[Request]{request, body}, &answer)
		return answer.Bytes(), err
	}}
}

func returningJSON[Request, Response any](route, tool, summary string, run func(context.Context, call[Request]) (Response, error)) operation {
	o := taking(func(ctx context.Context, c call[Request], w io.Writer) error {
		response, err := run(ctx, c)
		if err != nil {
			return err
		}
		return escape.WriteJSON(w, response)
	})
	o.route, o.tool, o.summary, o.response = route, tool, summary, schemaOf[Response]()
	return o
}

func graphOf(ctx context.Context, request graphRequest) (*graph.Graph, error) {
	survey := engine.SurveyRequest{Loose: new(request.file()), Typed: request.typed()}
	survey.Roots = collect.Unique(filled(request.Roots))
	surveyed, err := engine.Reach(ctx, survey)
	if err != nil {
		return nil, err
	}
	return graph.Build(surveyed), nil
}

func calculate(ctx context.Context, c call[graphRequest]) (graph.Data, error) {
	g, err := graphOf(ctx, c.request)
	if err != nil {
		return graph.Data{}, err
	}
	return g.Data(), nil
}

// draw is calculate for the page.
func draw(ctx context.Context, c call[graphRequest], w io.Writer) error {
	g, err := graphOf(ctx, c.request)
	if err == nil {
		g.WriteDrawing(w, 2)
	}
	return err
}

func explain(ctx context.Context, c call[explainRequest]) (report.Decision, error) {
	question := engine.Question{Tool: strings.TrimSpace(c.request.Tool), Input: c.request.Command}
	if question.Tool == "" && strings.TrimSpace(question.Input) == "" {
		return report.Decision{}, errors.New("the command is empty; give one, such as git push")
	}
	if isTooLong(question.Input, len(c.body)) {
		return report.Decision{}, errors.New("the command exceeds the limit for a configuration of this size; give fewer commands at once")
	}
	explained, err := engine.ExplainLoose(ctx, c.request.file(), c.request.typed(), question)
	return report.DecisionOf(explained), err
}

// isTooLong bounds an explanation, which may quote all of a request's rules for each command of a line.
func isTooLong(line string, requestSize int) bool {
	const longest, mostQuoted = 16 << 10, 2 << 20
	commands := 1
	for _, separator := range ";&|(`\n" {
		commands += strings.Count(line, string(separator))
	}
	return len(line) > longest || commands*requestSize > mostQuoted
}

func compare(ctx context.Context, c call[diffRequest]) (report.Changes, error) {
	before, after := c.request.files()
	difference, err := engine.DiffLoose(ctx, before, after)
	for i := range difference.Changes {
		difference.Changes[i].File = cmp.Or(secret.Mask(c.request.slashed()), after.Name)
	}
	return report.ChangesOf(difference.Changes), err
}

func auditSkill[Request any](ctx context.Context, c call[Request]) (skill.Report, error) {
	return only(engine.AuditSkills(ctx, engine.SkillsRequest{Inputs: []engine.Input{c.input()}}))
}

func sandboxSkill(ctx context.Context, c call[skillRequest]) (sandbox.Policy, error) {
	return only(engine.SandboxSkills(ctx, engine.SkillsRequest{Inputs: []engine.Input{c.input()}}, false))
}

// only returns the result for a request that is one object, and so one skill.
func only[T any](results []T, err error) (none T, _ error) {
	if err != nil {
		return none, err
	}
	return results[0], nil
}

func verifySkill(ctx context.Context, c call[verifyRequest]) (report.Verification, error) {
	result, err := engine.VerifySkill(ctx, engine.VerifyRequest{Run: new(c.input())})
	return report.VerificationOf(result), err
}

// checkOperation runs the gate on a repository.
func checkOperation(target engine.Target) operation {
	o := taking(func(ctx context.Context, c call[checkRequest], w io.Writer) (err error) {
		request := engine.CheckRequest{Target: target, FailOn: finding.Error}
		var result *engine.Result
		if len(c.request.Files) == 0 {
			result, err = engine.Check(ctx, request)
		} else {
			result, err = engine.CheckProposal(ctx, request, c.request.Files)
		}
		if err != nil {
			return err
		}
		return report.JSON(w, result)
	})
	o.tool = "check"
	o.summary = "Hold this repository's agent files against its reviewed manifest, as they are or as they would be after a proposed edit. " +
		"Call it before you change an agent's settings. A finding that needs approval is for a person to decide: report it, and do not approve it yourself."
	return o
}
