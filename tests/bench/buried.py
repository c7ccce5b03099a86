#!/usr/bin/env python3
"""Bury a workspace of notes in a busy agent's: 1,500 files and 8 MB of logs, reports and lists.

    tests/bench/buried.py NOTES TARGET

The notes' files are copied unchanged, so their questions still hold. The filler borrows the notes'
own words, as an agent's jobs watch the same things that its person talks about.
"""

import random
import re
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

DAYS = 375  # with four files each
CHECKS = [
    "Checked {0} {1}: status OK, {n} items, no action needed",
    "{0} {1} sync finished in {n} s, 0 errors, next run in 30 minutes",
    "Warning: {0} {1} is slow ({n} ms); will retry and report if it fails again",
    "Cron job {0}-{1} ran, cost ${n}, nothing new since the last check",
]
GLUE = "the a of to and in for with was is on that after we it not from by".split()


def bury(notes: Path, target: Path) -> None:
    shutil.copytree(notes, target, copy_function=shutil.copyfile)
    for folder in (target, *(path for path in target.rglob("*") if path.is_dir())):
        folder.chmod(0o700)
    rng = random.Random(1)
    text = " ".join(file.read_text("utf-8") for file in sorted(notes.rglob("*.md")))
    own = re.findall(r"[\u3040-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{3,}", text)
    pairs = list(zip(own, own[1:]))
    other = ["".join(rng.choices("bcdfglmnprst", k=2)) + f"{vowel}x" for vowel in "aeiou" * 900]
    jobs = [(rng.choice(CHECKS), rng.choice(pairs)) for _ in range(60)]

    def prose(size):
        """One word in twelve is the notes'."""
        pools = rng.choices([GLUE, other, own], [5, 6, 1], k=size)
        return " ".join(rng.choice(pool) for pool in pools).capitalize() + "."

    def check():
        form, subject = rng.choice(jobs)
        return form.format(*subject, n=rng.randrange(1000))

    for n in range(DAYS):
        day = date(2025, 6, 1) + timedelta(n)
        beats = [f"## Heartbeat {hour:02}:00\n- {check()}\n- {check()}\n" for hour in range(24)]
        run = "\n".join(f"{day}T03:{minute:02}:00Z {check()}" for minute in range(60))
        report = [f"## {prose(3)}\n\n{prose(rng.randrange(20, 300))}\n" for _ in range(8)]
        items = "".join(f"  - {prose(rng.randrange(4, 30))}\n" for _ in range(60))
        files = {
            f"heartbeats/{day}-heartbeat.md": "\n".join(beats),
            f"runs/{day}-nightly.md": f"# Nightly run\n\n```\n{run}\n```\n",
            f"reports/{day}-digest.md": "# Digest\n\n" + "\n".join(report),
            f"research/topic-{n}.md": f"# {prose(2)}\n\n- {prose(5)}\n{items}",
        }
        for name, content in files.items():
            file = target / "memory" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    bury(Path(sys.argv[1]), Path(sys.argv[2]))
