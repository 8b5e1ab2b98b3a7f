package proc

import "golang.org/x/sys/unix"

// processes skips those that end meanwhile.
func processes() (all []kin) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, info := range infos {
		pid := int(info.Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil && pid != 0 {
			all = append(all, kin{pid, int(info.Eproc.Ppid), session})
		}
	}
	return all
}

// AdoptOrphans does nothing here: macOS gives every orphan to launchd.
func AdoptOrphans() error { return nil }

// EndChildren does nothing here, as no orphan is this process's.
func EndChildren() {}
