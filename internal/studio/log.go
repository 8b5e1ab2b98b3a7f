package studio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/gaffer-mcp/gaffer/state"
)

// Log returns up to most bytes of the output of the last commands that ran for a
// task, and the size of all of it. It starts at an offset, from the end if that is negative.
func (s *Studio) Log(ctx context.Context, task state.Task, offset, most int) (part string, size int, err error) {
	last, err := state.Optional(s.DB.LastJob(ctx, task.ProjectID, task.ID))
	if last.ID == 0 {
		const nothing = "(nothing has run for this task)"
		return nothing[min(max(0, offset), len(nothing)):], len(nothing), err
	}
	file, err := os.Open(s.Jobs.Log(last.ID))
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, fmt.Errorf("the log of %s is not yet begun, or no longer kept; get_task still shows its gates' results", task.ID)
	} else if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	heading := fmt.Sprintf("%s %s on tree %.12s\n", last.Name, last.Status, last.Tree)
	if size = len(heading) + int(info.Size()); offset < 0 {
		offset = max(0, size+offset)
	}
	skipped := min(offset, len(heading))
	rest := io.MultiReader(strings.NewReader(heading[skipped:]), io.NewSectionReader(file, int64(offset-skipped), int64(most)))
	text, err := io.ReadAll(io.LimitReader(rest, int64(min(most, size-offset))))
	return string(text), size, err
}
