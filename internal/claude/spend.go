package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Tokens counts tokens by how they are billed.
type Tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// Spend is what one launch has used so far.
type Spend struct {
	Tokens  Tokens
	Dollars float64
	// Estimated means that Dollars comes from list prices, not from claude.
	Estimated bool
}

func (t Tokens) atLeast(o Tokens) Tokens {
	return Tokens{max(t.Input, o.Input), max(t.Output, o.Output), max(t.CacheRead, o.CacheRead), max(t.CacheWrite, o.CacheWrite)}
}

type usage struct {
	Tokens
	Cache struct {
		ForAnHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// meter adds up messages. Each is reported several times, with growing counts.
type meter struct {
	total  Spend
	recent []metered // the newest last
}

type metered struct {
	id, model string
	usage     usage
}

// add reports whether the total grew. With no id, u is of the newest message.
func (m *meter) add(id, model string, u usage) bool {
	if u == (usage{}) || len(id)+len(model) > limit.MessageName {
		return false
	}
	i := slices.IndexFunc(m.recent, func(r metered) bool { return r.id == id })
	if i < 0 {
		if id != "" || len(m.recent) == 0 {
			m.recent = append(m.recent[max(0, len(m.recent)+1-limit.Metered):], metered{id: id, model: model})
		}
		i = len(m.recent) - 1
	}
	r := &m.recent[i]
	was := r.usage
	r.model = cmp.Or(r.model, model)
	r.usage.Tokens = was.atLeast(u.Tokens)
	r.usage.Cache.ForAnHour = max(was.Cache.ForAnHour, u.Cache.ForAnHour)

	m.total.Tokens.Input += r.usage.Input - was.Input
	m.total.Tokens.Output += r.usage.Output - was.Output
	m.total.Tokens.CacheRead += r.usage.CacheRead - was.CacheRead
	m.total.Tokens.CacheWrite += r.usage.CacheWrite - was.CacheWrite
	m.total.Dollars += r.usage.dollars(r.model) - was.dollars(r.model)
	m.total.Estimated = true
	return r.usage != was
}

func (u usage) dollars(model string) float64 {
	input, cacheRead := listPrice(model)
	// For every model, output costs 5 times what input does, and a cache write 1.25 times, or 2 for an hour.
	asInput := float64(u.Input) + 5*float64(u.Output) + 1.25*float64(u.CacheWrite) + 0.75*float64(u.Cache.ForAnHour)
	return (asInput*input + float64(u.CacheRead)*cacheRead) / 1e6
}

// listPrice is in dollars for a million tokens. The first match decides.
func listPrice(model string) (input, cacheRead float64) {
	for _, price := range []struct {
		model            string
		input, cacheRead float64
	}{
		{"haiku-5", 0.1, 0.01},
		{"haiku", 1, 0.1},
		{"sonnet-5-5", 2, 0.1},
		{"sonnet-5", 2, 0.2},
		{"sonnet", 3, 0.3},
		{"opus-5-5", 4, 0.2},
		{"opus-4-1", 15, 1.5},
		{"fable-5-2", 8, 0.2},
		{"fable-5-1", 10, 0.25},
		{"fable", 10, 1},
	} {
		if strings.Contains(model, price.model) {
			return price.input, price.cacheRead
		}
	}
	return 5, 0.5
}
