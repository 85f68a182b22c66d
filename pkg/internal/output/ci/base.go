// Package ci holds what permgate knows of a GitHub Actions runner: the event's
// base commit, the step summary and the outputs.
package ci

import (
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

// EventBase returns the commit that the running workflow's event changes, fetching it if the clone lacks it.
func EventBase(repo git.Repo) (string, error) {
	name := os.Getenv("GITHUB_EVENT_NAME")
	if name != "push" && name != "merge_group" && !strings.HasPrefix(name, "pull_request") {
		return "", ErrNoBase
	}
	var payload event
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &payload)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the event: %w", err)
	}

	base := payload.Before
	switch {
	case payload.MergeGroup != nil:
		base = payload.MergeGroup.BaseSHA
	case payload.PullRequest != nil:
		base = payload.PullRequest.Base.SHA
		// The payload's base can lag behind the commit that GitHub merged into.
		if parents, _ := repo.Parents("HEAD"); len(parents) == 2 && parents[1] == payload.PullRequest.Head.SHA {
			base = parents[0]
		}
	}
	if strings.Trim(base, "0") == "" || strings.Trim(base, "0123456789abcdef") != "" {
		return "", errors.New("the event names no earlier commit, as for a new branch")
	}
	return Ensure(repo, base)
}

// Ensure returns a revision's commit, fetching it from origin if the clone lacks it.
func Ensure(repo git.Repo, revision string) (string, error) {
	commit, err := repo.Commit(revision)
	if !errors.Is(err, git.ErrNoCommit) || strings.ContainsAny(revision, ":^~*+") {
		return commit, err
	}
	if commit, err = repo.Fetch(strings.TrimPrefix(revision, "origin/")); err != nil {
		return "", fmt.Errorf("%s is not in the clone and cannot be fetched; check out with fetch-depth: 0 (%w)", revision, err)
	}
	return commit, nil
}
