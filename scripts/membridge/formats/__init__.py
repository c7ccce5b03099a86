"""The syntax of files, with none of their meaning."""
