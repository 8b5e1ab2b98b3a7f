package e2e

import (
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestEachSoftwareGateGuardsItsStep(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	s := shop{World: w, Door: w.Stdio(rig.Client{}), repo: w.Repo("shop")}
	s.workspace = w.Folder(s.Call("onboard_client", args{
		"client": "acme", "project": "shop", "repo": s.repo.Path, "checks": []string{"test ! -e broken"},
		"brief": "# Brief\n\nA shop.\n", "architecture": "# Architecture\n\nFiles.\n",
	}).Str("workspace"))
	s.Refused("plan_sprint", args{"goal": "Go", "tasks": []args{{"key": "a", "title": "a"}}}, "brief gate")
	s.Refused("claim_task", args{"title": "Cart"}, "brief gate")
	s.Refused("run_gate", args{"gate": "checks"}, "brief gate")
	s.Call("run_gate", args{"gate": "brief", "verdict": "approved"}).Want("status", "waiting")
	s.configure("[gates.scope]\nsigner = 'person'")

	s.Call("enqueue_task", args{"title": "Cart"})
	s.Refused("claim_task", args{"task": "T1"}, "architecture gate", "scope gate")
	s.Call("run_gate", args{"gate": "architecture", "verdict": "approved"})
	s.Call("run_gate", args{"gate": "scope", "task": "T1", "verdict": "approved"}).Want("status", "waiting")
	s.Refused("claim_task", args{"task": "T1"}, "scope gate")
	s.MustGaffer("approve", "acme/shop", "scope", "--task", "T1", "--yes")
	task := s.claim(nil)

	task.Write("broken", "1\n")
	s.cannotCommit(task, "checks gate failed")
	s.Refused("run_gate", args{"gate": "checks", "task": task.id, "verdict": "approved"}, "exit codes")
	task.Git("clean", "-f")
	task.Write("cart", "1\n")
	s.commit(task)
	s.cannotDeliver(task, "qa gate", "security gate")
	s.Refused("run_gate", args{"gate": "qa", "task": task.id, "verdict": "approved"}, "no answer with evidence")
	s.review(task)
	s.cannotDeliver(task, "security gate")
	s.signGate("security", task)

	s.Call("update_task", args{"task": task.id, "description": "And a checkout"})
	s.cannotDeliver(task, "scope gate is stale")
	s.MustGaffer("approve", "acme/shop", "scope", "--task", "T1", "--yes")
	s.mustDeliver(task).Want("state", "in_review")
}

func TestDesignWorkNeedsUXAndCreative(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("enqueue_task", args{"title": "Logo", "tags": []string{"Design"}})
	task := s.claim(nil)
	s.prove(task, "logo.svg")
	s.cannotDeliver(task, "ux gate", "creative gate")
	s.signGate("ux", task)
	s.cannotDeliver(task, "creative gate")
	s.signGate("creative", task)
	s.mustDeliver(task)
}

func TestHardwarePhasesCloseInOrderOnTheirNumbers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("gaffer.toml", "kind = 'hardware'")
	s.configure("")
	s.workspace.Write("hardware/bom.csv", "Reference,MPN,Quantity\nR1,RC0603,2\n")
	approval := func(gate string, yield float64) args {
		return args{"gate": gate, "verdict": "approved", "metrics": []args{{"name": "First pass yield", "value": yield}, {"name": "open_blockers", "value": 0}}}
	}
	phases, bounds := []string{"dfm", "evt", "dvt", "certification", "pvt", "production"}, map[string]float64{"dvt": 80, "pvt": 95}
	for i, gate := range phases[:5] {
		next := args{"task": s.Call("enqueue_task", args{"title": "Start " + phases[i+1], "tags": []string{phases[i+1]}}).Str("id")}
		s.Refused("claim_task", next, "the "+gate+" gate")
		s.Refused("run_gate", approval(gate, 99), "hardware/"+gate+".md")
		s.workspace.Write("hardware/"+gate+".md", "# Report\n")
		if gate != "pvt" {
			s.Refused("run_gate", approval(phases[i+1], 99), "the "+gate+" gate")
		}
		if bound, ok := bounds[gate]; ok {
			s.Refused("run_gate", args{"gate": gate, "verdict": "approved"}, "first_pass_yield")
			s.Call("run_gate", approval(gate, bound)).Want("status", "failed")
			s.Refused("claim_task", next, "blocked")
		}
		s.Call("run_gate", approval(gate, bounds[gate]+0.1)).Want("status", "passed")
		s.claim(next)
	}

	s.workspace.Write("hardware/bom.csv", "\ufeff\"Reference\";\"MPN\";\"Quantity\"\r\n\"R1\";\"RC0603\";2\r\n;;\r\n")
	s.Call("run_gate", args{"gate": "pvt"}).Want("status", "passed")

	s.workspace.Write("hardware/bom.csv", "Reference,MPN,Quantity\nR1,RC0805,2\n")
	s.Call("run_gate", args{"gate": "pvt"}).Want("status", "waiting")
	s.Call("run_gate", approval("dfm", 99))
	s.Refused("run_gate", approval("dvt", 99), "change order")
	s.Call("write_document", args{"kind": "eco", "title": "Larger R1", "body": "It overheats."})
	s.Call("run_gate", approval("dvt", 99)).Want("status", "passed")
	s.workspace.Write("hardware/bom.csv", "Reference,MPN,Quantity\nR1,RC1206,2\n")
	s.Call("run_gate", approval("dfm", 99))
	s.Refused("run_gate", approval("dvt", 99), "change order")
}

func TestAnEditToASignedFileIsOnlyAProposal(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("broken", "1\n")
	s.workspace.Write("specs/architecture.md", "# Microservices\n")
	wantField(t, s.Call("run_gate", args{"gate": "architecture"}).Want("status", "passed"), "proposal", "+# Microservices")
	for _, edit := range []string{"[[checks", "[[checks]]\nrun = 'true'\n"} {
		s.workspace.Write("gaffer.toml", edit)
		s.cannotCommit(task, "test ! -e broken")
	}
	s.configure("")
	s.commit(task)

	s.workspace.Write("gaffer.toml", "")
	s.configure("")
	s.cannotCommit(task, "has no checks")
}

func TestABlockStopsTheLine(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "cart")
	s.MustGaffer("approve", "acme/shop", "architecture", "--block", "wrong database", "--yes")
	s.cannotDeliver(task, "wrong database")
	s.Refused("claim_task", args{"title": "More"}, "wrong database", "have them run: gaffer approve acme/shop architecture")
	wantExit(t, s.Gaffer("status"), 0, "lift the block on the architecture gate: gaffer approve acme/shop architecture")
	s.Refused("run_gate", args{"gate": "architecture", "verdict": "approved"}, "cannot overrule")
	s.MustGaffer("approve", "acme/shop", "architecture", "--yes")

	// A private project needs no security review, but a block still counts.
	s.Call("run_gate", args{"gate": "security", "task": task.id, "verdict": "blocked", "notes": "injection"})
	s.cannotDeliver(task, "injection")
	s.signGate("security", task)
	s.Call("run_gate", args{"gate": "qa", "task": task.id, "verdict": "approved", "criteria": []args{{"criterion": "1", "met": false, "evidence": "crashes"}}})
	s.cannotDeliver(task, "not met")
}

func TestAReviewCoversOneChange(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "cart")
	task.Write("cart", "Cart \n")
	s.cannotDeliver(task, "not committed")
	s.commit(task)
	s.cannotDeliver(task, "qa gate is stale")
	s.review(task)
	s.moveMain("elsewhere")
	wantFiles(t, s.repo, s.mustDeliver(task).Str("branch"), "README.md", "cart", "elsewhere")
}

func TestOnlyAPersonWaivesAndOnlyForThatChange(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("broken", "1\n")
	s.Refused("run_gate", args{"gate": "qa", "task": task.id, "verdict": "waived", "notes": "trust me"}, "approved")
	waive := func(gate string) {
		s.MustGaffer("approve", "acme/shop", gate, "--task", task.id, "--waive", "a prototype", "--yes")
	}
	waive("checks")
	s.commit(task)
	task.Write("broken", "2\n")
	s.cannotCommit(task, "checks gate failed")
	waive("checks")
	waive("qa")
	s.commit(task)
	s.mustDeliver(task).Want(`gates.#(gate=="checks").verdict`, "waived").Want(`gates.#(gate=="qa").notes`, "a prototype")
}

func TestAProjectAddsItsOwnGates(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure(`[gates.contract]
guards = "claim"
files = ["deliverables/contract*.md"]
[gates.licence]
checks = [{run = "test -e LICENCE"}]
[gates.Legal]
tags = ["Payments"]
signer = "person"
[gates.copy]
owner = "Technical Writer"`)
	s.Call("enqueue_task", args{"title": "Pay", "tags": []string{"payments"}})
	s.Refused("claim_task", args{"task": "T1"}, "contract gate")
	s.workspace.Write("deliverables/contract-1.md", "Terms\n")
	s.Call("run_gate", args{"gate": "contract", "verdict": "approved"})

	plain := s.claim(args{"title": "Plain"})
	s.prove(plain, "plain")
	s.cannotDeliver(plain, "copy gate")
	s.signGate("copy", plain)
	s.cannotDeliver(plain, "licence gate failed")
	s.moveMain("LICENCE")
	s.mustDeliver(plain)

	pay := s.claim(nil)
	s.prove(pay, "pay")
	s.signGate("copy", pay)
	s.signGate("legal", pay).Want("status", "waiting")
	s.cannotDeliver(pay, "legal gate")
	s.MustGaffer("approve", "acme/shop", "legal", "--task", pay.id, "--yes")
	s.workspace.Write("deliverables/contract-1.md", "Other terms\n")
	s.cannotDeliver(pay, "contract gate is stale")
	s.workspace.Write("deliverables/contract-1.md", "Terms\r\n")
	s.mustDeliver(pay)
}
