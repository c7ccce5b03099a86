#!/usr/bin/env python3
"""Search chats in which the agent's replies are many, and ten times as long as the person's turns.

    tests/bench/long_replies.py DATA [--every N] [FIGURE=LEAST ...]

DATA is the folder with chats/, whose script defines the figures and the BM25 baseline. Each reply
is followed by two more. They are made of paragraphs from that conversation and from those with the
evidence, so the agent keeps coming back to the question's subject, as it does in long work.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import mean

MORE, TIMES = 2, 10


def turns_of(data, item):
    """Return a question's turns as (id, time, speaker, text). No evidence is changed or copied."""
    rng, turns = random.Random(item["question"]), []

    def paragraphs_of(key):
        said = enumerate(data["conversations"][key])
        replies = [
            t[1] for i, t in said if t[0] == "Agent" and f"{key}/{i}" not in item["evidence"]
        ]
        return [each for reply in replies for each in reply.split("\n") if each.strip()]

    on_subject = [p for turn in item["evidence"] for p in paragraphs_of(turn.rpartition("/")[0])]
    for key, at in item["haystack"]:
        said = [(f"{key}/{i}", at, *turn) for i, turn in enumerate(data["conversations"][key])]
        paragraphs = paragraphs_of(key) + on_subject
        size = TIMES * min(mean([len(t[3]) for t in said if t[2] != "Agent"] or [0]), 400)
        for turn in said:
            turns.append(turn)
            for n in range(MORE if turn[2] == "Agent" and paragraphs else 0):
                text = rng.choice(paragraphs)
                while len(text) < size:
                    text += "\n" + rng.choice(paragraphs)
                turns.append((f"{turn[0]}+{n}", at, "Agent", text))
    return turns


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("floors", nargs="*")
    parser.add_argument("--every", type=int, default=1, help="ask every Nth question only")
    args = parser.parse_intermixed_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.data / "chats"))
    import chats

    data = chats.bench.load(args.data / "chats/longmemeval.json.xz")
    jobs = [(turns_of(data, item), [item]) for item in data["questions"][:: args.every]]
    return chats.measure(jobs, args.floors)


if __name__ == "__main__":
    sys.exit(main())
