package e2e

import (
	"testing"
)

func TestAKnownFailureHidesNothingThatComesAfterIt(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".gitignore", "__pycache__\n")
	s.repo.Write("test_cart.py", "def test_old(): assert 0\ndef test_new(): pass\n")
	s.repo.Commit("Add the tests")
	const suite = "[[checks]]\nname = 'suite'\nrun = 'pytest --junitxml=$GAFFER_JUNIT"
	s.workspace.Write("gaffer.toml", "public = false")
	s.configure(suite + " && false'")
	s.Refused("run_gate", args{"gate": "known_failures"}, "`false` comes after `pytest`")

	s.workspace.Write("gaffer.toml", "public = false")
	s.configure(suite + "'")
	s.MustGaffer("approve", "acme/shop", "known_failures", "--yes")
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.commit(task)
	task.Write("pytest.ini", "[pytest]\naddopts = -x\n")
	task.Write("test_cart.py", "def test_old(): assert 0\ndef test_new(): assert 0\n")
	s.cannotCommit(task, "No known failure is excused", "stopping after 1")
}

func TestSetUpFollowsFoldersAndPatterns(t *testing.T) {
	t.Parallel()
	for name, inputs := range map[string]string{"folder": "['schema']", "pattern": "['schema/*.txt']", "none": "[]"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, "! grep broken generated")
			s.repo.Write(".gitignore", "generated\n")
			s.repo.Write("schema/a.txt", "fine\n")
			s.repo.Commit("Add the schema")
			s.configure("[[setup]]\nrun = 'cat schema/* >generated'\ncreates = ['generated']\ninputs = " + inputs)
			s.finish(s.claim(args{"title": "Cart"}), "cart", "1\n")
			task := s.claim(args{"title": "Hats"})
			task.Write("schema/b.txt", "broken\n")
			s.Call("commit", args{"claim": task.claim, "message": "Hats", "checkpoint": true})
			s.review(task)
			s.cannotDeliver(task, "exited with 1")
		})
	}
}

func TestTheScanReadsLargeFiles(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Git("lfs", "install")
	s.repo.Git("lfs", "track", "*.csv")
	s.repo.Commit("Track the tables")
	task := s.claim(args{"title": "Cart"})
	task.Write("price list.csv", "name,path\nhat,"+s.Home+"/hats\n")
	s.cannotCommit(task, "must not leave the machine", "price list.csv:2")
	task.Commit("Add the prices")
	task.Write("price list.csv", "name\n")
	s.commit(task)
	s.review(task)
	s.cannotDeliver(task, "must not leave the machine", "price list.csv:2")
}
