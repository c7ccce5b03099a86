"""Every command: the function that runs it, the usage by which it is parsed, and its help."""

PROGRAMS = ("auto_log", "memory_search", "memcheck")

COMMANDS = {
    "auto_log": (
        "writing.auto_log",
        "TEXT [REPLY] [--replaces PATH:LINE]",
        "Add one entry to today's log. With --replaces, it corrects the entry at that place.",
    ),
    "memory_search": (
        "search.memory_search",
        "[WORDS...] [--limit N] [--on DAY] [--since DAY] [--until DAY] [--today] [--layer NAME]..."
        " [--context N] [--history] [--semantic]",
        "Search all memory by keywords or a question. A date alone lists that day.",
    ),
    "memcheck": (
        "memcheck.memcheck",
        "[--fix]",
        "Check the memory's health. With --fix, repair what is safe to repair.",
    ),
    "init-auto": (
        "days.init_auto",
        "",
        "Start a session: catch up, rotate, and print the briefing.",
    ),
    "init": ("days.init", "", "Rotate the fresh layer and create what is missing."),
    "daily": ("days.init", "", "The same as init."),
    "summarize": ("days.summarize", "", "Put a recap of the last active day into today.md."),
    "wrap": ("days.wrap", "", "Put a recap of today into today.md."),
    "checkpoint": ("days.checkpoint", "TEXT [NODE]", "Save where the work stands."),
    "resume": ("days.resume", "", "Print the latest checkpoint and its age."),
    "quarter": ("days.quarter", "1-4 TEXT...", "Sum up a quarter of today."),
    "quarters": ("days.list_quarters", "[DAYS]", "Print the quarter summaries of the last days."),
    "log": ("writing.log", "TEXT...", "Add one entry to today's log."),
    "decision": (
        "records.decision",
        "TOPIC BODY... [--keep]",
        "Record a decision. It replaces earlier ones on the topic, unless --keep.",
    ),
    "remember": ("records.remember", "TOPIC TEXT...", "Add a dated note to memory/<topic>.md."),
    "task": (
        "tasks.task",
        "add|wait|done|list [TEXT...] [--project DIR]",
        "Keep the work in progress and pending, or a project's task list.",
    ),
    "fact": (
        "facts.fact",
        "add|list ENTITY [TEXT...] [--category C] [--replaces ID] [--history]",
        "Keep facts about a person, project or thing, such as areas/people/sam.",
    ),
    "mesh": ("mesh.show", "[N]", "Print the N nodes seen last, and their edges."),
    "touch": ("mesh.touch", "NODE", "Mark a node as seen now."),
    "add-node": ("mesh.add_node", "ID TYPE [FILE] [NOTE]", "Add a node, or update it."),
    "link": (
        "mesh.link",
        "FROM RELATION TO [LABEL]",
        "Join two nodes: triggers, depends_on, related_to, part_of, precedes, or any word.",
    ),
    "get": ("get.get", "PATH[:LINE[-LINE]]", "Print a memory file, or some of its lines."),
    "recall": ("search.recall", "MESSAGE...", "Print at most three strong hits, or NONE."),
    "forget": (
        "upkeep.forget",
        "TEXT... [--apply] [--confirm COUNT]",
        "Preview every entry that holds a phrase. With --apply, remove them.",
    ),
    "dream": (
        "upkeep.dream",
        "[--apply]",
        "Score recalled notes. With --apply, promote to MEMORY.md.",
    ),
    "review": ("upkeep.review", "[--on DAY]", "Print a day's material for reflection."),
    "embed": ("embed.embed", "", "Embed what is new, for search by meaning."),
    "recover": (
        "conversation.recover",
        "[--since T] [--until T] [--session KEY] [--save]",
        "Print what was said, from the host's own transcripts. The default is the last 24 hours.",
    ),
    "capture": (
        "conversation.capture",
        "[--watch]",
        "Save new turns to memory-transcripts/. With --watch, keep doing so.",
    ),
    "automations": (
        "automations.automations",
        "[WORDS...] [--fix JOB_ID]",
        "List the host's jobs, and flag relative dates that have gone stale.",
    ),
    "setup": (
        "setup.setup",
        "[--hook] [--uninstall]",
        "Install or upgrade the skill in a workspace. With --hook, add the OpenClaw hook.",
    ),
    "hook": (
        "conversation.hook",
        "bootstrap|capture|reset SESSION_KEY [SESSION_ID]",
        "What the OpenClaw hook runs. It prints the text to inject.",
    ),
}
