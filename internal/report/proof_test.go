package report

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// The confidentiality scan runs this program again.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, gate.ScanCommand) {
		m.Run()
	} else if gate.ServeScan(os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

func TestAPullRequestsProofIsScreened(t *testing.T) {
	ctx := t.Context()
	s, err := studio.Open(ctx, config.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	must := func(errs ...error) {
		t.Helper()
		if err := cmp.Or(errs...); err != nil {
			t.Fatal(err)
		}
	}
	must(s.DB.AddClient(ctx, "acme", "Acme", 1), s.DB.AddClient(ctx, "globex", "Globex", 1))
	repo := t.TempDir()
	must(git.Init(ctx, repo))
	project, err := s.DB.AddProject(ctx, state.AddProjectParams{Client: "acme", Name: "shop", Repo: repo})
	must(err)
	task, err := s.Enqueue(ctx, state.Gaffer, project, studio.Draft{Title: "Cart"}, "", false)
	must(err)
	policy, err := s.Current(ctx, project)
	must(err)

	proofWith := func(evidence string) (string, error) {
		signature, err := s.DB.AddSignature(ctx, state.AddSignatureParams{
			ProjectID: project.ID, TaskID: task.ID, Gate: "qa", Verdict: state.VerdictApproved, Signer: state.Independent,
			Actor:   state.Actor{Door: "stdio", Subagent: "a1", Role: "qa-specialist"}.String(),
			Answers: state.Answers{{Criterion: "Cart", Met: true, Evidence: evidence}},
		})
		must(err, s.DB.DropProofs(ctx, task.ID), s.DB.AddProof(ctx, task.ID, "qa", signature, 0))
		_, body, err := PullRequest(ctx, s.Config, policy, state.Sprint{}, []state.Task{task})
		return body, err
	}
	text, err := proofWith("ran " + project.Repo + "/cart_test.go")
	must(err)
	for _, want := range []string{"| Cart | Met | ran shop/cart_test.go |", "| QA | Approved | An AI agent as qa-specialist (independent) |"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
	const source = "the evidence in the qa sign-off of T1 names another client"
	if text, err := proofWith("same as\nGlobex"); text != "" || err == nil || !strings.Contains(err.Error(), source) {
		t.Errorf("want a refusal with %q, got %q and %v", source, text, err)
	}
}
