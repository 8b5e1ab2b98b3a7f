package claude

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
)

type rateLimit struct {
	Status   string
	ResetsAt int64 // seconds since 1970
}

// reset returns when the limit lifts, in the zone that the notice names.
func (r rateLimit) reset(notice string, now time.Time) time.Time {
	stated := noticeReset(notice, now)
	if r.Status != "rejected" || r.ResetsAt == 0 {
		return stated
	}
	return time.Unix(r.ResetsAt, 0).In(stated.Location())
}

var resetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)resets? (?:at )?(?:([a-z]{3} \d{1,2})(?:,| at) )?(\d{1,2})(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)
})

// noticeReset reads the time from claude's own notice of a usage limit, which
// ends like "resets 5pm (Europe/Vilnius)" or "resets Jan 9, 5:30pm (UTC)".
// It is zero if there is none.
func noticeReset(notice string, now time.Time) time.Time {
	match := resetPattern().FindStringSubmatch(notice)
	if match == nil {
		return time.Time{}
	}
	day, clock := match[1], match[2]+cmp.Or(match[3], ":00")+strings.ToLower(match[4])
	zone, err := time.LoadLocation(cmp.Or(match[5], "Local"))
	if err != nil {
		return time.Time{}
	}
	// The notice drops the seconds, so a time that has only just passed is not the next day's.
	now = now.Add(-5 * time.Minute).In(zone)
	stated, err := time.Parse("Jan 2 3:04pm", cmp.Or(day, now.Format("Jan 2"))+" "+clock)
	if err != nil {
		return time.Time{}
	}
	reset := time.Date(now.Year(), stated.Month(), stated.Day(), stated.Hour(), stated.Minute(), 0, 0, zone)
	switch {
	case reset.After(now):
		return reset
	case day == "":
		return reset.AddDate(0, 0, 1)
	}
	return reset.AddDate(1, 0, 0)
}
