"""Vectors: the client for an embedding server, and the files in which they are cached.

Each model has a folder, and in it each source a JSON Lines file. Its first line says what it holds.
Each further line is one vector as base64 signed bytes, all of one length, so a search can seek to
the few that it needs. No text is stored.
"""

from __future__ import annotations

import json
import math
import os
import sys
import time
from array import array
from binascii import a2b_base64, b2a_base64

from ..core import Json, errors, files
from ..core.errors import ServerError
from ..core.text import clip, digest
from ..core.workspace import Workspace

FOLDER = "vectors"

Vector = bytes
# A piece of an entry: the entry's first line, the digest of the piece's text, and its vector.
Row = tuple[int, str, Vector]

# A part of the model's name, and what it wants before a query and before a document.
_PREFIXES = (
    ("nomic-embed", "search_query: ", "search_document: "),
    ("embeddinggemma", "task: search result | query: ", "title: none | text: "),
    ("e5-", "query: ", "passage: "),
)
_RETRIED = (408, 429, 502, 503)
_WAITER = """import http.client, sys, urllib.parse
url = urllib.parse.urlsplit(sys.argv[1])
server = http.client.HTTPConnection(url.netloc, timeout=180)
server.request("POST", url.path, sys.argv[2], {"Content-Type": "application/json"})
server.getresponse().read()"""


class Shard:
    """One source's vectors. `version` names the content that they cover in full, if any."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.version = self.signs = ""  # in base64, one bit for each number of each vector
        self.lines: list[int] = []
        self.keys: list[str] = []
        self._start = self._width = 0
        self._read_header()

    def vector(self, row: int) -> Vector:
        with open(self.file, "rb", buffering=0) as file:
            file.seek(self._start + row * self._width)
            return a2b_base64(file.read(self._width)[1:-2])

    def save(self, version: str, rows: list[Row]) -> None:
        body = "".join(f'"{base64(row[2])}"\n' for row in rows)
        header = {
            "bytes": len(body),
            "version": version,
            "lines": [row[0] for row in rows],
            "keys": [row[1] for row in rows],
            "signs": base64(b"".join(signs(row[2]) for row in rows)),
        }
        files.write(self.file, (json.dumps(header) + "\n" + body).encode(), durable=False)
        self._read_header()

    def _read_header(self) -> None:
        """A missing, torn or foreign file is simply empty."""
        try:
            if not os.path.isfile(self.file):
                return
            with open(self.file, "rb") as file:
                first, size = file.readline(), os.fstat(file.fileno()).st_size
            header = json.loads(first)
            if len(first) + header["bytes"] == size:
                self._start, self._width = len(first), header["bytes"] // (len(header["keys"]) or 1)
                self.lines, self.keys = header["lines"], header["keys"]
                self.version, self.signs = header["version"], header["signs"]
        except (OSError, ValueError, KeyError, TypeError):
            return


class RejectedInput(ServerError):
    """The server refused something in the batch, such as a text that is too long."""


class Embedder:
    def __init__(self, ws: Workspace) -> None:
        from urllib.parse import urlsplit

        chosen = ws.settings["embedding"]
        self.model: str = os.environ.get("EMBEDDING_MODEL") or chosen["model"]
        try:
            parts = urlsplit(ws.embedding_url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ServerError("the embedding URL must be like http://127.0.0.1:11434/v1")
        host, path = parts.hostname, parts.path.rstrip("/")
        by_path = path.endswith("/feature-extraction") or "/hf-inference/" in path
        self._is_hf = chosen["api"] == "huggingface" if chosen["api"] else by_path
        self.url = parts._replace(path=self._endpoint(path, host)).geturl()
        is_loopback = host.startswith("127.") and host.replace(".", "").isdecimal()
        self.is_local = is_loopback or host in ("localhost", "::1")
        self.may_have_turns: bool = self.is_local or chosen["transcripts"]
        self._key = os.environ.get("EMBEDDING_API_KEY", "").strip()
        if not self._key and (parts.scheme, host) == ("https", "api.openai.com"):
            self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        name = (self.model or path).lower()
        prefixes = next((each[1:] for each in _PREFIXES if each[0] in name), ("", ""))
        self.query_prefix, self.document_prefix = prefixes
        self.identity = f"{self.url} {self.model} {self.document_prefix}"

    def embed(self, texts: list[str], deadline: float) -> list[Vector]:
        """Return one vector for each text. `deadline` is on the monotonic clock."""
        body = {"input": texts, "model": self.model, "encoding_format": "float"}
        data = json.dumps({"inputs": texts} if self._is_hf else body).encode()
        pause = 0.5
        while True:
            status, reply, wait = self._post(data, deadline)
            if status == 200:
                return _vectors(reply, len(texts))
            said = reply.decode("utf-8", "replace")
            said = said.replace(self._key, "[key]") if self._key else said
            message = f"the embedding server answered {status}: {clip(said, 160)}"
            # Ollama fails a whole batch if one text's vector has a NaN.
            is_one_text = status == 500 and ("too large" in said or "NaN" in said)
            if status in (400, 413, 422) or is_one_text:
                raise RejectedInput(message)
            wait = pause if wait is None else wait
            hopeless = status not in _RETRIED or "insufficient_quota" in said
            if hopeless or time.monotonic() + wait >= deadline:
                raise ServerError(message)
            time.sleep(max(wait, 0.05))
            pause = min(pause * 2, 8)

    def keep_loading(self) -> None:
        """Leave a process waiting on a local server, since hanging up cancels a model's load."""
        import subprocess

        if self.is_local and self.url.startswith("http:"):
            body = json.dumps({"input": ["load"], "model": self.model})
            command = [sys.executable, "-I", "-S", "-c", _WAITER, self.url, body]
            null = subprocess.DEVNULL  # a host waits until a hook's output is closed
            subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)

    def _endpoint(self, path: str, host: str) -> str:
        if self._is_hf or host == "router.huggingface.co":
            self._is_hf = True
            if host == "router.huggingface.co" and "/models/" not in path:
                path = f"/hf-inference/models/{self.model}"
            hosted = "/models/" in path and not path.endswith("/feature-extraction")
            return path + "/pipeline/feature-extraction" * hosted
        # Ollama's own routes take and give another shape, but it offers the usual one too.
        path = path.removesuffix("/api/embed").removesuffix("/api/embeddings")
        if path.endswith("/embeddings"):
            return path
        return path + ("/embeddings" if "/v1" in path or "/v0" in path else "/v1/embeddings")

    def _post(self, data: bytes, deadline: float) -> tuple[int, bytes, float | None]:
        """Post from a thread: a socket's timeout covers neither a name lookup nor a slow drip."""
        from threading import Thread

        seconds = max(deadline - time.monotonic(), 0.01)
        outcome: list[Json] = []
        thread = Thread(target=lambda: outcome.append(self._exchange(data, seconds)), daemon=True)
        thread.start()
        thread.join(seconds)
        if not outcome or isinstance(outcome[0], str):
            cause = outcome[0] if outcome else "timed out"
            raise ServerError(f"no answer from the embedding server ({cause})")
        status, reply, headers = outcome[0]
        return status, reply, _retry_after(headers)

    def _exchange(self, data: bytes, seconds: float) -> tuple[int, bytes, Json] | str:
        from http.client import HTTPException
        from urllib import request
        from urllib.error import URLError

        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        # A bare opener follows no redirect, which would take the key and the notes elsewhere.
        opener = request.OpenerDirector()
        # Loading the certificates for HTTPS is slow, and notes for this machine take no proxy.
        secure = self.url.startswith("https")
        opener.add_handler(request.HTTPSHandler() if secure else request.HTTPHandler())
        if not self.is_local:
            opener.add_handler(request.ProxyHandler())
        try:
            with opener.open(request.Request(self.url, data, headers), timeout=seconds) as reply:
                return reply.status, reply.read(errors.FILE_BYTES), reply.headers
        except URLError as error:
            return str(error.reason)
        except (OSError, HTTPException, ValueError) as error:  # its text could quote the key
            return type(error).__name__


def shard_file(folder: str, path: str) -> str:
    return f"{folder}/{digest(path)}.jsonl"


def drop(ws: Workspace, paths: list[str]) -> None:
    """Delete every model's vectors for some sources."""
    for name in files.names(ws.cache(FOLDER)):
        for path in paths:
            files.remove(shard_file(ws.cache(f"{FOLDER}/{name}"), path))


def signs(vector: Vector) -> bytes:
    bits = vector.translate(b"0" * 128 + b"1" * 128)
    return int(bits, 2).to_bytes((len(vector) + 7) // 8, "big")


def base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def _retry_after(headers: Json) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        if value.replace(".", "", 1).isdecimal():
            return float(value) * unit
    return None


def _vectors(reply: bytes, count: int) -> list[Vector]:
    try:
        rows = json.loads(reply)
        if isinstance(rows, dict):
            items = {item.get("index", i): item for i, item in enumerate(rows["data"])}
            rows = [items[i]["embedding"] for i in range(len(rows["data"]))]
        numbers = [array("f", a2b_base64(row) if isinstance(row, str) else row) for row in rows]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ServerError(
            "the embedding server's answer is not a list of vectors; give the URL that ends in /v1"
        ) from None
    if len(numbers) != count or len({len(row) for row in numbers}) != 1:
        raise ServerError("the embedding server sent the wrong number or width of vectors")
    if not all(any(row) and math.isfinite(sum(row)) for row in numbers):
        raise RejectedInput("the embedding server sent a vector of zeros or non-numbers")
    scales = [127 / max(map(abs, row)) for row in numbers]
    return [array("b", [round(n * by) for n in row]).tobytes() for row, by in zip(numbers, scales)]
