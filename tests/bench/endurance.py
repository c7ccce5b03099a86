#!/usr/bin/env python3
"""10,000 concurrent writes and 1,000 kills, and a count of what was lost."""

import tempfile

import common
import stress

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        box = common.new_box(folder + "/a")
        names = ["auto_log", "add-node", "remember", "checkpoint", "quarter"]
        done = stress.concurrent(box, names, writers=16, each=125)
        print(
            f"{len(done):,} writes by 16 processes: {len(stress.lost(box, done))} lost", flush=True
        )
        box = common.new_box(folder + "/b")
        done = stress.killed(box, list(stress.WRITES), kills=1000, seed=1)
        box.run("init-auto")
        print(
            f"1,000 kills, among {len(done):,} acknowledged writes: {len(stress.lost(box, done))} lost"
        )
