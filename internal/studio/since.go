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
		return state.Time(at.UnixMilli()), nil
	}
	if ago, err := time.ParseDuration(typed); err == nil {
		return state.Now().Add(-ago), nil
	}
	if days, err := strconv.Atoi(strings.TrimSuffix(typed, "d")); err == nil && strings.HasSuffix(typed, "d") {
		return state.Time(time.Now().AddDate(0, 0, -days).UnixMilli()), nil
	}
	day, err := workspace.ParseDate(typed)
	if err != nil {
		return 0, fmt.Errorf("since: %w; or give a length of time such as 8h or 3d", err)
	}
	return state.Time(time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, time.Local).UnixMilli()), nil
}
