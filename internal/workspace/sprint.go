package workspace

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Sprint is what a sprint file says.
type Sprint struct {
	Number                int
	Status                string    // active or closed
	Start, End, Closed    time.Time // zero when absent
	Client, Project, Goal string
	Milestones            []Milestone
	Backlog               []Row
	Risks                 []Risk
	Retrospective         string // the section's Markdown
}

// Milestone is a row of a sprint's milestone table.
type Milestone struct {
	Name                string
	Date                time.Time // zero when absent
	Owner, ExitCriteria string
}

// Row is a row of a sprint's backlog.
type Row struct {
	ID, Milestone, Task, Owner, Estimate string
	Dependencies                         []string
	PR, Status                           string
}

// Risk is a row of a sprint's risk table.
type Risk struct{ Risk, Probability, Impact, Mitigation string }

// The statuses of a backlog row.
const (
	Todo       = "TODO"
	InProgress = "IN_PROGRESS"
	Blocked    = "BLOCKED"
	InReview   = "IN_REVIEW"
	Done       = "DONE"
	Cancelled  = "CANCELLED"
)

// ParseSprint reads a sprint file. A row's status comes back as one of the constants when it means one,
// and as typed otherwise. Errors name the line.
func ParseSprint(raw []byte) (Sprint, error) {
	d, err := parseDocument(raw)
	if err != nil {
		return Sprint{}, err
	}
	s := Sprint{Retrospective: d.retrospective()}
	err = errors.Join(
		s.readFront(d),
		d.eachRow(&milestoneTable, func(v []string) error {
			date, err := optionalDate(v[1])
			s.Milestones = append(s.Milestones, Milestone{v[0], date, v[2], v[3]})
			return err
		}),
		d.eachRow(&backlogTable, func(v []string) error {
			if !allEmpty(v[:statusColumn]) { // a template's spare row has only "TODO"
				s.Backlog = append(s.Backlog, backlogRow(v))
			}
			return nil
		}),
		d.eachRow(&riskTable, func(v []string) error {
			s.Risks = append(s.Risks, Risk{v[0], v[1], v[2], v[3]})
			return nil
		}),
	)
	if err != nil {
		return Sprint{}, err
	}
	return s, nil
}

func (s *Sprint) readFront(d *document) error {
	if d.front.stop == 0 {
		return errNoFrontMatter
	}
	seen := map[string]string{}
	for _, e := range d.entries() {
		value := d.value(e)
		var err error
		switch e.key {
		case "sprintnumber":
			s.Number, err = sprintNumber(value)
		case "status":
			s.Status = strings.ToLower(value)
		case "startdate":
			s.Start, err = optionalDate(value)
		case "enddate":
			s.End, err = optionalDate(value)
		case "closeddate":
			s.Closed, err = optionalDate(value)
		case "client":
			s.Client = value
		case "project":
			s.Project = value
		case "goal":
			s.Goal = value
		default:
			continue
		}
		if earlier, twice := seen[e.key]; twice && earlier != value {
			err = fmt.Errorf("%q is set twice; remove one", strings.Trim(e.head, " \t:"))
		}
		if err != nil {
			return atLine(e.start, err)
		}
		seen[e.key] = value
	}
	return nil
}

func sprintNumber(value string) (int, error) {
	if isPlaceholder(value) {
		return 0, nil
	}
	if number := atoi(value); number >= 0 {
		return number, nil
	}
	return 0, fmt.Errorf("%.60q is not a sprint number; write a whole number such as 3", value)
}

func optionalDate(value string) (time.Time, error) {
	if isPlaceholder(value) {
		return time.Time{}, nil
	}
	return ParseDate(value)
}

func backlogRow(v []string) Row {
	status, _ := rowStatus(v[statusColumn])
	return Row{bareID(v[idColumn]), v[1], v[taskColumn], v[3], v[4], splitDependencies(v[dependenciesColumn]), v[6], status}
}

// values returns a row's cells in the order of backlogTable's columns.
func (r Row) values() []string {
	return []string{r.ID, r.Milestone, r.Task, r.Owner, r.Estimate, strings.Join(r.Dependencies, ", "), r.PR, r.Status}
}

// bareID drops the emphasis that people put around an id.
func bareID(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*`~", r) })
}

func splitDependencies(cell string) []string {
	var ids []string
	for id := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if id = bareID(id); !isPlaceholder(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// rowStatus returns the status that a cell means or, with false, the cell itself.
func rowStatus(cell string) (string, bool) {
	switch fold(cell) {
	case "todo", "notstarted":
		return Todo, true
	case "inprogress", "wip", "doing":
		return InProgress, true
	case "blocked":
		return Blocked, true
	case "inreview", "review":
		return InReview, true
	case "done", "complete", "completed":
		return Done, true
	case "cancelled", "canceled":
		return Cancelled, true
	}
	return cell, false
}
