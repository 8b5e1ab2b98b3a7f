package config

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// Client is a [clients.NAME] table of config.toml.
type Client struct {
	// Profile is the Claude Code configuration folder that holds the client's login.
	Profile string `toml:"profile"`
	// Billing is "subscription" or "api-key". With a profile it is the former,
	// and without one it is the studio's, or else whatever gaffer's environment has.
	Billing   string  `toml:"billing"`
	DayBudget float64 `toml:"day_budget"`
	// Author replaces the user in the commits that gaffer makes for the client.
	Author Author `toml:"author"`
	Terms
}

// settleClients files each client's settings under its folder name.
func settleClients(typed map[string]Client) (map[string]Client, error) {
	clients := map[string]Client{}
	for name, client := range typed {
		var err error
		if client.Profile != "" {
			client.Billing = cmp.Or(client.Billing, "subscription")
			client.Profile, err = Expand(client.Profile)
		}
		err = cmp.Or(err, settleBilling(&client.Billing), client.settle())
		if client.DayBudget < 0 || math.IsNaN(client.DayBudget) {
			err = fmt.Errorf("day_budget is %g; give an amount above 0, or remove it", client.DayBudget)
		}
		if err != nil {
			return nil, fmt.Errorf("[clients.%s] %w", name, err)
		}
		folder := workspace.Slug(name)
		if _, twice := clients[folder]; twice {
			return nil, fmt.Errorf("there are two tables for the client %s, spelt differently; keep one", folder)
		}
		clients[folder] = client
	}
	return clients, nil
}
