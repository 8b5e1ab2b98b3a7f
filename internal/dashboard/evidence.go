package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/state"
)

// evidence is a job, with its screenshots.
type evidence struct {
	state.Job
	Screenshots []job.Shot
}

// URL is the address of one of the screenshots.
func (e evidence) URL(name string) string {
	return fmt.Sprintf("/dashboard/jobs/%d/%s", e.ID, url.PathEscape(name))
}

func evidenceOf(of state.Job) evidence { return evidence{of, job.Shots(of)} }

func (d dashboard) jobOf(r *http.Request) (state.Job, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no job has the id 0
	found, err := state.Optional(d.DB.Job(r.Context(), id))
	if found.ID == 0 && err == nil {
		err = missing{errors.New("there is no such job; a task's page links to its own")}
	}
	return found, err
}

func (d dashboard) jobLog(r *http.Request) (string, error) {
	of, err := d.jobOf(r)
	if err != nil {
		return "", err
	}
	log, err := os.ReadFile(d.Jobs.Log(of.ID))
	return string(log), orMissing(err)
}

func (d dashboard) screenshot(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	of, err := d.jobOf(r)
	if err != nil || !slices.ContainsFunc(job.Shots(of), func(shot job.Shot) bool { return shot.File == name }) {
		fail(w, missing{errors.New("there is no such screenshot; a task's page shows its own")})
		return
	}
	file, err := os.OpenInRoot(d.Jobs.Evidence(of.ID), name) // which follows no link out of the folder
	if err != nil {
		fail(w, missing{err})
		return
	}
	defer file.Close()
	http.ServeContent(w, r, name, of.FinishedAt.Local(), file)
}
