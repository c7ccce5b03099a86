"""One module for each kind of file. It alone reads and writes that format."""
