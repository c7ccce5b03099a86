"""Sizes past which a command refuses, or skips a file and names it."""

ENTRY_BYTES = 1024 * 1024
QUERY_CHARS = 10_000
FILE_BYTES = 64 * 1024 * 1024
JSON_DEPTH = 100
LOCK_SECONDS = 15.0

# What OpenClaw loads of a file on each turn. It cuts off the rest.
HOST_FILE_CHARS = 20_000
HOST_USER_CHARS = 4_000
HOST_TOTAL_CHARS = 60_000
