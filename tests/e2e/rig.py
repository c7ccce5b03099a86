"""What the tests against real hosts share: a network and a HOME of their own, and a mock model."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
RELEASE = "91e589c"


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, kind, text):
        with contextlib.suppress(ConnectionError):  # the client was killed
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def serve(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


@contextlib.contextmanager
def isolated():
    """Start again with only loopback, then give an empty environment and a scratch HOME."""
    if "--inside" not in sys.argv:
        os.execvp("unshare", ["unshare", "-rn", sys.executable, *sys.argv, "--inside"])
    run("ip", "link", "set", "lo", "up")
    folder, path = tempfile.mkdtemp(prefix="mem-bridge-e2e-"), os.environ["PATH"]
    os.environ.clear()
    python = os.path.dirname(os.path.realpath(sys.executable))
    os.environ.update(HOME=folder, PATH=f"{python}:{path}", TZ="UTC")
    os.chdir(folder)
    print("HOME is", folder, "and stays if a check fails", flush=True)
    yield Path(folder)
    run("rm", "-rf", folder)


def run(*command, check=True, **options):
    options |= {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    done = subprocess.run(command, timeout=300, **options)
    assert not check or done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done


def until(find, what):
    for _ in range(600):
        if found := find():
            return found
        time.sleep(0.2)
    raise AssertionError(f"waited in vain for {what}")


def passed(what):
    print("ok:", what, flush=True)


def strings(value):
    """Join every string in a JSON value."""
    if isinstance(value, (dict, list)):
        return "\n".join(map(strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def blocks(kind, request):
    pattern = rf"(?s)<mem-bridge-{kind}>\n(?:System: )?Quoted.*?</mem-bridge-{kind}>"
    # OpenClaw passes queued text on as a JSON string.
    return re.findall(pattern, strings(request).replace("\\n", "\n"))


def release(home):
    """Return the last release's installer."""
    run("git", "clone", "-q", REPO, home / "release")
    run("git", "-C", home / "release", "checkout", RELEASE)
    return home / "release/install.sh"


def old_notes(workspace, *notes):
    """Write a day's log from five weeks ago, and a later one that the briefing will show."""
    chores = "gutter fence boiler bicycle hedge cellar attic chimney porch garage".split()
    for days, texts in ((35, notes), (2, [f"Checked the {thing}" for thing in chores])):
        day = date.today() - timedelta(days)
        (workspace / "memory").mkdir(parents=True, exist_ok=True)
        items = "".join(f"- **09:00** — {text}\n" for text in texts)
        (workspace / f"memory/{day}.md").write_text(f"# {day}\n\n{items}")


def holding(workspace, text):
    files = (path for path in workspace.rglob("*") if path.is_file() and "skills" not in path.parts)
    return [path for path in files if text.encode() in path.read_bytes()]


def memcheck(home):
    report = json.loads(run(home / ".local/bin/memcheck", "--json", check=False).stdout)
    return {check["name"]: check for check in report["checks"] if check["status"] != "pass"}
