#!/usr/bin/env python3
"""10,000 concurrent writes and 1,000 kills, and a count of what was lost."""

import tempfile

import common
import stress

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        box = common.new_box(folder + "/a")
        names = ["auto_log"] * 7 + ["add-node", "remember", "checkpoint"]
        done = stress.concurrent(box, names, writers=20, each=50)
        print(
            f"{len(done):,} writes by 20 processes: {len(stress.lost(box, done))} lost", flush=True
        )
        box = common.new_box(folder + "/b")
        done = stress.killed(box, list(stress.WRITES), kills=1000, seed=1)
        box.run("init-auto")
        print(f"1,000 kills, {len(done):,} writes got through: {len(stress.lost(box, done))} lost")
