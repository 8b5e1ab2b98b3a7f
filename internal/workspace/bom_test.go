package workspace

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const semicolonBOM = "Reference;Part Number;Manufacturer;Description;Quantity\nR1,R2;RC0603;Yageo;10 kΩ resistor;2\nU1;LM358;TI;Op amp;1\nW1;CB-5;Würth;5\" cable;0.5\n"

// sameCells returns the sample's cells as other programs write them.
func sameCells() map[string]string {
	clean := sample("bom.csv")
	return map[string]string{
		"clean.csv":      clean,
		"semicolons.csv": semicolonBOM,
		"declared.csv":   "sep=;\n" + semicolonBOM,
		"tabs.TSV":       strings.ReplaceAll(semicolonBOM, ";", "\t"),
		"blank rows.csv": swap(clean, "\n", ",,\n\n,,,,\n"),
		"padded.csv":     swap(clean, ",LM358,", `,  "LM358" , `, ",Yageo,", ", Yageo ,"),
	}
}

func TestParseBOM(t *testing.T) {
	want := []Part{{"R1,R2", "RC0603", "Yageo", "10 kΩ resistor", 2}, {"U1", "LM358", "TI", "Op amp", 1}, {"W1", "CB-5", "Würth", `5" cable`, 0.5}}
	files := sameCells()
	files["title.csv"] = "Widget, rev A, 2027\n\n" + swap(semicolonBOM, "0.5", "0,5", "U1;", "Chips\nU1;") + "Total;;;;3,5\n"
	files["names.csv"] = swap(semicolonBOM, "Reference;Part Number;Manufacturer", "DESIGNATOR;Part #;mfr.", "Quantity", "Qty", ";2\n", ";2 pcs\n")
	files["table.md"] = "# Parts\n\n```\n| Ref | Qty |\n| Z | 9 |\n```\n\n" + swap(semicolonBOM, "Quantity\n", "Quantity\n---|---|---|---|--:\n", ";", " | ")
	for name, text := range files {
		for _, s := range savings {
			got, err := ParseBOM(name, s.of(text))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, %s: %v\n%s", name, s.name, err, diff)
			}
		}
	}
}

func TestParseBOMNamesTheCause(t *testing.T) {
	for want, change := range map[string][]string{
		`bom.csv: line 3: the number "1,000" is ambiguous`: {"amp,1", `amp,"1,000"`},
		"line 3: the part has no quantity":                 {"amp,1", "amp,"},
		"line 3: the quantity \"-1\" is negative":          {"amp,1", "amp,-1"},
		"line 4: the row has more cells":                   {"0.5", "0,5"},
		"line 3: a cell starts with a quote":               {"Op amp", `"Op amp`},
		"no parts found":                                   {"Quantity", "Colour"},
	} {
		_, err := ParseBOM("bom.csv", []byte(swap(sample("bom.csv"), change...)))
		wantError(t, err, want)
	}
}

func TestCanonicalTable(t *testing.T) {
	clean := sample("bom.csv")
	for name, text := range sameCells() {
		for _, s := range savings {
			if got, err := CanonicalTable(name, s.of(text)); got != clean {
				t.Errorf("%s, %s: got %q, %v", name, s.name, got, err)
			}
		}
	}
	for _, edited := range []string{"Rev B\n" + clean, swap(clean, "amp,1", "amp,1,note"), swap(clean, "LM358", "lm358"), swap(clean, "U1,", ",U1,")} {
		if got := must(CanonicalTable("bom.csv", []byte(edited))); got != edited {
			t.Errorf("an edit was lost: got %q, want %q", got, edited)
		}
	}
}
