package linear

import (
	"strings"
	"time"
)

func (l *Linear) queries(user string) object {
	var teams, issues, comments connection
	for _, t := range l.teams {
		teams = append(teams, teamObject(t))
	}
	for _, i := range l.issues {
		issues = append(issues, l.issueObject(i))
		for _, c := range i.Comments {
			comments = append(comments, object{
				"id": c.ID, "body": c.Body, "createdAt": stamp(c.created), "issue": object{"id": i.ID}, "user": userObject(c.User),
			})
		}
	}
	return object{"viewer": userObject(user), "teams": teams, "issues": issues, "comments": comments, "team": resolver(l.workflow)}
}

func (l *Linear) workflow(arguments object) (any, *failure) {
	t := find(l.teams, func(t *team) bool { return t.id == arguments["id"] })
	if t == nil {
		return nil, notFound("Team")
	}
	var states, cycles connection
	for position, s := range t.states {
		states = append(states, object{"id": s.id, "name": s.name, "type": s.kind, "position": position})
	}
	for _, c := range t.cycles {
		cycles = append(cycles, object{"id": c.id, "startsAt": stamp(c.start), "endsAt": stamp(c.end), "isPast": c.end.Before(time.Now())})
	}
	return object{"cyclesEnabled": len(cycles) > 0, "states": states, "cycles": cycles}, nil
}

func teamObject(t *team) object { return object{"id": t.id, "key": t.key, "name": "Team " + t.key} }

func nameOf(user string) string {
	return map[string]string{Person: "Person", Bot: "Bot", App: "App", OtherApp: "Other app"}[user]
}

func isApp(user string) bool { return user == App || user == OtherApp }

func userObject(id string) any {
	if id == "" {
		return nil
	}
	return object{"id": id, "name": nameOf(id), "app": isApp(id)}
}

func labelObjects(i *Issue) connection {
	labels := connection{}
	for _, name := range i.Labels {
		labels = append(labels, object{"id": "label " + name, "name": name})
	}
	return labels
}

func (l *Linear) issueObject(i *Issue) object {
	owner := l.team(i.Team)
	state := owner.state(i.State)
	// A relation keeps its type when the other issue is finished.
	var inbound connection
	relate := func(id, kind string, other *Issue) {
		inbound = append(inbound, object{"id": id, "type": kind, "issue": resolver(func(object) (any, *failure) { return l.issueObject(other), nil })})
	}
	for _, r := range l.relations {
		if r.blocked == i {
			relate(r.id, "blocks", r.blocking)
		}
	}
	for _, key := range i.RelatedTo {
		relate("related to "+key, "related", l.must(key))
	}
	o := object{
		"id": i.ID, "identifier": i.Key, "url": "https://linear.example/issue/" + strings.ToLower(i.Key),
		"title": i.Title, "description": orNull(i.Description), "priority": i.Priority,
		"createdAt": stamp(i.created), "updatedAt": stamp(i.updated),
		"team": teamObject(owner), "state": object{"id": state.id, "name": state.name, "type": state.kind},
		"assignee": userObject(i.Assignee), "delegate": userObject(i.Delegate),
		"labels": labelObjects(i), "inverseRelations": inbound,
	}
	if i.Project != "" {
		o["project"] = object{"id": l.projectNamed(i).id, "name": i.Project}
	}
	if i.Trashed {
		o["trashed"], o["archivedAt"] = true, stamp(i.updated)
	}
	return o
}
