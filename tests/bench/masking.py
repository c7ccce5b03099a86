"""Measure both sides of masking: made-up secrets that are masked, and other text that is changed.

    python tests/bench/masking.py [--secrets FILE...] [--harmless FILE...] [--text PATH...]

A file has a form on each line, which is filled in 20 times at random; the files in
tests/data/secrets show how, and are the default. --text takes folders of notes, or .json.xz files
of conversations. Every mask in them is printed, to be read.
"""

import argparse
import json
import lzma
import random
import re
import string
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
from membridge.core.masking import MASK, mask

FORMS = Path(__file__).resolve().parents[1] / "data/secrets"
DRAWS = 20
_BOTH = string.ascii_letters + string.digits
ALPHABETS = {
    "A": _BOTH,
    "H": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
    "L": string.ascii_lowercase + string.digits,
    "B": _BOTH + "+/",
    "W": _BOTH + "-_",
    "D": string.digits,
    "P": _BOTH + string.punctuation,
}


def forms(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line.strip() and line[:3] != "// "]


def filled(form, rng):
    def drawn(slot):
        return "".join(rng.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    return re.sub(rf"\{{([{''.join(ALPHABETS)}])(\d+)\}}", drawn, form)


def is_masked(marked):
    """A secret is masked whole if no four of its characters in a row are left."""
    shown, around = mask(re.sub("[«»]", "", marked)), re.sub("(?s)«.*?»", "\0", marked)
    secrets = re.findall("(?s)«(.*?)»", marked)
    pieces = {s[i : i + 4] for s in secrets for i in range(len(s) - 3)}
    return MASK in shown and not any(p in shown and p not in around + MASK for p in pieces)


def is_kept(text):
    return mask(text) == text


def score(path, is_right, result):
    """Print each form that went wrong in some draw, and the share of all draws that went right."""
    rng = random.Random(1)
    wrong = {f: sum(not is_right(filled(f, rng)) for _ in range(DRAWS)) for f in forms(path)}
    for form in filter(wrong.get, wrong):
        print(f"  not {result} {wrong[form] / DRAWS:.2f}: {form!r}")
    share = 1 - sum(wrong.values()) / DRAWS / len(wrong)
    print(f"{path.parent.name}/{path.name}: {share:.3f} of {len(wrong)} forms {result}")


def texts(path):
    """Return the turns of a file of conversations, or the lines of the notes in a folder."""
    if path.is_file():
        data = json.loads(lzma.decompress(path.read_bytes()))
        tasks = data.get("tasks", [])
        chats = data.get("sessions") or data["others"] + [c for t in tasks for c in t["chats"]]
        return [turn["text"] for turns in chats for turn in turns] + [t["report"] for t in tasks]
    notes = (file.read_text(encoding="utf-8") for file in sorted(path.rglob("*.md")))
    return [line for note in notes for line in note.split("\n") if line.strip()]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for flag, folder in (("--secrets", FORMS), ("--harmless", FORMS / "harmless")):
        parser.add_argument(flag, nargs="*", type=Path, default=sorted(folder.glob("*.txt")))
    parser.add_argument("--text", nargs="*", type=Path, default=[])
    args = parser.parse_args()
    for path in args.secrets:
        score(path, is_masked, "masked")
    for path in args.harmless:
        score(path, is_kept, "kept")
    for path in args.text:
        said, start = texts(path), time.process_time()
        masked = [mask(text, keep_lines=True) for text in said]
        seconds = time.process_time() - start
        changed = [(old, new) for old, new in zip(said, masked) if old != new]
        for old, new in changed:
            for before, after in zip(old.split("\n"), new.split("\n")):
                if before != after:
                    at = max(after.find(MASK) - 60, 0)
                    print(f"  - {before[at : at + 160]}\n  + {after[at : at + 160]}")
        size = sum(map(len, said)) / 1e6
        print(f"{path.name}: {len(changed)} of {len(said)} changed; {size / seconds:.0f} MB/s")


if __name__ == "__main__":
    main()
