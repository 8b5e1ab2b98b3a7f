package prompts

import (
	"slices"
	"strings"
)

// Workflow is a procedure that a person starts, as a plugin command or an MCP prompt.
type Workflow struct {
	Name         string
	Description  string
	ArgumentHint string
	Body         string // holds $ARGUMENTS once, where the person's words go
}

// WorkflowList lists the workflows in order of name, without their bodies.
// It is cheap enough to call at every start of the server.
func WorkflowList() []Workflow {
	names := embeddedNames(workflowsFolder)
	list := make([]Workflow, len(names))
	for i, name := range names {
		list[i], _ = readWorkflow(name)
	}
	return list
}

// Workflow returns one workflow with its body.
func (l Library) Workflow(name string) (Workflow, error) {
	if names := embeddedNames(workflowsFolder); !slices.Contains(names, canonical(name)) {
		return Workflow{}, unknown("workflow", name, names)
	}
	workflow, body := readWorkflow(canonical(name))
	workflow.Body = l.fill(body + "\n")
	return workflow, nil
}

// readWorkflow needs no YAML parser: workflows cannot be overridden, and each
// of their settings is one line of unquoted text.
func readWorkflow(name string) (workflow Workflow, body string) {
	front, body, err := embeddedFile(workflowsFolder, name).split()
	if err != nil {
		panic(err)
	}
	workflow.Name = name
	for line := range strings.Lines(front) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "description":
			workflow.Description = value
		case "argument-hint":
			workflow.ArgumentHint = value
		}
	}
	return workflow, body
}
