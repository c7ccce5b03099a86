"""Random memories in three projects and in none, and the places from which they are read."""

import json
import random
import re
from typing import NamedTuple

from fake_coding import Claude, Codex
from fake_host import MAIN, JsonlHost
from walls.in_process import QuickBox

PROJECTS = ("acme", "blog", "mill")
DAYS = ("2026-05-19", "2026-05-20")
# Each kind's command. Some share a file across projects, and some name a file after a word.
WRITES = {
    "note": ["auto_log", "{text}"],
    "pin": ["auto_log", "{text}", "--pin"],
    "due": ["auto_log", "{text} on 20 May at 18:00"],
    "decision": ["decision", "{key}", "{text}"],
    "task": ["task", "add", "{text}"],
    "fact": ["fact", "add", "areas/shed", "{text}"],
    "entity": ["fact", "add", "areas/{key}", "{text}"],
    "topic": ["remember", "shed", "{text}"],
    "own topic": ["remember", "{key}", "{text}"],
    "quarter": ["quarter", "2", "{text}"],
    "checkpoint": ["checkpoint", "{text}", "{key}"],
    "node": ["add-node", "{key}", "thing", "", "{text}"],
    "turn": [],
}


class Item(NamedTuple):
    """It is looked up by `key`. Both words are made up, and are in no other item."""

    kind: str
    project: str
    key: str
    secret: str

    @property
    def text(self):
        return f"{self.key.title()} mends the lantern with {self.secret}"


class Place:
    """A session of a coding host, or with no `agent`, OpenClaw and its shell."""

    def __init__(self, box, agent=None, project="", scripted=False):
        self.box, self.project, self.scripted = box, project, scripted
        self.agent = agent and agent(box).begin(project or ".", scripted)

    def __repr__(self):
        host = self.agent.name if self.agent else "openclaw"
        return f"{host} in {self.project or 'no project'}" + ", scripted" * self.scripted

    def run(self, *words, code=None):
        done = (self.agent.shell if self.agent else self.box.run)(*words, code=code)
        return done.stdout + done.stderr

    def briefing(self):
        if self.agent:
            return self.agent.hook("SessionStart", source="startup")
        return self.box.briefing()

    def prompt(self, message):
        if self.agent:
            return self.agent.hook("UserPromptSubmit", prompt=message)
        event = {"event": "prompt", "key": MAIN, "parties": [{"key": MAIN}], "message": message}
        return self.box.out("hook", "--host", "openclaw", stdin=json.dumps(event))


class World:
    def __init__(self, folder, seed):
        self.random, self.box, self.items = random.Random(seed), QuickBox(folder), []
        self.box.now = f"{DAYS[0]} 08:00"
        self.chat = JsonlHost(self.box)
        for agent in (Claude, Codex):
            agent(self.box).connect()
        self.box.settings(
            recall_seconds=60, dream={"min_recalls": 1, "min_queries": 1, "min_score": 0}
        )
        for name in PROJECTS:
            (self.box.home / name / ".git").mkdir(parents=True)

    def place(self, project, scripted=False):
        """Each is a new session, and starts a minute after the last."""
        day, hour, minute = re.split("[ :]", self.box.now)
        hour, minute = divmod(int(hour) * 60 + int(minute) + 1, 60)
        self.box.now = f"{day} {hour:02}:{minute:02}"
        if project is None:
            return Place(self.box)
        return Place(self.box, self.random.choice([Claude, Codex]), project, scripted)

    def places(self):
        """Yield OpenClaw, each project and no project, then scripted runs."""
        owners = [(None, False), *((name, False) for name in ("", *PROJECTS))]
        for project, scripted in [*owners, ("", True), (self.random.choice(PROJECTS), True)]:
            yield self.place(project, scripted)

    def word(self):
        return "".join(self.random.choice(letters) for letters in ["bdfgkmpvz", "aiou"] * 4) + "x"

    def fill(self):
        """Every kind is written once as personal, and once in some project."""
        planned = [(kind, owner) for kind in WRITES for owner in ("", self.random.choice(PROJECTS))]
        planned += [(kind, name) for kind in ("note", "turn") for name in PROJECTS]
        self.random.shuffle(planned)
        planned.sort(key=lambda each: each[0] != "due")  # written the day before
        for number, (kind, project) in enumerate(planned):
            if number == len(planned) // 2:
                self.box.now = f"{DAYS[1]} 08:00"
            self.write(Item(kind, project, self.word(), self.word()))
        self.box.run("capture")

    def write(self, item):
        place = self.place(item.project or self.random.choice([None, ""]))
        self.items.append(item)
        if item.kind != "turn":
            words = [word.format(text=item.text, key=item.key) for word in WRITES[item.kind]]
            self.check(place, "search", words, place.run(*words, code=0))  # "It resembles"
        elif place.agent:
            place.agent.talk(item.text, f"So {item.text}.")
        else:
            self.chat.exchange(item.text, f"So {item.text}.")

    def allows(self, place, item, use, named=""):
        """The table of walls. `use` is "briefing", "recall" or "search"."""
        if item.project == place.project and (item.project or not place.scripted):
            return True
        if place.scripted:
            return False
        if not item.project:
            if item.kind == "turn":
                return False
            is_promoted = item.secret.encode() in self.box.files().get("MEMORY.md", b"")
            return use != "briefing" or item.kind in ("pin", "due") or is_promoted
        if use == "recall":
            return item.project == named and item.kind != "turn"
        return not place.project and (use == "search" or item.kind == "task")

    def check(self, place, use, asked, output, named=""):
        """Fail if the output has a word that the caller neither may see nor gave."""
        said, given = output.lower(), str(asked).lower()
        for item in self.items:
            if any(word in said and word not in given for word in (item.key, item.secret)):
                assert self.allows(place, item, use, named), (place, asked, item, output)

    def read(self, place, *words, use="search"):
        for flags in ([], ["--json"]):
            output = place.run(*words, *flags)
            self.check(place, use, words, output)
        return output
