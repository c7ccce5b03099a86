"""Where the skill's own files are: beside the package in a copy, or inside it in a wheel."""

from __future__ import annotations

import os

from . import files

PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
COMMANDS = ("mem-bridge", "auto_log", "memory_search", "memcheck")
SKILL = "skills/mem-bridge"


def root() -> str:
    inside = PACKAGE + "/bundle"
    return inside if os.path.isdir(inside) else os.path.dirname(os.path.dirname(PACKAGE))


def bin_folder() -> str:
    return os.path.expanduser("~/.local/bin")


def template(name: str) -> str:
    return files.read_bytes(f"{root()}/templates/{name}").decode()
