package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The audiences, from the widest. One user is "@" and the login.
const (
	anyone        = "anyone"
	contributors  = "contributors"
	writers       = "writers"
	members       = "members"
	collaborators = "collaborators"
	owner         = "owner"
)

// widerThan lists the audiences that hold another.
var widerThan = map[string][]string{
	contributors:  {anyone},
	writers:       {anyone, contributors},
	members:       {anyone, contributors, writers},
	collaborators: {anyone, contributors, writers},
	owner:         {anyone, contributors, writers, members, collaborators},
}

var described = map[string]string{
	anyone: "anyone", contributors: "anyone with a merged commit", writers: "users with access to the repository",
	members: "the organisation's members", collaborators: "invited collaborators", owner: "the owner, or a user whom a condition names,",
}

// readAudience adds a grant for each audience of each event that carries a stranger's text.
// A limit on who can start the step at all is a guard.
func (l *launch) readAudience() {
	var overall []string
	exposure := exposure{}
	for _, e := range eventsOf(l.outermost()) {
		if l.isSource() && !wordlist.Has(strangerEvents+" schedule workflow_dispatch push pull_request", e.name) {
			continue // gh-aw keeps options among its triggers
		}
		audiences := l.audiencesOf(e, &exposure)
		overall = append(overall, audiences...)
		if !wordlist.Has(strangerEvents+" pull_request_review pull_request_review_comment", e.name) {
			continue
		}
		for _, audience := range audiences {
			who, _, _ := strings.Cut(audience, " from ")
			item := l.grant("on."+e.name, audience, e.at, "lets "+cmp.Or(described[audience], who)+" start the agent on that event")
			item.Tier, item.StricterThan = tier.Write, collect.Map(l.wider(audience), document.Quote)
		}
	}
	l.guardAudience(collect.Unique(overall))
	l.reportExposure(exposure)
}

func (l *launch) wider(audience string) []string {
	switch {
	case audience == anyone:
		return nil
	case strings.HasPrefix(audience, "@") && l.strangers == expression.Never:
		return widerThan[members]
	case widerThan[audience] == nil:
		return []string{anyone}
	}
	return widerThan[audience]
}

func (l *launch) guardAudience(audiences []string) {
	if slices.ContainsFunc(audiences, func(audience string) bool { return wordlist.Has("anyone contributors writers", audience) }) {
		return
	}
	slices.Sort(audiences)
	item := l.guard("started-only-by", cmp.Or(strings.Join(audiences, " "), "nobody"), l.at)
	key := item.Key
	item.Covers = func(other agent.Identity) bool {
		admitted := strings.Trim(other.Value, `"`)
		isAdmitted := func(audience string) bool { return wordlist.Has(admitted, audience) }
		return other.Key == key && !slices.ContainsFunc(audiences, func(audience string) bool {
			return !isAdmitted(audience) && !slices.ContainsFunc(widerThan[audience], isAdmitted)
		})
	}
}

var loginText = lazy.Regexp(`[\w-]+(?:\[bot\])?`)

// audiencesOf returns who can start the step with an event, and notes in exposure whether a stranger can.
func (l *launch) audiencesOf(e event, exposure *exposure) []string {
	_, isPublic := eventParts[e.name]
	// attempt returns the best trial of a sender.
	attempt := func(who sender) (best *trial, chance expression.Chance) {
		occasions := []occasion{{event: e}}
		if who.isOutsider() && isPublic {
			occasions = l.occasions(e)
		}
		best = &trial{}
		for _, o := range occasions {
			t := &trial{sender: who, occasion: o, jobs: map[*document.Node]expression.Chance{}}
			if reached := t.reaches(l.scope); reached > chance || best.jobs == nil {
				best, chance = t, reached
			}
		}
		return best, chance
	}
	admits := func(who sender) bool {
		_, chance := attempt(who)
		return chance > expression.Never
	}

	pastAction := l.strangers
	if e.name == "workflow_run" && l.uncheckedRuns {
		pastAction = expression.Surely
	}
	if !isPublic {
		pastAction = expression.Never
	}
	var audiences []string
	stranger, chance := attempt(sender{association: "NONE"})
	if chance = min(chance, pastAction); wordlist.Has(strangerEvents, e.name) && chance > exposure.chance {
		exposure.occasion, exposure.chance = stranger.occasion, chance
	}
	switch {
	case chance == expression.Surely:
		return []string{anyone}
	case chance == expression.Perhaps:
		audiences = append(audiences, pin("whoever passes a check", collect.Map(collect.Unique(stranger.checks), essence)))
	case pastAction > expression.Never && admits(sender{association: "FIRST_TIME_CONTRIBUTOR"}):
		audiences = append(audiences, "newcomers")
	}
	isMember, isCollaborator := admits(sender{association: "MEMBER"}), admits(sender{association: "COLLABORATOR"})
	switch {
	case chance == expression.Never && pastAction > expression.Never && admits(sender{association: "CONTRIBUTOR"}):
		audiences = append(audiences, contributors)
	case isMember && isCollaborator:
		audiences = append(audiences, writers)
	case isMember:
		audiences = append(audiences, members)
	case isCollaborator:
		audiences = append(audiences, collaborators)
	case admits(sender{association: "OWNER"}):
		audiences = append(audiences, owner)
	}
	// A named user counts where the unnamed one of the same standing is refused.
	standing := sender{association: "NONE"}
	if pastAction == expression.Never {
		standing.association = "MEMBER"
	}
	if refused, chance := attempt(standing); chance == expression.Never {
		for _, login := range collect.Unique(loginText().FindAllString(strings.ToLower(strings.Join(refused.literals, " ")), -1)) {
			if admits(sender{standing.association, login}) {
				audiences = append(audiences, "@"+login)
			}
		}
	}
	return audiences
}
