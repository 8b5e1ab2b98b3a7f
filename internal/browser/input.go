package browser

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// The protocol's bits for modifier keys.
const (
	alt int64 = 1 << iota
	control
	meta
	shift
)

// handle waits until the step's element can be used, and uses it with the mouse and keyboard.
func (t *tab) handle(ctx context.Context, step Step) error {
	var at spot
	if err := t.retry(ctx, func() (err error) {
		at, err = t.locate(ctx, step)
		return err
	}); err != nil || at.Set {
		return err
	}
	events := []input.DispatchMouseEventParams{
		{Type: "mouseMoved"},
		{Type: "mousePressed", Button: "left", Buttons: 1, ClickCount: 1},
		{Type: "mouseReleased", Button: "left", ClickCount: 1},
	}
	if step.Do == "hover" {
		events = events[:1]
	}
	for _, event := range events {
		event.X, event.Y = at.X, at.Y
		if err := send(ctx, t, input.DispatchMouseEvent, event); err != nil {
			return err
		}
	}
	if step.Do == "type" {
		return t.replaceText(ctx, step.Value)
	}
	return nil
}

// replaceText types over whatever the focused field holds.
func (t *tab) replaceText(ctx context.Context, text string) error {
	keys := []key{{'a', control}}
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		keys = append(keys, key{code: r})
	}
	if text == "" {
		keys = append(keys, key{code: '\b'})
	}
	for _, k := range keys {
		if err := t.strike(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

func (t *tab) press(ctx context.Context, name string) error {
	k, err := parseKey(name)
	if err != nil {
		return err
	}
	return t.strike(ctx, k)
}

// key is a key, by its code in package kb, and the modifiers that are held.
type key struct {
	code      rune
	modifiers int64
}

// strike sends the character with the key's descent, so that a page which cancels the one stops the other.
func (t *tab) strike(ctx context.Context, k key) error {
	events := kb.Encode(k.code)
	down, up := *events[0], *events[len(events)-1]
	down.Modifiers |= k.modifiers
	up.Modifiers |= k.modifiers
	if len(events) == 3 && k.modifiers&^shift == 0 {
		down.Text, down.UnmodifiedText = events[1].Text, events[1].UnmodifiedText
	}
	if k == (key{'a', control}) || k == (key{'a', meta}) {
		down.Commands = []string{"selectAll"} // the same on every system
	}
	if err := send(ctx, t, input.DispatchKeyEvent, down); err != nil {
		return err
	}
	return send(ctx, t, input.DispatchKeyEvent, up)
}

// parseKey reads a character or a key's name, after any modifiers: a, Enter, Shift+Tab.
func parseKey(text string) (key, error) {
	var k key
	modifiers := map[string]int64{"alt": alt, "control": control, "ctrl": control, "meta": meta, "cmd": meta, "shift": shift}
	name := text
	for {
		held, rest, ok := strings.Cut(name, "+")
		bit := modifiers[strings.ToLower(held)]
		if !ok || bit == 0 {
			break
		}
		k.modifiers, name = k.modifiers|bit, rest
	}
	if strings.EqualFold(name, "Space") {
		name = " "
	}
	if utf8.RuneCountInString(name) == 1 {
		if k.modifiers&^shift != 0 {
			name = strings.ToLower(name) // Control+A is written so, but holds no Shift
		}
		k.code, _ = utf8.DecodeRuneInString(name)
		return k, nil
	}
	for code, known := range kb.Keys {
		if name != "" && strings.EqualFold(known.Key, name) {
			k.code = code
			return k, nil
		}
	}
	return k, fmt.Errorf("%q is no key; give a value such as Enter, Escape, ArrowDown, Shift+Tab or Control+k", text)
}
