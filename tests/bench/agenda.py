#!/usr/bin/env python3
"""How right the briefing's agenda is on a month of a busy agent's logs.

    tests/bench/agenda.py [--show] MONTH.json...

A month has `files`, and `commitments`: lines that commit someone to some days. Each morning, the
briefing sees the files of the days before. `right` is the share of the lines ever listed as due
that were due on that day. `listed` is the share of commitments that were listed for their day, by
any of the lines that state them.
"""

import json
import re
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import Box


def due_lines(month, box):
    """Return each day that was listed as due, with the path and the line that said so."""
    box.settings(briefing_chars=20_000)
    found = set()
    for path in sorted(month["files"], key=lambda path: Path(path).stem):
        box.write(path, month["files"][path])
        box.now = f"{date.fromisoformat(Path(path).stem) + timedelta(1)} 06:00"
        due = box.out("init-auto").partition("## Due")[2].partition("\n##")[0]
        listed = re.findall(r"(?m)^- \w+ (\d{4}-\d\d-\d\d)\b.*\((memory/\S+):(\d+)\)$", due)
        found.update((day, path, int(line)) for day, path, line in listed)
    return found


def first_line(lines, number):
    """An entry is a paragraph, or an item with all that is under it."""
    while number > 1 and re.match(r"[^#\n]", lines[number - 2]):
        if re.match(r"[-*|]\s|\d+\. ", lines[number - 1]):
            break
        number -= 1
    return number


def measure(month, show):
    with tempfile.TemporaryDirectory() as home:
        found = due_lines(month, Box(Path(home)))
    lines = {path: text.split("\n") for path, text in month["files"].items()}
    days = {}
    for each in month["commitments"]:
        number = next(n for n, line in enumerate(lines[each["file"]], 1) if each["quote"] in line)
        number = first_line(lines[each["file"]], number)
        days.setdefault((each["file"], number), set()).update(each["days"])
    wrong = {(path, line) for day, path, line in found if day not in days.get((path, line), ())}
    right = 1 - len(wrong) / len({(path, line) for _, path, line in found})
    last = str(date.fromisoformat(max(Path(path).stem for path in lines)) + timedelta(1))
    wanted = {place for place in days if min(days[place]) <= last}
    listed = {(path, line) for day, path, line in found if day in days.get((path, line), ())}
    # A line that restates a commitment names the same day, and shares a word with the other.
    words = {p: set(re.findall(r"[^\W\d]{5,}", lines[p[0]][p[1] - 1].lower())) for p in days}
    missed = {
        p for p in wanted if not any(days[p] & days[q] and words[p] & words[q] for q in listed)
    }
    for kind, places in (("wrong", wrong), ("missed", missed)) if show else ():
        for path, line in sorted(places):
            print(f"{kind} {path}:{line} {lines[path][line - 1][:200]}")
    share = 1 - len(missed) / len(wanted)
    return f"right {right:.2f} of {len(wrong | listed)}, listed {share:.2f} of {len(wanted)}"


if __name__ == "__main__":
    for name in (word for word in sys.argv[1:] if word != "--show"):
        print(name, measure(json.loads(Path(name).read_bytes()), "--show" in sys.argv))
