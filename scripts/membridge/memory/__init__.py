"""Each kind of file, which entries are one statement, and which of them still hold."""
