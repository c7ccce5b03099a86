"""Mask credentials. Only shapes that mean "secret" count, so hashes and UUIDs stay."""

from __future__ import annotations

import re

MASK = "[masked]"

_NAMES = (
    "password passwd passphrase secret token api_key api-key apikey access_key accesskey "
    "private_key privatekey secret_key secretkey account_key accountkey _pass _pwd"
).split()
_NAMES += ["api key", "secret key", "access key"]
_QUOTED = r"""(?<=")(?:[^"\\\n]|\\.){1,1000}(?=")|(?<=')[^'\n]{1,1000}(?=')"""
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
    ("_key", r"\b[A-Z\d_]{0,60}KEY[A-Z\d_]{0,60}=[\"']?((?=[^\s\d]{0,100}\d)[^\s\"']{8,})"),
    ("curl ", r"(?:-u|--user) [\"']?[^\s:]{1,100}:([^\s\"']+)"),
    ("mysql", r"mysql.{0,200}? -p([^\s-]\S{3,})"),
    ("password for ", r"(?i)password for [\w .-]{1,60}? is ((?=[^\s\d]{0,100}\d)\S{6,})"),
    ("bearer ", r"(?i)\bbearer ((?=[a-z.~+/_-]{0,100}\d)[\w.~+/=-]{12,})"),
    ("basic ", r"(?i)authorization\W{1,4}basic ([\w+/=]{8,})"),
    (":aa", r"(?<!\d)(\d{8,10}:AA[\w-]{30,})"),
    ("hooks.slack.com", r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("--password ", r"--password ([^\s-]\S*)"),
]
_PEM = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_PEM_BODY = r"(?:[\s>]|\\n|[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment):.*)*"
_PEM_END = r"(?:[\w+/=\s>\\]{0,100}-----END [A-Z ]{0,60}-----)?"


def mask(text: str, keep_lines: bool = False) -> str:
    """Return the text without its credentials. With `keep_lines`, no line changes its number."""
    lower = text.lower()
    if "private key" in lower:
        block = _PEM + _PEM_BODY + _PEM_END
        text = re.sub(block, lambda match: _mask_block(match[0], keep_lines), text)
    for prefix, rest in _PREFIXED.items():
        if prefix in text:
            text = re.sub(rf"(?a)(?<![\w-]){re.escape(prefix)}{rest}", _mask_token, text)
    for cue, pattern in _RULES:
        if cue in lower:
            text = re.sub(pattern, _mask_group, text)
    if names := "|".join(name for name in _NAMES if name in lower):
        sign = r"""["'`*]{0,3}[ \t]{0,20}(=>?|:=?| is )[*]{0,2}[ \t]{0,20}["'`]?"""
        text = re.sub(rf"""(?i)({names}){sign}({_QUOTED}|[^\s"'`]+)""", _mask_value, text)
    return text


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


def _mask_value(match: re.Match[str]) -> str:
    name, sign, value = match.groups()
    head = match[0][: -len(value)]
    bare = value.rstrip(".,;:!?)")
    if (
        not bare
        or value.startswith(MASK)
        or re.fullmatch(r"\$\{?[A-Z_]+\}?|<.*>|=.*|true|false", bare)
    ):
        return match[0]
    certain = sign.startswith("=") or (sign != " is " and head[-1] in "\"'")
    if certain:
        return head + MASK
    # In prose ("the secret is patience", "token: expired") only an odd-looking word is a secret.
    odd = len(bare) >= 6 and not bare.replace("-", "").isalpha() and bare[0] not in "/~"
    labelled = sign != " is " and name.lower() not in ("secret", "token") and len(bare) >= 4
    return head + MASK + value[len(bare) :] if odd or labelled else match[0]
