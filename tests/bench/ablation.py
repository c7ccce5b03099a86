"""What each rule of the ranking gains: every figure again, with that rule switched off.

    tests/bench/ablation.py DATA [--every N] [MODULE.NAME=VALUE[,...] ...]

DATA is the folder with chats/, recall/ and notes/, whose scripts define the figures and the
baseline. With no settings given, each of `RULES` is tried. Searches run in this process, for speed.
"""

import argparse
import importlib
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

import buried
from membridge.core.walls import Caller
from membridge.core.workspace import Workspace
from membridge.search import find, query, show
from membridge.search.rank import Scope

RULES = {
    "Headings count twice": "rank.HEADING=1",
    "The lines beside a note": "rank.NEAR=0",
    "A short question before an answer": "rank.ASKED=0",
    "An agent's turn counts less": "rank.AGENT=1,scan.AGENT=1",
    "A request gains from its reply": "rank.REPLY=0",
    "Short turns gain from the best turn near them": "rank.TOPIC=0",
    "A named speaker": "rank.SPEAKER=0",
    "A day that the query names": "rank.DAY=0",
    "Everyday and framing words count less": "query.EVERYDAY=1,query.MINOR=1",
    "Repeats of a job's log are put off": "choose.SAME_WORDING=2",
}


def search(root, text, limit=8, also="", now=None):
    with mock.patch("time.time", return_value=now or time.time()):
        ws = Workspace(str(root))
    return ws, find.search(ws, Caller(), query.parse(text, ws.now.date(), also), Scope(limit))


def share_found(results, places, evidence):
    found = {places.get((hit.entry.path, hit.entry.line)) for hit in results.hits}
    return len(found & set(evidence)) / len(evidence)


def on_chats(data, folder, every):
    """Write the workspaces, and return what measures them."""
    import chats

    loaded, jobs = chats.bench.load(data / "chats/longmemeval.json.xz"), []
    for n, item in enumerate(loaded["questions"][::every]):
        turns = [
            (f"{key}/{i}", at, speaker, text)
            for key, at in item["haystack"]
            for i, (speaker, text) in enumerate(loaded["conversations"][key])
        ]
        root = folder / str(n)
        root.mkdir()
        jobs.append((root, chats.write(turns, root), item))

    def measure():
        for root, places, item in jobs:
            _, results = search(root, item["question"], now=item["at"])
            if item["evidence"]:
                yield "turns", share_found(results, places, item["evidence"])
            else:
                yield "honest", results.status != "found"

    return measure


def on_locomo(data, folder, every):
    import corpus

    jobs = []
    for n, chat in enumerate(corpus.load(data / "recall/locomo10.json")):
        places = corpus.write_workspace(chat.turns, folder / str(n), "memory-transcripts")
        jobs += [(folder / str(n), places, question) for question in chat.questions[::every]]

    def measure():
        for root, places, question in jobs:
            _, results = search(root, question.text, limit=10)
            yield "recall@10", share_found(results, places, question.evidence)

    return measure


def on_notes(data, folder, every, is_buried=False):
    import notes

    jobs = []
    for file in sorted(data.glob("notes/*/questions.json")):
        root = folder / file.parent.name if is_buried else file.parent
        if is_buried:
            buried.bury(file.parent, root)
        jobs += [(root, item) for item in json.loads(file.read_bytes())[::every]]

    def measure():
        for root, item in jobs:
            ws, results = search(root, item["question"])
            if not item["path"]:
                yield "honest", results.status != "found"
                continue
            line = ws.read(item["path"]).split("\n")[item["line"] - 1]
            yield "seen", notes.shows(show.as_text(ws, Caller(), results, 0, False)[:3000], line)

    return measure


def on_buried(data, folder, every):
    return on_notes(data, folder, every, is_buried=True)


SETS = {"chats": on_chats, "locomo": on_locomo, "notes": on_notes, "buried": on_buried}


def figures(measures, settings):
    marks = defaultdict(list)
    with ExitStack() as stack:
        for setting in filter(None, settings.split(",")):
            name, value = setting.split("=")
            module, constant = name.rsplit(".", 1)
            module = importlib.import_module(f"membridge.search.{module}")
            stack.enter_context(mock.patch.object(module, constant, json.loads(value)))
        for name, measure in measures.items():
            for figure, mark in measure():
                marks[f"{name} {figure}"].append(mark)
    return ", ".join(f"{name} {mean(each):.3f}" for name, each in marks.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--every", type=int, default=1, help="ask every Nth question only")
    args = parser.parse_intermixed_args()
    data = args.data.resolve()
    sys.dont_write_bytecode = True
    sys.path[:0] = [str(data / name) for name in ("chats", "recall", "notes")]
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(HOME=home, TZ="UTC")
        time.tzset()
        measures = {}
        for name in args.sets.split(","):
            Path(home, name).mkdir()
            measures[name] = SETS[name](data, Path(home, name), args.every)
        rules = {each: each for each in args.settings} or RULES
        for rule, settings in {"Nothing": "", **rules}.items():
            print(f"{rule}: {figures(measures, settings)}", flush=True)


if __name__ == "__main__":
    main()
