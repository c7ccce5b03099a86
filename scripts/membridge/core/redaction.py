"""Mask credentials: what looks random, and what the words around it call a secret.

A masked word cannot be had back, so hashes, ids, paths and links stay.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from . import lines

MASK = "[masked]"

# Only a line with one is worth loading `labels` for. Each costs a pass, so words share a letter.
_LINE_CUES = (
    rb"p(?:w|sk|hrase|ass(?!i|e[a-z])|arola d|pid=|(?<=mdp)|(?<=@tcp))",
    rb"ke(?:(?:y|n(?<=token))(?:(?![a-z])|base|prod|live|test|dev|admin)|nnwort)",
    rb"s(?:e(?:cret|nha|curestr|(?<=contrase))|ig(?:nature)?\b|leutel|chl\xc3\xbc|ql|udo -s)",
    rb"c(?:red|lave|hi?ave|htwoord|onnect(?:ion)?\(|ookie| (?<=basic )|om:\S)",
    rb"a(?:uth(?![a-z])|uthoriz|rer |a(?<=\d:aa)|dmin(?:istrator)?/)",
    rb"i(?:n(?:(?<=login)|(?<=log in))(?![a-z])|-?fi(?:\b|ed by)|x\((?<=@unix\())",
    rb"-(?:[uawp](?<= -.)|-user |begin )",
    rb"/(?:(?<= /) |(?<=root/)|(?<=hooks/)|services/t|[^\s/]{0,200}@|(?<=:\d{4}/))",
)
# Each is paired with its letters beyond ASCII, which are far quicker to look for.
_FOREIGN_CUES = {"ło": "ł", "Ło": "Ł", "şifre": "ş", "Şifre": "Ş", "clé": "é"} | {
    cue: cue for cue in "арол АРОЛ люч ЛЮЧ окен огин 密 令 パスワ キー トークン 비밀".split()
}
_IN_TOKEN = b"abcdefghijklmnopqrstuvwxyz0123456789_+-/"
_RUNS, _RUN = bytes.maketrans(_IN_TOKEN, b"a" * len(_IN_TOKEN)), b"a" * 16
# A certificate or a public key is passed over whole.
_PUBLIC = r"-----BEGIN [A-Z ]{0,30}-----(?:[\s>]|\\n|[A-Za-z0-9+/=]{16,})*"
_TOKEN = rf"(?a)(?<![\w+/.~-])(?:({_PUBLIC})|[\w+/.~-]{{18,}}={{0,2}})"
# These are credentials even if they are short or do not look random.
_ISSUED_KEY = (
    r"(?:[sr]k_live|sk_test|whsec|gh[pousr]|github_pat|hf|gsk|npm)_\w*(?=[a-z]*[A-Z\d])[^\W_]{10}"
    r"|(?:sk|glpat|xox\w|xapp)-[\w-]{12}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30}|eyJ[\w-]+\.[\w-]+\."
)
_OPEN_ENDS = tuple(sign.encode() for sign in ":：?？")
_RANDOM_CHARS, _LONGEST_TOKEN = 22, 1000  # a longer token is data, such as a picture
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
    r"|(?:pub(?:lic)?|idempotency)[ _-]?key|(?:site|domain)-verification))"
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
    for start, end, has_cue in _suspects(data):
        masked = _masked(data[start:end].decode("utf-8", "surrogatepass"), has_cue, keep_lines)
        parts += [data[done:start].decode("utf-8", "surrogatepass"), masked]
        done = end
    return "".join(parts) + data[done:].decode("utf-8", "surrogatepass") if parts else text


def first_line(data: bytes) -> int:
    """Return the number of the first line of a UTF-8 text that has a credential, or 0."""
    for start, end, has_cue in _suspects(data):
        passage = data[start:end].decode(errors="replace")
        if (masked := _masked(passage, has_cue, True)) != passage:
            is_same = [a == b for a, b in zip(passage.split("\n"), masked.split("\n"))]
            return data.count(b"\n", 0, start) + [*is_same, False].index(False) + 1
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


def _suspects(data: bytes) -> Iterator[tuple[int, int, bool]]:
    """Yield where each passage that is worth a closer look starts and ends, and if it has a cue."""
    lower, letters = data.lower(), "" if data.isascii() else lines.beyond_ascii(data)
    others = [c.encode() for c, rare in _FOREIGN_CUES.items() if rare in letters] if letters else []
    cued, end = lines.having(lower, [*_LINE_CUES, *others]), 0
    for start in sorted(cued + lines.having(lower.translate(_RUNS), [_RUN])):
        if start >= end:
            end, bar = start, b"|"
            # What a label, a question or a table's head announces may be on the lines below.
            while (end := data.find(b"\n", last := end) + 1 or len(data)) < len(data):
                line = data[last:end].rstrip(b"*\r\n ")
                if last == start and (head := re.match(rb'[\w "-]+([,;\t])[\w"]', line)):
                    bar = head[1]
                if b"-----BEGIN" in line:
                    end = len(data)
                elif not (
                    line.endswith(_OPEN_ENDS) or bar in line or re.search(b"^#|name: ", line)
                ):
                    break
            yield start, end, bisect_left(cued, start) < bisect_left(cued, end)


def _masked(text: str, has_cue: bool, keep_lines: bool) -> str:
    if "PRIVATE KEY" in text:
        text = re.sub(_PEM, lambda match: _mask_block(match[0], keep_lines), text)
    if has_cue:
        from . import labels

        text = labels.masked(text)
    return re.sub(_TOKEN, _mask_token, text)


def _mask_block(block: str, keep_lines: bool) -> str:
    body = block.rstrip()
    return MASK + "\n" * (body.count("\n") * keep_lines) + block[len(body) :]


def _mask_token(match: re.Match[str]) -> str:
    token = match[0].rstrip(".")
    is_name = token.islower() and not re.search(r"\d[a-z]|\d{5}", token)  # as most paths are
    if is_name or match[1] or not _is_secret(token, match.string, *match.span()):
        return match[0]
    return MASK + match[0][len(token) :]


def _is_secret(token: str, text: str, start: int, end: int) -> bool:
    if re.match(_ISSUED_KEY, token):
        return True
    is_path = re.search(r"^~?\.{0,2}/[/a-z]{2}|(?:^|/)[a-z.-]{4,}/|\.[a-z]{2,4}$", token)
    if is_path or len(token) > _LONGEST_TOKEN or re.match(_ID_SHAPE, token):
        return False
    is_keyed_hex = re.fullmatch(r"(?:[a-z]{3,8}(?:_v\d)?_|key-)[\da-f]{32,}", token)
    if not (is_keyed_hex or is_random(token, _RANDOM_CHARS)) or link_before(text, end):
        return False
    return not re.search(_CALLED_ID, text[max(start - 99, 0) : start].rpartition("\n")[2])
