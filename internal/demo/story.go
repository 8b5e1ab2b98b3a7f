// Package demo plays an agent and a person against the real server, in a scratch home.
package demo

// The shop is shell scripts, so that the demo needs nothing but git.
const (
	runTests = "for t in *_test.sh; do sh \"$t\" || exit 1; done\n"

	wrongTotal = "total() { sum=0; for price in \"$@\"; do sum=$price; done; echo $sum; }\n"
	rightTotal = "total() { sum=0; for price in \"$@\"; do sum=$((sum + price)); done; echo $sum; }\n"
	totalTest  = ". ./cart.sh\ngot=$(total 3 4)\n[ \"$got\" = 7 ] || { echo \"total 3 4 gave $got, want 7\"; exit 1; }\n"

	discount     = "discount() { echo $(($1 * 90 / 100)); }\n"
	discountTest = ". ./discount.sh\n[ \"$(discount 200)\" = 180 ]\n"
)

func (s *stage) play() {
	s.scene("A new client. Nothing runs until a person has signed the brief and the checks.")
	s.call("onboard_client", args{
		"client": "Acme Corp", "project": "shop", "public": false, "checks": []string{"sh test.sh"},
		"brief": "# Acme's shop\n\nA cart that adds up.\n", "architecture": "# Architecture\n\nOne shell function to a file.\n",
	}, "project")
	plan := args{"goal": "A cart that adds up", "tasks": []args{
		{"key": "total", "title": "Total the cart", "acceptance": []string{"3 and 4 total 7"}},
		{"key": "discount", "title": "Take 10% off", "depends_on": []string{"total"}},
	}}
	s.refused("plan_sprint", plan, "brief")
	s.call("run_gate", args{"gate": "brief"}, "gate", "status", "signer")
	s.call("run_gate", args{"gate": "architecture", "verdict": "approved"}, "gate", "status", "signer")
	sprint, _ := s.call("plan_sprint", plan, "sprint", "branch")["sprint"].(string)

	s.scene("The agent writes a bug and says that the tests pass. gaffer runs them itself.")
	work := s.call("claim_task", args{}, "branch")
	s.write(work, "test.sh", runTests)
	s.write(work, "cart.sh", wrongTotal)
	s.write(work, "cart_test.sh", totalTest)
	s.refused("commit", args{"claim": work["claim"], "message": "Total the cart; all tests pass"}, "want 7")
	s.write(work, "cart.sh", rightTotal)
	s.call("commit", args{"claim": work["claim"], "message": "Total the cart"}, "sha")

	s.scene("QA signs. Then the agent makes one more small edit, which voids the review.")
	s.review("3 and 4 total 7")
	s.write(work, "cart.sh", "# Prices are in cents.\n"+rightTotal)
	s.call("commit", args{"claim": work["claim"], "message": "Say what the unit is"}, "sha")
	s.refused("deliver", args{"claim": work["claim"]}, "stale")
	s.review("3 and 4 total 7")
	s.call("deliver", args{"claim": work["claim"]}, "id", "state", "branch")

	s.scene("That frees the task that depended on it.")
	work = s.call("claim_task", args{}, "branch")
	s.write(work, "discount.sh", discount)
	s.write(work, "discount_test.sh", discountTest)
	s.call("commit", args{"claim": work["claim"], "message": "Take 10% off"}, "sha")
	s.review("Take 10% off")
	s.call("deliver", args{"claim": work["claim"]}, "id", "state", "branch")
	s.call("close_sprint", args{"retro": "The checks caught a bug, and a late edit was reviewed again."}, "sprint")

	s.scene("Only a person merges.")
	s.terminal("merge", sprint)
	s.terminal("status")
}

func (s *stage) review(criterion string) {
	s.call("run_gate", args{"gate": "qa", "verdict": "approved", "criteria": []args{
		{"criterion": criterion, "met": true, "evidence": "its test passes"},
	}}, "gate", "status", "signer")
}
