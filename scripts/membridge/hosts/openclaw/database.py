"""Read-only queries on the host's SQLite files."""

from __future__ import annotations

import sqlite3

from ...core.errors import HostError
from ...core.typed import Json


class Database:
    """Opened in place: a copy or `immutable=1` would miss what a crash left in the WAL."""

    def __init__(self, path: str) -> None:
        self.path = path
        quoted = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        try:
            self._connection = sqlite3.connect(f"file:{quoted}?mode=ro", timeout=1, uri=True)
        except sqlite3.Error as error:
            raise HostError(f"cannot open {path}: {error}") from None
        self._connection.text_factory = lambda data: data.decode("utf-8", "replace")
        if sqlite3.sqlite_version_info < (3, 37):  # lets it read past STRICT in the schema
            self.rows("PRAGMA writable_schema=ON")

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Json]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            if str(error).startswith("no such"):
                cause = f"has a schema that this mem-bridge does not know ({error}); upgrade it"
                raise HostError(f"{self.path} {cause}") from None
            raise HostError(f"cannot read {self.path}: {error}") from None

    def rows_if_present(self, table: str, sql: str, *values: object) -> list[Json]:
        """Query a table that only adds detail, and that a release may lack."""
        present = self.rows("SELECT 1 FROM sqlite_master WHERE name = ?", table)
        return self.rows(sql, *values) if present else []
