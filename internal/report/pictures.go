package report

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// mostPictures bounds a statement's screenshots, in bytes, so that it can still go by e-mail.
const mostPictures = 12 << 20

// picture is a screenshot that is part of the page.
type picture struct {
	Caption string
	Source  template.URL
	Tall    bool
}

// illustrate adds the screenshots of the jobs that proved a delivery.
func (d *sheet) illustrate(e *exhibit, q *quoter, home config.Home, of delivery) error {
	for _, result := range of.proof {
		folder := home.Path("evidence", fmt.Sprint("job-", result.Job.ID))
		files, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			name, isJPEG := strings.CutSuffix(file.Name(), ".jpg")
			info, err := file.Info()
			switch {
			case err != nil:
				return err
			case !isJPEG || !info.Mode().IsRegular():
				continue
			case info.Size() > d.room:
				e.LeftOut++
				continue
			}
			raw, err := os.ReadFile(filepath.Join(folder, file.Name()))
			if err != nil {
				return err
			}
			size, err := jpeg.DecodeConfig(bytes.NewReader(raw))
			if err != nil {
				d.warn("the screenshot %s of %s is left out, because it cannot be read: %v", file.Name(), of.ID, err)
				continue
			}
			d.room -= info.Size()
			e.Pictures = append(e.Pictures, picture{
				Caption: q.note("a screenshot's name in "+of.ID.String(), name), Tall: size.Height > size.Width,
				Source: template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(raw)),
			})
		}
	}
	if e.LeftOut > 0 {
		d.warn("there is no room for %s of %s; a shorter period has more", count(e.LeftOut, "screenshot"), of.ID)
	}
	return nil
}
