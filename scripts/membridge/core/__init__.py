"""Files, the lock, the clock, entries and the workspace: what every other room stands on."""
