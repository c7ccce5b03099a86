"""Every command: its function, its help, and the usage by which its arguments are parsed.

`argparse` takes longer to import than a write takes.
"""

from __future__ import annotations

from ..core import NamedTuple
from ..core.errors import UsageError

PROGRAMS = ("auto_log", "memory_search", "memcheck")
SYNONYMS = {"search": "memory_search", "daily": "init"}
# What every command that writes a note takes.
NOTE_FLAGS = "[--also WORDS]... [--when WORDS]... [--due DAY]... [--every STEP] [--until DAY]"
# What a note takes that may correct another.
_CORRECTING = f"{NOTE_FLAGS} [--replaces PATH:LINE]..."
COMMON = "[--workspace DIR] [--everywhere] [--private] [--in NAME] [--json] [--help] [--version]"

Options = dict[str, list[str]]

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
  list                          What stands here, or what happened in a period
  get PATH:LINE                 Open a hit
  recall MESSAGE                The notes that a message needs
  recover, automations          The host's own transcripts and reminders
Look after
  forget TEXT                   Remove a phrase or an entry for good
  projects                      List, rename, merge or forget projects
  review, dream                 Reflect on a day; promote notes to MEMORY.md
  setup, capture, embed         Install; save or import turns; embed notes
  hook, mcp                     Serve a host, or an MCP client
Graph and recaps
  mesh, add-node, link, touch, quarter, quarters, summarize, wrap, init
Older synonyms: log (auto_log), daily (init)

Add --help to a command for its options and an example."""
_DAYS = (
    "\n--due puts it on the agenda. --every repeats that day: day, weekday, week, month, year or "
    "'N weeks'. --until ends it."
)


class Command(NamedTuple):
    function: str
    usage: str
    summary: str
    example: str = ""  # its arguments


COMMANDS = {
    "auto_log": Command(
        "write.auto_log",
        f"TEXT [REPLY] {_CORRECTING} [--pin]",
        "Log one note. --also: other words to find it by. --replaces: the entry that it corrects.",
        "'Moved the staging port to 9090' --also 'server test environment'",
    ),
    "memory_search": Command(
        "read.memory_search",
        "[WORDS...] [--also WORDS]... [--limit N] [--on DAY] [--since DAY] [--until DAY] [--today]"
        " [--layer NAME]... [--by user|agent] [--context N] [--history] [--timeline] [--semantic]",
        "Search all memory. --also: words that the answer might use. A date alone lists its day.",
        "'which port is staging on?' --also 'server test environment'",
    ),
    "memcheck": Command(
        "upkeep.memcheck",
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
        "write.checkpoint",
        f"TEXT [NODE] {_CORRECTING}",
        "Save where the work stands.",
        "'Importing the catalogue: row 412 is next'",
    ),
    "resume": Command("days.resume", "", "Print the latest checkpoint and its age."),
    "quarter": Command(
        "write.quarter",
        f"1-4 TEXT... {_CORRECTING}",
        "Sum up a quarter of today.",
        "2 'Sorted the seed trays'",
    ),
    "quarters": Command(
        "days.list_quarters", "[DAYS]", "Print the quarter summaries of the last days.", "3"
    ),
    "log": Command(
        "write.log",
        f"TEXT... {_CORRECTING} [--pin]",
        "Add one entry to today's log.",
        "Moved the staging port to 9090",
    ),
    "decision": Command(
        "write.decision",
        f"TOPIC BODY... {_CORRECTING} [--keep]",
        "Record a decision. It replaces earlier ones on the topic, unless --keep.",
        "Database 'Postgres, for its JSON support'",
    ),
    "remember": Command(
        "write.remember",
        f"TOPIC TEXT... {_CORRECTING}",
        "Add a dated note to memory/<topic>.md.",
        "travel 'Prefers an aisle seat'",
    ),
    "task": Command(
        "write.task",
        f"add|wait|done|drop|list [TEXT...] {_CORRECTING} [--project DIR]",
        "Keep the work in progress and pending, or a project's task list.",
        "add 'Renew the lease'",
    ),
    "fact": Command(
        "write.fact",
        f"add|list [ENTITY] [TEXT...] {NOTE_FLAGS} [--category C] [--replaces ID]... [--history]",
        "Keep facts about a person, project or thing, such as areas/people/sam.",
        "add areas/people/sam 'Sam lives at 4 Mill Lane'",
    ),
    "mesh": Command(
        "write.show_mesh", "[N]", "Print the N nodes seen last, and their edges.", "10"
    ),
    "touch": Command("write.put_node", "NODE", "Mark a node as seen now.", "pump"),
    "add-node": Command(
        "write.put_node",
        "ID TYPE [FILE] [NOTE]",
        "Add a node, or update it.",
        "pump device '' 'Fills the pond'",
    ),
    "link": Command(
        "write.link",
        "FROM RELATION TO [LABEL]",
        "Join two nodes: triggers, depends_on, related_to, part_of, precedes, or any word.",
        "frost triggers pump 'Below two degrees'",
    ),
    "get": Command(
        "read.get",
        "PATH[:LINE[-LINE]] [--conversation]",
        "Print a memory file, some of its lines, or a turn's conversation.",
        "MEMORY.md:1-20",
    ),
    "recall": Command(
        "read.recall",
        "MESSAGE...",
        "Print what a message needs from memory, or NONE.",
        "'Sam is coming to dinner, what shall I cook?'",
    ),
    "forget": Command(
        "owner.forget",
        "[TEXT...] [--entry PATH:LINE] [--apply] [--confirm COUNT]",
        "Preview every entry that holds a phrase, or one --entry. With --apply, remove them.",
        "'Mill Lane'",
    ),
    "list": Command(
        "owner.list_memory",
        "[--since DAY] [--until DAY] [--limit N]",
        "Print what stands here, as Markdown; --limit 0 is all. With a period: what happened then.",
        "--since 'last week' --everywhere",
    ),
    "projects": Command(
        "owner.projects",
        "[ACTION] [NAMES...] [--apply] [--confirm COUNT]",
        "List the projects, or rename OLD NEW, merge FROM INTO, split NAME, or forget NAME.",
        "merge webshop shop",
    ),
    "dream": Command(
        "days.dream",
        "[--apply]",
        "Score recalled notes. With --apply, promote to MEMORY.md.",
        "--apply",
    ),
    "review": Command(
        "days.review",
        "[--on DAY] [--pending] [--done]",
        "Print a day's material for reflection. --pending: the user's words since the last --done.",
        "--on yesterday",
    ),
    "embed": Command("upkeep.embed", "", "Embed what is new, for search by meaning."),
    "recover": Command(
        "conversations.recover",
        "[--since T] [--until T] [--session KEY] [--save]",
        "Print what was said, from the host's own transcripts. The default is the last 24 hours.",
        "--since 3h",
    ),
    "capture": Command(
        "conversations.capture",
        "[PATH...] [--from PATH]... [--watch] [--since DAY]",
        "Save new turns. --since adds older ones, and --from a ChatGPT or Claude export.",
        "--since 2026-01-01",
    ),
    "automations": Command(
        "conversations.automations",
        "[WORDS...] [--fix JOB_ID]",
        "List the host's jobs, and flag relative dates that have gone stale.",
        "parcel",
    ),
    "setup": Command(
        "upkeep.setup",
        "[--host NAME]... [--uninstall]",
        "Install or upgrade the skill in a workspace. With --host, wire that host to it.",
        "--host openclaw",
    ),
    "hook": Command(
        "main.hook",
        "[--host NAME]",
        "What a host's hooks run. It reads the event as JSON, and prints the text to inject.",
        "--host codex",
    ),
    "mcp": Command(
        "mcp.serve",
        "[--project DIR]",
        "Serve memory to an MCP client: of its project, of DIR, or with --private of no project.",
        "--private",
    ),
}


def title(name: str) -> str:
    return name if name in PROGRAMS else f"mem-bridge {name}"


def is_write(name: str, words: list[str]) -> bool:
    """Tell whether a command stores the words that it is given, in some place."""
    usage = COMMANDS[name].usage
    only_lists = usage.startswith("add|") and words[0] == "list"
    return name in ("touch", "add-node", "link") or (NOTE_FLAGS in usage and not only_lists)


def flags(usage: str) -> dict[str, bool]:
    """Map each flag in a usage to whether it takes a value."""
    words = f"{usage} {COMMON}".split()
    return {word.strip("[]-"): word[-1] != "]" for word in words if word[:3] == "[--"}


def split_arguments(
    argv: list[str], usage: str, stop_at_word: bool = False
) -> tuple[list[str], Options]:
    """Return the words and the options. With `stop_at_word`, options end at the first word."""
    known = flags(usage)
    words: list[str] = []
    options: Options = {}
    rest = argv[::-1]
    while rest:
        argument = rest.pop()
        name, equals, value = ("help" if argument == "-h" else argument[2:]).partition("=")
        # Text such as "--force broke it" or "-5 degrees" is not a flag.
        is_flag = argument == "-h" or (argument[:2] == "--" and name.replace("-", "").isalnum())
        if argument == "--" or (stop_at_word and not is_flag):
            return words + [argument] * (argument != "--") + rest[::-1], options
        if not is_flag or (name not in known and " " in argument):
            words.append(argument)
        elif name not in known:
            raise UsageError(f"unknown option --{name}; see --help, or put -- before text")
        elif known[name] != bool(equals) and (equals or not rest):
            raise UsageError(f"--{name} {'takes no' if equals else 'needs a'} value")
        else:
            options.setdefault(name, []).append(rest.pop() if known[name] and not equals else value)
    return words, options


def check_arguments(words: list[str], usage: str, name: str) -> None:
    """Refuse too few or too many words, or a first word that is not one of the usage's choices."""
    slots = usage.partition("[--")[0].split()
    fewest = sum(slot[0] != "[" for slot in slots)
    problem = ""
    if len(words) < fewest:
        problem = f"{slots[len(words)].rstrip('.')} is missing"
    elif len(words) > len(slots) and not (slots and "..." in slots[-1]):
        problem = "too many arguments (quote text that has spaces)"
    elif slots and "|" in slots[0] and words[0] not in slots[0].split("|"):
        problem = f"unknown action {words[0][:30]!r}"
    if problem:
        raise UsageError(f"{problem}; usage: {name} {usage}".strip())


def help_of(name: str) -> str:
    if not (command := COMMANDS.get(name)):
        return OVERVIEW
    return (
        f"usage: {title(name)} {command.usage}".rstrip()
        + f"\n{command.summary}\nExample: {title(name)} {command.example}".rstrip()
        + _DAYS * (NOTE_FLAGS in command.usage)
        + f"\nCommon flags: {COMMON}; --private is for writes. Text may be - for standard input."
    )
