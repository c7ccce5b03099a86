"""What the benchmarks share. Each runs the real commands in scratch workspaces."""

import json
import random
import re
import sys
import time
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
from support import Box


def new_box(folder):
    box = Box(folder)
    box.now = None
    return box


def locomo(path):
    """Return each conversation's turns as (id, time, text), and its questions with evidence."""
    found = []
    for sample in json.loads(Path(path).read_bytes()):
        chat, turns = sample["conversation"], []
        for name in (key for key in chat if re.fullmatch(r"session_\d+", key)):
            when = datetime.strptime(chat[name + "_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in chat[name]:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                turns.append(
                    (
                        turn["dia_id"],
                        when,
                        " ".join(f"{turn['speaker']}: {turn['text']}{photo}".split()),
                    )
                )
        ids = {turn[0] for turn in turns}
        asked = [
            (qa["question"], ids & set(re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))))
            for qa in sample["qa"]
        ]
        found.append((turns, [pair for pair in asked if pair[1]]))
    return found


def write_logs(box, turns, folder="memory"):
    """Write turns as one file for each day. Return the id at each path and line."""
    logs, places = {}, {}
    for name, when, text in turns:
        path = f"{folder}/{when.date()}.md"
        logs.setdefault(path, [f"# {when.date()}", ""]).append(f"- **{when:%H:%M}** — {text}")
        places[path, len(logs[path])] = name
    for path, lines in logs.items():
        box.write(path, "\n".join(lines) + "\n")
    return places


def spread(texts, per_day):
    """Date texts so that the last falls on yesterday."""
    first = datetime.combine(date.today(), datetime.min.time()) - timedelta(len(texts) / per_day)
    return [(None, first + timedelta(n / per_day), text) for n, text in enumerate(texts)]


def spliced(conversations, count):
    """Make distinct entries from halves of real turns."""
    rng = random.Random(7)
    pool = [turn[2].split() for turns, _ in conversations for turn in turns]
    pairs = (rng.sample(pool, 2) for _ in range(count))
    return [
        " ".join([*a[: len(a) // 2 + 1], *b[len(b) // 2 :], f"#{n}"])
        for n, (a, b) in enumerate(pairs)
    ]


def milliseconds(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def compare(actions, inputs):
    """Take turns on each input, so that all meet the same load. Return each one's median time."""
    for action in actions.values():
        action(inputs[0])
    rows = [
        {name: milliseconds(partial(act, each)) for name, act in actions.items()} for each in inputs
    ]
    return {name: median(row[name] for row in rows) for name in actions}


def peak_megabytes(box, *args):
    """Watch the process's own high-water mark: `ru_maxrss` would include this benchmark's."""
    process, peak = box.start(*args), 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
        time.sleep(0.002)
    process.communicate()
    return peak / 1024
