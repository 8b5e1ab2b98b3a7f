package e2e

import (
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// deliverCart delivers a button, with a scenario, that style.css can hide.
func (s shop) deliverCart() claimed {
	cart := s.claimUI()
	cart.Write("index.html", cartPage(addsItem)+`<link rel=stylesheet href=style.css>`)
	scenario := addToCart("1 item")
	scenario["steps"].([]args)[1]["seconds"] = 1
	s.Call("run_gate", playing(cart, scenario)).Want("status", "passed")
	s.finish(cart, "notes", "1\n")
	return cart
}

func TestAReviewDoesNotOutlastAScenarioThatIsChangedOrDropped(t *testing.T) {
	t.Parallel()
	s := openWebShop(t, "exit 1")
	cart := s.claimUI()
	s.prove(cart, "index.html")
	qaAfter := func(scenario args, status string) {
		s.review(cart)
		s.Call("run_gate", playing(cart, scenario))
		s.Call("get_task", args{"task": cart.id}).Want(`gates.#(gate=="qa").status`, status)
	}
	qaAfter(addToCart("1 item"), "passed")
	qaAfter(addToCart("1 item"), "passed")
	qaAfter(addToCart("Add"), "stale")
	qaAfter(args{"name": "Add to cart", "drop": true}, "stale")
}

func TestAFeatureIsReplayedHoweverItMeetsAChange(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const hidden, broken = "button { display: none }\n", "a delivered feature has broken"
	s := openWebShop(t, serveFiles)
	s.repo.Write("style.css", "\n")
	s.repo.Commit("Add a style sheet")
	cart := s.deliverCart()
	merged, stacked, late := s.claim(args{"title": "Merged"}), s.claim(args{"title": "Stacked"}), s.claim(args{"title": "Late"})
	s.finish(merged, "style.css", hidden)

	stacked.Git("merge", cart.branch)
	stacked.Write("style.css", hidden)
	s.prove(stacked, "stacked")
	s.cannotDeliver(stacked, broken)

	late.Write("style.css", hidden)
	s.prove(late, "late")
	s.repo.Git("merge", "--squash", cart.branch)
	s.repo.Commit("Cart")
	s.cannotDeliver(late, broken)

	before := s.repo.Git("rev-parse", "HEAD")
	wantText(t, s.Gaffer("merge", merged.id).Stderr, broken, "Add to cart, from "+cart.id)
	if s.repo.Git("rev-parse", "HEAD") != before {
		t.Error("the default branch took a change that breaks the button")
	}
}
