"""Work that spans layers."""
