"""Feed each parser repetitive input at two sizes. Exit 1 if time grows faster than the input."""

import contextlib
import itertools
import sys
from datetime import date

import common
from membridge.core import masking
from membridge.core.entry import Source
from membridge.core.workspace import Workspace
from membridge.formats import edit_json, markdown
from membridge.hosts.openclaw import config, turns
from membridge.hosts.turns import Cursor
from membridge.language import dates, folding
from membridge.memory import daily, fresh
from membridge.search import unasked

SOURCE = Source(Workspace("/nowhere"), "a.md", daily.LAYER)
PIECES = [
    *"a \n\"'\\#`[(-é京",
    *(
        "- a\n",
        "  a\n",
        "# a\n",
        "```\n",
        "<!--",
        "/*",
        "last ",
        "1-",
        "## 09:00 — x\n> a\n",
        "token=",
        'token: "',
    ),
    *("://a:", "sk-", "eyJa.", "Bearer a", "-----BEGIN PRIVATE KEY-----", "System: [2026-\n"),
    *("A (untrusted):\n```json\n", "<mem-bridge-recall>", "</mem-bridge-recall>", "[[reply_to:"),
]


def transcript(text):
    for role in ("user", "assistant"):
        event = {"type": "message", "timestamp": 1, "message": {"role": role, "content": text}}
        turns.turn(event, "agent:main:main", Cursor(), config.Config("", "", {}))


def config_text(text):
    with contextlib.suppress(ValueError):
        edit_json.loads(text)


PARSERS = {
    "entries": lambda text: [entry.gist for entry in markdown.parse(SOURCE, text)],
    "fresh page": fresh.heading_day,
    "dates": lambda text: dates.mentions(text, date(2026, 1, 1)),
    "JSON5": config_text,
    "transcripts": transcript,
    "redaction": masking.mask,
    "words": folding.words,
    "messages": lambda text: unasked.query_of(unasked.said(text), date(2026, 1, 1)),
}


def growth(parse, lead, piece):
    """Return how many times longer eight times the input takes. Linear is 8, quadratic 64."""
    texts = [lead + piece * (size // len(piece)) for size in (5000, 40_000)]
    small, large = (min(common.milliseconds(lambda t=t: parse(t)) for _ in range(3)) for t in texts)
    return large / max(small, 0.2)


if __name__ == "__main__":
    leads = ("", "- ", "# ", '"', "token=", "-----BEGIN PRIVATE KEY-----")
    worst = 0
    for name, parse in PARSERS.items():
        ratio, *case = max(
            (growth(parse, *each), *each) for each in itertools.product(leads, PIECES)
        )
        print(f"{name}: at worst {ratio:.0f} times, on {case}")
        worst = max(worst, ratio)
    sys.exit(worst > 30)
