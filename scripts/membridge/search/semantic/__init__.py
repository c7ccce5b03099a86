"""Search by meaning, through an embedding server."""
