"""Installing, checking and repairing."""
