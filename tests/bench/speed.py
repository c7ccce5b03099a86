#!/usr/bin/env python3
"""Time and memory at two sizes: each command, and search in three scripts beside rg and qmd.

With --hooks: a message's hook among many captured turns, and a briefing in a buried workspace.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import buried
import common
from fake_coding import Claude, coding_box
from support import SHARED, Box

READ_ALL = """import os
for file in os.scandir("memory"):
    if file.is_file(): open(file, "rb").read().lower()"""
READ_TREE = """import os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names: open(f"{folder}/{name}", "rb").read().lower()"""
RUSSIAN = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхижклмнопщрстувшюызАБЦДЕФГХИЖКЛМНОПЩРСТУВШЮЫЗ",
)


@cache
def han(word):
    """Give each word its own one or two characters, so that words keep their frequencies."""
    rng = random.Random(zlib.crc32(word.lower().encode()))
    return "".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(1 + (len(word) > 3)))


def chinese(text):
    text = re.sub(r"[A-Za-z']+ ?", lambda word: han(word[0].strip()), text)
    return text.replace(", ", "，").replace(". ", "。").replace("?", "？").replace("!", "！")


def tool(box, *command):
    env = box.env | {"PATH": os.environ["PATH"]}
    done = subprocess.run(command, cwd=box.root, env=env, capture_output=True)
    assert done.returncode in (0, 1), done.stderr


def peers(box):
    """rg looks for the question's longest word. qmd has indexed the logs beforehand."""
    found = {}
    if shutil.which("rg"):
        found["rg"] = lambda text: tool(box, "rg", "-iF", max(text.split(), key=len), "memory")
    if shutil.which("qmd"):
        tool(box, "qmd", "collection", "add", "memory", "--name", "logs")
        found["qmd"] = lambda text: tool(box, "qmd", "search", text)
    return found


def english(folder, texts, per_day, questions):
    box = common.new_box(folder)
    common.write_logs(box, common.spread(texts, per_day))
    size = sum(map(len, box.files().values()))
    actions = {
        "reading": lambda _: tool(box, sys.executable, "-S", "-c", READ_ALL),
        "memory_search": lambda text: box.run("memory_search", text),
    }
    times = common.compare(actions | peers(box), questions)
    ratios = (f"{name} {ms:.0f} ms ({ms / times['reading']:.1f}x)" for name, ms in times.items())
    peaks = (
        f"{common.peak_megabytes(box, 'memory_search', query):.0f} MB"
        for query in (questions[0], "the")
    )
    print(f"{size / 1e6:.0f} MB: {', '.join(ratios)}; peak (question, 'the'): {', '.join(peaks)}")
    return box, size


def commands(box, questions, messages):
    other = ["--also", "hobby sport club weekend class lesson joined started"]
    actions = {
        "reading": lambda _: tool(box, sys.executable, "-S", "-c", READ_ALL),
        "memory_search --also": lambda n: box.run("memory_search", questions[n], *other),
        "recall": lambda n: box.run("recall", "--", messages[n], code=None),
        "auto_log": lambda n: box.run("auto_log", "--", messages[n]),
        "init-auto": lambda _: box.run("init-auto"),
        "review": lambda _: box.run("review", "--on", "yesterday"),
        "memcheck": lambda _: box.run("memcheck", code=None),
        "forget": lambda _: box.run("forget", "pottery"),
    }
    times = common.compare(actions, range(9))
    print("  " + ", ".join(f"{name} {ms / times['reading']:.1f}x" for name, ms in times.items()))
    runs = (["recall", messages[0]], ["auto_log", messages[0]], ["init-auto"])
    print("  peak:", ", ".join(f"{r[0]} {common.peak_megabytes(box, *r):.0f} MB" for r in runs))


def foreign(folder, spell, texts, per_day, size):
    """Write the same logs in another script, cut to the same number of bytes."""
    box, spelt = common.new_box(folder), []
    for text in map(spell, texts * 2):
        if (size := size - len(text.encode()) - 17) < 0:
            break
        spelt.append(text)
    common.write_logs(box, common.spread(spelt, per_day * len(spelt) / len(texts)))
    return lambda text: box.run("memory_search", spell(text))


def message_hook(folder, conversations, megabytes, messages):
    agent = Claude(coding_box(folder), ".")
    agent.connect()
    box = agent.box
    box.now = None
    box.settings(recall_seconds=10)  # or the hook would give up, and seem fast
    texts = common.spliced(conversations, megabytes * 6100)
    turns = [f"{('User', 'Agent')[n % 2]}: {t.partition(': ')[2]}" for n, t in enumerate(texts)]
    common.write_logs(box, common.spread(turns, 400), "memory-transcripts")
    size = sum(file.stat().st_size for file in box.root.glob("memory-transcripts/*"))
    actions = {
        "reading": lambda _: tool(box, sys.executable, "-S", "-c", READ_TREE, "memory-transcripts"),
        "hook": lambda text: agent.begin(".").hook("UserPromptSubmit", prompt=text),
    }
    times = common.compare(actions, messages)
    peaks = []
    for text in messages[:5]:
        event = agent.begin(".").payload("UserPromptSubmit", prompt=text)
        with box.write("../event.json", event).open() as stdin:
            fed = SimpleNamespace(start=partial(box.start, stdin=stdin))
            peaks.append(common.peak_megabytes(fed, "hook", "--host", agent.name))
    print(f"{size / 1e6:.0f} MB of turns: {ratio(times, 'hook')}; peak {max(peaks):.0f} MB")


def buried_briefing(folder):
    buried.bury(SHARED / "notes/en", Path(folder, "buried"))
    box = Box(folder, "buried")
    box.now = "2026-06-10 12:00"  # the filler's last day
    actions = {
        "reading": lambda _: tool(box, sys.executable, "-S", "-c", READ_TREE, "."),
        "init-auto": lambda _: box.run("init-auto"),
    }
    print(f"buried: {ratio(common.compare(actions, range(9)), 'init-auto')}")


def ratio(times, name):
    return f"{name} {times[name]:.0f} ms ({times[name] / times['reading']:.1f}x reading)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("--hooks", action="store_true")
    options = parser.parse_args()
    conversations = common.locomo(options.locomo)
    questions = [text for _, asked in conversations for text, _ in asked][::100]
    messages = [turn[2] for turns, _ in conversations for turn in turns if turn[2][200:]][::100]
    if options.hooks:
        for megabytes in (24, 50, 240):
            with tempfile.TemporaryDirectory() as folder:
                message_hook(folder, conversations, megabytes, messages[:8] + questions[:7])
        with tempfile.TemporaryDirectory() as folder:
            buried_briefing(folder)
        return
    for days, per_day in ((365, 100), (1825, 200)):
        texts = common.spliced(conversations, days * per_day)
        with tempfile.TemporaryDirectory() as folder:
            box, size = english(folder + "/en", texts, per_day, questions)
            actions = {
                "English": lambda text, box=box: box.run("memory_search", text),
                "Cyrillic": foreign(
                    folder + "/ru", lambda t: t.translate(RUSSIAN), texts, per_day, size
                ),
                "Han": foreign(folder + "/zh", chinese, texts, per_day, size),
            }
            times = common.compare(actions, questions)
            print(
                "  "
                + ", ".join(f"{name} {ms / times['English']:.1f}x" for name, ms in times.items())
            )
            commands(box, questions, messages)


if __name__ == "__main__":
    main()
