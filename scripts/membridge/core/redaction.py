"""Mask credentials. It takes a known shape or a label, so hashes and UUIDs stay."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import lines

MASK = "[masked]"

# A credential's line matches one, or has a token. Each costs a pass, so words share them.
_CUES = (
    rb"p(?:w|ass(?!i|e[a-z]))",
    rb"ke(?:y|nnwort|n(?<=token))",
    rb"se(?:cret|nha|(?<=contrase))",
    rb"b(?:earer|asic) ",
    rb"-(?:u |-user |p)",
    b"/",
)
# Each is paired with its letters beyond ASCII, which are far quicker to look for.
_OTHER_CUES = {"ło": "ł", "Ło": "Ł", "şifre": "ş", "Şifre": "Ş"} | {
    cue: cue for cue in ("арол", "АРОЛ", "密码", "密碼", "パスワード", "비밀번호")
}
# Only a text with one of these is worth loading `labels` for.
_LABEL_CUES = (
    "pass,pw,secret,token,api,access,private,account,kennwort,contrase,"
    "senha,hasło,şifre,парол,密,パス,비밀, / "
).split(",")
# A token is a long run of these, and the shortest that we know has this many.
_IN_TOKEN = b"abcdefghijklmnopqrstuvwxyz0123456789_.-"
_RUNS, _RUN = bytes.maketrans(_IN_TOKEN, b"a" * len(_IN_TOKEN)), b"a" * 15
_PREFIXED = {
    "sk-": r"[\w-]{20,}",
    "sk_live_": r"\w{10,}",
    "sk_test_": r"\w{10,}",
    "rk_live_": r"\w{10,}",
    "whsec_": r"\w{16,}",
    **{f"gh{kind}_": r"\w{20,}" for kind in "pousr"},
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{16,}",
    **{f"xox{kind}-": r"[\w-]{10,}" for kind in "abeprs"},
    "xapp-": r"[\w-]{10,}",
    "AKIA": r"[A-Z0-9]{16}",
    "ASIA": r"[A-Z0-9]{16}",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w-]{20,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{30,}",
    "pypi-": r"[\w-]{40,}",
    "SG.": r"[\w-]{16,}\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
}
# A lower-case cue and a pattern whose group 1 is the secret. The cue spares compiling the pattern.
_RULES = [
    ("://", r"://[^\s/:@]{0,200}:(?!\d{1,5}/)(\S{1,200})@"),
    (
        "_key",
        r"\b(?!\w{0,60}(?:PRIMARY|FOREIGN|SORT|PARTITION|CACHE|PUBLIC)_?KEY)"
        r"(?=\w{0,60}_KEY)[A-Z\d_]{1,120}=[\"']?"
        r"(?!(?:[a-z]{1,20}_){1,5}[a-z]{1,20}\d?(?!\S))((?=[^\s\d]{0,100}\d)[^\s\"']{8,})",
    ),
    ("=", r"(?i)[?&](?:key|sig|signature|auth)=((?=[^\s&\d]{0,100}\d)[\w%+/=.~-]{7,}[\w=-])"),
    ("curl ", r"(?:-u|--user) [\"']?[^\s:]{1,100}:([^\s\"']+)"),
    ("mysql", r"mysql.{0,200}? -p([^\s-]\S{3,})"),
    ("bearer ", r"(?i)\bbearer ((?=[a-z.~+/_-]{0,100}\d)[\w.~+/=-]{12,})"),
    ("basic ", r"(?i)authorization\W{1,4}basic ([\w+/=]{8,})"),
    (":aa", r"(?<!\d)(\d{8,10}:AA[\w-]{30,})"),
    ("hooks.slack.com", r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("sshpass", r"sshpass -p ?[\"']?([^\s\"']+)"),
]
_PEM = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_PEM_BODY = r"(?:[\s>]|\\n|[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment):.*)*"
_PEM_END = r"(?:[\w+/=\s>\\]{0,100}-----END [A-Z ]{0,60}-----)?"


def mask(text: str, keep_lines: bool = False) -> str:
    """Return the text without its credentials. With `keep_lines`, no line changes its number."""
    data = text.encode("utf-8", "surrogatepass")
    parts, done = [], 0
    for start, end in _suspects(data):
        passage = data[start:end].decode("utf-8", "surrogatepass")
        parts += [data[done:start].decode("utf-8", "surrogatepass"), _masked(passage, keep_lines)]
        done = end
    return "".join(parts) + data[done:].decode("utf-8", "surrogatepass") if parts else text


def first_line(data: bytes) -> int:
    """Return the number of the first line of a UTF-8 text that has a credential, or 0."""
    for start, end in _suspects(data):
        passage = data[start:end].decode(errors="replace")
        pairs = zip(passage.split("\n"), _masked(passage, True).split("\n"))
        for number, (said, masked) in enumerate(pairs, 1):
            if said != masked:
                return data.count(b"\n", 0, start) + number
    return 0


def _suspects(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield where each passage that is worth a closer look starts and ends."""
    lower, letters = data.lower(), "" if data.isascii() else lines.beyond_ascii(data)
    others = [cue.encode() for cue, rare in _OTHER_CUES.items() if rare in letters]
    starts = lines.having(lower, [*_CUES, *others]) + lines.having(lower.translate(_RUNS), [_RUN])
    end = 0
    for start in sorted(starts):
        if start >= end:
            end = start
            # What a label or a key's first line announces may be on the lines below.
            while (end := data.find(b"\n", last := end) + 1 or len(data)) < len(data):
                line = data[last:end].rstrip(b"*\r\n ")
                if b"PRIVATE KEY" in line:
                    end = len(data)
                elif not (b"|" in line or line[:1] == b"#" or line.endswith((b":", "：".encode()))):
                    break
            yield start, end


def _masked(text: str, keep_lines: bool) -> str:
    if "PRIVATE KEY" in text:
        block = _PEM + _PEM_BODY + _PEM_END
        text = re.sub(block, lambda match: _mask_block(match[0], keep_lines), text)
    for prefix, rest in _PREFIXED.items():
        if prefix in text:
            text = re.sub(rf"(?a)(?<![\w-]){re.escape(prefix)}{rest}", _mask_token, text)
    lower = text.lower()
    for cue, pattern in _RULES:
        if cue in lower:
            text = re.sub(pattern, _mask_group, text)
    if not any(cue in lower for cue in _LABEL_CUES):
        return text
    from . import labels

    return labels.masked(text)


def _mask_block(block: str, keep_lines: bool) -> str:
    body = block.rstrip()
    return MASK + "\n" * (body.count("\n") * keep_lines) + block[len(body) :]


def _mask_token(match: re.Match[str]) -> str:
    # A name such as sk-learn-upgrade-checklist has the shape but no randomness.
    return match[0] if re.fullmatch(r"(?:[a-z]{1,12}[-_])+[a-z]{0,12}", match[0]) else MASK


def _mask_group(match: re.Match[str]) -> str:
    return (
        match.string[match.start() : match.start(1)]
        + MASK
        + match.string[match.end(1) : match.end()]
    )
