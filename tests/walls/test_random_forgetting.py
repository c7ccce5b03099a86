"""Two machines in two time zones write, forget and sync in any order, against a model.

TEST_LIVES=100 tries more orders.
"""

import os
import random
import shutil
import subprocess
import time
from datetime import datetime, timedelta
from unittest import mock

import pytest

from fake_host import JsonlHost
from membridge.core import clock
from walls.in_process import QuickBox

PLACES = ("private", "everywhere", "acme", "blog")
PHRASES = ("lisbon", "mill lane", "okafor")
WRITES = {
    "note": ["auto_log", "{text}"],
    "pin": ["auto_log", "{text}", "--pin"],
    "decision": ["decision", "{word}", "{text}"],
    "task": ["task", "add", "{text}"],
    "fact": ["fact", "add", "areas/shed", "{text}"],
    "topic": ["remember", "shed", "{text}"],
    "quarter": ["quarter", "2", "{text}"],
    "checkpoint": ["checkpoint", "{text}"],
    "node": ["add-node", "{word}", "thing", "", "{text}"],
    "turn": [],
}
READS = (
    "memory_search lantern --limit 200 --history --everywhere",
    "recall lantern --everywhere",
    "fact list areas/shed --history --everywhere",
    "task list --everywhere",
    "mesh 200 --everywhere",
    "resume --everywhere",
    "quarters --everywhere",
    "recover --since 30d",
)


class Machine(QuickBox):
    def __init__(self, folder, zone):
        super().__init__(folder)
        self.env["TZ"], self.chat, self.earlier = zone, JsonlHost(self), {}
        for name in PLACES[2:]:
            (self.home / name).mkdir()
            self.git("init", cwd=self.home / name)
            self.git("remote", "add", "origin", f"https://example.com/{name}", cwd=self.home / name)

    def git(self, *args, cwd=None):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *map(str, args)]
        return subprocess.run(command, cwd=cwd or self.root, env=self.env, capture_output=True)

    def run(self, *args, **options):
        zone = self.env["TZ"]
        try:
            with (
                mock.patch.dict(os.environ, TZ=zone),
                mock.patch.object(clock, "_SYSTEM_ZONE", zone),
            ):
                time.tzset()
                return super().run(*args, **options)
        finally:
            time.tzset()

    def folder(self, place):
        return self.home / place if place in PLACES[2:] else self.home


class Note:
    """`word` is made up. Only the same words noted again share it."""

    def __init__(self, kind, place, word, phrase, machine):
        self.kind, self.place, self.word, self.phrase = kind, place, word, phrase
        self.text = f"The lantern of {phrase} needs {word}"
        self.held, self.forgotten = {machine}, set()  # by which machines, and "origin"


class Life:
    def __init__(self, folder, seed):
        self.random, self.notes, self.now = random.Random(seed), [], datetime(2026, 5, 19, 8)
        self.machines = [Machine(folder / "east", "JST-9"), Machine(folder / "west", "PST8")]
        self.machines[0].git("init", "--bare", "-b", "main", folder / "origin")
        for machine in self.machines:
            machine.git("init", "-b", "main")
            machine.git("remote", "add", "origin", folder / "origin")
            machine.settings(dream={"min_recalls": 1, "min_queries": 1, "min_score": 0})
            self.sync(machine)

    def step(self, action):
        self.now += timedelta(minutes=self.random.choice([0, 0, 2, 7, 311]))
        for machine in self.machines:
            machine.now = f"{self.now:%Y-%m-%d %H:%M}"
        machine = self.random.choice(self.machines)
        action(machine)
        self.verify(machine)

    def word(self):
        return "".join(self.random.choice(letters) for letters in ["bdfgkmpvz", "aiou"] * 4) + "x"

    def add(self, machine):
        kind = self.random.choice([*WRITES, "note", "note", "pin"])
        place = "private" if kind == "turn" else self.random.choice(PLACES)
        self.write(machine, Note(kind, place, self.word(), self.random.choice(PHRASES), machine))

    def add_again(self, machine):
        old = [n for n in self.notes if machine in n.forgotten and n.kind != "turn"]
        for note in self.random.sample(old, min(len(old), 1)):
            self.write(machine, Note(note.kind, note.place, note.word, note.phrase, machine))

    def write(self, machine, note):
        self.notes.append(note)
        if note.kind == "turn":
            self.now += timedelta(
                minutes=2
            )  # what is said within a minute of a forget is its request
            machine.now = f"{self.now:%Y-%m-%d %H:%M}"
            machine.chat.exchange(note.text, "Noted")
            machine.run("capture")
        else:
            words = [word.format(text=note.text, word=note.word) for word in WRITES[note.kind]]
            flags = ["--everywhere"] * (note.place == "everywhere")
            machine.run(*words, *flags, cwd=machine.folder(note.place))

    def forget(self, machine):
        place, phrase = self.random.choice(PLACES), self.random.choice(PHRASES)
        flags = self.random.choice([[], [], ["--in", place], ["--everywhere"]])
        folder = machine.folder(place)
        reached = {place} if "--in" in flags else {place, "everywhere"}
        if flags == ["--everywhere"] or (not flags and folder == machine.home):
            reached = set(PLACES)
        preview = machine.json("forget", phrase, *flags, cwd=folder)
        for note in filter(lambda note: machine in note.held - note.forgotten, self.notes):
            is_shown = note.word in str(preview["entries"])
            assert is_shown == (note.phrase == phrase and note.place in reached), vars(note)
            note.forgotten |= {machine} if is_shown else set()
        paths = {entry["path"] for entry in preview["entries"]} - {""}  # a private copy has none
        machine.earlier = {path: machine.read(path) for path in paths if "conflict" not in path}
        if self.random.random() < 0.3:
            self.write(machine, Note("note", place, self.word(), phrase, machine))
        machine.run("forget", phrase, *flags, "--apply", "--confirm", preview["count"], cwd=folder)

    def sync(self, machine):
        machine.git("add", "-A")
        machine.git("commit", "-m", "Notes")
        if machine.git(
            "pull", "--no-rebase", "--allow-unrelated-histories", "origin", "main"
        ).returncode:
            machine.run("memcheck", "--fix", code=None)
            machine.git("add", "-A")
            machine.git("commit", "--no-edit")
        assert machine.git("push", "origin", "main").returncode == 0
        for note in self.notes:
            for knowing in (note.forgotten, *[note.held] * (note.kind != "turn")):
                knowing |= {machine, "origin"} if knowing & {machine, "origin"} else set()

    def twin(self, machine):
        """A sync tool brings a file as it was before a forget."""
        for path in self.random.sample(sorted(machine.earlier), min(len(machine.earlier), 4)):
            stem, suffix = os.path.splitext(path)
            twin = f"{stem}.sync-conflict-20260519-{self.random.randrange(999)}{suffix}"
            machine.write(twin, machine.earlier[path])

    def fix(self, machine):
        machine.run("memcheck", "--fix", code=None)
        for word in self.gone(machine):
            assert [p for p in machine.holding(word) if not p.startswith(".git/")] == [], word

    def start(self, machine):
        if self.random.random() < 0.5:
            shutil.rmtree(machine.root / "memory/.bridge", ignore_errors=True)
        briefing = machine.out("init-auto")
        assert [word for word in self.gone(machine) if word in briefing] == []

    def copy(self, machine):
        command = self.random.choice(["dream --apply", "summarize", "wrap", "recover --save"])
        machine.run(*command.split(), cwd=machine.folder(self.random.choice(PLACES)), code=None)

    def kept(self, machine):
        return {note.word for note in self.notes if machine in note.held - note.forgotten}

    def gone(self, machine):
        return {note.word for note in self.notes if machine in note.forgotten} - self.kept(machine)

    def verify(self, machine):
        shown = {read: machine.out(*read.split(), code=None) for read in READS}
        for path in (path for path in machine.files() if "/." not in f"/{path}"):
            shown[path] = machine.out("get", path, "--everywhere", code=None)
        for word in self.gone(machine):
            assert [read for read, text in shown.items() if word in text] == [], word
        for note in (note for note in self.notes if machine in note.held - note.forgotten):
            assert note.text in str(machine.texts(note.word, "--in", note.place)), vars(note)
            assert note.kind != "task" or note.word in shown["task list --everywhere"], vars(note)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_LIVES", 3))))
def test_what_is_forgotten_is_never_shown_and_nothing_else_goes(tmp_path, seed):
    life = Life(tmp_path, seed)
    steps = [life.add, life.sync] * 8 + [life.forget, life.add_again] * 4
    steps += [life.fix, life.start, life.copy, life.twin] * 3
    life.random.shuffle(steps)
    for action in [life.add] * 8 + [life.sync] * 3 + steps:
        life.step(action)
    for machine in life.machines * 2:
        life.sync(machine)
        life.verify(machine)
        life.fix(machine)
        life.verify(machine)
    assert life.gone(machine) and life.kept(machine)
