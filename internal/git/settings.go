package git

import "context"

// Refs returns a line for HEAD and for each ref: its commit, a space and its name.
func (r Repo) Refs(ctx context.Context) (string, error) {
	out, err := r.maybe(ctx, "show-ref", "--head")
	if out != "" {
		out += "\n"
	}
	return out, err
}
