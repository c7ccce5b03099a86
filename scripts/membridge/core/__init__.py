"""Workspace, clock, files, entries and text: what every other package stands on."""
