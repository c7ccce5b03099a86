"""Every command: the function that runs it, the usage by which it is parsed, and its help."""

from __future__ import annotations

from ..core.typed import NamedTuple


class Command(NamedTuple):
    function: str
    usage: str
    summary: str
    example: str = ""  # its arguments
    writes: bool = False  # it stores the words that it is given, in some place


PROGRAMS = ("auto_log", "memory_search", "memcheck")
SYNONYMS = {"search": "memory_search", "daily": "init"}
# What every command that writes a note takes.
NOTE_FLAGS = "[--also WORDS]... [--when WORDS]... [--due DAY]... [--every STEP] [--until DAY]"

COMMANDS = {
    "auto_log": Command(
        "notes.auto_log",
        f"TEXT [REPLY] {NOTE_FLAGS} [--replaces PATH:LINE]... [--pin]",
        "Log one note. --also: other words to find it by. --replaces: the entry that it corrects.",
        "'Moved the staging port to 9090' --also 'server test environment'",
        writes=True,
    ),
    "memory_search": Command(
        "search.memory_search",
        "[WORDS...] [--also WORDS]... [--limit N] [--on DAY] [--since DAY] [--until DAY] [--today]"
        " [--layer NAME]... [--by user|agent] [--context N] [--history] [--timeline] [--semantic]",
        "Search all memory. --also: words that the answer might use. A date alone lists its day.",
        "'which port is staging on?' --also 'server test environment'",
    ),
    "memcheck": Command(
        "memcheck.memcheck",
        "[--fix] [--injected]",
        "Check the memory's health. --fix repairs it. --injected shows what hooks gave the model.",
        "--fix",
    ),
    "init-auto": Command(
        "days.init_auto", "", "Start a session: catch up, rotate, and print the briefing."
    ),
    "init": Command("days.init", "", "Rotate the fresh layer and create what is missing."),
    "summarize": Command("days.summarize", "", "Put a recap of the last active day into today.md."),
    "wrap": Command("days.wrap", "", "Put a recap of today into today.md."),
    "checkpoint": Command(
        "days.checkpoint",
        f"TEXT [NODE] {NOTE_FLAGS} [--replaces PATH:LINE]...",
        "Save where the work stands.",
        "'Importing the catalogue: row 412 is next'",
        writes=True,
    ),
    "resume": Command("days.resume", "", "Print the latest checkpoint and its age."),
    "quarter": Command(
        "days.quarter",
        f"1-4 TEXT... {NOTE_FLAGS} [--replaces PATH:LINE]...",
        "Sum up a quarter of today.",
        "2 'Sorted the seed trays'",
        writes=True,
    ),
    "quarters": Command(
        "days.list_quarters", "[DAYS]", "Print the quarter summaries of the last days.", "3"
    ),
    "log": Command(
        "notes.log",
        f"TEXT... {NOTE_FLAGS} [--replaces PATH:LINE]... [--pin]",
        "Add one entry to today's log.",
        "Moved the staging port to 9090",
        writes=True,
    ),
    "decision": Command(
        "notes.decision",
        f"TOPIC BODY... {NOTE_FLAGS} [--replaces PATH:LINE]... [--keep]",
        "Record a decision. It replaces earlier ones on the topic, unless --keep.",
        "Database 'Postgres, for its JSON support'",
        writes=True,
    ),
    "remember": Command(
        "notes.remember",
        f"TOPIC TEXT... {NOTE_FLAGS} [--replaces PATH:LINE]...",
        "Add a dated note to memory/<topic>.md.",
        "travel 'Prefers an aisle seat'",
        writes=True,
    ),
    "task": Command(
        "tasks.task",
        f"add|wait|done|drop|list [TEXT...] {NOTE_FLAGS} [--replaces PATH:LINE]... [--project DIR]",
        "Keep the work in progress and pending, or a project's task list.",
        "add 'Renew the lease'",
        writes=True,
    ),
    "fact": Command(
        "facts.fact",
        f"add|list [ENTITY] [TEXT...] {NOTE_FLAGS} [--category C] [--replaces ID]... [--history]",
        "Keep facts about a person, project or thing, such as areas/people/sam.",
        "add areas/people/sam 'Sam lives at 4 Mill Lane'",
        writes=True,
    ),
    "mesh": Command("mesh.show", "[N]", "Print the N nodes seen last, and their edges.", "10"),
    "touch": Command("mesh.touch", "NODE", "Mark a node as seen now.", "pump", writes=True),
    "add-node": Command(
        "mesh.add_node",
        "ID TYPE [FILE] [NOTE]",
        "Add a node, or update it.",
        "pump device '' 'Fills the pond'",
        writes=True,
    ),
    "link": Command(
        "mesh.link",
        "FROM RELATION TO [LABEL]",
        "Join two nodes: triggers, depends_on, related_to, part_of, precedes, or any word.",
        "frost triggers pump 'Below two degrees'",
        writes=True,
    ),
    "get": Command(
        "get.get",
        "PATH[:LINE[-LINE]] [--conversation]",
        "Print a memory file, some of its lines, or a turn's conversation.",
        "MEMORY.md:1-20",
    ),
    "recall": Command(
        "recall.recall",
        "MESSAGE...",
        "Print what a message needs from memory, or NONE.",
        "'Sam is coming to dinner, what shall I cook?'",
    ),
    "forget": Command(
        "forget.forget",
        "[TEXT...] [--entry PATH:LINE] [--apply] [--confirm COUNT]",
        "Preview every entry that holds a phrase, or one --entry. With --apply, remove them.",
        "'Mill Lane'",
    ),
    "projects": Command(
        "projects.projects",
        "[ACTION] [NAMES...]",
        "List the projects. Or: rename OLD NEW, merge FROM INTO, or split NAME to undo a merge.",
        "merge webshop shop",
    ),
    "dream": Command(
        "reflection.dream",
        "[--apply]",
        "Score recalled notes. With --apply, promote to MEMORY.md.",
        "--apply",
    ),
    "review": Command(
        "reflection.review",
        "[--on DAY] [--pending] [--done]",
        "Print a day's material for reflection. --pending: the user's words since the last --done.",
        "--on yesterday",
    ),
    "embed": Command("embed.embed", "", "Embed what is new, for search by meaning."),
    "recover": Command(
        "conversation.recover",
        "[--since T] [--until T] [--session KEY] [--save]",
        "Print what was said, from the host's own transcripts. The default is the last 24 hours.",
        "--since 3h",
    ),
    "capture": Command(
        "conversation.capture",
        "[--watch] [--since DAY]",
        "Save new turns to memory-transcripts/. --watch keeps doing so; --since adds older ones.",
        "--since 2026-01-01",
    ),
    "automations": Command(
        "automations.automations",
        "[WORDS...] [--fix JOB_ID]",
        "List the host's jobs, and flag relative dates that have gone stale.",
        "parcel",
    ),
    "setup": Command(
        "setup.setup",
        "[--host NAME]... [--uninstall]",
        "Install or upgrade the skill in a workspace. With --host, wire that host to it.",
        "--host openclaw",
    ),
    "hook": Command(
        "hook.hook",
        "[--host NAME]",
        "What a host's hooks run. It reads the event as JSON, and prints the text to inject.",
        "--host codex",
    ),
}


def title(name: str) -> str:
    return name if name in PROGRAMS else f"mem-bridge {name}"
