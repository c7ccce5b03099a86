"""Text is UTF-8. The rest is here because users have stored UTF-16 and Windows-1252 files."""

from __future__ import annotations

import codecs
import re

_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_DASH = "—".encode()
_UNMARKED: dict[tuple[bool, ...], str] = {
    (False, True) * 2: "utf-16-le",
    (True, False) * 2: "utf-16-be",
}


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("membridge.windows", _as_windows)


def form(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark, if any, and the codec in which to add to a file."""
    mark = data[:3] if data[:3] in _MARKS else data[:2]
    if mark in _MARKS:
        return mark, _MARKS[mark]
    is_windows = not data.isascii() and data.decode("utf-8", "ignore").isascii()
    return b"", _UNMARKED.get(tuple(not b for b in data[:4]), "cp1252" if is_windows else "utf-8")


def decode(data: bytes) -> str:
    """Never fails. Drops a byte order mark or the NULs that a crash leaves; a lone CR is a LF."""
    mark, codec = form(data[:4])
    body = data[len(mark) :]
    text = body.decode(codec, "replace") if "16" in codec else from_utf8(body).lstrip("\0")
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def from_utf8(data: bytes) -> str:
    """Decode UTF-8, reading any stray byte as Windows-1252."""
    return data.decode("utf-8", "membridge.windows")


def to_utf8(data: bytes) -> bytes:
    """The same as `decode`, at no cost for the usual file."""
    is_utf8 = data.find(_DASH, 0, 200) >= 0 or data.isascii()  # our logs start with a dash
    return (
        data if is_utf8 and data[:2] in (b"# ", b"- ") and 13 not in data else decode(data).encode()
    )
