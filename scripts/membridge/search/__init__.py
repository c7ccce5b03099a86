"""From a query to ranked entries, without an index."""
