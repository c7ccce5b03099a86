"""Measure both sides of masking: made-up secrets that are masked, and real text that is changed.

    python tests/bench/masking.py [FILE_OR_FOLDER...]

Each form in tests/data/secrets is filled in 20 times at random. The arguments are ordinary text:
folders of notes, or .json.xz files of sessions. Every mask in them is printed, to be read.
"""

import json
import lzma
import random
import re
import string
import sys
import time
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPO / "scripts"))
from membridge.core.redaction import MASK, mask  # noqa: E402

FORMS = REPO / "tests/data/secrets"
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
}


def forms(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("// ")]


def is_masked(form, rng):
    """A secret is masked whole if no four of its characters in a row are left."""

    def drawn(slot):
        return "".join(rng.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    filled = re.sub(r"\{([A-Z])(\d+)\}", drawn, form)
    shown, around = mask(re.sub("[«»]", "", filled)), re.sub("«.*?»", "\0", filled)
    pieces = {s[i : i + 4] for s in re.findall("«(.*?)»", filled) for i in range(len(s) - 3)}
    return MASK in shown and not any(p in shown and p not in around + MASK for p in pieces)


def missed(path):
    """Return, for each form, the share of its draws that were not masked whole."""
    rng = random.Random(1)
    return {f: sum(not is_masked(f, rng) for _ in range(DRAWS)) / DRAWS for f in forms(path)}


def texts(path):
    """Return the turns of a file of sessions, or the lines of the notes in a folder."""
    if path.is_file():
        sessions = json.loads(lzma.decompress(path.read_bytes()))["sessions"]
        return [turn["text"] for turns in sessions for turn in turns]
    notes = (file.read_text(encoding="utf-8") for file in sorted(path.rglob("*.md")))
    return [line for note in notes for line in note.split("\n") if line.strip()]


def main():
    for path in sorted(FORMS.glob("*.txt")):
        misses = missed(path)
        for form in filter(misses.get, misses):
            print(f"  missed {misses[form]:.2f}: {form!r}")
        share = 1 - sum(misses.values()) / len(misses)
        print(f"{path.name}: {share:.3f} of {len(misses)} forms masked")
    for path in map(Path, sys.argv[1:]):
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
