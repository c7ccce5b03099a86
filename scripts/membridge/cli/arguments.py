"""Split a command line by a usage string. `argparse` takes longer to import than a write takes."""

from __future__ import annotations

from ..core.errors import UsageError

COMMON = "[--workspace DIR] [--everywhere] [--private] [--in NAME] [--json] [--help] [--version]"

Options = dict[str, list[str]]


def flags(usage: str) -> dict[str, bool]:
    """Map each flag in a usage to whether it takes a value."""
    return {
        word.strip("[]-"): word[-1] != "]"
        for word in f"{usage} {COMMON}".split()
        if word[:3] == "[--"
    }


def split(argv: list[str], usage: str, stop_at_word: bool = False) -> tuple[list[str], Options]:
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


def check(words: list[str], usage: str, name: str) -> None:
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
