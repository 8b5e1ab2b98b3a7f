package linear

import "slices"

func (l *Linear) createActivity(user string, _, input object) ([]object, *failure) {
	content, _ := input["content"].(object)
	a, s := Activity{text(input["id"]), text(content["type"]), text(content["body"])}, l.sessions[text(input["agentSessionId"])]
	switch {
	case user != App:
		return nil, forbidden()
	case s == nil:
		return nil, notFound("AgentSession")
	case a.Body == "" || !slices.Contains([]string{"thought", "elicitation", "response", "error"}, a.Type):
		return nil, badArgument("content is not an agent's activity")
	}
	failed := checkID("AgentActivity", a.ID, slices.ContainsFunc(s.activities, func(old Activity) bool { return old.ID == a.ID }))
	if failed == nil {
		s.activities = append(s.activities, a)
	}
	return nil, failed
}

func (l *Linear) updateSession(user string, arguments, input object) ([]object, *failure) {
	s := l.sessions[text(arguments["id"])]
	switch {
	case user != App:
		return nil, forbidden()
	case s == nil:
		return nil, notFound("AgentSession")
	}
	links, _ := input["externalUrls"].([]any)
	s.links = nil
	for _, link := range links {
		s.links = append(s.links, text(link.(object)["url"]))
	}
	return nil, nil
}

// Links returns the URLs that the agent has put on a session.
func (l *Linear) Links(id string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.sessions[id].links)
}
