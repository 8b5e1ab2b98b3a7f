package e2e

import (
	"database/sql"
	"encoding/csv"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// statement is a statement as its reader has it.
type statement struct {
	source, csv string
	// words is the page with no markup.
	words string
	lines []map[string]string
}

func readStatement(htmlPath, csvPath string) statement {
	s := statement{source: string(succeeded(os.ReadFile(htmlPath))), csv: string(succeeded(os.ReadFile(csvPath)))}
	bare := regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`).ReplaceAllString(s.source, " ")
	s.words = strings.Join(strings.Fields(html.UnescapeString(bare)), " ")
	table := succeeded(csv.NewReader(strings.NewReader(strings.TrimPrefix(s.csv, "\ufeff"))).ReadAll())
	for _, cells := range table[1:] {
		line := map[string]string{}
		for i, name := range table[0] {
			line[name] = cells[i]
		}
		s.lines = append(s.lines, line)
	}
	return s
}

func (s shop) statement(flags ...string) statement {
	said := strings.Split(strings.TrimSpace(s.MustGaffer(append([]string{"report"}, flags...)...)), "\n")
	return readStatement(said[len(said)-2], said[len(said)-1])
}

// wantSum adds up a column in its smallest unit.
func (s statement) wantSum(t *testing.T, column string, want int) {
	t.Helper()
	var sum int
	for _, line := range s.lines {
		if cell := line[column]; cell != "" {
			sum += succeeded(strconv.Atoi(strings.Replace(cell, ".", "", 1)))
		}
	}
	if sum != want {
		t.Errorf("%s adds up to %d, want %d:\n%s", column, sum, want, s.csv)
	}
}

func (s shop) setTerms(terms string) {
	s.Folder(s.GafferHome).Write("config.toml", "[clients.acme]\n"+terms+"\n")
}

// recordsOf opens the database, for a test to move recorded times, which it cannot wait for.
func recordsOf(t *testing.T, w *rig.World) *sql.DB {
	db := succeeded(sql.Open("sqlite3", filepath.Join(w.GafferHome, "gaffer.db")+"?_busy_timeout=60000"))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAStatementHoldsTheProofAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	const title, note = `=1+1 <script>alert("cart")</script> & café`, `@SUM(A1), "so";-2`
	task := s.claim(args{"title": title})
	s.finish(task, "cart.txt", "cart")
	s.Call("enqueue_task", args{"title": "Pay by <b>card</b>"})
	s.MustGaffer("time", "add", "1:30", note, "--task", task.id)

	r := s.Call("report", nil)
	got := readStatement(r.Str("statement"), r.Str("csv"))
	wantText(t, got.words, "Tasks delivered 1", title+" Met tried it", "test ! -e broken Passed", "QA Approved An AI agent (self-reported)",
		"Brief Approved A person", "Still to do T2: Pay by <b>card</b>", "T1: "+note+" Manual 1:30")
	wantNoText(t, got.source, "<script", "<b>", "://", s.Home)
	wantText(t, got.csv, `,shop,T1,"'@SUM(A1), ""so"";'-2",manual,90,1.5000`)

	r = s.Call("report", args{"since": daysFromNow(-9), "until": daysFromNow(-1)})
	wantText(t, readStatement(r.Str("statement"), r.Str("csv")).words, "Nothing was delivered in this period.", "No time was recorded in this period.")
}

func TestAStatementListsCriteriaThatAPersonSignedOrWaived(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for name, flags := range map[string][]string{"cart": nil, "till": {"--waive", "no time"}} {
		task := s.claim(args{"title": "Add the " + name, "acceptance": []string{"The " + name + " adds up"}})
		task.Write(name, name)
		s.commit(task)
		s.MustGaffer(append([]string{"approve", "acme/shop", "qa", "--task", task.id, "--yes"}, flags...)...)
		s.Call("deliver", args{"claim": task.claim})
	}
	wantText(t, s.statement("acme/shop").words, "The cart adds up Accepted A person was shown it", "The till adds up Not reviewed")
}

func TestAStatementsTotalsAreTheLedgersAndOneClientsAlone(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: costing(0.125)})
	n.onboard("acme/blog", "true")
	n.onboard("globex/bank", "true")
	var tasks []string
	for _, project := range []string{"acme/shop", "acme/blog", "globex/bank"} {
		tasks = append(tasks, n.queue("Work on the "+filepath.Base(project), args{"project": project}))
	}
	n.startWorkers(1)
	for _, id := range tasks {
		n.settles(id, "in_review")
	}
	n.MustGaffer("time", "add", "50m", "Planning", "--project", "acme/shop")
	n.MustGaffer("time", "add", "12h", "Workshop", "--project", "acme/blog")
	n.MustGaffer("time", "add", "7h", "Vault", "--project", "globex/bank")
	db := recordsOf(t, n.World)
	succeeded(db.Exec("UPDATE runs SET ended_at = started_at + iif(dollars > 0, 600000, 0)"))
	all := []string{"--client", "Acme", "--from", daysFromNow(-1)}

	n.setTerms("currency = 'eur'\nrate = 99.99\nretainer = 1_000\nbudget = 5000")
	got := n.statement(all...)
	wantText(t, got.words, "Hours worked 12:50", "Unattended hours 0:20")
	wantNoText(t, got.words+got.csv, "EUR", "USD", "99.99", "etainer", "cost", "fee")
	got = n.statement(append(all, "--show", "fees")...)
	wantText(t, got.words, "Fees EUR 1,283.21", "EUR 1,000.00 EUR 1,283.21 Over by EUR 283.21", "EUR 5,000.00 EUR 1,283.21 EUR 3,716.79")
	wantNoText(t, got.words+got.csv, "USD", "cost")

	got = n.statement(append(all, "--show", "costs")...)
	wantText(t, got.words, "Total (hours leave out 0:20 unattended) 12:50 EUR 1,283.21 USD 0.25 ", "Over by EUR 283.21", "is not converted")
	got.wantSum(t, "model_cost_usd", 25) // each project spent 12.5 cents
	got.wantSum(t, "fee", 128321)
	got.wantSum(t, "minutes", 790)
	wantNoText(t, strings.ToLower(got.source+got.csv), "globex", "bank", "vault")

	n.setTerms("currency = 'USD'\nrate = 60\nbudget = 1000\nshow = 'Costs'")
	succeeded(db.Exec("UPDATE runs SET estimated = TRUE WHERE task_id = 1 AND dollars > 0"))
	succeeded(db.Exec("UPDATE runs SET estimated = TRUE, dollars = 0 WHERE task_id = 2"))
	wantText(t, n.statement(all...).words, "shop Unattended 0:10 – USD 0.13 estimated", "blog Unattended 0:10 – unknown",
		"Model cost USD 0.13 estimated, plus unknown", "USD 229.87 at most")
	got = n.statement("acme/shop", "--from", daysFromNow(-1))
	wantText(t, got.words, "Fees USD 50.00", "USD 770.13")
	wantNoText(t, got.words+got.csv, "blog", "Workshop")

	// A run whose gaffer died is closed much later, and did not work meanwhile.
	succeeded(db.Exec("UPDATE runs SET ending = 'interrupted', ended_at = started_at + 86400000 WHERE dollars > 0"))
	succeeded(db.Exec("UPDATE events SET created_at = (SELECT started_at + 180000 FROM runs WHERE task_id = 1 AND dollars > 0) WHERE actor LIKE '%(run %'"))
	wantText(t, n.statement(all...).words, "shop Unattended 0:03")

	n.MustGaffer("time", "add", "5m", "As for Globex", "--project", "acme/blog", "--date", "2020-02-03")
	wantText(t, n.Gaffer("report", "--client", "acme", "--month", "2020-02").Stderr, "no statement was written", "the note of time entry 4 names another client")
	if left := succeeded(filepath.Glob(filepath.Join(n.GafferHome, "clients/acme/statements/*2020*"))); len(left) > 0 {
		t.Errorf("a refused statement left %v", left)
	}
}

func TestUnknownFeesAreJudgedByThePeriodsOwnRate(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.MustGaffer("time", "add", "1h", "Call", "--project", "acme/shop", "--date", "2020-02-10")
	february := func(rates string) string {
		s.setTerms("currency = 'EUR'\nshow = 'fees'\n" + rates)
		return s.MustGaffer("report", "acme/shop", "--month", "2020-02")
	}
	wantText(t, february("rate = 100\nearlier = [{until = 2020-02-29, rate = 0}]"), "the fees are unknown")
	wantNoText(t, february("earlier = [{until = 2020-02-29, rate = 100}]"), "the fees are unknown")
}

func TestAStatementThatIsWrittenAgainKeepsTheEarlierOne(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	path := n.Call("report", nil).Str("statement")
	folder := n.Folder(filepath.Dir(path))
	folder.Write(filepath.Base(path), "As it was edited and sent")
	n.Call("report", nil)
	n.Call("report", nil)
	kept := succeeded(filepath.Glob(filepath.Join(folder.Path, ".history", "*.html")))
	if len(kept) != 1 || string(succeeded(os.ReadFile(kept[0]))) != "As it was edited and sent" {
		t.Errorf("the history has %q, want only the edited statement", kept)
	}
}
