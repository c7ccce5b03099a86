#!/usr/bin/env python3
"""What 100,000 stored events cost: the first import, catching up, and the per-turn commands."""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import common
from fake_host import JsonlHost, SqliteHost

EVENTS, SESSIONS = 100_000, 200


def hosted(folder, kind, events):
    box = common.new_box(folder)
    host = kind(box)
    box.settings(timezone="Europe/Lisbon")
    first = datetime.now() - timedelta(366)
    for n in range(events):
        at = str(first + timedelta(365 * n / events))
        key = f"agent:main:chat{n * SESSIONS // events}"
        host.say(("user", "assistant")[n % 2], f"Message {n} about the weekly order " * 4, key, at)
    return box, host


def watcher(box, host):
    process = box.start("capture", "--watch")
    time.sleep(2)

    def cpu_seconds():
        return sum(
            map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])
        ) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    time.sleep(10)
    idle = (cpu_seconds() - before) / 10
    delays = []
    for n in range(5):
        host.say("user", f"ping{n}")
        start = time.monotonic()
        while f"ping{n}" not in max((box.root / "memory-transcripts").glob("2*")).read_text():
            time.sleep(0.02)
        delays.append(time.monotonic() - start)
    process.terminate()
    process.communicate()
    print(f"  watcher: {idle:.1%} CPU at rest; slowest of 5: {max(delays):.1f} s")


def measure(folder, kind):
    (full, host), (empty, _) = hosted(folder + "/a", kind, EVENTS), hosted(folder + "/b", kind, 0)
    bare = common.new_box(folder + "/c")
    imported = common.milliseconds(lambda: full.run("capture"))
    print(f"{kind.__name__}: first import {imported / 1000:.1f} s")
    for box in (empty, bare):
        box.run("auto_log", "The kettle was descaled")
    actions = {
        "idle Python": lambda _: subprocess.run([sys.executable, "-S", "-c", "pass"]),
        "capture, empty store": lambda _: empty.run("capture"),
        "capture, full store": lambda _: full.run("capture"),
        "auto_log, no host": lambda _: bare.run("auto_log", "note"),
        "auto_log, host and zone": lambda _: empty.run("auto_log", "note"),
        "memory_search, no host": lambda _: bare.run("memory_search", "kettle"),
        "memory_search, host and zone": lambda _: empty.run("memory_search", "kettle"),
    }
    times = common.compare(actions, range(21))
    for name, ms in times.items():
        print(f"  {name}: {ms:.0f} ms ({ms / times['idle Python']:.1f}x)")
    watcher(full, host)


if __name__ == "__main__":
    for each in (SqliteHost, JsonlHost):
        with tempfile.TemporaryDirectory() as scratch:
            measure(scratch, each)
