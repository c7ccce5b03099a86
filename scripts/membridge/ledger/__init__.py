"""Which entries are one statement, and which of them still hold."""
