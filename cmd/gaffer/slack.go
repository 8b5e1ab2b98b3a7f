package main

import (
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/slack"
)

func slackService(box *outbox.Outbox) outbox.Service { return slack.New(box) }
