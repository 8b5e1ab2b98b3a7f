package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestActiveTimeLeavesOutPausesAndCountsAMinuteOnce(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	db := recordsOf(t, s.World)
	// after lets some minutes pass before a step, by putting what the step recorded at that time of one morning.
	clock := time.Date(2020, 3, 4, 6, 0, 0, 0, time.Local)
	after := func(minutes int, step func()) {
		step()
		clock = clock.Add(time.Duration(minutes) * time.Minute)
		succeeded(db.Exec("UPDATE OR REPLACE pulses SET created_at = ?1 WHERE created_at > ?1", clock.UnixMilli()))
	}
	var cart, pay claimed
	note := func(task *claimed) func() {
		return func() { s.Call("update_task", args{"task": task.id, "note": "at " + clock.String()}) }
	}
	after(0, func() { cart = s.claim(args{"title": "Cart"}) })
	after(10, note(&cart))
	after(8*60, note(&cart)) // the laptop slept
	after(2, func() { pay = s.claim(args{"title": "Pay"}) })
	after(3, func() { s.finish(cart, "cart.txt", "cart") })
	after(4, func() { s.Call("update_task", args{"task": pay.id, "claim": pay.claim, "action": "release"}) })
	after(5, note(&pay)) // with no claim

	s.setTerms("currency = 'JPY'\nrate = 10000\nshow = 'costs'")
	got := s.statement("--month", "2020-03")
	wantText(t, got.words, "T1: Cart Interactive 0:15 JPY 2,500 unknown", "T2: Pay Interactive 0:04 JPY 667 unknown", "Total 0:19 JPY 3,167 unknown")
	wantText(t, got.csv, "2020-03-04,shop,T1,Cart,interactive,15,0.2500,10000,2500,JPY,,unknown")

	s.MustGaffer("time", "add", "1h", "Call", "--task", pay.id, "--date", "2020-03-05")
	archive, elsewhere := filepath.Join(s.Home, "acme.tar.gz"), shop{World: rig.New(t)}
	s.MustGaffer("export", "acme", archive)
	elsewhere.MustGaffer("import", archive)
	elsewhere.statement("--from", "2020-03-01").wantSum(t, "minutes", 79)
}

func TestAnOpenWindowIsNotActive(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	db := recordsOf(t, s.World)
	s.Folder(s.GafferHome).Write("config.toml", "lease = '3s'\n")
	agent := hookedIn(t, s.World, s.repo.Path)
	hookSays(t, agent.calls(agent.world.Stdio(rig.Client{}), "claim_task", args{"title": "Cart"}), "T1")
	number := func(query string) (n int) {
		if err := db.QueryRow(query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	const pulses, expiry = "SELECT count(*) FROM pulses", "SELECT expires_at FROM claims"
	before, expires := number(pulses), number(expiry)
	night{t: t}.until("the open window to renew its claim", func() bool { return number(expiry) > expires })
	if idle := number(pulses); idle != before {
		t.Errorf("an idle window went from %d signs of work to %d", before, idle)
	}
}

func TestAWindowBillsOnlyTheClaimThatItWorksOn(t *testing.T) {
	t.Parallel()
	s, bank := shopAndRival(t)
	s.Folder(s.GafferHome).Write("config.toml", "lease = '4h'\n")
	db, server := recordsOf(t, s.World), hookedIn(t, s.World, s.Home).world.Stdio(rig.Client{})
	clock := time.Date(2020, 3, 4, 6, 0, 0, 0, time.Local)
	// Each step has a new conversation in the one window, since the hooks look at a conversation only once a minute.
	after := func(minutes int, step func(hookedAgent)) {
		step(hookedIn(t, s.World, s.repo.Path))
		clock = clock.Add(time.Duration(minutes) * time.Minute)
		succeeded(db.Exec("UPDATE OR REPLACE pulses SET created_at = ?1 WHERE created_at > ?1", clock.UnixMilli()))
	}
	var cart string
	inCart := func(a hookedAgent) {
		a.types("Go on")
		a.shellGets("none", "ls /usr", "cd "+cart+" && make")
	}
	besideIt := func(a hookedAgent) {
		a.types("Now something else")
		a.gets("none", "Write", args{"file_path": "notes.txt"})
	}
	claim := func(a hookedAgent, project string) string {
		return gjson.Get(a.calls(server, "claim_task", args{"project": project, "title": "Cart"}), "worktree").String()
	}
	billed := func(minutes int) {
		t.Helper()
		s.statement("acme/shop", "--month", "2020-03").wantSum(t, "minutes", minutes)
	}

	after(0, func(a hookedAgent) { cart = claim(a, "acme/shop") })
	after(10, inCart)
	after(10, func(a hookedAgent) { a.gets("none", "Read", args{"file_path": cart + "/README.md"}) })
	billed(20)

	after(10, besideIt)
	after(10, besideIt)
	after(10, inCart)
	billed(20)

	after(2, func(a hookedAgent) { a.gets("none", "Edit", args{"file_path": bank.Path + "/README.md"}) })
	after(10, inCart)
	billed(21)

	after(2, func(a hookedAgent) { claim(a, "globex/bank") })
	after(10, inCart)
	after(5, inCart)
	billed(27)
}

func TestManualTimeIsAddedListedAndTakenBack(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, length := range []string{"1h30m", "1,5 h", "90 min", "1:30"} {
		wantText(t, s.MustGaffer("time", "add", length, "Call", "--date", "2020-02-29"), "2020-02-29   1:30  Call")
	}
	wantText(t, s.MustGaffer("time", "remove", "2"), "Removed")
	wantText(t, s.MustGaffer("time", "list", "--month", "2020-02"), "4:30 entered for acme/shop, 1 February 2020 to 29 February 2020")
	wantText(t, s.statement("--to", "2020-02-29", "--show", "fees").words, "Total 4:30 unknown")
	s.statement("--to", "2020-02-28").wantSum(t, "minutes", 0)

	for want, command := range map[string][]string{
		"not a length of time":   {"time", "add", "90", "Call"},
		"two lengths":            {"time", "add", "1h", "30m", "Call"},
		"in the future":          {"time", "add", "1h", "Call", "--date", daysFromNow(2)},
		"the note is empty":      {"time", "add", "1h", " "},
		"no time entry 2":        {"time", "remove", "2"},
		"after it ends":          {"report", "--from", "2020-03-02", "--to", "2020-03-01"},
		"use one of: acme":       {"report", "--client", "acne"},
		"one of: time, fees, co": {"report", "--show", "all"},
	} {
		wantText(t, s.Gaffer(command...).Stderr, want)
	}
	wantText(t, s.With("CLAUDECODE=1").Gaffer("time", "add", "8h", "Thinking").Stderr, "is for a person")
	for terms, want := range map[string]string{
		"rate = 100":                                                    "three-letter code",
		"currency = 'EUR'\nrate = 99.999":                               "EUR has 2 decimal places",
		"currency = 'EUR'\nearlier = [{rate = 1}]":                      "need a last day",
		"currency = 'EUR'\nearlier = [{until = 2020-03-01, rate = -1}]": "until 2020-03-01, rate is -1",
		"currency = 'EUR'\nretainer = -1":                               "out of range",
		"currency = 'EUR'\nrate = '100 €'":                              "takes a number",
	} {
		s.setTerms(terms)
		wantText(t, s.Gaffer("report").Stderr, want)
	}
}

func TestANewRateLeavesEarlierWorkAtItsPrice(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, day := range []string{"2020-02-10", "2020-03-15", "2020-03-16"} {
		s.MustGaffer("time", "add", "1h", "Call", "--project", "acme/shop", "--date", day)
	}
	s.setTerms(`currency = "EUR"
rate = 120
retainer = 900
budget = 1000
show = "fees"
earlier = [{until = "2020-02-29", retainer = 500}, {until = 2020-03-15, rate = 100}]`)
	got := s.statement("acme/shop", "--from", "2020-02-01", "--to", "2020-03-31")
	wantText(t, got.words, "The rate is EUR 100.00 an hour. From 16 March 2020 the rate is EUR 120.00 an hour.",
		"February 2020 EUR 500.00 EUR 100.00", "March 2020 EUR 900.00 EUR 220.00", "EUR 1,000.00 EUR 320.00")
	wantText(t, got.csv, "1.0000,100.00,100.00", "1.0000,120.00,120.00")
	wantNoText(t, s.statement("acme/shop", "--month", "2020-02").words, "120")
}
