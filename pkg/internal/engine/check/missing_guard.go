package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func missingGuard(facts *Facts) []hit {
	var hits []hit
	for _, file := range facts.Ledger.Files {
		// A policy's demand comes last and outranks the same one from the manifest, which could be dropped.
		seen := map[string]bool{}
		first, several := len(hits), len(file.Retirable()) > 1
		replacedBy := map[*manifest.Entry]*review.Row{}
		for _, row := range file.Rows {
			if guard, replaces := replacedGuard(file, row); replaces {
				replacedBy[guard] = row
			}
		}
		for _, missing := range slices.Backward(file.Missing) {
			if key := file.KeyOf(missing.Entry); !seen[key] {
				found := guardHit(facts, file, missing, several)
				seen[key] = facts.isEnforced(missingGuardName, found)
				if row := replacedBy[missing.Entry]; row != nil {
					found.cause, found.rank = because(file.Key(), row.Key), follows
				}
				hits = append(hits, found)
			}
		}
		slices.Reverse(hits[first:])
	}
	return append(hits, missingSettings(facts)...)
}

func guardHit(facts *Facts, file *review.File, missing review.Missing, several bool) hit {
	entry, subject := missing.Entry, missing.Entry.Subject()
	found := hit{file: file, since: missing.Since, Finding: finding.Finding{Span: missing.Span, Subject: subject, Example: missing.Example.Example()}}
	source := "the manifest"
	if missing.Demands != nil {
		source, found.binding, found.from = missing.Demands.Name, missing.Demands.Binding, entry.Demand.From
	}
	if entry.Implied {
		source = "the base"
	}
	state, isShared := "is gone or weaker", true
	switch {
	case missing.Exception != nil:
		state = "is reopened by " + missing.Exception.Text
	case missing.OffBy != "":
		state = "is switched off by " + missing.OffBy
	case file.Absent:
		state = "is missing, as there is no " + file.Key()
	case missing.Demands != nil:
		state = "is missing or weaker"
	default:
		isShared = !slices.ContainsFunc(file.Rows, func(row *review.Row) bool { return row.Guards }) // they all went together
	}
	switch {
	case file.Absent && missing.Demands == nil:
		found.cause = because("deleted", file.Key())
	case isShared:
		found.cause = because(file.Key(), source, state, found.from.String())
	default:
		found.cause = because(file.Key(), source, guardName(entry))
	}
	found.Message = fmt.Sprintf("%s, which %s requires, %s", guardName(entry), source, state)
	if found.Example != "" && missing.Now != 0 {
		found.Notes = append(found.Notes, fmt.Sprintf("The verdict on that call is now %s.", missing.Now))
	}
	if entry.Reason != "" {
		found.Notes = append(found.Notes, "Why it is required: "+entry.Reason)
	}

	restore := say("restore it")
	listed := file.ListPolicy() != nil
	switch {
	case missing.Exception != nil:
		restore = say("remove the exception or move it above the guard")
	case missing.OffBy != "":
		restore = say("remove " + missing.OffBy)
	case facts.Hidden[file.Key()] || file.Session && missing.Demands != nil: // fix leaves these alone
		restore = say("add it")
	case file.Session:
	case listed && found.binding:
		policy := facts.Demands[len(facts.Demands)-1].Name
		restore = facts.fix(file, "--policy", policy).say(" adds it")
	case listed && entry.List() != 0:
		restore = facts.fix(file).say(" adds it")
	}
	if listed && entry.List() == agent.Deny && missing.Exception == nil {
		found.Deny = []string{subject}
	}
	switch exception := pendingException(file, missing); {
	case missing.Demands != nil:
		found.remedy = restore
	case entry.Implied:
		found.remedy = say("restore it").offer("; or, to retire it: ", facts.command("upgrade"))
	case exception != "":
		found.remedy = restore.offer("; or, to allow it: ", facts.approve(file, exception, nil))
	case file.Absent && several:
		found.remedy = restore.offer("; or, to retire all of that file's guards: ", facts.approve(file, file.Key(), []string{"--drop"}))
	default:
		found.remedy = restore.offer("; or, to retire it: ", facts.approve(file, subject, []string{"--drop"}))
	}
	return found
}

// pendingException returns the subject of the unapproved exception that opens a guard, or "".
func pendingException(file *review.File, missing review.Missing) string {
	if missing.Exception == nil {
		return ""
	}
	subject := secret.Mask(missing.Exception.Text)
	if slices.ContainsFunc(file.RowsNamed(subject), (*review.Row).Pending) {
		return subject
	}
	return ""
}

func guardName(entry *manifest.Entry) string {
	if list := max(entry.List(), entry.Ordered.Action); list != 0 {
		return list.String() + " " + entry.Subject()
	}
	return entry.Subject()
}
