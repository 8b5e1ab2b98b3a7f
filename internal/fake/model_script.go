package fake

// Args is the input of a tool call.
type Args = map[string]any

// A Step is one turn of a script: it reads the conversation so far and replies.
// It runs outside the test's goroutine, so it reports with Errorf, never Fatalf.
type Step func(Conversation) Reply

// A Reply is text that ends the model's turn, or one tool call.
type Reply struct {
	text  string
	tool  string
	input Args
}

// Say answers with text, which ends the turn.
func Say(text string) Step {
	return func(Conversation) Reply { return Reply{text: text} }
}

// Call uses a tool. An argument may be a value made by [From].
func Call(tool string, args Args) Step {
	return func(c Conversation) Reply {
		input := Args{}
		for name, value := range args {
			if ref, ok := value.(reference); ok {
				value = c.Field(ref.tool, ref.path)
			}
			input[name] = value
		}
		return Reply{tool: tool, input: input}
	}
}

type reference struct{ tool, path string }

// From is an argument of [Call] that stands for a field of an earlier result,
// as [Conversation.Field] finds it.
func From(tool, path string) any { return reference{tool, path} }

// Then chooses a step once the conversation is known.
func Then(choose func(Conversation) Step) Step {
	return func(c Conversation) Reply { return choose(c)(c) }
}

// Bash runs a command in Claude Code's shell.
func Bash(command string) Step { return Call("Bash", Args{"command": command}) }

// Subagent starts an agent of the given type and waits for its answer. The
// prompt holds the marker of that agent's own script.
func Subagent(agentType, prompt string) Step {
	return Call("Agent", Args{
		"subagent_type":     agentType,
		"description":       "Scripted subagent",
		"prompt":            prompt,
		"run_in_background": false,
	})
}
