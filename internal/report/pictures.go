package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html/template"
	"image/jpeg"
	"os"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// picture is a screenshot that is part of the page.
type picture struct {
	Caption string
	Source  template.URL
	Tall    bool
}

// illustrate adds the screenshots of the jobs that proved a delivery.
func (d *sheet) illustrate(e *exhibit, q *quoter, jobs job.Runner, of delivery) {
	for _, result := range of.proof {
		for _, shot := range job.Shots(result.Job) {
			raw, err := os.ReadFile(filepath.Join(jobs.Evidence(result.Job.ID), shot.File))
			size, torn := jpeg.DecodeConfig(bytes.NewReader(raw))
			switch err = cmp.Or(err, torn); {
			case err != nil:
				d.warn("the screenshot %s of %s is left out, because it cannot be read: %v", shot.File, of.ID, err)
			case len(raw) > d.room:
				e.LeftOut++
			default:
				d.room -= len(raw)
				e.Pictures = append(e.Pictures, picture{
					Caption: q.note("a scenario's name in "+of.ID.String(), shot.Caption), Tall: size.Height > size.Width,
					Source: template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(raw)),
				})
			}
		}
	}
	if e.LeftOut > 0 {
		d.warn("there is no room for %s of %s; a shorter period has more", words.Count(e.LeftOut, "screenshot"), of.ID)
	}
}
