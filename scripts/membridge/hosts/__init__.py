"""OpenClaw, read-only: its config, transcripts and automations."""
