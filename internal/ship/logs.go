package ship

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

func (s Ship) logs(ctx context.Context, project state.Project) (logs []Remnant, err error) {
	rows, err := s.DB.ProjectLogs(ctx, project.ID)
	needed := map[config.LogName]string{}
	for _, row := range rows {
		name := config.LogName{Kind: row.Kind, ID: row.ID}
		if needed[name] = ""; !row.Finished {
			needed[name] = "its work is not merged"
		}
	}
	for _, file := range s.Config.Home.Logs() {
		name := config.ParseLogName(file.Name())
		if why, ok := needed[config.LogName{Kind: name.Kind, ID: name.ID}]; ok {
			logs = append(logs, Remnant{Kind: Log, Path: s.Config.Home.Runs(file.Name()), Needed: why})
		}
	}
	return logs, err
}
