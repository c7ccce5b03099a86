#!/usr/bin/env python3
"""What plain BM25 would put before the model: its best three, beside every message.

    tests/bench/baselines.py DATA

DATA is the folder with sessions/, decisions/ and preferences/, whose scripts define the figures.
"""

import importlib
import sys
from pathlib import Path
from statistics import mean


def best_three(bench, texts, message):
    return bench.best(bench.Baseline(texts).scores(message), 3) if texts else []


def on_sessions(bench, projects):
    """The candidates are the project's earlier turns, apart from those still in the context."""
    recalled, quiet = [], []
    for project in projects:
        turns = {
            (s, i): t for s, each in enumerate(project["sessions"]) for i, t in enumerate(each)
        }
        for label in project["labels"]:
            place = tuple(label["message"])
            asked = turns[place]
            earlier = [
                key
                for key, turn in turns.items()
                if turn["at"] < asked["at"]
                and (key[0], turn["window"]) != (place[0], asked["window"])
            ]
            best = best_three(bench, [turns[key]["text"] for key in earlier], asked["text"])
            if not label["needs"]:
                quiet.append(not best)
            elif label["kind"] != "resume":
                recalled.append(any(list(earlier[i]) in label["needs"] for i in best))
    return recalled, quiet


def on_decisions(bench, data):
    """The candidates are whole conversations. The last of a task's own is the one that holds."""
    settled = []
    for task in data["tasks"]:
        chats = [" ".join(turn["text"] for turn in chat) for chat in data["others"] + task["chats"]]
        settled.append(len(chats) - 1 in best_three(bench, chats, task["report"]))
    return settled


def on_preferences(bench, people, fields):
    recalled, quiet = [], []
    for person in people:
        items = person["preferences"]
        notes = [" ".join(item[field] for field in fields) for item in items]
        recalled += [n in best_three(bench, notes, item["message"]) for n, item in enumerate(items)]
        quiet += [not best_three(bench, notes, message) for message in person["others"]]
    return recalled, quiet


def main():
    data = Path(sys.argv[1])
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(data))
    bench = importlib.import_module("bench")
    people = bench.load(data / "preferences/prefeval.json").values()
    for name, (recalled, quiet) in {
        "sessions": on_sessions(bench, map(bench.load, data.glob("sessions/*.json.xz"))),
        "preferences": on_preferences(bench, people, ("note", "also")),
        "preferences --when": on_preferences(bench, people, ("note", "also", "when")),
    }.items():
        print(f"{name}: recalled {mean(recalled):.2f} of {len(recalled)}, quiet {mean(quiet):.2f}")
    settled = on_decisions(bench, bench.load(data / "decisions/sde-bench.json.xz"))
    print(f"decisions: settled {mean(settled):.2f} of {len(settled)}")


if __name__ == "__main__":
    main()
