package e2e

import (
	"strings"
	"testing"
)

func TestADeliveryKeepsWhatPeopleWroteInThePullRequest(t *testing.T) {
	h := openHosted(t)
	h.origin.Commit("main", "pull_request_template.md", "- [ ] Told support")
	h.repo.Git("pull", "--quiet", "origin", "main")
	h.planTwo()
	h.finish(h.claim(nil), "cart.txt", "cart")

	// GitHub's editor saves with Windows line ends.
	edited := strings.NewReplacer("[ ]", "[x]", "\n", "\r\n").Replace("Closes #7\n\n" + h.onlyPull().Body)
	h.origin.Edit(1, "SHOP-7: Sell things", edited)
	h.finish(h.claim(nil), "checkout.txt", "checkout")

	pull := h.onlyPull()
	h.says(pull.Body, "Closes #7", "### T2: Add the checkout", "- [x] Told support")
	if pull.Title != "SHOP-7: Sell things" || strings.Count(pull.Body, "### T1") != 1 || strings.Count(pull.Body, "Told support") != 1 {
		t.Fatalf("the pull request is %+v", pull)
	}
}
