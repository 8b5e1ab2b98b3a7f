package workspace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// A record is a row that is not blank, without padding or empty cells at its end.
type record struct {
	line  int // from zero
	cells []string
}

// CanonicalTable returns the same text for two .csv or .tsv files exactly when they have the same cells, whatever their
// delimiter, quoting, encoding, line ends, blank rows and padding. For any other file it returns Text.
func CanonicalTable(name string, raw []byte) (string, error) {
	text, err := Text(raw)
	if err == nil && isDelimited(name) {
		text, err = canonicalCSV(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func isDelimited(name string) bool {
	return words.OneOf(strings.ToLower(filepath.Ext(name)), ".csv .tsv")
}

func canonicalCSV(text string) (string, error) {
	records, err := readDelimited(text)
	if err != nil {
		return "", err
	}
	rows := make([][]string, len(records))
	for i, r := range records {
		rows[i] = r.cells
	}
	var out strings.Builder
	err = csv.NewWriter(&out).WriteAll(rows)
	return out.String(), err
}

// readDelimited reads a table with the delimiter that it declares or, failing that, the one that fits it best.
func readDelimited(text string) ([]record, error) {
	delimiters := "\t;,|"
	first, _, _ := strings.Cut(text, "\n")
	if declared, ok := strings.CutPrefix(first, "sep="); ok && len(declared) == 1 && strings.Contains(delimiters, declared) {
		delimiters, text = declared, text[len(first):]
	}
	var best struct {
		records   []record
		fit       []int
		text      string
		delimiter rune
	}
	for _, delimiter := range delimiters {
		unpadded := unpad(text, delimiter)
		if records, fit := readRecords(unpadded, delimiter); slices.Compare(fit, best.fit) > 0 {
			best.records, best.fit, best.text, best.delimiter = records, fit, unpadded, delimiter
		}
	}
	return best.records, checkQuotes(best.text, best.delimiter)
}

// unpad removes the spaces around quoted cells, which encoding/csv would take for text.
func unpad(text string, delimiter rune) string {
	if !strings.Contains(text, ` "`) && !strings.Contains(text, `" `) {
		return text
	}
	quoted := regexp.MustCompile(`(?m)(^|[` + string(delimiter) + `]) *("(?:[^"]|"")*") *`)
	return quoted.ReplaceAllString(text, "$1$2")
}

// readRecords also rates the delimiter: whether it reveals the header of a bill of materials, then how many
// rows it splits into the same number of cells, then that number.
func readRecords(text string, delimiter rune) (records []record, fit []int) {
	reader := newReader(text, delimiter)
	reader.LazyQuotes = true // for inches: 5" cable
	rowsOfWidth := map[int]int{}
	fit = []int{0, 0, 0}
	for {
		// With lazy quotes and any number of cells, the only error is the end of the text.
		cells, err := reader.Read()
		if err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		width, used := len(cells), 0
		for i := range cells {
			if cells[i] = norm.NFC.String(strings.TrimSpace(cells[i])); cells[i] != "" {
				used = i + 1
			}
		}
		if used == 0 {
			continue
		}
		records = append(records, record{line - 1, cells[:used]})
		rowsOfWidth[width]++
		if width > 1 && slices.Compare([]int{rowsOfWidth[width], width}, fit[1:]) > 0 {
			fit[1], fit[2] = rowsOfWidth[width], width
		}
	}
	if slices.ContainsFunc(records, func(r record) bool { return bomHeader(r.cells) != nil }) {
		fit[0] = 1
	}
	return records, fit
}

// checkQuotes finds a quoted cell that is not closed properly, which a lazy reader lets swallow the rows below.
func checkQuotes(text string, delimiter rune) error {
	reader := newReader(text, delimiter)
	for {
		_, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(bad, csv.ErrQuote) {
			return atLine(bad.StartLine-1, errors.New(`a cell starts with a quote but does not end with one; close it, and write a quote inside it as ""`))
		}
	}
}

func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	return reader
}
