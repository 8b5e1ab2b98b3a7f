package workspace

import (
	"encoding/csv"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

func spreadsheets(seeds ...string) fuzz.Corpus {
	return fuzz.Corpus{
		Seeds: append(seeds, sample("bom.csv"), "sep=;\nParts\n\nRef;Qty;MPN\nR1; \"1,5\" ;a\nTotal;2\n", "Designator\tQuantity\nC1\t2 pcs\nC2\tDNP\n"),
		Words: []string{",", ";", "\t", "|", `"`, `""`, " ", "\n", "\r", "\u00a0", "\uFEFF", "e\u0301", "sep=,\n", "Qty", "Total", "-", "1e9", "1,234", "0", "x"},
	}
}

// A table's canonical text, which a signature covers, has each of its digits in order.
func FuzzCanonicalTable(f *testing.F) {
	canonical := func(raw []byte) (string, error) { return CanonicalTable("a.csv", raw) }
	fuzz.Text(f, spreadsheets(), func(text string) error {
		plain, _ := Text([]byte(text))
		if table, err := canonical([]byte(text)); err == nil && digitsOf(table) != digitsOf(plain) {
			return fmt.Errorf("%q has other digits", table)
		}
		return sameHoweverSaved(text, canonical)
	})
}

// A bill of materials has countable parts, and gives the same ones once it is written out cleanly.
func FuzzBOM(f *testing.F) {
	fuzz.Text(f, spreadsheets("# Parts\n\n| Ref | Part | Qty |\n|-|-|-|\n| R1 | 10k \\| 1% | 2x |\n"), func(text string) error {
		name := map[bool]string{true: "bom.md", false: "bom.csv"}[strings.HasPrefix(text, "#")]
		parts, _ := ParseBOM(name, []byte(text))
		rows := [][]string{{"Quantity", "Reference", "MPN", "Manufacturer", "Description"}}
		for _, p := range parts {
			if !(p.Quantity >= 0 && p.Quantity <= math.MaxFloat64) {
				return fmt.Errorf("a quantity is %v", p.Quantity)
			}
			rows = append(rows, []string{strconv.FormatFloat(p.Quantity, 'e', -1, 64), p.Reference, p.PartNumber, p.Manufacturer, p.Description})
		}
		var clean strings.Builder
		if err := csv.NewWriter(&clean).WriteAll(rows); err != nil {
			return err
		}
		if again, err := ParseBOM("bom.csv", []byte(clean.String())); name == "bom.csv" && fmt.Sprint(again) != fmt.Sprint(parts) {
			return fmt.Errorf("%v came back from %q as %v: %w", parts, &clean, again, err)
		}
		return sameHoweverSaved(text, func(raw []byte) ([]Part, error) { return ParseBOM(name, raw) })
	})
}

// adviceWorks wants each spelling that a refusal suggests to be accepted.
func adviceWorks[T any](refusal error, suggestion *regexp.Regexp, parse func(string) (T, error)) error {
	_, advice, ambiguous := strings.Cut(refusal.Error(), `" is ambiguous; write `)
	for _, spelling := range suggestion.FindAllString(advice, -1) {
		if _, err := parse(spelling); ambiguous && err != nil {
			return fmt.Errorf("%w, but %w", refusal, err)
		}
	}
	return nil
}

// A date's day and year are numbers that were typed, and an ISO date is itself.
func FuzzDate(f *testing.F) {
	number, iso := regexp.MustCompile(`\d+`), regexp.MustCompile(`\d+-\d+-\d+`)
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{"2027-01-13", "13.01.2027", "01/02/2027", "Wed 20th Jan 2027", "Jan 2, 27 5:30pm EST", "20270113T10:00:00Z", "２０２７年1月13日 (soon)"},
		Words: []string{"0", "1", "12", "13", "31", "99", "0000", ".", "/", "-", " ", ":", "feb", "t", "(", "pm", "+01"},
	}, func(text string) error {
		date, err := ParseDate(text)
		if exact, notISO := time.Parse(time.DateOnly, text); notISO == nil && exact.Year() >= 1000 && !date.Equal(exact) {
			return fmt.Errorf("read as %s: %w", date, err)
		}
		if err != nil {
			return adviceWorks(err, iso, ParseDate)
		}
		typed := strings.Join(number.FindAllString(tidy(text), -1), " ")
		if !strings.Contains(typed, strconv.Itoa(date.Day())) || !strings.Contains(typed, date.Format("06")) || date != date.UTC().Truncate(24*time.Hour) {
			return fmt.Errorf("read as %s", date)
		}
		return nil
	})
}

// A number has the digits that were typed, and is what Go makes of it where Go can read it.
func FuzzNumber(f *testing.F) {
	spelling := regexp.MustCompile(`-?[\d.]+`)
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{"1234.5", "1.234,5", "92,5 %", "-$1,234.50", "1,234", "12'000 CHF", "1,23,456", "1.5e-3", "−７"},
		Words: []string{"0", "1", "000", ".", ",", "'", " ", "\u00a0", "-", "+", "e", "e999", "%", "€", "USD"},
	}, func(text string) error {
		got, err := ParseNumber(text)
		if err != nil {
			return adviceWorks(err, spelling, ParseNumber)
		}
		if plain, err := strconv.ParseFloat(text, 64); err == nil && plain != got || math.IsInf(got, 0) || math.IsNaN(got) {
			return fmt.Errorf("read as %v", got)
		}
		typed, read := strings.Trim(digitsOf(tidy(text)), "0"), strings.Trim(digitsOf(strconv.FormatFloat(got, 'f', -1, 64)), "0")
		if len(digitsOf(tidy(text))) < 16 && !strings.ContainsAny(tidy(text), "eE") && typed != read {
			return fmt.Errorf("read as %v", got)
		}
		return nil
	})
}

func TestAnImpossibleDateIsNotCalledAmbiguous(t *testing.T) {
	for _, typed := range []string{"00/02/2027", "01/02/0027"} {
		_, err := ParseDate(typed)
		wantError(t, err, "is not a full calendar date")
	}
}
