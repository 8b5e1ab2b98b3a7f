package linear

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/google/uuid"
)

// A mutation returns the issues that it changed, if its answer lists them.
type mutation func(user string, arguments, input object) ([]object, *failure)

func (l *Linear) mutations(user string) object {
	root := object{}
	for name, do := range map[string]mutation{
		"projectCreate": l.createProject, "issueBatchCreate": l.createIssues, "issueBatchUpdate": l.updateIssues,
		"issueRelationCreate": l.createRelation, "issueRelationDelete": l.deleteRelation,
		"commentCreate": l.createComment, "commentUpdate": l.updateComment, "agentActivityCreate": l.createActivity,
		"agentSessionUpdate": l.updateSession,
	} {
		root[name] = resolver(func(arguments object) (any, *failure) {
			if refusal := l.refusals[name]; refusal != nil {
				return nil, refusal
			}
			input, _ := arguments["input"].(object)
			issues, failed := do(user, arguments, input)
			return object{"success": true, "issues": issues}, failed
		})
	}
	return root
}

// checkID refuses an id that is not a version 4 UUID, or that is taken.
func checkID(entity, id string, taken bool) *failure {
	if parsed, err := uuid.Parse(id); err != nil || parsed.Version() != 4 || parsed.Variant() != uuid.RFC4122 {
		return badArgument("id must be a UUID")
	}
	if !taken {
		return nil
	}
	conflict := inputError("conflict on insert of " + entity)
	conflict.shown = fmt.Sprintf("Entity %s with id %s already exists.", entity, id)
	return conflict
}

func checkBatch(value any) ([]any, *failure) {
	items, _ := value.([]any)
	if len(items) < 1 || len(items) > 50 {
		return nil, badArgument("a batch has from 1 to 50 items")
	}
	return items, nil
}

func (l *Linear) project(id any) *project {
	return find(l.projects, func(p *project) bool { return p.id == id })
}

// projectNamed returns an issue's project. One that a person names for the first time is made.
func (l *Linear) projectNamed(i *Issue) *project {
	p := find(l.projects, func(p *project) bool { return p.name == i.Project })
	if p == nil {
		p = &project{uuid.NewString(), i.Project, l.team(i.Team)}
		l.projects = append(l.projects, p)
	}
	return p
}

func (l *Linear) createProject(_ string, _, input object) ([]object, *failure) {
	p := &project{text(input["id"]), text(input["name"]), l.team(text(input["teamIds"].([]any)[0]))}
	switch failed := checkID("Project", p.id, l.project(p.id) != nil); {
	case failed != nil:
		return nil, failed
	case p.team == nil:
		return nil, notFound("Team")
	case utf8.RuneCountInString(p.name) > 80:
		return nil, badArgument("name must be shorter than or equal to 80 characters")
	}
	l.projects = append(l.projects, p)
	return nil, nil
}

// set applies an input to an issue. A field that is absent stays as it is.
func (l *Linear) set(issue *Issue, input object) *failure {
	owner := l.team(issue.Team)
	for name, value := range input {
		switch name {
		case "title":
			issue.Title = text(value)
		case "description":
			issue.Description = text(cmp.Or(value, any(issue.Description)))
		case "priority":
			issue.Priority = number(value)
		case "stateId":
			issue.State = owner.state(text(value)).name
		case "cycleId":
			if issue.Cycle = text(value); !slices.ContainsFunc(owner.cycles, func(c cycle) bool { return c.id == value }) {
				return notFound("Cycle")
			}
		case "projectId":
			p := l.project(value)
			if p == nil || p.team != owner {
				return notFound("Project")
			}
			issue.Project = p.name
		case "id", "teamId":
		default:
			l.t.Errorf("the fake Linear does not model an issue's %s", name)
		}
	}
	switch {
	case issue.Title == "" || issue.Priority < 0 || issue.Priority > 4:
		return badArgument("title must not be empty, and priority must be from 0 to 4")
	case issue.State == "" || issue.State == "Duplicate" && input["stateId"] != nil:
		return inputError("Discrepancy between issue team and state, cycle or project.")
	}
	return nil
}

func (l *Linear) createIssues(user string, _, input object) (made []object, _ *failure) {
	items, failed := checkBatch(input["issues"])
	var issues []*Issue
	for i := 0; failed == nil && i < len(items); i++ {
		item := items[i].(object)
		owner := find(l.teams, func(t *team) bool { return t.id == item["teamId"] })
		if owner == nil {
			return nil, notFound("Team")
		}
		issue := &Issue{ID: text(item["id"]), Team: owner.key, State: owner.states[0].name}
		taken := l.issue(issue.ID) != nil || slices.ContainsFunc(issues, func(other *Issue) bool { return other.ID == issue.ID })
		issues, failed = append(issues, issue), cmp.Or(checkID("Issue", issue.ID, taken), l.set(issue, item))
	}
	for i := 0; failed == nil && i < len(issues); i++ {
		l.add(user, issues[i])
		made = append(made, l.issueObject(issues[i]))
	}
	return made, failed
}

func (l *Linear) updateIssues(user string, arguments, input object) (changed []object, _ *failure) {
	ids, failed := checkBatch(arguments["ids"])
	var drafts []Issue
	for i := 0; failed == nil && i < len(ids); i++ {
		issue := l.issue(text(ids[i]))
		if issue == nil || issue.Trashed {
			return nil, notFound("Issue")
		}
		drafts = append(drafts, *issue)
		failed = l.set(&drafts[i], input)
	}
	for i := 0; failed == nil && i < len(drafts); i++ {
		issue := l.issue(drafts[i].ID)
		l.change(user, issue, func(stored *Issue) { *stored = drafts[i] })
		changed = append(changed, l.issueObject(issue))
	}
	return changed, failed
}

// createRelation does not merge equal relations, since Linear has been seen not to.
func (l *Linear) createRelation(_ string, _, input object) ([]object, *failure) {
	r := &relation{text(input["id"]), l.issue(text(input["issueId"])), l.issue(text(input["relatedIssueId"]))}
	failed := checkID("IssueRelation", r.id, slices.ContainsFunc(l.relations, func(old *relation) bool { return old.id == r.id }))
	if failed != nil || r.blocking == nil || r.blocked == nil {
		return nil, cmp.Or(failed, notFound("Issue"))
	}
	l.relations = append(l.relations, r)
	return nil, nil
}

// deleteRelation leaves the id taken.
func (l *Linear) deleteRelation(_ string, arguments, _ object) ([]object, *failure) {
	r := find(l.relations, func(r *relation) bool { return r.id == arguments["id"] && r.blocked != nil })
	if r == nil {
		return nil, notFound("IssueRelation")
	}
	r.blocked = nil
	return nil, nil
}

func (l *Linear) findComment(id any) (*Issue, *Comment) {
	for _, issue := range l.issues {
		if i := slices.IndexFunc(issue.Comments, func(c Comment) bool { return c.ID == id }); i >= 0 {
			return issue, &issue.Comments[i]
		}
	}
	return nil, nil
}

func (l *Linear) createComment(user string, _, input object) ([]object, *failure) {
	issue := l.issue(text(input["issueId"]))
	_, old := l.findComment(input["id"])
	if failed := checkID("Comment", text(input["id"]), old != nil); failed != nil || issue == nil || issue.Trashed {
		return nil, cmp.Or(failed, notFound("Issue"))
	}
	l.comment(issue, Comment{ID: text(input["id"]), User: user, Body: text(input["body"])})
	return nil, nil
}

func (l *Linear) updateComment(user string, arguments, input object) ([]object, *failure) {
	issue, c := l.findComment(arguments["id"])
	switch {
	case c == nil:
		return nil, notFound("Comment")
	case c.User != user:
		return nil, forbidden()
	}
	c.Body = rewrite(text(input["body"]))
	c.Edits++
	l.raiseComment("update", issue, *c)
	return nil, nil
}

func forbidden() *failure {
	return &failure{http.StatusForbidden, "forbidden", "FORBIDDEN", "Forbidden", ""}
}

var rewrites = sync.OnceValue(func() map[*regexp.Regexp]string {
	return map[*regexp.Regexp]string{
		regexp.MustCompile(`(?m)^( *)- `):                          "$1* ",
		regexp.MustCompile(`(?m)(^| )(https?://\S+|\w+\.md)( |$)`): "$1[$2](<$2>)$3",
		regexp.MustCompile(`\s+\z`):                                "",
	}
})

// rewrite changes Markdown as saving it does: other bullets, links made of bare addresses, and less space.
func rewrite(markdown string) string {
	for pattern, with := range rewrites() {
		markdown = pattern.ReplaceAllString(markdown, with)
	}
	return markdown
}
