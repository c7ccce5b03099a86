"""Writes, captures, twins, joins and forgetting in any order, against a model of what is left.

TEST_LIVES=100 tries more orders.
"""

import os

import pytest

from membridge.core.entry import SOURCE
from walls.world import PROJECTS, WRITES, Item, World

SYNCED = ("MEMORY.md", "memory/2026-", "memory-transcripts/", "memory/project-pins/", "memory/shed")


class Life(World):
    def __init__(self, folder, seed):
        super().__init__(folder, seed)
        self.kept, self.forgotten, self.abroad = {}, [], {}
        self.has_twin = False

    def found(self, item):
        hits = self.box.json("memory_search", item.secret, "--everywhere")["hits"]
        # A pin cites its note by line, which follows the note when lines above it go.
        said = {(hit["project"] or "", hit["text"].partition(SOURCE)[0]) for hit in hits}
        return {(project, text) for project, text in said if item.secret in text}

    def add(self):
        kind = self.random.choice([*WRITES, *["note", "pin", "turn"] * 3])
        item = Item(kind, self.random.choice(["", *PROJECTS]), self.word(), self.word())
        self.write(item)
        self.box.run("capture")
        self.kept[item] = self.found(item)
        assert {project for project, _ in self.kept[item]} == {item.project}

    def forget(self):
        item = self.random.choice(list(self.kept))
        count = self.box.json("forget", item.secret)["count"]
        self.box.run("forget", item.secret, "--apply", "--confirm", str(count), code=None)
        del self.kept[item]
        self.forgotten.append(item)
        assert self.box.holding(item.secret) == []

    def sync_out(self):
        """Another machine takes the files as they are now."""
        self.abroad = {p: data for p, data in self.box.files().items() if p.startswith(SYNCED)}

    def sync_in(self):
        """It sends one back as a twin, which may have what was forgotten since."""
        if paths := sorted(path for path in self.abroad if "conflict" not in path):
            path = self.random.choice(paths)
            twin = path.replace(".md", f".sync-conflict-20260519-{self.random.randrange(999)}.md")
            self.box.write(twin, self.abroad[path])
            self.has_twin = True

    def join(self):
        self.box.run("memcheck", "--fix", code=None)
        self.has_twin = False

    def copy(self):
        commands = ["dream --apply", "summarize", "wrap", "recover --save", "capture --since 3d"]
        self.place(self.random.choice([None, *PROJECTS])).run(*self.random.choice(commands).split())

    def verify(self):
        reads = ["memory_search lantern --limit 100 --history --everywhere", "recover", "init-auto"]
        shown = "".join(self.box.out(*words.split(), code=None) for words in reads)
        for item in self.forgotten:
            assert item.secret not in shown, item
            assert self.has_twin or self.box.holding(item.secret) == [], item
        for item, was in self.kept.items():
            now = self.found(item)  # a promotion is shown in its note's place, and has its words
            assert all(any(text in new for _, new in now) for _, text in was), item
            assert {project for project, _ in now} == {item.project}, item


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_LIVES", 3))))
def test_what_is_forgotten_stays_gone_and_nothing_else_changes(tmp_path, seed):
    life = Life(tmp_path, seed)
    for _ in range(10):
        life.add()
    life.sync_out()
    steps = [life.add, life.forget, life.sync_out, life.sync_in, life.join, life.copy] * 4
    life.random.shuffle(steps)
    for step in [*steps, life.join]:
        step()
        life.verify()
    assert len(life.forgotten) == 4
