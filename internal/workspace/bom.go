package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Part is a row of a bill of materials.
type Part struct {
	Reference, PartNumber, Manufacturer, Description string
	Quantity                                         float64
}

// Positions in bomColumns.
const referenceColumn, partNumberColumn, descriptionColumn, quantityColumn = 0, 1, 3, 4

var bomColumns = []column{
	{"Reference", "references designator designators referencedesignator referencedesignators refdes ref refs"},
	{"MPN", "manufacturerpartnumber manufacturerpartno manufacturerpn mfrpartnumber mfrpartno mfrpn " +
		"mfgpartnumber mfgpartno mfgpn partnumber partno partnum pn sku part"},
	{"Manufacturer", "manufacturername mfr mfg maker"},
	{"Description", "partdescription desc partname name value comment"},
	{"Quantity", "qty qnty quantitypcs qtypcs quantityperboard qtyperboard quantityperpcb quantityperunit qtyperunit count"},
}

// ParseBOM reads a bill of materials: a Markdown table when name ends in .md or .markdown, and otherwise CSV or TSV.
// Titles, captions and totals are skipped. Errors name the file and the line.
func ParseBOM(name string, raw []byte) ([]Part, error) {
	parts, err := parseBOM(name, raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return parts, nil
}

func parseBOM(name string, raw []byte) ([]Part, error) {
	tables, err := bomTables(name, raw)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, records := range tables {
		found, err := readParts(records)
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	if len(parts) == 0 {
		return nil, errors.New(`no parts found; list them below a header row that has "Quantity" and "Part Number", "Reference" or "Description"`)
	}
	return parts, nil
}

func bomTables(name string, raw []byte) ([][]record, error) {
	if name = strings.ToLower(name); !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".markdown") {
		text, err := Text(raw)
		if err != nil {
			return nil, err
		}
		records, err := readDelimited(text)
		return [][]record{records}, err
	}
	d, err := parseDocument(raw)
	if err != nil {
		return nil, err
	}
	var tables [][]record
	for _, t := range d.tables(span{0, len(d.lines)}) {
		records := []record{{t.start, t.header}}
		for _, i := range t.rows {
			records = append(records, record{i, splitRow(d.lines[i].text).values()})
		}
		tables = append(tables, records)
	}
	return tables, nil
}

// bomHeader returns the positions of bomColumns, or nil when cells are not the header of a bill of materials.
func bomHeader(cells []string) []int {
	// Every row is tried, so rule most of them out by the one column that must be there.
	if len(cells) < 2 || locate(bomColumns[quantityColumn:], cells)[0] < 0 {
		return nil
	}
	p := locate(bomColumns, cells)
	if max(p[referenceColumn], p[partNumberColumn], p[descriptionColumn]) < 0 {
		return nil
	}
	return p
}

func readParts(records []record) ([]Part, error) {
	var parts []Part
	var header table
	var positions []int
	for _, r := range records {
		if found := bomHeader(r.cells); found != nil {
			header, positions = table{header: r.cells}, found
			continue
		}
		v := pick(r.cells, positions)
		if allEmpty(v) || isRemark(r.cells, v) {
			continue
		}
		if header.overflows(r.cells) {
			return nil, atLine(r.line, errors.New("the row has more cells than the header; name every column, and quote or escape a cell that holds the delimiter"))
		}
		quantity, err := parseQuantity(v[quantityColumn])
		if err != nil {
			return nil, atLine(r.line, err)
		}
		parts = append(parts, Part{v[0], v[1], v[2], v[3], quantity})
	}
	return parts, nil
}

// isRemark reports whether a row is a total, a note or a caption such as "Capacitors".
func isRemark(cells, values []string) bool {
	filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
	if len(filled) == 1 && values[quantityColumn] == "" {
		// A lone "R7" or "LM358" is a part that lacks its quantity.
		return strings.Contains(filled[0], " ") || digitsOf(filled[0]) == ""
	}
	return words.OneOf(fold(filled[0]), "total totals subtotal grandtotal sum")
}

func parseQuantity(cell string) (float64, error) {
	if cell == "" {
		return 0, errors.New("the part has no quantity; write a number, or 0 if it is not fitted")
	}
	unit := fold(cell)
	if words.OneOf(unit, "dnp dnf dni") {
		return 0, nil
	}
	if words.OneOf(unit, "x pc pcs ea each") {
		cell = strings.TrimSuffix(strings.Replace(strings.ToLower(cell), unit, "", 1), ".")
	}
	quantity, err := ParseNumber(cell)
	if quantity < 0 {
		return 0, fmt.Errorf("the quantity %.60q is negative; write 0 or more", cell)
	}
	return quantity, err
}
