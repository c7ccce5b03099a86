"""Random memories in three projects, for everywhere and in private, and those who read them."""

import json
import random
import re
from typing import NamedTuple

from fake_coding import Claude, Codex
from fake_host import MAIN, JsonlHost
from walls.in_process import QuickBox

PROJECTS = ("acme", "blog", "mill")
EVERYWHERE = "everywhere"
SHARED_FILES = ("life/", "memory/mesh.json", "memory/checkpoints/latest.json")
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
    project: str  # or EVERYWHERE, or empty if it is private
    key: str
    secret: str

    @property
    def text(self):
        return f"{self.key.title()} mends the lantern with {self.secret}"


class Place:
    """A session of a coding host. With no `agent`, it is OpenClaw, or a project's plain shell."""

    def __init__(self, box, agent=None, project="", scripted=False):
        self.box, self.project, self.scripted = box, project, scripted
        self.agent = agent and agent(box).begin(project or ".", scripted)

    def __repr__(self):
        host = self.agent.name if self.agent else "no coding host"
        return f"{host} in {self.project or 'no project'}" + ", scripted" * self.scripted

    def run(self, *words, code=None):
        if self.agent:
            done = self.agent.shell(*words, code=code)
        else:
            done = self.box.run(*words, code=code, cwd=self.box.home / self.project)
        return done.stdout + done.stderr

    def briefing(self):
        if self.agent:
            return self.agent.hook("SessionStart", source="startup")
        return self.run("init-auto") if self.project else self.box.briefing()

    def prompt(self, message):
        if self.agent:
            return self.agent.hook("UserPromptSubmit", prompt=message)
        if self.project:
            return self.run("recall", message)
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

    def place(self, project, scripted=False, wired=True):
        """Each is a new session, and starts a minute after the last."""
        day, hour, minute = re.split("[ :]", self.box.now)
        hour, minute = divmod(int(hour) * 60 + int(minute) + 1, 60)
        self.box.now = f"{day} {hour:02}:{minute:02}"
        if project is None or not wired:
            return Place(self.box, project=project or "")
        return Place(self.box, self.random.choice([Claude, Codex]), project, scripted)

    def places(self):
        """Yield OpenClaw, each project and no project, scripted runs, then a plain shell."""
        owners = [(None, False), *((name, False) for name in ("", *PROJECTS))]
        for project, scripted in [*owners, ("", True), (self.random.choice(PROJECTS), True)]:
            yield self.place(project, scripted)
        yield self.place(self.random.choice(PROJECTS), wired=False)

    def word(self):
        return "".join(self.random.choice(letters) for letters in ["bdfgkmpvz", "aiou"] * 4) + "x"

    def fill(self):
        """Every kind is written in private, in some project and, but for turns, for everywhere."""
        planned = [(kind, owner) for kind in WRITES for owner in ("", self.random.choice(PROJECTS))]
        planned += [(kind, name) for kind in ("note", "turn") for name in PROJECTS]
        planned += [(kind, EVERYWHERE) for kind in WRITES if kind != "turn"]
        self.random.shuffle(planned)
        planned.sort(key=lambda each: each[0] != "due")  # written the day before
        for number, (kind, project) in enumerate(planned):
            if number == len(planned) // 2:
                self.box.now = f"{DAYS[1]} 08:00"
            self.write(Item(kind, project, self.word(), self.word()))
        self.box.run("capture")

    def write(self, item):
        """A note that is no project's may be written in one, with a flag."""
        project, flags = item.project or self.random.choice([None, ""]), []
        if item.project == EVERYWHERE:
            project, flags = self.random.choice([None, *PROJECTS]), ["--everywhere"]
        elif not item.project and item.kind != "turn" and self.random.random() < 0.5:
            project, flags = self.random.choice(PROJECTS), ["--private"]
        place = self.place(project, wired=item.kind == "turn" or self.random.random() < 0.7)
        self.items.append(item)
        if item.kind != "turn":
            words = [word.format(text=item.text, key=item.key) for word in WRITES[item.kind]]
            said = place.run(*words, *flags, code=0)
            # The reply names the file of its own note, wherever that is, and then its hints.
            self.check(place, "search", words, said.partition("\n")[2] if flags else said)
        elif place.agent:
            place.agent.talk(item.text, f"So {item.text}.")
        else:
            self.chat.exchange(item.text, f"So {item.text}.")

    def allows(self, place, item, use):
        """The table of walls. `use` is "briefing", "recall" or "search"."""
        if place.scripted:
            return bool(place.project) and item.project == place.project
        if item.project in (place.project, EVERYWHERE):
            return True
        if place.project:
            return False
        return use == "search" or (use == "briefing" and item.kind == "task")

    def check(self, place, use, asked, output):
        """Fail on a word that the caller neither may see nor gave, here or in a file named here."""
        said, given = output.lower(), str(asked).lower()
        for item in self.items:
            if any(word in said and word not in given for word in (item.key, item.secret)):
                assert self.allows(place, item, use), (place, asked, item, output)
        for path in set(re.findall(r"[\w./-]+\.(?:md|json)\b", output)):
            file = self.box.root / path
            if file.is_file() and not path.startswith(SHARED_FILES) and path.lower() not in given:
                held = [item for item in self.items if item.secret in file.read_text()]
                walled = [item for item in held if not self.allows(place, item, "search")]
                assert not walled, (place, asked, path, output)

    def read(self, place, *words, use="search"):
        for flags in ([], ["--json"]):
            output = place.run(*words, *flags)
            self.check(place, use, words, output)
        return output
