"""Mask credentials: what looks random, and what the words around it call a secret.

A masked word cannot be had back, so hashes, ids, paths and links stay.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import lines

MASK = "[masked]"

# A credential's line matches one, or has a long token. Each costs a pass, so words share them.
_LINE_CUES = (
    rb"p(?:w|sk|hrase|ass(?!i|e[a-z]))",
    rb"ke(?:y|nnwort|n(?<=token))",
    rb"se(?:cret|nha|(?<=contrase))",
    rb"b(?:earer |asic |y ')",
    rb"-(?:u |-user |p|a )",
    rb"(?:c(?=red)|a(?=uth)|l(?=ogin))",
    b"/",
)
# Each is paired with its letters beyond ASCII, which are far quicker to look for.
_FOREIGN_CUES = {"ło": "ł", "Ło": "Ł", "şifre": "ş", "Şifre": "Ş"} | {
    cue: cue for cue in ("арол", "АРОЛ", "密码", "密碼", "パスワード", "비밀번호")
}
# Only a text with one of these is worth loading `labels` for.
_LABEL_CUES = (
    "pass,pw,psk,phrase,secret,token,key,auth,cred,login,bearer,identified,root/,admin,sig=,signa,"
    "curl ,mysql,sqlcmd,:aa,-cli,@,hooks.s,hooks/,cookie, / ,kennwort,contrase,senha,clave,clé,"
    "chave,hasło,şifre,парол,ключ,токен,密,パス,비밀"
).split(",")
_IN_TOKEN = b"abcdefghijklmnopqrstuvwxyz0123456789_+-"
_RUNS, _RUN = bytes.maketrans(_IN_TOKEN, b"a" * len(_IN_TOKEN)), b"a" * 16
_TOKEN = r"(?a)(?<![\w+/.~-])[\w+/.~-]{18,}={0,2}"
# These are credentials even if they are short or do not look random.
_ISSUED_KEY = (
    r"(?:[sr]k_live|sk_test|whsec|gh[pousr]|github_pat|hf|gsk|npm)_\w*(?=[a-z]*[A-Z\d])[^\W_]{10}"
    r"|(?:sk|glpat|xox\w|xapp)-[\w-]{12}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30}|eyJ[\w-]+\.[\w-]+\."
)
_RANDOM_CHARS = 22
_LONGEST_TOKEN = 1000  # a longer one is data, such as a picture
_PLAIN_PART = r"[A-Z]?[a-z]+\d{0,4}|[A-Z]{3,}\d{0,4}|[\dTZ]+|(?:0x)?(?:[\da-f]+|[\dA-F]+)"
_SPOKEN = r"(?i:(?=...)(?=.*[aeiouy])(?!.*[^aeiouy]{4}))[A-Z]?[a-z]+"
# How hashes, public keys and ids start, and what they are called.
_ID_WORDS = r"ids?|uuid|sha-?\d*|md5|hash|digest|checksum|commit|trace|span|etag|cursor|nonce"
_ID_SHAPE = (
    rf"(?:{_ID_WORDS}|pk|msg|call|toolu|req|resp|run|job|task|file|user|build|cache|tmp)[_-]"
    r"|[a-z]+[_-][A-Za-z0-9]{1,29}$|[A-Z]+_kw|0[01][0-9A-Z]{24}$|c[a-z0-9]{23,24}$"
    r"|Qm\w{44}$|(?:baf[ky]|k51|12D3|bc1|age1)\w{30}|AAAA[BCE]"
)
_CALLED_ID = (
    rf"(?i:(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:{_ID_WORDS}|turn|cid|h1|integrity|fingerprint"
    r"|address|folder|sheet|doc(?:ument)?|channel|track|wallet|transaction|pagetoken|base64,|decode"
    r"|(?:pub(?:lic)?|idempotency)[ _-]?key))"
    r"""(?: (?:of|for)(?: \w+){1,4})?(?:\W{1,4}(?:is|was))?(?:\W{1,4}[\w-]{18,}(?=",))*\W{0,6}$"""
)
_PEM = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[\s>]|\\n|[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment):.*)*"
    r"(?:[\w+/=\s>\\]{0,100}-----END [A-Z ]{0,60}-----)?"
)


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


def is_random(token: str, least: int) -> bool:
    """Tell whether a token is a jumble, of which `least` characters are no word or number."""
    parts = re.split(r"[^A-Za-z0-9]+", token)
    if len("-".join(part for part in parts if not re.fullmatch(_PLAIN_PART, part))) < least:
        return False
    # In getUserById2 the pieces are few, and most of them can be spoken.
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", token)
    spoken = "".join(piece for piece in pieces if re.fullmatch(_SPOKEN, piece))
    return len(pieces) > len(token) / 4 and len(spoken) < len(token) / 2


def link_before(text: str, at: int) -> str:
    """Return the link that runs up to a position. What is random in a link is its address."""
    word = re.split(r"""[\s"'<>`]""", text[max(at - 2000, 0) : at].rpartition(" ")[2])[-1]
    return word if re.search(r"https?://|[a-z]\.[a-z]{2,6}/|\?[\w-]{1,40}=", word) else ""


def _suspects(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield where each passage that is worth a closer look starts and ends."""
    lower, letters = data.lower(), "" if data.isascii() else lines.beyond_ascii(data)
    others = [cue.encode() for cue, rare in _FOREIGN_CUES.items() if rare in letters]
    runs = lines.having(lower.translate(_RUNS), [_RUN])
    end = 0
    for start in sorted(lines.having(lower, [*_LINE_CUES, *others]) + runs):
        if start >= end:
            end = start
            # What a label or a key's first line announces may be on the lines below.
            while (end := data.find(b"\n", last := end) + 1 or len(data)) < len(data):
                line = data[last:end].rstrip(b"*\r\n ")
                is_open = line.endswith((b":", "：".encode())) or b"name: " in line
                if b"-----BEGIN" in line:
                    end = len(data)
                elif not (is_open or b"|" in line or line[:1] == b"#"):
                    break
            yield start, end


def _masked(text: str, keep_lines: bool) -> str:
    if "PRIVATE KEY" in text:
        text = re.sub(_PEM, lambda match: _mask_block(match[0], keep_lines), text)
    lower = text.lower()
    if any(map(lower.__contains__, _LABEL_CUES)):
        from . import labels

        text = labels.masked(text)
    return re.sub(_TOKEN, _mask_token, text)


def _mask_block(block: str, keep_lines: bool) -> str:
    body = block.rstrip()
    return MASK + "\n" * (body.count("\n") * keep_lines) + block[len(body) :]


def _mask_token(match: re.Match[str]) -> str:
    token = match[0].rstrip(".")
    is_name = token.islower() and not re.search(r"\d[a-z]|\d{5}", token)  # as most paths are
    if is_name or not _is_secret(token, match.string, match.start()):
        return match[0]
    return MASK + match[0][len(token) :]


def _is_secret(token: str, text: str, start: int) -> bool:
    if re.match(_ISSUED_KEY, token):
        return True
    is_keyed_hex = re.fullmatch(r"(?:[a-z]{3,8}(?:_v\d)?_|key-)[\da-f]{32,}", token)
    if len(token) > _LONGEST_TOKEN or not (is_keyed_hex or is_random(token, _RANDOM_CHARS)):
        return False
    is_path = re.search(r"^~?\.{0,2}/[/a-z]{2}|(?:^|/)[a-z.-]{4,}/|\.[a-z]{2,4}$", token)
    if is_path or re.match(_ID_SHAPE, token) or link_before(text, start + len(token)):
        return False
    return not re.search(_CALLED_ID, text[max(start - 99, 0) : start].rpartition("\n")[2])
