"""Text is UTF-8. The rest is here because users have stored UTF-16 and Windows-1252 files."""

from __future__ import annotations

import codecs
import re

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Which of the first bytes are NUL, in UTF-16 that has no mark.
_UNMARKED = {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("membridge.windows", _as_windows)


def form(data: bytes) -> tuple[bytes, str]:
    """Return a file's byte order mark, if any, and its form of Unicode."""
    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return mark, codec
    return b"", _UNMARKED.get("".join("x" if byte else "0" for byte in data[:4]), "utf-8")


def decode(data: bytes) -> str:
    """Never fails. Drops a byte order mark or the NULs that a crash leaves; a lone CR is a LF."""
    mark, codec = form(data)
    body = data[len(mark) :]
    text = from_utf8(body).lstrip("\0") if codec == "utf-8" else body.decode(codec, "replace")
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def from_utf8(data: bytes) -> str:
    """Decode UTF-8, reading any stray byte as Windows-1252."""
    return data.decode("utf-8", "membridge.windows")


def to_utf8(data: bytes) -> bytes:
    """The same as `decode`, at no cost for the usual file."""
    is_utf8 = data.find("—".encode(), 0, 200) >= 0 or data.isascii()  # our logs start with a dash
    return (
        data if is_utf8 and data[:2] in (b"# ", b"- ") and 13 not in data else decode(data).encode()
    )
