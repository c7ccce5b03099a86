"""Decompress zstd with whatever this machine has."""

from __future__ import annotations

import importlib


def decompress(blob: bytes) -> bytes | None:
    """Return None if there is no decoder, or the data is damaged."""
    try:
        module = importlib.import_module("compression.zstd")  # Python 3.14
    except ImportError:
        return _by_program(blob)
    try:
        return bytes(module.decompress(blob))
    except module.ZstdError:
        return None


def _by_program(blob: bytes) -> bytes | None:
    import subprocess

    try:
        done = subprocess.run(["zstd", "-dcq"], input=blob, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
