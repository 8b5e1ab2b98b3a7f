package e2e

import (
	"fmt"
	"testing"
)

func TestGaffersOwnSecretsAreNeitherCommittedNorPublished(t *testing.T) {
	const secret = "correct-horse-battery"
	h := openHosted(t, "GITHUB_WEBHOOK_SECRET="+secret, "LINEAR_WEBHOOK_SECRET=password")
	task := h.claim(args{"title": "Add the hook"})
	task.Write("hook.txt", "It is "+secret+"\n")
	h.Refused("commit", args{"claim": task.claim, "message": "Add the hook"}, "hook.txt:1 holds a secret")

	task.Write("hook.txt", "Ask for the password\n")
	h.commit(task)
	h.review(task)
	h.Call("deliver", args{"claim": task.claim, "summary": "Tried with " + secret})
	h.says(h.status(), "the summary of T1 holds a secret")
	h.omits(fmt.Sprint(h.hub.Faults.Requests("")), secret)
}
