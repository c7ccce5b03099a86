"""Reading JSON within our limits, and the disposable files that we keep in it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable

from . import Json, errors, files
from .errors import Fault, UnreadableFile


def parse(text: str, path: str) -> Json:
    try:
        level = [value := json.loads(text)]
        for _ in range(errors.JSON_DEPTH + 1):
            if not (nested := [each for each in level if type(each) in (dict, list)]):
                return value
            level = [child for v in nested for child in (v.values() if type(v) is dict else v)]
        raise RecursionError  # as `loads` does, at a depth that depends on the interpreter
    except ValueError as error:
        conflict = "merge conflict markers" if "<<<<<<< " in text else error
        raise UnreadableFile(path, f"damaged JSON ({conflict}); mend it or see memcheck") from None
    except RecursionError:
        raise UnreadableFile(path, f"JSON nested deeper than {errors.JSON_DEPTH} levels") from None


def load(path: str, default: Json) -> Json:
    """Read a file. Only a missing one gives the default: an empty one is damaged."""
    try:
        return parse(files.decode(files.read_bytes(path)), path)
    except FileNotFoundError:
        return default


def load_cache(path: str) -> dict[str, Json]:
    """Read a disposable file, which is as good as missing when damaged."""
    try:
        return record(files.read_bytes(path)) or {}
    except (Fault, OSError):
        return {}


def save_cache(path: str, value: Json) -> None:
    files.write(path, json.dumps(value, separators=(",", ":")).encode(), durable=False)


def dumps(value: Json) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def lines(rows: Iterable[Json]) -> str:
    """Format JSON Lines. A folder's name may have bytes that are no Unicode."""
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return text.encode("utf-8", "replace").decode()


def append(path: str, rows: Iterable[Json]) -> None:
    """Add to a file of JSON Lines, whose last line may be torn."""
    files.append(path, lambda old: "\n" * (old[-1:] not in "\n") + lines(rows))


def dig(value: Json, keys: str, default: Json) -> Json:
    """Follow dotted keys. What is missing, or not of the default's type, is the default."""
    for key in keys.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value if default is None or isinstance(value, type(default)) else default


def with_strings(value: Json, change: Callable[[str], str]) -> Json:
    """Return a value with each string in it changed. Keys stay."""
    if isinstance(value, dict):
        return {key: with_strings(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [with_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def record(text: str | bytes) -> Json:
    """Parse one line of JSON Lines. None if it is damaged."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
