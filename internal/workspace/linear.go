package workspace

// LinearFile is where a project's workspace keeps its [LinearIDs].
const LinearFile = "linear-project.json"

// LinearIDs say where another tool kept a project in Linear. They are those of both
// schemas of .linear_project.json, which a model writes, so any may be absent or wrong.
type LinearIDs struct {
	TeamID      string `json:"team_id,omitempty"`
	TeamKey     string `json:"team_key,omitempty"`
	ProjectID   string `json:"project_id,omitempty"`
	ProjectSlug string `json:"project_slug,omitempty"`
	ProjectName string `json:"project_name,omitempty"`
	MetaIssueID string `json:"meta_issue_id,omitempty"`
}
