package e2e

import "testing"

func TestAgentsCannotReadAnyFileThatHoldsATokenOfGaffers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	a := hookedIn(t, s.World, s.Home)
	for _, name := range []string{"token", "secrets/global.env", ".env", "service.env"} {
		a.gets("deny", "Read", args{"file_path": s.GafferHome + "/" + name}, "credentials")
	}
	a.gets("none", "Read", args{"file_path": s.repo.Path + "/.env"})
}

func TestTheHookAndTheCommandLineReserveTheSameCommands(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	a := hookedIn(t, s.World, s.Home)
	a.shellGets("deny", "env -u CLAUDECODE gaffer time add 8h Work", "gaffer time remove 1", "gaffer linear route ENG-1 acme/shop",
		`python3 -c "import os; os.system('gaffer time add 8h Work')"`)
	a.shellGets("none", "gaffer time list", "gaffer linear pull")

	agent := s.With("CLAUDECODE=1")
	wantExit(t, agent.Gaffer("time", "add", "8h", "Work"), 1, "gaffer time add is for a person")
	wantExit(t, agent.Gaffer("connect", "slack"), 1, "gaffer connect slack is for a person")
	wantExit(t, agent.Gaffer("time", "list"), 0)
}
