package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// Command is the hidden gaffer command that calls [Serve].
const Command = "_browse"

// Serve is the process that [Run] needs to itself. It reads an [Order] and
// writes the [Result], both as JSON. The app gets this process's environment.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var order Order
	if err := json.NewDecoder(in).Decode(&order); err != nil {
		return fmt.Errorf("read the browser's order: %w", err)
	}
	order.App.Env = os.Environ()
	result, err := Run(ctx, order)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(result)
}

// CheckSettings refuses a ready path or a host that [Run] would refuse.
func CheckSettings(ready string, hosts []string) error {
	_, err := newFence(0, hosts)
	return cmp.Or(validatePath(cmp.Or(ready, "/")), err)
}
