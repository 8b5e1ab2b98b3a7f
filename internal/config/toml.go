package config

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// decode reads a settings file strictly, because a misspelt key that is
// ignored could be a check that never runs. Its errors give the line.
func decode[T any](name, text string, into *T) error {
	if err := workspace.CheckTOML(text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	err := read(text, into)
	var unknown *toml.StrictMissingError
	var broken *toml.DecodeError
	var line int
	switch {
	case err == nil:
		return nil
	case errors.As(err, &unknown):
		first := unknown.Errors[0]
		line, _ = first.Position()
		err = fmt.Errorf("there is no setting %s", limit.Clip(strings.Join(first.Key(), "."), limit.Title))
	case errors.As(err, &broken):
		line, _ = broken.Position()
		err = plainly(broken, strings.Split(text, "\n")[line-1])
	default:
		line, err = firstFault(text, func(start string) error { return read(start, new(T)) })
	}
	return fmt.Errorf("%s line %d: %w; correct that line", name, line, err)
}

// worded settings hold words from a fixed set. The decoder stores those as they
// were typed: it does not call UnmarshalText on a type that is a string.
type worded interface{ chooseWords() error }

func read(text string, into any) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if settings, ok := into.(worded); ok && err == nil {
		return settings.chooseWords()
	}
	return err
}

// plainly rewords the errors that speak of Go types and code points.
func plainly(broken *toml.DecodeError, line string) error {
	message := strings.TrimPrefix(broken.Error(), "toml: ")
	if strings.Contains(message, " character") && strings.ContainsRune(line, '\u00a0') {
		return errors.New("it has a no-break space, as text copied from a web page does, where TOML needs a plain one")
	}
	if strings.HasSuffix(message, "at start of value") {
		return errors.New(`the value cannot be read: text goes in straight "quotes", and true and false in lower case`)
	}
	if mismatch, ok := strings.CutPrefix(message, "cannot decode TOML "); ok {
		got, _, _ := strings.Cut(mismatch, " into ")
		want := "tables, each under a [[heading]] of its own"
		for ending, words := range map[string]string{
			" bool": "true or false", " string": "text in quotes", " []string": `a list such as ["a", "b"]`, " float64": "a number such as 12.50",
		} {
			if strings.HasSuffix(message, ending) {
				want = words
			}
		}
		return fmt.Errorf("%s takes %s, not this %s", strings.Join(broken.Key(), "."), want, got)
	}
	return errors.New(message)
}

// firstFault finds the line of an error that came without one: that of the
// first statement with which the start of the text can no longer be read.
func firstFault(text string, read func(start string) error) (line int, _ error) {
	var starts []int
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		key := parser.Expression().Key()
		key.Next()
		starts = append(starts, strings.LastIndexByte(text[:key.Node().Raw.Offset], '\n')+1)
	}
	starts = append(starts, len(text))
	i := sort.Search(len(starts)-1, func(i int) bool { return read(text[:starts[i+1]]) != nil })
	return strings.Count(text[:starts[i]], "\n") + 1, read(text[:starts[i+1]])
}

// Duration is a length of time, written with its unit: "90s", "10m", "1h30m".
type Duration struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a length of time such as "90s" or "10m"`, text)
	}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
