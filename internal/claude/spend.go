package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Tokens counts tokens by how they are billed.
type Tokens struct{ Input, Output, CacheRead, CacheWrite int64 }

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

// usage is what claude reports. A count that does not fit is left empty, so no sum can overflow.
type usage struct {
	Input      uint32 `json:"input_tokens"`
	Output     uint32 `json:"output_tokens"`
	CacheRead  uint32 `json:"cache_read_input_tokens"`
	CacheWrite uint32 `json:"cache_creation_input_tokens"`
	Cache      struct {
		ForAnHour uint32 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (u usage) tokens() Tokens {
	return Tokens{int64(u.Input), int64(u.Output), int64(u.CacheRead), int64(u.CacheWrite)}
}

// meter adds up messages. Each is reported several times, with growing counts.
type meter struct {
	total  Spend
	recent []metered // the newest last
}

type metered struct {
	id, model string
	Tokens
	cachedForAnHour uint32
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
	r.model = cmp.Or(r.model, model)
	was := *r
	r.Tokens, r.cachedForAnHour = was.atLeast(u.tokens()), max(was.cachedForAnHour, u.Cache.ForAnHour)

	m.total.Tokens.Input += r.Input - was.Input
	m.total.Tokens.Output += r.Output - was.Output
	m.total.Tokens.CacheRead += r.CacheRead - was.CacheRead
	m.total.Tokens.CacheWrite += r.CacheWrite - was.CacheWrite
	m.total.Dollars += r.dollars() - was.dollars()
	m.total.Estimated = true
	return *r != was
}

func (m metered) dollars() float64 {
	input, cacheRead := listPrice(m.model)
	// For every model, output costs 5 times what input does, and a cache write 1.25 times, or 2 for an hour.
	asInput := float64(m.Input) + 5*float64(m.Output) + 1.25*float64(m.CacheWrite) + 0.75*float64(m.cachedForAnHour)
	return (asInput*input + float64(m.CacheRead)*cacheRead) / 1e6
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
