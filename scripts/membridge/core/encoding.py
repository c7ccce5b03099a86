"""Text as editors save it: UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""

from __future__ import annotations

import codecs

_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_HEAD = 2000
_DASH = "—".encode()


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("membridge.windows", _as_windows)


def sniff(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark, if any, and the codec."""
    for mark in (data[:2], data[:3]):
        if mark in _MARKS:
            return mark, _MARKS[mark]
    if 0 in data[:2]:
        return b"", "utf-16-be" if data[0] == 0 else "utf-16-le"
    # Our logs have a dash in their first entry, which saves validating the whole file.
    if data.find(_DASH, 0, 200) >= 0 or data.isascii():
        return b"", "utf-8"
    # One valid sequence of several bytes means UTF-8, even if other bytes are torn.
    return b"", "cp1252" if data.decode("utf-8", "ignore").isascii() else "utf-8"


def decode(data: bytes) -> str:
    """Never fails. Drops a byte order mark, and turns classic Mac line endings into LF."""
    mark, codec = sniff(data)
    body = data[len(mark) :]
    text = body.decode(codec, "replace") if codec.startswith("utf-16") else from_utf8(body)
    first = text.find("\r", 0, _HEAD)
    if first >= 0 and text.find("\n", 0, first + 2) < 0:
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def from_utf8(data: bytes) -> str:
    """Decode UTF-8, reading any stray byte as Windows-1252."""
    return data.decode("utf-8", "membridge.windows")


def to_utf8(data: bytes) -> bytes:
    is_ready = sniff(data) == (b"", "utf-8") and data.find(b"\r", 0, _HEAD) < 0
    return data if is_ready else decode(data).encode()


def newline(text: str) -> str:
    """Return the line ending that a text uses."""
    first = text.find("\n")
    return "\r\n" if first > 0 and text[first - 1] == "\r" else "\n"
