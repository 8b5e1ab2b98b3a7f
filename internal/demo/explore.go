package demo

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	hotel = "harbour-hotel/bookings"

	nights     = "nights() { echo $(($2 - $1)); }\n"
	nightsTest = ". ./nights.sh\n[ \"$(nights 3 5)\" = 2 ]\n"
	price      = "price() {\n  rate=$1\n  nights=$2\n  echo $((rate * nights))\n}\n"
	priceTest  = ". ./price.sh\n[ \"$(price 90 2)\" = 180 ]\n"
	weekPrice  = "price() {\n  rate=$1\n  nights=$2\n  free=$((nights / 7))\n  echo $((rate * (nights - free)))\n}\n"
)

// fillStudio leaves a second client in the middle of a sprint, and a third with a brief to sign.
func (s *stage) fillStudio(home string) {
	s.scene("Two more clients arrive, so that there is something to look at.")
	out := s.out
	s.out = io.Discard
	defer func() { s.out = out }()

	s.planHotel()
	s.deliver(s.begin("nights", "test.sh", runTests, "nights.sh", nights, "nights_test.sh", nightsTest), "The 3rd to the 5th is 2 nights")
	s.deliver(s.begin("price", "price.sh", price, "price_test.sh", priceTest), "2 nights at 90 cost 180")
	s.begin("week", "price.sh", weekPrice)
	s.call("claim_task", args{"project": hotel, "task": "rooms"})
	refund := s.call("get_task", args{"project": hotel, "task": "refund"})["id"]
	s.call("update_task", args{"task": refund, "action": "block", "note": "Is a deposit refunded when the guest cancels on the day?"})
	s.call("onboard_client", args{
		"client": "Tidewater Library", "project": "catalogue", "public": false, "checks": []string{"sh test.sh"},
		"brief": "# The catalogue\n\nReaders search the shelves from home, and reserve a book.\n",
	})
	if s.err == nil {
		s.err = s.inventCosts(config.Home(filepath.Join(home, ".gaffer")))
	}
}

func (s *stage) planHotel() {
	workspace, _ := s.call("onboard_client", args{
		"client": "Harbour Hotel", "project": "bookings", "public": false, "checks": []string{"sh test.sh"},
		"brief": "# Bookings\n\nGuests book a room without phoning.\n", "architecture": "# Architecture\n\nOne shell function to a file.\n",
	})["workspace"].(string)
	if s.err == nil {
		path := filepath.Join(workspace, config.ProjectFile)
		settings, err := os.ReadFile(path)
		s.err = cmp.Or(err, os.WriteFile(path, append(settings, "\n[gates.pricing]\nsigner = \"person\"\ntags = [\"offer\"]\n"...), 0o600))
	}
	s.call("run_gate", args{"project": hotel, "gate": "brief"})
	s.call("run_gate", args{"project": hotel, "gate": "architecture", "verdict": "approved"})
	s.call("plan_sprint", args{"project": hotel, "goal": "Guests can price and book a stay", "tasks": []args{
		{"key": "nights", "title": "Count the nights of a stay", "acceptance": []string{"The 3rd to the 5th is 2 nights"}},
		{"key": "price", "title": "Price a stay", "acceptance": []string{"2 nights at 90 cost 180"}, "depends_on": []string{"nights"}},
		{
			"key": "week", "title": "Make every seventh night free", "description": "The winter offer, for stays of a week or more.",
			"acceptance": []string{"7 nights at 90 cost 540"}, "depends_on": []string{"price"}, "tags": []string{"offer"}, "priority": "high",
		},
		{"key": "rooms", "title": "List the rooms that are free"},
		{"key": "book", "title": "Book a room", "depends_on": []string{"rooms", "price"}, "priority": "high"},
		{"key": "refund", "title": "Refund a cancelled booking"},
		{"key": "confirm", "title": "Send a confirmation", "depends_on": []string{"book"}},
		{"key": "hours", "title": "Show the hours for checking in", "priority": "low"},
	}})
}

// begin claims one of the hotel's tasks, and commits files, given as names and contents in turn.
func (s *stage) begin(key string, files ...string) args {
	work := s.call("claim_task", args{"project": hotel, "task": key})
	for i := 0; i < len(files); i += 2 {
		s.write(work, files[i], files[i+1])
	}
	task, _ := work["task"].(args)
	s.call("commit", args{"claim": work["claim"], "message": task["title"]})
	return work
}

func (s *stage) deliver(work args, criterion string) {
	task, _ := work["task"].(args)
	s.call("run_gate", args{"task": task["id"], "gate": "qa", "verdict": "approved", "criteria": []args{
		{"criterion": criterion, "met": true, "evidence": "its test passes"},
	}})
	s.call("deliver", args{"claim": work["claim"]})
}

// inventCosts writes ten days of runs to the ledger, since the demo has no model to spend on.
func (s *stage) inventCosts(home config.Home) error {
	db, err := state.Open(s.ctx, home.Database())
	if err != nil {
		return err
	}
	return errors.Join(db.Write(s.ctx, state.Gaffer, func(tx *state.Tx) error {
		projects, err := tx.Projects(s.ctx)
		for i, dollars := range []float64{2.1, 8.45, 0.9, 11.2, 3.75, 6.3, 1.15, 14.05, 5.6, 4.2, 7.35, 2.8, 0.65, 1.9, 4.4, 9.1, 6.05, 3.3, 2.45, 1.2} {
			if err != nil {
				break
			}
			at := tx.Now.Add(-time.Duration(i/2) * 24 * time.Hour)
			var run state.Run
			run, err = tx.AddRun(s.ctx, state.AddRunParams{ProjectID: projects[i%2].ID, Phase: "execute", Role: "executor", StartedAt: at})
			err = cmp.Or(err, tx.SaveRun(s.ctx, state.SaveRunParams{ID: run.ID, Dollars: dollars, Ending: "finished", EndedAt: at}))
		}
		return err
	}), db.Close())
}

func (s *stage) serveDashboard() error {
	s.scene("The costs there are made up, as no model ran. Open this link, which works once:")
	open := s.gaffer("open", "--print")
	open.Stdout, open.Stderr = s.out, s.out
	if err := open.Run(); s.ctx.Err() == nil {
		return err
	}
	return nil
}
