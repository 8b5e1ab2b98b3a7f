package git

import "context"

// Settings returns git's configuration for the repository, each entry a key, a line break and a value.
func (r Repo) Settings(ctx context.Context) ([]string, error) {
	out, err := r.do(ctx, call{args: []string{"config", "--list", "-z"}, asConfigured: true})
	return fields(out), err
}

// Refs returns a line for HEAD and for each ref: its commit, a space and its name.
func (r Repo) Refs(ctx context.Context) (string, error) {
	out, err := r.maybe(ctx, "show-ref", "--head")
	if out != "" {
		out += "\n"
	}
	return out, err
}
