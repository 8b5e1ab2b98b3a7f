package studio

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// ParseSince reads a time, a date, or a length of time before now.
func ParseSince(typed string) (state.Time, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return 0, nil
	}
	if at, err := time.Parse(time.RFC3339, typed); err == nil {
		return instant(at), nil
	}
	length := strings.TrimPrefix(strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(typed), " ", ""), "ago"), "-")
	if ago, err := time.ParseDuration(length); err == nil {
		return instant(time.Now().Add(-ago)), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(length, "d"), 10, 16); err == nil && strings.HasSuffix(length, "d") {
		return instant(time.Now().AddDate(0, 0, -int(days))), nil
	}
	day, err := workspace.ParseDate(typed)
	if err != nil {
		return 0, fmt.Errorf("since: %w; or give a length of time such as 8h or 3d", err)
	}
	return instant(state.StartOfDay(day, time.Local)), nil
}

// instant is never zero, which would mean that no time was given.
func instant(t time.Time) state.Time { return max(1, state.TimeOf(t)) }
