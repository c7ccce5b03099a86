"""Mask credentials. It takes a known shape or a label, so hashes and UUIDs stay."""

from __future__ import annotations

import re

from . import lines

MASK = "[masked]"

# Every label, and so every line for `labels` to judge, has one of these.
_CUES = b"pass pw secret token key kennwort contrase senha wachtwoord".split()
# Each is paired with its letters beyond ASCII, which are far quicker to look for.
_OTHER_CUES = {"hasło": "ł", "şifre": "ş"} | {
    cue: cue for cue in ("парол", "密码", "密碼", "パスワード", "비밀번호")
}
_SHAPE_CUES = (b"/", b"curl ", b"mysql", b"bearer ", b"authorization")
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
    if "PRIVATE KEY" in text:
        block = _PEM + _PEM_BODY + _PEM_END
        text = re.sub(block, lambda match: _mask_block(match[0], keep_lines), text)
    data = text.encode("utf-8", "replace").lower()
    labelled = lines.having(data, _CUES)
    if not text.isascii() and (others := _other_cues(data)):
        labelled |= lines.having(text.lower().encode("utf-8", "replace"), others)
    shaped, long = lines.having(data, _SHAPE_CUES), lines.having(data.translate(_RUNS), [_RUN])
    if not (labelled or shaped or long):
        return text
    rows = text.split("\n")
    for i in long:
        rows[i] = _mask_tokens(rows[i])
    for i in shaped | labelled | long:
        rows[i] = _mask_shapes(rows[i])
    if judged := labelled | {i for i in shaped if " / " in rows[i]}:
        from . import labels

        labels.mask(rows, sorted(judged))
    return "\n".join(rows)


def _other_cues(data: bytes) -> list[bytes]:
    letters = lines.beyond_ascii(data).lower()
    return [cue.encode() for cue, rare in _OTHER_CUES.items() if rare in letters]


def _mask_tokens(line: str) -> str:
    for prefix, rest in _PREFIXED.items():
        if prefix in line:
            line = re.sub(rf"(?a)(?<![\w-]){re.escape(prefix)}{rest}", _mask_token, line)
    return line


def _mask_shapes(line: str) -> str:
    lower = line.lower()
    for cue, pattern in _RULES:
        if cue in lower:
            line = re.sub(pattern, _mask_group, line)
    return line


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
