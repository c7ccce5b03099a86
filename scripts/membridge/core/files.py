"""Reads that cannot hang, writes that are private, whole and on disk, and the lock around them."""

from __future__ import annotations

import codecs
import errno
import fcntl
import os
import re
import stat
import time
from collections.abc import Callable, Iterator

from . import errors
from .errors import Fault, LockTimeout, UnreadableFile
from .text import newline

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Which of the first bytes are NUL, in UTF-16 that has no mark.
_UNMARKED = {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}

TEMPORARY = ".mem-bridge-tmp"
ORIGINAL = ".original-"
SECRETS = "secrets"
APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
CONVERT = "convert it, as with iconv -f SHIFT_JIS -t UTF-8, giving its own encoding after -f"
_DASH = "—".encode()
# In Shift-JIS and GBK, the last byte of a letter may look like ASCII.
_BEYOND_ASCII = rb"[\x80-\xff]+[0-9@-~]?"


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


def read_bytes(path: str) -> bytes:
    fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # opening a pipe would otherwise wait
    try:
        info = os.fstat(fd)
        if not stat.S_ISREG(info.st_mode):
            raise UnreadableFile(path, "not a regular file")
        if info.st_size > errors.FILE_BYTES:
            raise UnreadableFile(path, "larger than 64 MB; split it")
        data = os.read(fd, info.st_size)
        while len(data) < info.st_size and (more := os.read(fd, info.st_size - len(data))):
            data += more
        return data
    finally:
        os.close(fd)


def read_text(path: str, not_utf8: set[str] | None = None) -> str:
    """A missing file is empty. The path of one that is not Unicode is added to `not_utf8`."""
    data = _current(path)
    return decode(data) if not_utf8 is None else _decoded(path, data, not_utf8)


def read_utf8(path: str, not_utf8: set[str]) -> bytes:
    """Return a file's text as UTF-8, at no cost for the usual file."""
    data = read_bytes(path)
    is_utf8 = data.find(_DASH, 0, 200) >= 0 or data.isascii()  # our logs start with a dash
    if is_utf8 and data[:2] in (b"# ", b"- ") and 13 not in data:  # 13 is CR
        return data
    return _decoded(path, data, not_utf8).encode()


def version(path: str) -> list[int]:
    """Return a file's inode, size, and times of writing and of any change. Empty if it has none."""
    try:
        info = os.stat(path)
    except OSError:  # reading it will say why
        return []
    return [info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns]


def names(folder: str) -> list[str]:
    """List a folder's visible names in order. A missing folder is empty."""
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return []


def walk(
    top: str, skip: Callable[[str], bool], failed: Callable[[str, OSError], None]
) -> Iterator[str]:
    """Yield the files under a folder, following each link once and never into a secret store."""
    seen = set()
    folders = [top] if os.path.isdir(top) else []
    for folder in folders:  # it grows as we go
        try:
            info = os.stat(folder)
            if (info.st_dev, info.st_ino) in seen:
                continue
            seen.add((info.st_dev, info.st_ino))
            with os.scandir(folder) as listing:
                children = sorted((c for c in listing if not skip(c.path)), key=lambda c: c.name)
        except OSError as error:
            failed(folder, error)
            continue
        for child in children:
            linked = child.is_symlink()
            if child.name == SECRETS or (linked and is_secret(child.path)):
                continue
            if os.path.isdir(child.path) if linked else child.is_dir():
                folders.append(child.path)
            else:
                yield child.path


def is_secret(path: str) -> bool:
    """Tell whether a path leads to a secret store, or to a file directly in one."""
    return SECRETS in os.path.realpath(path).split("/")[-2:]


def run(words: list[str], seconds: float, data: bytes = b"") -> tuple[int, bytes]:
    """Return a program's exit code and output. One that is missing or too slow exits with 128."""
    import subprocess

    try:
        done = subprocess.run(words, input=data, capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return 128, b""
    return done.returncode, done.stdout


def check_link(path: str) -> None:
    """Refuse a link that leads nowhere, as one to a disk that is not mounted does."""
    if os.path.islink(path) and not os.path.exists(path):
        why = f"it links to {os.readlink(path)}, which is not there; mount it or mend the link"
        raise OSError(errno.ENOLINK, why, path)


def make_folder(path: str) -> None:
    """Unlike os.makedirs, make the parents private too."""
    if os.path.isdir(path):
        return
    check_link(path)
    make_folder(os.path.dirname(path))
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not os.path.isdir(path):
            raise
    _sync_folder(path)


def make_ignored_folder(path: str) -> None:
    """Make a folder that git leaves out: people push their workspace."""
    if not os.path.exists(path + "/.gitignore"):
        write(path + "/.gitignore", b"*\n")


def create(path: str, text: str) -> bool:
    """Write a file unless it exists. Return whether it was written."""
    return not os.path.lexists(path) and _swap(path, text.encode(), expected=b"")


def unused(stem: str, suffix: str) -> str:
    """Return a path that is free, numbering it if need be."""
    path, number = stem + suffix, 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}_{number}{suffix}"
    return path


def write(path: str, data: bytes, durable: bool = True) -> None:
    """Replace a file that is ours alone."""
    _swap(path, data, None, durable)


def rewrite(path: str, change: Callable[[str], str]) -> bool:
    """Edit a file's text. Return whether anything changed.

    Editors and the host ignore our lock, so `change` runs again if the file moved under us.
    """
    for _ in range(10):
        old = _current(path)
        text = decode(old)
        if (changed := change(text)) == text:
            return False
        new = form(old)[0] + _encoded(path, changed, old)
        _check_size(path, len(new))
        if _swap(path, new, expected=old):
            return True
    raise Fault(f"{path} keeps changing under another program; try again")


def append(path: str, addition: Callable[[str], str]) -> int:
    """Add to a file in its line ending, given its text so far. Return the last line's number."""
    old = _current(path)
    text = decode(old)
    if not (added := addition(text)):
        return 0
    data = _encoded(path, added.replace("\n", newline(text)), old)
    _check_size(path, len(old) + len(data))
    make_folder(os.path.dirname(path))
    fd = os.open(path, APPEND, 0o600)
    size = os.fstat(fd).st_size
    try:
        write_all(fd, data)
        os.fsync(fd)
    except OSError as error:
        os.ftruncate(fd, size)  # a full disk must not leave half an entry
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(fd)
    if not old:
        _sync_folder(path)
    return text.count("\n") + added.count("\n")


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(fd, view) :]


def move(source: str, target: str) -> None:
    os.replace(source, target)
    _sync_folder(target)


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def keep_original(path: str) -> str:
    """Copy a file's bytes beside it, before a change that cannot be undone."""
    copy = unused(path + ORIGINAL + time.strftime("%Y%m%d", time.localtime(time.time())), "")
    write(copy, read_bytes(path))
    return copy


def _decoded(path: str, data: bytes, not_utf8: set[str]) -> str:
    # A file with our dash in it is UTF-8, even if a crash or a script has left stray bytes.
    if _DASH not in data and not _is_unicode(data):
        not_utf8.add(path)
    return decode(data)


def _is_unicode(data: bytes) -> bool:
    if data.isascii() or form(data) != (b"", "utf-8"):
        return True
    return data.decode("utf-8", "ignore").encode() == data


def _encoded(path: str, text: str, old: bytes) -> bytes:
    """Encode text for a file. One of unknown encoding takes only ASCII and what it holds."""
    if _is_unicode(old):
        return text.encode(form(old)[1])
    runs = sorted(set(re.findall(_BEYOND_ASCII, old)), key=len)
    stored: dict[bytes, bytes] = {from_utf8(run).encode(): run for run in runs}

    def as_stored(run: re.Match[bytes]) -> bytes:
        if run[0] not in stored and _DASH not in old:
            raise Fault(f"{path} is not UTF-8, so it was left as it is; {CONVERT}")
        return stored.get(run[0]) or run[0]

    return re.sub(_BEYOND_ASCII, as_stored, text.encode())


def _current(path: str) -> bytes:
    try:
        return read_bytes(path)
    except FileNotFoundError:
        return b""


def _check_size(path: str, size: int) -> None:
    if size > errors.FILE_BYTES:
        raise Fault(f"{path} would pass 64 MB; split it, then try again")


def _swap(path: str, data: bytes, expected: bytes | None, durable: bool = True) -> bool:
    make_folder(os.path.dirname(path))
    path = os.path.realpath(path)  # replace what a link points to, and keep the link
    folder, name = os.path.split(path)
    temporary = f"{folder}/.{name[:50]}.{os.getpid()}{TEMPORARY}"
    try:
        fd = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        try:
            _copy_access(path, fd)
            write_all(fd, data)
            if durable:
                os.fsync(fd)
        finally:
            os.close(fd)
        if expected is not None and _current(path) != expected:
            return False
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        remove(temporary)
    if durable:
        _sync_folder(path)
    return True


def _copy_access(path: str, fd: int) -> None:
    if os.path.exists(path):
        info = os.stat(path)
        os.fchmod(fd, stat.S_IMODE(info.st_mode))
        if os.geteuid() == 0:  # a run as root must not take the file from its owner
            os.fchown(fd, info.st_uid, info.st_gid)


def _sync_folder(path: str) -> None:
    """Make a file's name as durable as its content."""
    fd = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        os.fsync(fd)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a file system that cannot
            raise
    finally:
        os.close(fd)


class Lock:
    """An exclusive lock on an empty file. Its holder may enter it again."""

    def __init__(self, path: str, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        self._fd = self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._fd = self._acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._fd)

    def _acquire(self) -> int:
        """Each holder stamps the file. A writer waits on while the queue moves; a hook does not."""
        deadline = time.monotonic() + self.seconds
        fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        stamp = os.fstat(fd).st_mtime_ns
        while True:
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.ftruncate(fd, 0)
                return fd
            except BlockingIOError:
                was, stamp = stamp, os.fstat(fd).st_mtime_ns
                if stamp != was and self.seconds >= errors.LOCK_SECONDS:
                    deadline = time.monotonic() + self.seconds
                if time.monotonic() >= deadline:
                    os.close(fd)
                    raise LockTimeout(
                        f"another process has held {self.path} for {self.seconds:g} s; try again"
                    ) from None
                time.sleep(0.005)
