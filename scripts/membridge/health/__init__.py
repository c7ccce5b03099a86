"""The checks that memcheck runs, and its repairs."""
