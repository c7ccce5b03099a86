#!/usr/bin/env python3
"""Recall@10 on a LoCoMo file, and how often each status comes up in right and wrong workspaces."""

import argparse
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

import common


def ask(conversation, questions, flags, env):
    """Return the status and recall@10 of each question."""
    with tempfile.TemporaryDirectory() as folder:
        box = common.new_box(folder)
        box.env |= env
        places = common.write_logs(box, conversation[0], "memory-transcripts")
        if env:
            box.run("embed")
        rows = []
        for text, evidence in questions:
            result = box.search("--limit", "10", *flags, "--", text)
            assert not result["notices"], result["notices"]
            found = {places.get((hit["path"], hit["line"])) for hit in result["hits"]}
            rows.append((result["status"], len(found & evidence) / len(evidence)))
        return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("--semantic", action="store_true", help="fuse with all-MiniLM-L6-v2")
    parser.add_argument(
        "--wrong", action="store_true", help="ask the next conversation's workspace"
    )
    parser.add_argument("--every", type=int, default=1, help="ask every Nth question only")
    args = parser.parse_args()
    conversations = common.locomo(args.locomo)
    env = {}
    if args.semantic:
        import minilm

        env = minilm.serve()

    def measure(i):
        asked = conversations[(i + args.wrong) % len(conversations)]
        return ask(asked, conversations[i][1][:: args.every], ["--semantic"] * args.semantic, env)

    with ThreadPoolExecutor(2) as pool:
        parts = list(pool.map(measure, range(len(conversations))))
    for name, chosen in (("first five", parts[:5]), ("the others", parts[5:]), ("all", parts)):
        rows = [row for part in chosen for row in part]
        statuses = ", ".join(
            f"{s} {n / len(rows):.1%}" for s, n in sorted(Counter(r[0] for r in rows).items())
        )
        recall = "" if args.wrong else f"recall@10 {mean(row[1] for row in rows):.3f}; "
        print(f"{name}: {len(rows)} questions; {recall}{statuses}")


if __name__ == "__main__":
    main()
