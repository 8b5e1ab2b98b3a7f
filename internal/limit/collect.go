package limit

import (
	"encoding/json"
	"fmt"
)

// Collect reads a service's list to its end, or returns none of it. It asks
// for no page after [Pages], nor once the items, as JSON, have passed [Listing].
func Collect[T any](next func() (page []T, more bool, err error)) ([]T, error) {
	var all []T
	size := 0
	for range Pages {
		page, more, err := next()
		if err != nil {
			return nil, err
		}
		if all = append(all, page...); !more {
			return all, nil
		}
		text, _ := json.Marshal(page) // it came as JSON
		if size += len(text); size > Listing {
			return nil, fmt.Errorf("the list goes on past the limit of %d MiB", Listing>>20)
		}
	}
	return nil, fmt.Errorf("the list goes on past the limit of %d pages", Pages)
}
