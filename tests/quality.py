"""Figures on the invented, model-labelled notes and life in tests/data/quality.

    PYTHONPATH=scripts python3 tests/quality.py

It runs in one process, for speed.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import mean
from unittest import mock

from membridge.commands import read
from membridge.core.walls import Caller
from membridge.core.workspace import Workspace
from membridge.features import recall
from membridge.formats import markdown
from membridge.memory import daily
from membridge.search import query, show, unasked
from membridge.search.rank import Scope
from support import REPO, copy_tree, epoch

DATA = REPO / "tests/data/quality"


def workspace(root, when):
    with mock.patch("time.time", lambda: epoch(when)):
        ws = Workspace(str(root))
    ws.settings["recall_seconds"] = 600
    return ws


def search(ws, text, also="", periods=()):
    asked = query.parse(text, ws.now.date(), also)
    return read.look_up(ws, Caller(), asked, Scope(8, periods))


def letters(text):
    return re.sub(r"[\W_]", "", text)


def on_notes(folder):
    marks = defaultdict(list)
    for file in sorted(DATA.glob("*/questions.json")):
        copy_tree(file.parent, root := folder / file.parent.name)
        ws = workspace(root, "2026-12-01 12:00")
        for item in json.loads(file.read_bytes()):
            results = search(ws, item["question"])
            if not item["path"]:
                marks["honest"].append(results.status != "found")
                continue
            line = ws.read(item["path"]).split("\n")[item["line"] - 1]
            answer, shown = (
                letters(line.lstrip("0123456789"))[:60],
                show.as_text(ws, Caller(), results, 0, False),
            )
            marks["first"].append(answer in letters(shown[:1000]))
            marks["seen"].append(answer in letters(shown))
            marks["trusted"].append(marks["seen"][-1] and results.status == "found")
    return {name: mean(each) for name, each in marks.items()}


def on_life(folder, also=True):
    life, marks, ids = json.loads((DATA / "life.json").read_bytes()), defaultdict(list), {}

    def named(entries):
        return [ids.get(getattr(each, "entry", each).address) for each in entries]

    for note in life["notes"]:
        ws = workspace(folder, note["at"])
        entry = daily.log(ws, note["text"], markdown.mark("also", note["also"] * also))
        ids[entry.address], hints = note["id"], set(named(unasked.hints(ws, Caller(), entry)))
        old = set(note.get("outdates", ()))
        marks["hinted" if old else "unprompted"].append(bool(hints & old) if old else not hints)
    ws = workspace(folder, life["today"] + " 08:00")
    if ws.embedding_url:
        embed = [sys.executable, REPO / "scripts/mem-bridge", "embed", "--workspace", folder]
        subprocess.run(embed, check=True, stdout=subprocess.DEVNULL)
    for message in life["messages"]:
        got, needs = (
            set(named(recall.for_message(ws, Caller(), message["text"]).hits)),
            set(message["needs"]),
        )
        marks["recalled" if needs else "quiet"].append(bool(got & needs) if needs else not got)
    for question in life["questions"]:
        results = search(ws, question["text"], question["also"] * also)
        top = named(results.hits[:3])
        if not question["answers"]:
            marks["honest"].append(results.status != "found")
            continue
        known = [each for each in top if each in (*question["answers"], *question.get("stale", ()))]
        marks["answered"].append(not set(top).isdisjoint(question["answers"]))
        marks["trusted"].append(marks["answered"][-1] and results.status == "found")
        if question.get("stale"):
            marks["current"].append(bool(known) and known[0] in question["answers"])
    outdated = {each for note in life["notes"] for each in note.get("outdates", ())}
    for day in (str(date.fromisoformat(life["today"]) + timedelta(n)) for n in range(1, 15)):
        due = {note["id"] for note in life["notes"] if day in note.get("due", ())}
        hits = search(ws, "", periods=[(day, day)]).hits
        listed = named(hits)
        marks["agenda"] += [each in listed for each in due - outdated]
        marks["agenda_right"] += [each in due for each in listed]
    return {name: mean(each) for name, each in marks.items()}


def print_figures(title, measure, env, **options):
    with tempfile.TemporaryDirectory() as home, mock.patch.dict("os.environ", env, True, HOME=home):
        figures = measure(Path(home, "workspace"), **options)
    print(f"{title}:", ", ".join(f"{name} {n:.2f}" for name, n in sorted(figures.items())))


def show_life(env):
    print_figures("life", on_life, env, also=False)
    print_figures("life, with --also", on_life, env)


if __name__ == "__main__":
    print_figures("notes", on_notes, {})
    show_life({})
