package browser_test

import (
	"bytes"
	"image/jpeg"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestStepsActAsAPersonWould(t *testing.T) {
	t.Parallel()
	result := tell(t, newOrder(t), []story{
		{name: "form", page: `<form onsubmit="event.preventDefault(); out.innerHTML = 'Sent <b>' + [...new FormData(this).values()].join(' ') + '</b>'; history.pushState(0, '', '/done?a=1')">
			<label>Email: * <input name=e value=old></label> <label>Note <input name=n value=old></label>
			<label>Day <input type=date name=d></label> <select aria-label=Size name=s><option>Small<option value=l>Large</select>
			<label><input type=checkbox name=c style="opacity:0;position:absolute">Agree</label><button>Send</button></form><p id=out>`,
			steps: steps{
				{Do: "type", Name: "Note"}, {Do: "type", Name: "Day", Value: "2030-01-02"}, {Do: "select", Name: "Size", Value: "large"},
				{Do: "click", Role: "checkbox", Name: "Agree"}, {Do: "type", Role: "textbox", Name: "email", Value: "Zoë@x"},
				{Do: "screenshot"}, {Do: "press", Value: "Enter"}, {Do: "expect", Text: "Sent Zoë@x 2030-01-02 l on"},
				{Do: "expect", Name: "Agree", Value: "true"}, {Do: "expect", URL: "/done"}, {Do: "expect", URL: "/done?a=2", Absent: true},
			}},
		{name: "phone", size: "phone", page: `<style>#tip{display:none} h1:hover+#tip{display:block}</style><h1>Help</h1><p id=tip>A tip</p>
			<p style="opacity:0">Faded</p><div style="height:0;overflow:hidden"><p>Folded</div><p>11 items</p><div style="height:3000px"></div>
			<button hidden>Late</button><ul><li>Eggs <button>Drop</button><li>Milk <button onclick="if (event.isTrusted && confirm('Sure?')) this.parentNode.remove()">Drop</button></ul>
			<div id=host></div><script>setTimeout(() => host.attachShadow({mode: 'open'}).innerHTML = '<button onclick="this.textContent=innerWidth">Late</button>', 700)</script>`,
			steps: steps{
				{Do: "expect", Text: "A tip", Absent: true}, {Do: "hover", Role: "heading"}, {Do: "wait", Text: "A tip"},
				{Do: "expect", Text: "Faded", Absent: true}, {Do: "expect", Text: "Folded", Absent: true}, {Do: "expect", Text: "1 items", Absent: true},
				{Do: "click", Text: "Late"}, {Do: "expect", Role: "button", Name: "390"},
				{Do: "click", Role: "button", Name: "Drop", In: "Milk"}, {Do: "expect", Text: "Milk", Absent: true}, {Do: "expect", Text: "Eggs"},
			}},
	})
	if !result.Passed() || result.AppOutput != "" || len(result.Outcomes[0].Screenshots) != 2 {
		t.Fatalf("got %+v", result)
	}
	for i, width := range []int{1280, 390} {
		if got := must(jpeg.DecodeConfig(bytes.NewReader(must(os.ReadFile(result.Outcomes[i].Screenshots[0]))))); got.Width != width {
			t.Errorf("a screenshot is %d wide, want %d", got.Width, width)
		}
	}
}

func TestWhatAPersonCouldNotDoFails(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	save := steps{{Do: "click", Role: "button", Name: "Save", Seconds: 1}, {Do: "expect", Text: "Saved", Seconds: 1}}
	result := tell(t, newOrder(t), []story{
		{name: "disabled", page: `<h1>Cart</h1><button disabled>Save</button>` + strings.Repeat("<p>A line of the long list", 400), steps: save, fails: 2, why: `button named "Save" is disabled`},
		{name: "dead", page: `<button>Save</button><p hidden>Saved<p>Unsaved`, steps: save, fails: 3, why: `no visible element with the text "Saved"`},
		{name: "covered", page: `<button>Save</button><div id=veil style="position:fixed;inset:0"></div>`, steps: save, fails: 2, why: "covered by <div#veil>"},
		{name: "framed", page: `<iframe srcdoc="<p>Payment failed"></iframe>`, fails: 3, why: "inside a frame", steps: steps{
			{Do: "expect", Text: "Sold out", Absent: true}, {Do: "expect", Text: "Payment failed", Absent: true, Seconds: 1},
		}},
		{name: "ambiguous", page: `<li>A <button>Save</button><li>B <button>Save</button>`, steps: save, fails: 2, why: `any of 2: <button> "Save" in <li> "A Save"; <button> "Save" in <li> "B Save"`},
	})
	outline := result.Outcomes[0].Outline
	if !strings.HasPrefix(outline, "heading \"Cart\"\nbutton \"Save\" disabled\ntext") || utf8.RuneCountInString(outline) > 4000 {
		t.Errorf("the outline, of %d bytes, starts %.200q", len(outline), outline)
	}
}

func TestErrorsAndFailedRequestsFail(t *testing.T) {
	t.Parallel()
	order := newOrder(t)
	writeFile(t, order, "worker.js", `fetch("/status/503")`)
	button := func(script string) string { return `<button onclick="` + script + `">Go</button>` }
	click := steps{{Do: "click", Text: "Go"}, {Do: "expect", Text: "Go"}}
	await := steps{click[0], {Do: "expect", Text: "never"}}
	result := tell(t, order, []story{
		{name: "throw", page: button("missing()"), steps: click, fails: 2, why: "ReferenceError: missing is not defined"},
		{name: "status", page: button("fetch('/status/500')"), steps: click, fails: 2, why: "GET /status/500 was answered with status 500"},
		{name: "dropped", page: button("fetch('/drop').catch(() => {})"), steps: click, fails: 2, why: "GET /drop failed: net::ERR_"},
		{name: "worker", page: button("new Worker('/worker.js')"), steps: await, why: "status 503"},
		{name: "excused", page: `<link rel=icon href=/gone.svg><script>localStorage.seen = 1</script>` + button("fetch('/status/401')") +
			`<a href=/5.html onclick="fetch('/never').catch(() => {})">Away</a>`, steps: steps{
			{Do: "click", Text: "Go", Status: 401}, {Do: "click", Role: "link"}, {Do: "expect", Text: "seen 1"},
			{Do: "go", URL: "/status/404", Status: 404}, {Do: "expect", Text: "Not Found"},
		}},
		{name: "fresh", page: `<script>document.write("seen " + localStorage.seen)</script>`, steps: steps{
			{Do: "expect", Text: "seen undefined"}, {Do: "press", Value: "Tab", Status: 403, Seconds: 1},
		}, fails: 3, why: "no request was answered with status 403"},
	})
	if result.Passed() || !strings.Contains(result.AppOutput, "answered 500") {
		t.Errorf("passed %v, with the output %q", result.Passed(), result.AppOutput)
	}
}

func TestAHungPageFailsAlone(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	order := newOrder(t)
	order.StepLimit = 4 * time.Second
	tell(t, order, []story{
		{name: "loop", page: `<button onclick="for (;;);">Go</button>`, steps: steps{{Do: "click", Text: "Go"}, {Do: "expect", Text: "Go"}}, fails: 2, why: "stopped responding"},
		{name: "next", page: `<script>alert("Hello")</script>Fine`, steps: steps{{Do: "expect", Text: "Fine"}}},
	})
}
