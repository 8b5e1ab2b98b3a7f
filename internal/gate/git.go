package gate

import (
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/git"
)

// Git returns a checkout as the project drives it: with the programs on the
// PATH that was recorded with the brief, and as the client's author.
func (p *Policy) Git(checkout git.Repo) git.Repo {
	checkout.Env = append(p.Author().Env(), git.SearchPath(p.Env))
	return checkout
}

// Author returns whom the client's commits are by, if config.toml says.
func (p *Policy) Author() config.Author {
	now, _ := p.keeper.Config.Now() // a step that may commit does not start while the file has a fault
	return now.Clients[p.Project.Client].Author
}
