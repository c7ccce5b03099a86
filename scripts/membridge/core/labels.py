"""Secrets that are known only by the words around them, such as `the NAS password is …`.

The more surely a label points at a value, the less odd that value has to look.
"""

from __future__ import annotations

import re

from .redaction import MASK

_PASSWORDS = (
    "password,passwd,passphrase,passcode,passwort,kennwort,contraseña,contrasena,senha,"
    "palavra-passe,mot de passe,hasło,şifre,пароль,пароля,密码,密碼,パスワード,비밀번호"
).split(",")
# These also mean other things, or are parts of other words.
_SHORT = ["pass", "pwd", "pw"]
_KEYS = [
    f"{kind}{gap}key"
    for kind in ("api", "access", "private", "secret", "account")
    for gap in ("", " ", "_", "-")
]
_VAGUE = ["secret", "token"]
_LABELS = [*_PASSWORDS, *_KEYS, *_VAGUE, *_SHORT]

_LABEL = re.compile(f"(?:{'|'.join(_LABELS)})" + "(?:(?![a-z])|(?<![a-z]))")

_OWNER = (
    r"(?: ?\([^()]{1,40}\)|(?: (?:for|of|on|at|to|für|vom|de|del|do|da|du|para|pour|для|от|к))"
    r"(?: [^\s:=|]{1,40}){1,6}?)?"
)
_IS = r" (?:is|was|ist|lautet|es|est|é|это|теперь|[—–→-]|->)(?: now| still| jetzt)?:? |[是为為は]"
_COLON = r"[ \t]{0,20}(?:=>?|:=?|：)"
_TO = r" (?:(?:is|was|has been) )?(?:[a-z]{1,12} )?(?:to|auf|a|en|para|на):? |改[为成]"
_GAP = r"\*{0,2}[ \t]{0,20}(?:\*\*(?=\S{1,200}\*\*))?"
_CHANGE = r"(?i)chang|set\b|updat|rotat|änder|cambi|mud|alter|смени|измен|помен|改"
_QUOTED = (
    r""""((?:[^"\\]|\\.){1,1000})"|'([^']{1,1000})'(?!\w)|`([^`]{1,1000})`|[“«„](.{1,200}?)[”»“]"""
)
# A value ends at a space, at Chinese or Japanese, or where JSON or a list of `a=b` goes on.
_CHAR = r"""(?:(?!["'][,}\]]|[;&][\w-]{2,30}(?: \w{1,30})?=)[^\s\u3000-\u9fff\uff00-\uffef])"""
_CLOSING = ".,;:)]}\"'`*|"
_JUDGED_CHARS = 200
_REACH = 80

_PLACEHOLDER = (
    r"\$\{?[A-Z_]+\}?|\$[({].*|<.*>|<[a-z]+|=.*|\{\{.*|[*x.…_-]+|(?i:true|false|null|none)"
)
# Places, addresses, dates, amounts, and the names of products and standards.
_NAME = (
    r"(?i)[~.]{0,2}/.*|\w+://.*|\S+@\S+\.[a-z]{2,}|[\w/.-]+\.(?:md|txt|json|env|kdbx|ya?ml|com|org)"
    r"|\d{1,4}([./-])\d\d?\1\d{1,4}|v?\d+(?:[.,:]\d+)+|\d+-[a-z-]+|\d+(?:k|m|st|nd|rd|th)"
    r"|(?:1password|oauth|base|sha|aes|rsa|argon|pbkdf|wpa|erc|bep|[her]s)-?\d{0,4}(?:id|-[a-z]+)?"
)
_TICKET = r"[A-Z]{2,10}-\d{1,5}(?:-[a-z]+)?"
# After `password:`, these start a sentence about it. Any word does, with one of `_WHERE` next.
_ABOUT = (
    "a an the my our your his her their its it this that same see ask check use not no yes none n/a"
    " unknown unchanged changed reset expired rotated required needed stored saved kept written"
    " printed sent set tbd todo flag option argument must should will siehe voir ver см"
).split()
_WHERE = (
    "in on at as by to from with under inside is was has every"
    " im auf bei dans sur en no na em в на у"
).split()
_PROSE = {*_ABOUT, *_WHERE}

Span = tuple[int, int]


def masked(text: str) -> str:
    """Mask what each label points at, in its line or in those below."""
    rows, tabled = text.split("\n"), 0
    for i in range(len(rows)):
        lower = _lower(rows[i])
        found = _labels(lower)
        if not found and " / " not in lower:
            continue
        if (
            found
            and i >= tabled
            and re.match(r"\s*\|?[ :]*-+[ :]*\|", "".join(rows[i + 1 : i + 2]))
        ):
            tabled = _mask_columns(rows, i)
            continue
        spans = _logins(rows[i]) + _labelled(rows[i], found)
        ending = r"\s*" if lower.startswith("#") else r"\**[:：]\**\s*"
        is_open = found and re.fullmatch(f"{_OWNER}:?{ending}", lower[found[-1][1] :][:300])
        rows[i] = _replaced(rows[i], spans)
        if is_open and (
            alone := re.fullmatch(r"[\s>*-]*(\S+)\s*", "".join(rows[i + 1 : i + 2])[:300])
        ):
            span, value, _ = _value(rows[i + 1], alone.start(1))
            rows[i + 1] = _replaced(rows[i + 1], [span] * _is_odd(value))
    return "\n".join(rows)


def _lower(line: str) -> str:
    """Keep every character's position."""
    return line.replace("İ", "I").lower()


def _labels(lower: str) -> list[Span]:
    """Return the labels that end a word. `passion` and `bypass` have none."""
    return [
        label.span()
        for label in _LABEL.finditer(lower)
        if not (label[0] in _SHORT and lower[label.start() - 1 : label.start()].isalpha())
    ]


def _labelled(line: str, labels: list[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in labels:
        is_free = not found or start >= found[-1][1]
        if is_free and (span := _after(line, start, end) or _nearby(line, start, end)):
            found.append(span)
    return found


def _after(line: str, start: int, end: int) -> Span | None:
    """Find the value that a label points at."""
    label, before = _lower(line[start:end]), line[max(start - _REACH, 0) : start]
    is_sure = label in _PASSWORDS or label in _KEYS or (label in _SHORT and before.endswith("_"))
    if re.search(r"(?:^|\s)--(?:\w+-)*$", before) and line[end : end + 1] == " ":
        span, value, _ = _value(line, end + 1)
        is_plain = label == "password" and value[:1] != "-" and value not in _PROSE
        return span if _is_odd(value) or (is_plain and not _is_placeholder(value)) else None
    for kind in (_IS, _COLON, _TO):
        sign = re.compile(rf"""(?i)({_OWNER})["'`*]{{0,3}}({kind}){_GAP}""").match(line, end)
        if not sign or (kind == _TO and not re.search(_CHANGE, before + sign[0])):
            continue
        if found := _stated(sign, label, before, is_sure):
            return found
    gap = re.compile(r"\*{0,2} ?\| ?| |(?<=[\u3000-\ud7af])").match(line, end)
    if not (gap and is_sure):
        return None
    span, value, _ = _value(line, gap.end())
    return span if _is_mixed(value) else None


def _stated(sign: re.Match[str], label: str, before: str, is_sure: bool) -> Span | None:
    """Judge what follows `=`, a colon or a verb. `is_sure` if the label can mean nothing else."""
    line, owner, said = sign.string, sign[1], sign[2].strip()
    span, value, is_quoted = _value(line, sign.end())
    if _is_placeholder(value) or (not is_sure and len(value) < 8 and value.isdigit()):
        return None
    if said[0] == "=" and not owner:
        return None if label == "pwd" and value.startswith("/") else span
    is_colon = said[0] in ":=："
    if not is_sure:
        if owner or label in _SHORT:
            return span if _is_mixed(value) else None
        is_odd = _is_odd(value) and not re.fullmatch(_TICKET, value)
        return span if is_odd or (is_colon and is_quoted) else None
    groups = re.compile(r"[a-z]{4}(?:[ -][a-z]{4}){3}(?![\w-])").match(line, span[0])
    is_generated = groups and ("-" in groups[0] or "app" in before[-20:].lower())
    if groups and is_generated and _PROSE.isdisjoint(groups[0].split()):
        return groups.span()
    if is_quoted or _is_odd(value) or (len(value) >= 4 and value.isdigit()):
        return span
    return _words(line, span[0]) if is_colon and not re.fullmatch(_NAME, value) else None


def _words(line: str, start: int) -> Span | None:
    """Plain words after `password:` are the password, unless they say something about it."""
    run = re.compile(
        r"[^\s,;.|()\u3000-\u9fff\uff00-\uffef]{1,40}(?: [^\W\d_]{1,20}\b){0,11}"
    ).match(line, start)
    said = run[0].lower().split() if run else []
    if not run or len(said[0]) < 4 or said[0] in _PROSE or "".join(said[1:2]) in _WHERE:
        return None
    is_phrase = said[2:] and {*_PROSE, "for", "and", "but"}.isdisjoint(said)
    return run.span() if is_phrase else _value(line, start)[0]


def _nearby(line: str, start: int, end: int) -> Span | None:
    """In the sentence of a password, a word that looks random is it, wherever it stands."""
    if _lower(line[start:end]) not in (*_PASSWORDS, *_KEYS):
        return None
    ahead = re.split(r"\. |。|\[", line[end : end + _REACH])[0]
    starts = [end + word.end() for word in re.finditer(r"[\s:：=\u3000-\u9fff]+", ahead)]
    first = max(start - _REACH, 0)
    if behind := re.search(r"(?<!\S)\S+ (?:is|as) (?:\w+ ){0,3}$", line[first:start]):
        starts.append(first + behind.start())
    return next(
        (span for span, value, _ in (_value(line, i) for i in starts) if _is_random(value)), None
    )


def _logins(line: str) -> list[Span]:
    """Find the second half of `login: name / password`."""
    login = r"(?i)\b(?:ssh|rdp|s?ftp|login|creds|credentials|wi-?fi|wlan|zugang|логин)\b"
    pairs = (
        re.finditer(login + r"[^:/]{0,40}?[: ]\** ?[^\s/]{1,60} / ", line) if " / " in line else ()
    )
    return [
        span for span, value, _ in (_value(line, pair.end()) for pair in pairs) if _is_mixed(value)
    ]


def _mask_columns(rows: list[str], header: int) -> int:
    """Mask a table's columns of secrets. Return the index of the row after it."""
    titles = [_lower(cell).strip(" *`\r") for cell in rows[header].split("|")]
    columns = {n: title for n, title in enumerate(titles) if title.endswith(tuple(_LABELS))}
    i = header + 2
    while columns and i < len(rows) and "|" in rows[i]:
        cells = rows[i].split("|")
        for n in (n for n in columns if n < len(cells)):
            said = f"{columns[n]}: {cells[n]}"
            labels = _labels(columns[n])[-1:]
            cells[n] = _replaced(said, _labelled(said, labels))[len(columns[n]) + 2 :]
        rows[i] = "|".join(cells)
        i += 1
    return i


def _value(line: str, start: int) -> tuple[Span, str, bool]:
    """Return where the value at a position is, how it starts, and whether it is in quotes."""
    if line[start : start + 1] in "\"'`“«„" and (quoted := re.compile(_QUOTED).match(line, start)):
        group = quoted.lastindex or 0
        return quoted.span(group), quoted[group].removeprefix(MASK), True
    start += line[start : start + 1] in ('"', "'", "`")
    if line.startswith(MASK, start):
        return (start, start), "", False
    word = re.compile(_CHAR + "*").match(line, start, start + _JUDGED_CHARS)
    assert word
    value = word[0] if len(word[0]) == _JUDGED_CHARS else word[0].rstrip(_CLOSING)
    return (start, start + len(value)), value, False


def _is_placeholder(value: str) -> bool:
    return not value or bool(re.fullmatch(_PLACEHOLDER, value))


def _is_odd(value: str) -> bool:
    """Not a word, and not the name of anything."""
    is_word = re.sub("['’/ -]", "", value.rstrip("!?")).isalpha()
    return len(value) >= 6 and not (is_word or _is_placeholder(value) or re.fullmatch(_NAME, value))


def _is_mixed(value: str) -> bool:
    has_both = re.search(r"[^\W\d_]", value) and re.search(r"\d|[!#$%^&*]\w", value)
    return bool(has_both) and _is_odd(value) and not re.fullmatch(_TICKET, value)


def _is_random(value: str) -> bool:
    """`Windows11` and a commit's hash are mixed, but not this."""
    has_case = value not in (value.lower(), value.upper())
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    is_jumbled = len(parts) > 4 or re.search("[!#$%^&*@]", value)
    return (
        bool(has_case and is_jumbled) and len(value) >= 8 and "/" not in value and _is_mixed(value)
    )


def _replaced(line: str, spans: list[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [line[done:start], MASK]
            if end - start == _JUDGED_CHARS and (rest := re.compile(_CHAR + "+").match(line, end)):
                end = rest.end()
        done = max(done, end)
    return "".join(parts) + line[done:]
