package main

import (
	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

func githubService(box *outbox.Outbox) outbox.Service { return github.New(box) }
