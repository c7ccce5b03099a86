"""Random lives, checked after every step against a model of what should be true.

The commands run in this process, for speed. TEST_LIVES=500 tries more of them.
"""

import json
import os
import random
import time
from dataclasses import dataclass

import pytest

from membridge.commands import main
from support import NOON, epoch

THINGS = ("boiler", "bicycle", "passport", "allotment", "telescope")
WRITERS = (["auto_log"], ["auto_log"], ["remember", "house"], ["decision", "--keep", "house"])
FACT = ["fact", "add", "areas/house"]


@dataclass
class Version:
    value: str
    day: float
    is_kept: bool = False  # in MEMORY.md, for as long as it holds
    is_forgotten: bool = False


class Life:
    """The model: each thing has a list of versions, of which only the last can hold."""

    def __init__(self, box, capfd, seed):
        self.box, self.capfd, self.random = box, capfd, random.Random(seed)
        self.now, self.versions, self.used, self.story = epoch(NOON), {}, [], ""
        self.erased = set()

    def run(self, *args):
        self.capfd.readouterr()
        code = main.run("mem-bridge", list(args))
        out, err = self.capfd.readouterr()
        assert code < 2, err + self.story
        return out

    def do(self, *args):
        self.story += f"\n{time.strftime('%d %H:%M', time.gmtime(self.now))} {' '.join(args)}"
        return json.loads(self.run(*args, "--json"))

    def hits(self, thing, *flags):
        hits = json.loads(self.run("search", thing, "--json", *flags))["hits"]
        return [hit for hit in hits if thing in hit["text"]]

    def holding(self):
        last = {thing: versions[-1] for thing, versions in self.versions.items() if versions}
        return {thing: version for thing, version in last.items() if not version.is_forgotten}

    def place(self, thing):
        """Any copy will do."""
        hit = self.hits(thing)[0]
        return f"{hit['path']}:{hit['line']}"

    def write(self, thing, value, *flags):
        writers = WRITERS[:1] if "--pin" in flags else WRITERS if flags else (*WRITERS, FACT)
        self.do(*self.random.choice(writers), f"The {thing} is stored near {value}", *flags)

    def new_value(self):
        self.used.append("".join(self.random.choice("bdgkpt") + "ou"[n % 2] for n in range(5)))
        return self.used[-1].title()

    def log(self, thing, *flags):
        if thing not in self.holding():
            version = Version(self.new_value(), self.now // 86_400, bool(flags))
            self.write(thing, version.value, *flags)
            # It corrects nothing, so taking it back revives nothing.
            self.versions[thing] = [version]

    def pin(self, thing):
        self.log(thing, "--pin")

    def correct(self, thing):
        if old := self.holding().get(thing):
            new = Version(self.new_value(), self.now // 86_400, old.is_kept)
            self.write(thing, new.value, "--replaces", self.place(thing))
            self.versions[thing].append(new)

    def undo(self, thing):
        if thing in self.holding():
            self.do("forget", "--entry", self.place(thing), "--apply")
            self.erased.add(self.versions[thing].pop().value)

    def dream(self, thing):
        for words in ("", "stored", "near", "stored near"):
            self.run("search", f"{thing} {words}", "--limit", "1")
        for candidate in self.do("dream", "--apply")["candidates"]:
            if candidate["promoted"]:
                [version] = (v for v in self.holding().values() if v.value in candidate["text"])
                version.is_kept = True

    def forget(self, thing):
        versions = self.versions.get(thing, [])
        if versions:
            version = self.random.choice(versions)
            total = self.do("forget", version.value)["count"]
            self.do("forget", version.value, "--apply", "--confirm", str(total))
            version.is_forgotten = True
            self.erased.add(version.value)

    def check(self):
        holding = self.holding()
        true = {version.value.lower() for version in holding.values()}
        memory = self.box.read("MEMORY.md") if (self.box.root / "MEMORY.md").exists() else ""
        kept = sorted(version.value.lower() for version in holding.values() if version.is_kept)
        assert self.values(memory) == kept, self.story
        today = {v.value.lower() for v in holding.values() if v.day == self.now // 86_400}
        assert today <= set(self.values(self.run("init-auto"))) <= true, self.story
        for thing in THINGS:
            wanted = [holding[thing].value.lower()] if thing in holding else []
            found = " ".join(hit["text"] for hit in self.hits(thing))
            assert self.values(found) == wanted, thing + self.story
            recalled = self.values(self.run("recall", f"Where is the {thing} stored?"))
            assert set(wanted) <= set(recalled) <= true, thing + self.story
        assert [self.box.holding(value) for value in self.erased if self.box.holding(value)] == []

    def values(self, text):
        return sorted(value for value in self.used for _ in range(text.lower().count(value)))


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_LIVES", 4))))
def test_search_recall_the_briefing_and_memory_agree_with_the_model(box, capfd, monkeypatch, seed):
    life = Life(box, capfd, seed)
    monkeypatch.setattr(os, "environ", dict(box.env))
    monkeypatch.setattr(time, "time", lambda: life.now)
    steps = [life.log, life.pin, life.correct, life.correct, life.undo, life.dream, life.forget]
    for _ in range(30):
        life.now += life.random.choice((0, 0, 60, 3600, 86_400, 86_400, -3600))
        life.random.choice(steps)(life.random.choice(THINGS[: 2 + seed % 4]))
        life.check()
