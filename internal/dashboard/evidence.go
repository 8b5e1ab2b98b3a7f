package dashboard

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/gaffer-mcp/gaffer/state"
)

// evidence is a job, with the names of its screenshots.
type evidence struct {
	state.Job
	Screenshots []string
}

// URL is the address of one of the screenshots.
func (e evidence) URL(name string) string {
	return fmt.Sprintf("/dashboard/jobs/%d/%s", e.ID, url.PathEscape(name))
}

func (d dashboard) evidenceFolder(job state.Job) string {
	return d.Config.Home.Path("evidence", fmt.Sprint("job-", job.ID))
}

func (d dashboard) evidence(job state.Job) evidence {
	names, _ := fs.Glob(os.DirFS(d.evidenceFolder(job)), "*") // it fails only on a bad pattern
	return evidence{job, slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) != ".jpg" && path.Ext(name) != ".png" })}
}

func (d dashboard) jobOf(r *http.Request) (state.Job, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no job has the id 0
	job, err := state.Optional(d.DB.Job(r.Context(), id))
	if job.ID == 0 && err == nil {
		err = missing{errors.New("there is no such job; a task's page links to its own")}
	}
	return job, err
}

func (d dashboard) jobLog(r *http.Request) (string, error) {
	job, err := d.jobOf(r)
	if err != nil {
		return "", err
	}
	log, err := os.ReadFile(d.Jobs.Log(job.ID))
	return string(log), orMissing(err)
}

func (d dashboard) screenshot(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	job, err := d.jobOf(r)
	if err != nil || !slices.Contains(d.evidence(job).Screenshots, name) {
		fail(w, missing{errors.New("there is no such screenshot; a task's page shows its own")})
		return
	}
	file, err := os.OpenInRoot(d.evidenceFolder(job), name) // which follows no link out of the folder
	if err != nil {
		fail(w, missing{err})
		return
	}
	defer file.Close()
	http.ServeContent(w, r, name, job.FinishedAt.Local(), file)
}
