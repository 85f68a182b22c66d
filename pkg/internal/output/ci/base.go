// Package ci holds what permgate knows of a GitHub Actions runner: the event's
// base commit, the step summary and the outputs.
package ci

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/git"
)

// ErrNoBase means that the event is not a change, such as a scheduled run.
var ErrNoBase = errors.New("the event has no base commit")

// event is the part of a webhook payload that names commits.
type event struct {
	PullRequest *struct{ Base, Head struct{ SHA string } } `json:"pull_request"`
	MergeGroup  *struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Before string `json:"before"`
}

func readEvent() (payload event, err error) {
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &payload)
	}
	if err != nil {
		return event{}, fmt.Errorf("cannot read the event: %w", err)
	}
	return payload, nil
}

func isCommitID(text string) bool {
	return strings.Trim(text, "0") != "" && strings.Trim(text, "0123456789abcdef") == ""
}

// Change is what the running workflow checks.
type Change struct {
	Repo git.Repo
	// Revision is HEAD, or what is checked in place of the work tree.
	Revision string
}

// CheckHead refuses to pass a pull request on a checkout that is not of it. Under
// pull_request_target that is the default checkout. Under the other events a workflow
// may check something else on purpose, so only a base that is compared with itself is refused.
func (c Change) CheckHead(withBase bool) error {
	name := os.Getenv("GITHUB_EVENT_NAME")
	if !strings.HasPrefix(name, "pull_request") {
		return nil
	}
	payload, unread := readEvent()
	commit, unknown := c.Repo.Commit(c.Revision)
	pull := payload.PullRequest
	if name == "pull_request_target" {
		if err := cmp.Or(unread, unknown); err != nil {
			return err
		}
	} else if !withBase || pull == nil || commit != pull.Base.SHA {
		return nil
	}
	if pull != nil && isCommitID(pull.Head.SHA) && c.Repo.Contains(commit, pull.Head.SHA) {
		return nil
	}
	return errors.New("the checkout does not hold the pull request's head, so its verdict would say nothing about the pull request; " +
		"run on pull_request with the default checkout, or fetch the head commit and give its id as the input rev")
}

// NamedBase returns a revision's commit. It fetches what the clone lacks, up to the merge base.
func (c Change) NamedBase(revision string) (string, error) {
	base, err := c.Repo.Obtain(revision)
	if err != nil {
		return "", err
	}
	head, err := c.Repo.Commit(c.Revision)
	if err != nil {
		return "", err
	}
	// If the history cannot be had, the check says so and counts every difference.
	c.Repo.Deepen(func() bool {
		_, err := c.Repo.MergeBase(base, head)
		return !errors.Is(err, git.ErrShallow)
	}, base, head)
	return base, nil
}

// EventBase returns the commit that the workflow's event changes, fetching it if the clone lacks it.
// replaced is true where the change takes that commit's place, and is not still to be merged into it.
func (c Change) EventBase() (base string, replaced bool, err error) {
	name := os.Getenv("GITHUB_EVENT_NAME")
	if name != "push" && name != "merge_group" && !strings.HasPrefix(name, "pull_request") {
		return "", false, ErrNoBase
	}
	payload, err := readEvent()
	if err != nil {
		return "", false, err
	}
	base = payload.Before
	switch {
	case payload.MergeGroup != nil:
		base = payload.MergeGroup.BaseSHA
	case payload.PullRequest != nil:
		base = payload.PullRequest.Base.SHA
		// The payload's base can lag behind the commit that GitHub merged into.
		commit, _ := c.Repo.Commit(c.Revision)
		if parents, _ := c.Repo.Parents(commit); len(parents) == 2 && parents[1] == payload.PullRequest.Head.SHA {
			base = parents[0]
		}
	}
	if !isCommitID(base) {
		return "", false, errors.New("the event names no earlier commit, as for a new branch")
	}
	if payload.PullRequest != nil {
		base, err = c.NamedBase(base)
		return base, false, err
	}
	base, err = c.Repo.Obtain(base)
	return base, true, err
}
