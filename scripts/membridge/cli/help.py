"""Help for a person."""

from __future__ import annotations

from . import arguments
from .table import COMMANDS, NOTE_FLAGS, title

OVERVIEW = """\
Every day
  mem-bridge init-auto          Start a session, and print the briefing
  memory_search WORDS           Search all memory (also: mem-bridge search)
  auto_log TEXT                 Write a note, or correct one with --replaces
  memcheck                      Check the memory's health
Keep (these and the rest follow mem-bridge)
  decision, fact, remember      A decision, a fact about someone, a topic note
  task, checkpoint, resume      Open work, and where it stands
Look up
  get PATH:LINE                 Open a hit
  recall MESSAGE                The notes that a message needs
  recover, automations          The host's own transcripts and reminders
Look after
  forget TEXT                   Remove a phrase or an entry for good
  projects                      List, rename or merge projects
  review, dream                 Reflect on a day; promote notes to MEMORY.md
  setup, capture, embed, hook   Install; save turns; embed notes; serve a host
Graph and recaps
  mesh, add-node, link, touch, quarter, quarters, summarize, wrap, init
Older synonyms: log (auto_log), daily (init)

Add --help to a command for its options and an example."""
_DAYS = (
    "\n--due puts it on the agenda. --every repeats that day: day, weekday, week, month, year or "
    "'N weeks'. --until ends it."
)


def of(name: str) -> str:
    command = COMMANDS[name]
    return (
        f"usage: {title(name)} {command.usage}".rstrip()
        + f"\n{command.summary}\nExample: {title(name)} {command.example}".rstrip()
        + _DAYS * (NOTE_FLAGS in command.usage)
        + f"\nEvery command takes {arguments.COMMON}. Text may be - for standard input."
    )
