"""Words and dates as people write them."""
