"""Secrets that are known only by the words around them, such as `the NAS password is …`.

The more surely a label points at a value, the less odd that value has to look.
"""

from __future__ import annotations

import re

from .redaction import MASK, is_random

# How a value looks, from a placeholder or code up to one that a machine made:
# $TOKEN, sunshine, 44712290, hunter22, Xk9!mPq2z, and 20 or more random characters.
NOTHING, WORD, ODD, MIXED, JUMBLED, GENERATED, NEVER = range(7)

_LABEL = re.compile(
    "(?:(?P<phrase>passphrase|(?:seed|recovery) phrase)"
    "|(?P<password>pass(?:word|wd|code|wort)|(?<=_)p(?:ass|wd?)|kennwort|contrase[ñn]a|senha"
    "|palavra-passe|mot de passe|hasło|şifre|парол[ья]|密[码碼]|パスワード|비밀번호|identified by)"
    "|(?P<key>(?:api|access|private|secret|account)[ _-]?key)"
    "|(?P<vague>secret|token)"
    "|(?P<short>(?<![a-z])(?:pass|pwd?|psk)|(?:store|key|require)pass)"
    "|(?P<weak>key|auth|sig|signature|sessionid|login))(?![a-z])"
)
_KINDS = ("phrase", "password", "key", "vague", "short", "weak")
_OWNER = (
    r"( ?\([^()\n]{1,40}\)|(?: (?:for|of|on|at|to|für|vom|de|del|do|da|du|para|pour|для|от|к))"
    r"(?: [^\s:=|]{1,40}){1,6}?)?"
)
_IS = r" (?:is|was|ist|lautet|es|est|é|это|теперь|[—–→-]|->)(?: now| still| jetzt)?:? |[是为為は]"
_TO = r" (?:(?:is|was|has been) )?(?:[a-z]{1,12} )?(?:to|auf|a|en|para|на):? |改[为成]"
_CHANGE = r"chang|set\b|updat|rotat|änder|cambi|mud|alter|смени|измен|помен|改"
_COLON = r"[ \t]{0,20}(?::=?|：|=>?)|>(?=[^<\n]{1,200}</)|\s{1,20}value[:=]"
_GAP = r"\*{0,2}[ \t]{0,20}(?:\*\*(?=\S{1,200}\*\*))?"
# What may stand between a label and its value, and the least that the value must then look like,
# for each kind of label. The first group says whose secret it is.
_SIGNS = [
    (rf"""{_OWNER}["'`*]{{0,3}}(?:{_IS}){_GAP}""", (ODD, ODD, ODD, ODD, MIXED, GENERATED)),
    (r"()=(?![=>])", (WORD, WORD, WORD, WORD, WORD, GENERATED)),
    (r"()_(?:base|prod|live|test|dev|\d) ?[:=] ?", (MIXED, MIXED, MIXED, MIXED, MIXED, GENERATED)),
    (rf"""{_OWNER}["'`*]{{0,3}}(?:{_COLON}){_GAP}""", (WORD, WORD, WORD, ODD, MIXED, GENERATED)),
    (rf"""{_OWNER}["'`*]{{0,3}}(?:{_TO}){_GAP}""", (ODD, ODD, ODD, MIXED, MIXED, NEVER)),
    (
        r"""()(?:\*{0,2} ?\| ?| (?![a-z_]{3,}=\w)|["'], ?(?=["'])|(?<=[\u3000-\ud7af]))""",
        (MIXED, MIXED, MIXED, GENERATED, JUMBLED, GENERATED),
    ),
]
_USER = r"[^\s/:]{1,60}"
# Commands and addresses: a cue, what stands before the value, and the least that it must be.
_PLACES = [
    ("://", r"://[^\s/:@]{0,200}:(?!\d{1,5}/)(\S{1,200})@", WORD),
    ("://", r"://([\w.~-]{20,200})@", GENERATED),
    ("hooks", r"(?:hooks\.slack\.com/services|/webhooks/\d+)/([\w/-]{20,})", MIXED),
    (":aa", r"(?<!\d)(\d{8,10}:aa[\w-]{30,})", ODD),
    ("=", r"(?:[?&](?:key|sig|signature|auth)=)([\w%+/=.~-]{7,}[\w=-])", MIXED),
    ("curl ", r"(?:-u|--user) [\"']?[^\s:]{1,100}:([^\s\"']+)", WORD),
    ("authorization", r"authorization\W{1,4}(?:[a-z]+ )?([\w.~+/=-]{8,})", MIXED),
    ("bearer ", r"\bbearer ([\w.~+/=-]{12,})", MIXED),
    ("--", r"(?<!\S)--(?:\w+-){0,3}(?:token|secret|key) (?!-)", MIXED),
    ("--", r"(?<!\S)--(?:\w+-){0,3}password (?!-)", WORD),
    ("mysql", r"mysql.{0,200}? -p(?=[^\s\d-])", WORD),
    (" -p", r"(?:sshpass|(?:docker|podman|az|oc) login|mongo\w* -|sqlcmd).{0,200}? ?-p ", WORD),
    ("sshpass", r"sshpass -p(?! )", WORD),
    ("redis-cli", r"redis-cli.{0,200}? -a ", WORD),
    ("(", r"""(?:auth ?= ?|login)\(["'][^"'\n]{1,60}["'], ?(?=["'])""", WORD),
    ("_", r"""_(?:secret|password|token|key)\W{0,3} (?:\|\||\?\?|or) (?=["'])""", WORD),
    ("/", r"(?<![\w/.-])(?:root|admin|administrator) ?/ ?(?!\S{0,60}/)", JUMBLED),
    ("chpasswd", r"echo [\"']?\w{1,32}:", WORD),
    ("cred", r"\b(?:creds|credentials)[*: ]{1,4}[\w.@-]{1,60}[:/]", MIXED),
    (
        " / ",
        r"\b(?:ssh|rdp|s?ftp|login|account|creds|credentials|wi-?fi|wlan|zugang|логин)\b"
        rf"[^:/\n]{{0,40}}?[: ]\** ?{_USER} / ",
        MIXED,
    ),
]
_QUOTED = (
    r""""((?:[^"\\\n]|\\.){1,1000})"|'([^'\n]{1,1000})'(?!\w)|`([^`\n]{1,1000})`"""
    r"|[“«„](.{1,200}?)[”»“]"
)
# A value ends at a space, at Chinese or Japanese, or where JSON, XML or a list of `a=b` goes on.
_BARE = r"""(?:(?!["'][,}\]]|</|[;&][\w-]{2,30}(?: \w{1,30})?=)[^\s\u3000-\u9fff\uff00-\uffef])*"""
_LETTERS = r"[^\W\d_\u3000-\u9fff]{1,20}"
_WORDS = rf"""{_LETTERS}(?:[ -]{_LETTERS}){{0,23}}(?![^\s,;.|)"'])"""
_REACH = 80
_LONGEST = 4000
_PLACEHOLDER = (
    r"\$\{?[A-Za-z_]+\}?|[$%]?[({].*|<.*>|<[a-z]+|=.*|\[(?:masked|[A-Z]+|your).*|.*\]\(.*"
    r"|(?:[A-Za-z]{1,12}[_-]){0,3}[*xX.…_-]*|.{0,16}(?:\.\.\.|…)|[A-Z]+(?:_[A-Z\d]+)+"
    r"|(?i:true|false|null|none|nil|undefined|pass(?:word)?|secret|token|(?:env|file):.*"
    r"|[a-z]+[_-][a-z_-]*(?:key|token|secret|password|here)|your[_-].*)"
)
_CODE = (
    r"[A-Za-z_$][\w$.?]*[(\[<].*|[a-z_][A-Za-z_]*(?:\??[./][A-Za-z_]+)+!?|[a-z_]+_id\d?"
    r"|[A-Za-z]+(?:Key|Token|Secret|Password)|str|[sS]tring|bytes|number|await|Buffer|Uint8Array"
)
# Places, addresses, dates, amounts, tickets, and the names of products and standards.
_NAME = (
    r"(?i)[~./]{1,2}/.*|/\w+/.*|\w+://.*|\S+@\S+\.[a-z]{2,}"
    r"|[\w/.-]+\.(?:md|txt|json|env|kdbx|ya?ml|com|org|pem)|(?-i:[A-Z]{2,10}-\d{1,5}(?:-[a-z]+)?)"
    r"|\d{1,4}([./-])\d\d?\1\d{1,4}|v?\d+(?:[.,:]\d+)+|\d+-[a-z-]+|\d+(?:k|m|st|nd|rd|th)"
    r"|(?:1password|oauth|base|sha|aes|rsa|argon|pbkdf|wpa|erc|bep|secp|ed|[herx]s?)"
    r"-?\d{0,5}(?:id|k1|-[a-z]+)?"
)
# After `password:`, these start a sentence about it. Any word does, with one of `_WHERE` next.
_ABOUT = (
    "a an the my our your his her their its it this that same see ask check use not no yes n/a for"
    " unknown unchanged changed reset expired rotated required needed stored saved kept written and"
    " printed sent set tbd todo flag option argument must should will but again siehe voir ver см"
).split()
_WHERE = (
    "in on at as by to from with under inside is was has every"
    " im auf bei dans sur en no na em в на у"
).split()
_PROSE = {*_ABOUT, *_WHERE}

Span = tuple[int, int]


def masked(text: str) -> str:
    """Mask what each label points at, in its line or in those below."""
    lower = text.replace("İ", "I").lower()  # so that every character keeps its position
    spans = _in_columns(text, lower) if "|" in text else []
    for label in _LABEL.finditer(lower):
        if not spans or not spans[-1][0] <= label.start() < spans[-1][1]:
            spans += _after(text, lower, label) or _nearby(text, lower, label)
    for cue, pattern, least in _PLACES:
        for place in re.finditer(pattern, lower) if cue in lower else ():
            start, end = place.span(1) if place.lastindex else _value(text, place.end())[0]
            if _looks(text[start:end]) >= least and lower[start:end] not in _PROSE:
                spans.append((start, end))
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def _after(text: str, lower: str, label: re.Match[str]) -> list[Span]:
    """Find the value that a label points at."""
    kind = label.lastgroup or ""
    before = lower[max(label.start() - _REACH, 0) : label.start()].rpartition("\n")[2]
    for pattern, needs in _SIGNS:
        sign = re.compile(pattern).match(lower, label.end())
        if not sign or (_TO in pattern and not re.search(_CHANGE, before + sign[0])):
            continue
        span, is_quoted = _value(text, sign.end())
        value, least = text[span[0] : span[1]], needs[_KINDS.index(kind)]
        looks = _looks(value, is_quoted and text[sign.end()] != "`")
        is_assigned = needs[0] == WORD and not sign[1]
        if kind in ("phrase", "password", "key"):
            if least <= ODD and not is_quoted and (words := _words(text, span[0], kind, least)):
                return words
            is_number = value.isdigit() and len(value) >= 4
            if least == ODD and (is_quoted or is_number):
                least = WORD
            elif least == WORD and not is_quoted and sign[0] != "=":
                least = ODD  # `_words` has judged what is plain
        elif kind == "weak":
            is_variable = text[label.start() - 1 : label.end()] == "_KEY" and is_assigned
            is_public = re.search(r"(?:primary|foreign|sort|partition|cache|pub\w*)\W?_?$", before)
            least = NEVER if is_public else MIXED if is_variable else least
        elif sign[1] or value.isdigit():
            least = max(least, MIXED)
        elif is_quoted and is_assigned:
            least = WORD
        if looks >= least:
            return [span]
    below = re.compile(rf"{_OWNER}(\**[:：]\**)?[ \r]*\n[ \t>*-]*(?=\S+[ \r]*$)", re.M)
    alone = below.match(lower, label.end())
    if alone and kind != "weak" and (alone[2] or before.startswith("#")):
        span, _ = _value(text, alone.end())
        return [span] if _looks(text[span[0] : span[1]]) >= ODD else []
    return []


def _words(text: str, start: int, kind: str, least: int) -> list[Span]:
    """Plain words after `password:` are the password, unless they say something about it."""
    groups = re.compile(r"[a-z]{4}(?:[ -][a-z]{4}){3}(?![\w-]| [a-z]{4}\b)").match(text, start)
    if groups and _PROSE.isdisjoint(groups[0].split()):  # as Google and Apple make them
        is_app = "app" in text[max(start - 30, 0) : start].lower()
        if is_app or "-" in groups[0]:
            return [groups.span()]
    run = re.compile(_WORDS).match(text, start)
    said = run[0].lower().split() if run else []
    if (
        not run
        or said[0] in _PROSE
        or "".join(said[1:2]) in _WHERE
        or not _looks(run[0].split()[0])
    ):
        return []
    is_phrase = len(said) > 1 and (kind == "phrase" or _PROSE.isdisjoint(said))
    if least == ODD:  # in a sentence, words are rather said of it
        return [run.span()] if kind == "phrase" and len(said) > 2 else []
    if kind == "key":
        is_alone = len(said) == 1 and text[run.end() : run.end() + 1] in "\r\n"
        return [run.span()] if is_alone and run[0].islower() else []
    return [run.span()] if is_phrase else [_value(text, start)[0]] if len(said[0]) >= 4 else []


def _nearby(text: str, lower: str, label: re.Match[str]) -> list[Span]:
    """In the sentence of a password, a word that looks random is it, wherever it stands."""
    if label.lastgroup not in ("phrase", "password", "key"):
        return []
    ahead = re.split(r"\. |[。\[\n]", text[label.end() : label.end() + _REACH])[0]
    starts = [label.end() + gap.end() for gap in re.finditer(r"[\s:：=\u3000-\u9fff]+\**", ahead)]
    subject = re.compile(r"(?<!\S)\S+ (?:is|as) (?:\w+ ){0,3}$")
    if behind := subject.search(lower, max(label.start() - _REACH, 0), label.start()):
        starts.append(behind.start())
    for start, end in (_value(text, at)[0] for at in starts):
        if _looks(text[start:end]) == JUMBLED:
            return [(start, end)]
    return []


def _in_columns(text: str, lower: str) -> list[Span]:
    """Find the cells of a table's columns of secrets."""
    found = []
    for table in re.finditer(r"(?m)^(.*)\n[ \t]*\|?[ :]*-+[ :]*\|.*\n((?:.*\|.*\n?)+)", lower):
        titles = [cell.strip(" *`\r") for cell in table[1].split("|")]
        ends = [{label.end() for label in _LABEL.finditer(title)} for title in titles]
        at = table.start(2)
        for row in text[at : table.end()].split("\n"):
            for n, cell in enumerate(row.split("|")):
                if n < len(titles) and len(titles[n]) in ends[n]:
                    lead = f"{titles[n]}: "
                    said = lead + cell
                    label = [*_LABEL.finditer(lead)][-1]
                    spans = _after(said, lead + lower[at : at + len(cell)], label)
                    found += [(at + a - len(lead), at + b - len(lead)) for a, b in spans]
                at += len(cell) + 1
    return found


def _value(text: str, start: int) -> tuple[Span, bool]:
    """Return where the value at a position is, and whether it is in quotes."""
    if quoted := re.compile(_QUOTED).match(text, start):
        return quoted.span(quoted.lastindex or 0), True
    start += text[start : start + 1] in ('"', "'", "`")
    word = re.compile(_BARE).match(text, start, start + _LONGEST)
    said = word[0] if word else ""
    bare = said if said.endswith("...") else said.rstrip(".,;:)]}\"'`*|")
    return (start, start + len(bare)), False


def _looks(value: str, is_quoted: bool = False) -> int:
    """Tell how much a value looks like a secret."""
    value = value[:200]
    if not value or re.fullmatch(_PLACEHOLDER, value):
        return NOTHING
    is_hex = re.fullmatch(r"(?:0x)?[\da-fA-F]{32,}|[\da-f-]{36}:\w+", value)
    if re.fullmatch(_NAME, value) and not is_random(value, 20):
        return NOTHING
    if is_hex or is_random(value, 20):
        return GENERATED
    if not is_quoted and re.fullmatch(_CODE, value):
        return NOTHING
    has_case = value not in (value.lower(), value.upper())
    if len(value) < 6 or re.sub("['’/ _-]", "", value.rstrip("!?")).isalpha():
        return JUMBLED if has_case and value.isalpha() and is_random(value, 10) else WORD
    if not (re.search(r"[^\W\d_]", value) and re.search(r"\d|[!#$%^&*]\w", value)):
        return ODD
    is_jumbled = is_random(value, 8) or re.search("[!#$%^&*@]", value)
    return JUMBLED if has_case and is_jumbled and len(value) >= 8 and "/" not in value else MIXED
