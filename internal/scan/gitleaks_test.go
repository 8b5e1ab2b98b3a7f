package scan

import (
	"encoding/base64"
	"maps"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// sample writes a random text that the expression is likely to match.
func sample(b *strings.Builder, expr *syntax.Regexp, rng *rand.Rand) {
	least, most := 1, 1
	switch expr.Op {
	case syntax.OpLiteral:
		literal := string(expr.Rune)
		if expr.Flags&syntax.FoldCase != 0 {
			literal = strings.ToLower(literal)
		}
		b.WriteString(literal)
	case syntax.OpCharClass:
		var choices []rune
		for pair := range slices.Chunk(expr.Rune, 2) {
			for r := max(pair[0], '\t'); r <= pair[1] && r < utf8.RuneSelf; r++ {
				choices = append(choices, r)
			}
		}
		b.WriteRune(choices[rng.IntN(len(choices))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte("aZ7    "[rng.IntN(7)])
	case syntax.OpAlternate:
		sample(b, expr.Sub[rng.IntN(len(expr.Sub))], rng)
		return
	case syntax.OpStar, syntax.OpQuest:
		least = 0
	case syntax.OpPlus:
		most = 8
	case syntax.OpRepeat:
		least, most = expr.Min, expr.Min+20
		if expr.Max >= 0 {
			most = min(most, expr.Max)
		}
	}
	for range least + rng.IntN(most-least+1) {
		for _, sub := range expr.Sub {
			sample(b, sub, rng)
		}
	}
}

func TestAgreesWithGitleaksDetector(t *testing.T) {
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	detector.MaxDecodeDepth = limit.Encodings
	finder, err := newSecretFinder(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, r := range finder.Rules {
		expr, err := syntax.Parse(r.Regex, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		paths := []string{"a.txt", "a.bb"}
		if r.Path != "" {
			paths = []string{"a.php", "a.tf", "a.yaml", "nuget.config", "a.p12"}
		}
		hit := false
		for i := 0; i < rig.Sample(2, 10) || !hit && i < 300; i++ {
			var b strings.Builder
			sample(&b, expr, rng)
			text := []string{"", "x = ", "public_", "SRC=\"a\" ", "one\n"}[rng.IntN(5)] + b.String() + "\n" + strings.Join(r.Keywords, "\n")
			if i%7 == 3 {
				text = "data " + base64.StdEncoding.EncodeToString([]byte(text))
			}
			path := paths[i%len(paths)]

			want, got := map[string]string{}, map[string]string{}
			for _, f := range detector.Detect(detect.Fragment{Raw: text, FilePath: path}) { //nolint:staticcheck // Detect takes no other type
				hit = hit || f.RuleID == r.ID
				if f.Secret == "" {
					f.Secret = path
				}
				want[f.RuleID+" "+secretMatch(r.ID, f.Secret, 0, 0).fingerprint] = f.RuleID
			}
			for _, m := range append(finder.findByPath(path), finder.find(text, path)...) {
				got[m.what+" "+m.fingerprint] = m.what
			}
			if !maps.Equal(got, want) {
				t.Errorf("%s in %s: %q\ngot %v\nwant %v", r.ID, path, text, got, want)
			}
		}
		if !hit {
			t.Errorf("no sample set off %s", r.ID)
		}
	}
}

// A newer gitleaks may bring a setting that ruleSet would silently ignore.
func TestEverySettingOfGitleaksIsRead(t *testing.T) {
	known := re(`(?m)^(title|minVersion|description) = .*$`).ReplaceAllString(config.DefaultConfig, "")
	if err := toml.NewDecoder(strings.NewReader(known)).DisallowUnknownFields().Decode(new(ruleSet)); err != nil {
		t.Error(err)
	}
}
