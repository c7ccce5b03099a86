"""What the commands do: work that spans layers, search and hosts."""
