"""Installing the skill in a workspace, and wiring hosts to it."""
