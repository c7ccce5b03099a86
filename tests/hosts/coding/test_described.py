"""A host that is unlike the others needs only its row and its module."""

import json
import subprocess
import sys

from support import REPO, copy_tree

MODULE = """
import glob

from .coding import CodingHost
from .coding_setup import hook_command
from .turns import Record


class Flat(CodingHost):
    name = "flat"
    events = {"start": "begin", "message": "ask", "reply": "done"}
    keys = dict(CodingHost.keys) | {"message": "words"}
    output, plain_events = {"text": "additionalContext"}, ()

    def stores(self):
        return glob.glob(self.folder + "/*/events.jsonl")

    def session_of(self, path):
        return path.split("/")[-2]

    def read(self, path, event):
        return Record(event["type"], event["text"], folder=event["cwd"])

    def is_scripted(self, transcript):
        return False

    def hook_files(self):
        hooks = "\\n".join(hook_command(self, event) for event in self.events.values())
        return {"hooks/ours.txt": hooks}


find = Flat
"""
ROW = '    "flat": Program("Flat", "flat", "FLAT_SESSION", "~/.flat", "FLAT_HOME"),\n'


def test_a_described_host_is_wired_served_captured_and_unwired(box, tmp_path):
    skill, folder, shop = tmp_path / "skill", box.home / ".flat", box.home / "shop"
    for part in ("scripts", "templates"):
        copy_tree(REPO / part, skill / part)
    for name in ("SKILL.md", "LICENSE", "install.sh"):
        (skill / name).write_text("")
    (skill / "scripts/membridge/hosts/flat.py").write_text(MODULE)
    table = skill / "scripts/membridge/hosts/__init__.py"
    table.write_text(table.read_text().replace("CODING = {\n", "CODING = {\n" + ROW))
    shop.mkdir()
    options = {"env": box.env, "cwd": shop, "capture_output": True, "text": True}

    def run(*words):
        command = [sys.executable, skill / "scripts/mem-bridge", *words]
        done = subprocess.run(command, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def hook(number, **event):
        command = (folder / "hooks/ours.txt").read_text().split("\n")[number]
        payload = json.dumps({"session_id": "one", "cwd": str(shop)} | event)
        return subprocess.run(command, shell=True, input=payload, **options).stdout

    assert "Wired Flat" in run("setup", "--host", "flat")
    run("log", "Spare key is under the blue flowerpot.", "--everywhere")
    assert list(json.loads(hook(0, hook_event_name="begin"))) == ["additionalContext"]
    asked = hook(1, hook_event_name="ask", session_id="two", words="Where is the spare key?")
    assert "flowerpot" in json.loads(asked)["additionalContext"]
    for session in ("one", "two"):
        said = {"type": "user", "text": f"Oven {session} is hot", "cwd": str(shop)}
        line = json.dumps(said | {"timestamp": "2099-01-01T00:00:00Z"})
        box.write(folder / session / "events.jsonl", line + "\n")
    hook(2, hook_event_name="done")
    kept = "".join(path.read_text() for path in box.root.glob("memory-transcripts/2*.md"))
    assert "Oven one" in kept and "Oven two" in kept
    assert "Unwired Flat" in run("setup", "--host", "flat", "--uninstall")
    assert sorted(path.name for path in folder.iterdir()) == ["one", "two"]
