package slack

import (
	"encoding/json"
	"strings"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

const (
	// mostBlocks is the size of a message's blocks, as JSON, that Slack is sure
	// to take. Its limit is unpublished, and reported to be a little above this.
	mostBlocks = 10_000
	mostBody   = 1_500
)

// The action ids of the buttons.
const (
	approveAction = "approve"
	rejectAction  = "reject"
)

// message is what gaffer has to say. All of it goes as rich text, in which a
// ping or a link is an element of its own: no text can become one.
type message struct {
	// head is gaffer's own words. body is other people's, and has been screened.
	head, body string
	// link is the address of a pull request.
	link string
	// urgent shows a reply in the channel as well, and notify lists whom to ping.
	urgent bool
	notify []string
	// exhibit is shown exactly as it is. request, when set, adds the buttons that sign it.
	exhibit, request string
}

// blocks lays the message out. id is that of the first block, by which the message can be found again.
func (m message) blocks(id string) []api.Block {
	plain := func(text string) api.RichTextSectionElement { return api.NewRichTextSectionTextElement(text, nil) }
	runs := []api.RichTextSectionElement{api.NewRichTextSectionTextElement(m.head, &api.RichTextSectionTextStyle{Bold: true})}
	if m.body != "" {
		runs = append(runs, plain("\n"+m.body))
	}
	if m.link != "" {
		runs = append(runs, plain("\n"), api.NewRichTextSectionLinkElement(m.link, "", nil))
	}
	gap := "\n"
	for _, user := range m.notify {
		runs, gap = append(runs, plain(gap), api.NewRichTextSectionUserElement(user, nil)), " "
	}
	parts := []api.RichTextElement{api.NewRichTextSection(runs...)}
	if m.exhibit != "" {
		parts = append(parts, &api.RichTextPreformatted{Type: api.RTEPreformatted, Elements: []api.RichTextSectionElement{plain(m.exhibit)}})
	}
	blocks := []api.Block{api.NewRichTextBlock(id, parts...)}
	if m.request != "" {
		button := func(action, label string, style api.Style) api.BlockElement {
			return api.NewButtonBlockElement(action, m.request, api.NewTextBlockObject(api.PlainTextType, label, false, false)).WithStyle(style)
		}
		blocks = append(blocks, api.NewActionBlock("", button(approveAction, "Approve", api.StylePrimary), button(rejectAction, "Reject", api.StyleDanger)))
	}
	return blocks
}

func (m message) fits() bool {
	encoded, err := json.Marshal(m.blocks(""))
	return err == nil && len(encoded) <= mostBlocks
}

// option is the message as a request takes it. Its text, which notifications
// show, is escaped, and all that Slack would do to it is turned off.
func (m message) option(id, thread string) api.MsgOption {
	options := []api.MsgOption{
		api.MsgOptionBlocks(m.blocks(id)...),
		api.MsgOptionText(limit.Clip(strings.TrimSpace(m.head+"\n"+m.body), 2*limit.Title), true),
		api.MsgOptionParse(false), api.MsgOptionDisableMarkdown(), api.MsgOptionDisableLinkUnfurl(), api.MsgOptionDisableMediaUnfurl(),
	}
	if thread != "" {
		options = append(options, api.MsgOptionTS(thread))
		if m.urgent {
			options = append(options, api.MsgOptionBroadcast())
		}
	}
	return api.MsgOptionCompose(options...)
}
