"""Type names that cost nothing at run time: importing `typing` would slow every command."""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any

    Json = Any
else:
    Json = object
