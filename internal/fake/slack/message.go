package slack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Message is a message as people meet it.
type Message struct {
	// Thread is the TS of the message that this one replies to.
	TS, Thread string
	// Text is what is shown: the blocks, or with none the text.
	Text string
	// Pings are whom it notifies, and Links what can be followed, in the blocks or the text.
	Pings, Links []string
	// Unfurls is whether Slack may fetch a preview of a link in it.
	Unfurls bool
	// Broadcast is whether a reply is shown in the channel too.
	Broadcast bool
	// OnlyFor is the one user who sees an ephemeral message.
	OnlyFor string
	// Buttons are the labels of its buttons.
	Buttons []string

	channel          *Channel
	fallback, blocks string
	actions          map[string]object
}

func (m Message) wire() object {
	fields := object{"type": "message", "user": Bot, "bot_id": "B0GAFFER", "ts": m.TS, "text": m.fallback, "blocks": json.RawMessage(m.blocks)}
	if m.Thread != "" {
		fields["thread_ts"] = m.Thread
	}
	return fields
}

func within(text string, least, most int) bool {
	n := utf8.RuneCountInString(text)
	return least <= n && n <= most
}

// parseMessage returns a message, or the error with which Slack refuses it.
func parseMessage(form url.Values) (m Message, problem string) {
	m = Message{fallback: form.Get("text"), blocks: cmp.Or(form.Get("blocks"), "[]"), actions: map[string]object{}}
	m.Unfurls = form.Get("unfurl_links") != "false" || form.Get("unfurl_media") != "false"
	blocks := gjson.Parse(m.blocks)
	switch {
	case !json.Valid([]byte(m.blocks)) || !blocks.IsArray():
		return m, "invalid_blocks_format"
	case len(blocks.Array()) > 50:
		return m, "invalid_blocks"
	case len(blocks.Array()) == 0 && m.fallback == "":
		return m, "no_text"
	case !within(m.fallback, 0, 4000):
		return m, "msg_too_long"
	}
	var ids []string
	for _, block := range blocks.Array() {
		id := block.Get("block_id").Str
		if !m.readBlock(block) || !within(id, 0, 255) || id != "" && slices.Contains(ids, id) {
			return m, "invalid_blocks"
		}
		ids = append(ids, id)
	}
	if !within(m.Text, 0, 11_000) { // the limit is unpublished; refusals are reported from about here
		return m, "msg_blocks_too_long"
	}
	names := form.Get("parse") == "full" || form.Get("link_names") == "1" || form.Get("link_names") == "true"
	fallback := m.readMarkup(m.fallback, form.Get("parse") != "none", names)
	m.Text = cmp.Or(strings.TrimSpace(m.Text), fallback)
	return m, ""
}

// readMarkup notes the pings and links in Slack's markup, and returns the text
// as it is shown. Bare addresses and bare @names count only where Slack looks for them.
func (m *Message) readMarkup(text string, addresses, names bool) string {
	for _, match := range regexp.MustCompile(`<([^<>|]+)[^<>]*>|(https?://\S+)|\B@(\w+)`).FindAllStringSubmatch(text, -1) {
		switch marked, address, name := match[1], match[2], match[3]; {
		case strings.IndexAny(marked, "@!") == 0:
			m.Pings = append(m.Pings, marked[1:])
		case marked != "", address != "" && addresses:
			m.Links = append(m.Links, marked+address)
		case name != "" && names:
			m.Pings = append(m.Pings, name)
		}
	}
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
}

// readBlock adds a block to the message, and reports whether it is valid.
func (m *Message) readBlock(block gjson.Result) bool {
	switch block.Get("type").Str {
	case "section":
		text, automatic := block.Get("text.text").Str, !block.Get("text.verbatim").Bool()
		if block.Get("text.type").Str == "mrkdwn" {
			m.Text += m.readMarkup(text, automatic, automatic) + "\n"
		} else {
			m.Text += text + "\n"
		}
		return within(text, 1, 3000)
	case "rich_text":
		return each(block, func(part gjson.Result) bool {
			valid := each(part, m.readRun)
			m.Text += "\n"
			return valid && slices.Contains([]string{"rich_text_section", "rich_text_preformatted", "rich_text_quote"}, part.Get("type").Str)
		})
	case "actions":
		return len(block.Get("elements").Array()) <= 25 && each(block, func(button gjson.Result) bool { return m.readButton(block, button) })
	}
	return false
}

// each reports whether there are elements, and all are valid.
func each(parent gjson.Result, valid func(gjson.Result) bool) bool {
	elements := parent.Get("elements").Array()
	return len(elements) > 0 && !slices.ContainsFunc(elements, func(e gjson.Result) bool { return !valid(e) })
}

func (m *Message) readRun(run gjson.Result) bool {
	var shown string
	switch run.Get("type").Str {
	case "text":
		shown = run.Get("text").Str
	case "link":
		m.Links = append(m.Links, run.Get("url").Str)
		shown = cmp.Or(run.Get("text").Str, run.Get("url").Str)
	case "user", "broadcast":
		whom := cmp.Or(run.Get("user_id").Str, run.Get("range").Str)
		m.Pings, shown = append(m.Pings, whom), "@"+whom
	}
	m.Text += shown
	return shown != ""
}

func (m *Message) readButton(block, button gjson.Result) bool {
	label, id, value := button.Get("text.text").Str, button.Get("action_id").Str, button.Get("value").Str
	m.Buttons = append(m.Buttons, label)
	m.actions[label] = object{"type": "button", "block_id": cmp.Or(block.Get("block_id").Str, "auto"), "action_id": id, "value": value}
	return button.Get("type").Str == "button" && button.Get("text.type").Str == "plain_text" &&
		within(label, 1, 75) && within(id, 0, 255) && within(value, 0, 2000) &&
		slices.Contains([]string{"", "primary", "danger"}, button.Get("style").Str)
}
