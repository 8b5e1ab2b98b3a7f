package claude

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// recorded is a claude whose output is all there.
type recorded struct{ io.Reader }

func (recorded) stop()      {}
func (recorded) exit() exit { return exit{} }

// A run's cost never falls, only a result line finishes it, and it does not matter how the output is cut up.
func FuzzStream(f *testing.F) {
	const streamed = `{"type":"stream_event","api_message_id":"a","event":{"usage":{"output_tokens":20,"cache_creation":{"ephemeral_1h_input_tokens":5}}}}`
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			strings.Join([]string{begins, uses("a", 1000), streamed, says("Testing."), uses("b", 9), finishes}, "\n"),
			strings.Join([]string{begins, limitHit, uses("a", 7), fails("rate_limit", `"api_error_status":429,"usage":{"input_tokens":7}`)}, "\n"),
		},
		Words: []string{"\n", "\r\n", `"`, ",", "{", "}", "[", "-", "null", "true", "0", "e99", "999999999999999", "9223372036854775807", `\u0000`, "\xff", `"parent_tool_use_id":"p",`, finishes + "\n"},
	}, func(output string) (err error) {
		var spent Spend
		l := Launch{OnEvent: func(e Event) {
			if now, ok := e.(Spend); ok {
				if now.Dollars < spent.Dollars || now.Tokens.atLeast(spent.Tokens) != now.Tokens {
					err = fmt.Errorf("the spend fell from %+v to %+v", spent, now)
				}
				spent = now
			}
		}}
		whole := l.watch(context.Background(), recorded{strings.NewReader(output)})
		byByte := Launch{}.watch(context.Background(), recorded{iotest.OneByteReader(strings.NewReader(output))})
		whole.ResetsAt, byByte.ResetsAt = time.Time{}, time.Time{} // they follow the clock
		switch {
		case !reflect.DeepEqual(whole, byByte):
			return fmt.Errorf("read whole it is %+v, and byte by byte %+v", whole, byByte)
		case !(whole.Dollars >= 0) || whole.Tokens.atLeast(spent.Tokens) != whole.Tokens:
			return fmt.Errorf("after %+v the run ends with %+v", spent, whole.Spend)
		case whole.Ending == Finished && (!strings.Contains(output, "false") || !strings.Contains(output, `"success"`)):
			return fmt.Errorf("it finished with no successful result: %+v", whole)
		}
		return err
	})
}

// A notice that names a time names one that is to come, within a year.
func FuzzNoticeReset(f *testing.F) {
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{"limit reached, resets 5pm (Europe/Vilnius)", "resets Jan 9, 5:30pm (UTC)", "reset at Feb 28 at 12am (America/New_York)"},
		Words: []string{"0", "1", "12", "29", "31", ":59", "am", "Dec", "Mar", " ", "/", "Etc/GMT-14"},
	}, func(notice string) error {
		now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(len(notice)) * 977 * time.Hour)
		if reset := noticeReset(notice, now); !reset.IsZero() && (reset.Before(now.Add(-5*time.Minute)) || reset.After(now.AddDate(1, 0, 2))) {
			return fmt.Errorf("at %s it resets at %s", now, reset)
		}
		return nil
	})
}
