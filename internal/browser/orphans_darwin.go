package browser

// macOS gives every orphan to launchd, so the app's process group is all that can be ended.

func adoptOrphans() error { return nil }

func endChildren() {}
