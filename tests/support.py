"""A scratch HOME and workspace, and the real commands run in them."""

import json
import os
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
SHARED = REPO.parent / "shared"
PROGRAMS = ("auto_log", "memory_search", "memcheck")
NOON = "2026-05-20 12:00"
TODAY = NOON[:10]
LOG = f"memory/{TODAY}.md"
# Every command that writes a note, up to its text.
WRITES = [
    ["auto_log"],
    ["log"],
    ["decision", "Teeth"],
    ["remember", "teeth"],
    ["quarter", "2"],
    ["checkpoint"],
    ["task", "add"],
    ["fact", "add", "areas/teeth"],
]


def epoch(when):
    return datetime.fromisoformat(when).replace(tzinfo=timezone.utc).timestamp()


class Box:
    """Commands run at the UTC time `now`, or on the real clock if that is None."""

    def __init__(self, folder, workspace=".openclaw/workspace"):
        self.home = Path(folder)
        self.root = self.home / workspace
        self.root.mkdir(parents=True, exist_ok=True)
        self.state = self.home / ".openclaw"
        self.now = NOON
        self.env = {"HOME": str(self.home), "TZ": "UTC", "PATH": os.defpath}
        self.env["OPENCLAW_WORKSPACE"] = str(self.root)

    def start(self, name, *args, env=None, **options):
        words = [name] if name in PROGRAMS else ["mem-bridge", name]
        env = self.env | ({"TEST_NOW": str(epoch(self.now))} if self.now else {}) | (env or {})
        launcher = [REPO / "tests/launch.py"] * any(key.startswith("TEST_") for key in env)
        command = [sys.executable, "-S", *launcher, REPO / "scripts" / words[0], *words[1:], *args]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=env, **({"cwd": self.home} | pipes | options))

    def run(self, name, *args, code=0, stdin="", **options):
        """Return the finished process. `code` is the exit code to insist on, or None for any."""
        process = self.start(name, *args, **options)
        out, err = process.communicate(stdin.encode(), timeout=120)
        done = subprocess.CompletedProcess(args, process.returncode, out.decode(), err.decode())
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        assert code in (None, done.returncode), done
        assert done.returncode != 2 or done.stderr.count("\n") == 1, done.stderr
        return done

    def out(self, *args, **options):
        return self.run(*args, **options).stdout

    def fault(self, *args, **options):
        return self.run(*args, code=2, **options).stderr

    def json(self, name, *args, code=None, **options):
        return json.loads(self.out(name, "--json", *args, code=code, **options))

    def search(self, *args, **options):
        return self.json("memory_search", *args, **options)

    def texts(self, *args, **options):
        return [hit["text"] for hit in self.search(*args, **options)["hits"]]

    def briefing(self, key="agent:main:main"):
        """Return what OpenClaw's plugin is given at the start of a turn."""
        return self.out(
            "hook",
            "--host",
            "openclaw",
            stdin=json.dumps({"event": "bootstrap", "key": key, "parties": [{"key": key}]}),
        )

    def check(self, name):
        return next(each for each in self.json("memcheck")["checks"] if each["name"] == name)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=2)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def notes(self, *texts, day=TODAY):
        items = "".join(f"- **09:{n % 60:02}** — {text}\n" for n, text in enumerate(texts))
        return self.write(f"memory/{day}.md", f"# {day}\n\n{items}")

    def turns(self, *texts, day=TODAY):
        items = "".join(f"- **09:{n % 60:02}** — {text}\n" for n, text in enumerate(texts))
        return self.write(f"memory-transcripts/{day}.md", f"# {day}\n\n{items}")

    def settings(self, **values):
        self.write("memory/bridge.json", {"format": 1} | values)

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}

    def holding(self, text):
        wanted = text.lower().encode()
        return [p for p, data in self.files().items() if wanted in (p.encode() + data).lower()]


def copy_tree(source, target):
    """Copy without the modes, which may be read-only."""
    for path in source.rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
