"""Mask credentials: what looks random, and what the words around it call a secret.

A masked word cannot be had back, so hashes, ids, paths and links stay.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

MASK = "[masked]"

# Only a line with one is searched for labels. Each costs a pass, so words share a letter.
_LINE_CUES = (
    rb"p(?:w|sk|hrase|ass(?!i|e[a-z])|arola d|pid=|(?<=mdp)|(?<=@tcp))",
    rb"ke(?:(?:y|n(?<=token))(?:(?![a-z])|base|prod|live|test|dev|admin)|nnwort)",
    rb"s(?:e(?:cret|nha|curestr|(?<=contrase))|ig(?:nature)?\b|leutel|chl\xc3\xbc|ql|udo -s)",
    rb"c(?:red(?!ib)|lave|hi?ave|htwoord|onnect(?:ion)?\(|ookie| (?<=basic )|om:\S)",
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

# How a value looks, from a placeholder up to one that a machine made:
# $TOKEN, ERC-20, sunshine, 44712290, hunter22, Xk9!mPq2z, and 20 or more random characters.
BLANK, NAME, WORD, ODD, MIXED, JUMBLED, MADE, NEVER = range(8)

_LABEL = (
    "(?=\\w\\w)(?:(?P<password>pass(?:word|wd|code|wort|phrase)|(?:seed|recovery) phrase|senha"
    r"|p(?<![a-z]p)(?:wd(?!\W{1,3}/[a-z]{3})|w|sk)|pass(?<=_pass)|(?:db|store|key|require|ssh)pass"
    "(?! -)|kennwort|contrase[ñn]a|palavra-passe|mot de passe|m(?<![a-z]m)dp|wachtwoord|hasło|şifre"
    "|парол[ья]|密[码碼]|口令|パスワード|비밀번호|parola d.ordine|identified by(?= ['\"]))"
    "|(?P<key>(?:ключ|clave|clé|chi?ave)(?: d[ea])? (?:api|wi-?fi)|密钥|secret(?<=_secret)"
    "|(?:api|access|private|secret|account|encryption|(?<!user\\.)signing|wi-?fi|wpa2?|wlan)[ _-]?"
    "(?:key|ключ|キー|schlüssel|sleutel))|(?P<token>secret|token|токен|令牌|トークン)"
    "|(?P<pass>pass(?<![a-z]pass)|clave)|(?P<weak>key|ключ|auth|sig|signature|login))(?![a-z])"
)
_KINDS = ("password", "key", "token", "pass", "weak")
_NOT_SECRET = (
    r"(?:primary|foreign|sort|partition|cache|pub\w*|page|next|idempotency|user\.signing|:\d+:)"
    r"\W?_?$"
)
_OWNER = (
    r"( ?\([^()\n]{1,40}\)|(?: (?:for|of|on|at|to|für|vom|zum|de[ls]?|dell[ao]|d[aiou]|para|pour"
    r"""|per|voor|van|для|от|к))(?: [^\s:=|]{1,40}){1,6}?| wi-?fi| admin)?(?:\\?["'`*\]]){0,3}"""
)
_IS = (
    r"(?: (?:is|was|will be|ist|lautet|es|(?:c')?est|[éè]|это|теперь|[—–→-]|->)|, (?:just )?use)"
    r"(?: now| still| just| jetzt| nu| ahora| agora)?:? |[是为為は][:：、]?|[는은] "
)
_TO = r" (?:(?:is|was|has been) )?(?:[a-z]{1,12} )?(?:to|auf|a|en|in|naar|para|на):? |改[为成]"
_CHANGE = r"chang|set\b|updat|rotat|änder|cambi|mud|alter|wijzig|смени|измен|помен|改"
_COLON = r"""[ \t]{0,20}(?:=+(?= ?["'])|:=|=> |: ?\w+ =|:(?!:)|[：=])|[\s,"]{1,20}value"?[:=]"""
_GAP = r"(?:\*{1,2}(?=\s))?[ \t]{0,20}(?:\*\*(?=\S{1,200}\*\*))?"
_SPACE = r"""()(?: (?![a-z_]{3,}=\w|\S{0,5}\s)|(?:["'], ?|\()(?=["'])|\| ?|(?<=[\u3000-\ud7af]))"""
# What may stand between a label and its value, and the least that the value must then look like,
# for each kind of label. The first group says whose secret it is.
_SIGNS = [
    (r"""()=(?![=>]+[\s"'])""", (NAME, NAME, WORD, WORD, MADE)),
    (rf"{_OWNER}(?:{_IS}| +\| ){_GAP}", (ODD, ODD, ODD, MIXED, MADE)),
    (r"()_?(?:base|prod|live|test|dev|admin|\d) ?[:=] ?", (MIXED, MIXED, MIXED, MIXED, MADE)),
    (rf"{_OWNER}(?:{_COLON}|>(?=.{{1,200}}</)){_GAP}", (NAME, WORD, ODD, MIXED, MADE)),
    (rf"{_OWNER}(?:{_TO}){_GAP}", (ODD, ODD, MIXED, MIXED, NEVER)),
    (_SPACE, (MIXED, MIXED, MADE, JUMBLED, MADE)),
]
_ACCOUNT = r"\b(?:ssh|rdp|s?ftp|log ?in|account|cred(?:s|entials?)|wi-?fi|wlan|zugang|логин)\b"
_CLIENT = r"(?:sshpass|(?:docker|podman|az|oc|cf) login|mongo\w* -|sqlcmd|mosquitto_|ipmitool|zip )"
_SLASH = r"(?: / |/(?![a-z]+\d?(?![\w!#@$])|\S{0,60}/))"  # after a user's name, and not in a path
_MADE_UP = r"(?=\S{0,30}\d)(?!issue|bug|\w+@\d\d?\b)[a-z]\w{2,30}[!#$%&*@][\w!#$%&*@]{0,30}"
# Commands and addresses: a cue, what stands before the value, and the least that it must be.
_SYNTAX = [
    ("@", r"""://[\w.~%+@${}-]{0,200}:(?!\d{1,5}[/?#"'`\\,)\]>|])([^\s"]{1,200})@""", NAME),
    ("@", r":(?<=\w:)(?<!sip:)([^\s:/]{1,99})@(?:tcp\(|unix\(|[a-z][\w.-]{1,99}:\d{2,5}/)", WORD),
    ("@", r"(?:sqlplus |thin:)\w{1,30}/(\S{1,99})@", WORD),
    ("@", r"@[\w.-]{1,60}\.[a-z]{2,6}(?: / |:(?![\w.~-]{0,99}(?:/|\.\w)))", MIXED),
    ("@", r"://([\w.~-]{20,200})@", MADE),
    ("hooks", r"(?:hooks\.slack\.com/services|/webhooks/\d+)/([\w/-]{20,})", MIXED),
    (":aa", r"(?<!\d)(\d{8,10}:aa[\w-]{30,})", ODD),
    ("=", r"[?&](?:key|appid|sig|(?:x-\w+-)?signature|auth)=([\w%+/=.~-]{7,}[\w=-])", MIXED),
    ("cookie", r"cookie.{0,200}?(?:sess[\w.-]{0,12}|sid)=([\w%+/=.-]{12,})", MIXED),
    (" -", r"(?:curl|smbclient)(?: [^|\n]{0,200}?)? -(?:u|-user) [\"']?[^\s:]{1,99}?[:%]", WORD),
    ("authorization", r"authorization\W{1,4}(?:[a-z]+ )?([\w.~+/=-]{8,})", MIXED),
    ("bearer", r"bearer (?=\S{12})([\w.~+/=-]{8,})", MIXED),
    ("--", r"--(?<!\S--)(?:\w+-){0,3}(?:token|secret|key) (?!-)", MIXED),
    ("--", r"--(?<!\S--)(?:\w+-){0,3}pass(?:word|phrase)? (?!--?[a-z][a-z-]*(?![^\s=]))", NAME),
    (" -p", r"(?:mysql|mariadb|sshpass|7za?|unrar)[^|&;\n]{0,200}? -p(?!\d{1,5}\b|[\s-])", WORD),
    (" -p ", rf"{_CLIENT}[^|&;\n]{{0,200}}?(?<!\S)-p (?!\d{{1,5}}\b|\S{{0,99}}\.zip|-)", WORD),
    (" -", r"(?:redis-cli.{0,200}? -a|ldap[a-z]+ .{0,200}? -w|htpasswd -c?bc? \S+ \S+) ", WORD),
    ("|", r"echo [\"']?(?:\w{1,32}:)?(?=\S{4,99} ?\|.{0,80}(?:sudo -s|chpasswd|d-stdin))", WORD),
    ("securestring", r"securestring (?:-string )?(?=[\"'])", WORD),
    ("(", r"""(?:auth ?=? ?|login|credential)\(["'][^"'\n]{1,60}["'], ?(?=["'])""", WORD),
    ("(", r"""(?:connect(?:ion)?|pdo|mysqli)\((?:["'][^"'\n]{1,200}["'], ?){2}(?=["'])""", MIXED),
    ("_", r"""_(?:secret|password|token|key)\W{0,3} (?:\|\||\?\?|or) (?=["'])""", WORD),
    ("/", rf"(?:root(?<![\w/.-]root)|admin(?<![\w/.-]admin)(?:istrator)?){_SLASH}", MIXED),
    ("cred", r"\b(?:creds|credentials)[*: ]{1,4}[\w.@-]{1,60}[:/]", MIXED),
    (" / ", rf"{_ACCOUNT}[^:/\n]{{0,40}}?[: ]\** ?[^\s/:]{{1,60}} / ", MIXED),
    (" ", rf"""{_ACCOUNT}.{{0,80}}?[ "'`(]({_MADE_UP})(?![^\s"'`),.]|\.\w)""", JUMBLED),
]
# What may follow a word: punctuation, and then a break.
_CLOSE = r"""[)\]}"'`*]{0,9}[.,;:!?|]?[*)"]{0,2}(?:\s|$|[。，、；）！？」]|(?<=\W)[^\0-\u07ff])"""
_QUOTED = (
    r"""(?:[bfr]?"((?:[^"\\\n]|\\.){0,1000})"|[bfr]?'([^'\n]{0,1000})'|`([^`\n]{1,1000})`"""
    rf"""|\\"([^"\n]{{0,1000}})\\")(?={_CLOSE}|[)\]}}]*(?:\\[n"]|</|/?>)"""
    r"""|[)\]}]*[,;&.][\[{]?\\?["']?[\w-]{2,30}\\?["']?[:=(,\]])|[“«„「](.{1,200}?)[”»“」]"""
)
_GROUPS = r"(?=.{0,17}[A-Za-z]\d)(?:[a-z\d]{4}(?: [a-z\d]{4}){3,7}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,7})"
# A value ends at a space, at Chinese or Japanese, or where XML or a list of `a=b` goes on.
_END = r"[\s\u3000-\u9fff\uff00-\uffef]|</[a-z]\w+>|[;&][A-Za-z][a-z]{2}[\w ]{0,30}="
_WORDS = rf"(?:[^\W\d_\u3000-\u9fff]|(?<=\w)[ '’-](?=[^\W\d])){{1,200}}(?<![ '’-])(?={_CLOSE})"
# What leads from a label to a reply, or to a word that is given later in its sentence.
_ANSWER = (
    r"(?:[^.?？\n]{0,60}[?？]\s{1,4}(?:.{0,40}?(?:[:>\]]\** |：))??(?:(?:it'?s|it is|try|use) )?"
    r"|[^.?\n]{0,60}?(?:[ ,](?:it['’]?s|it is|try)| is now) (?:now )?(?![a-z]+\d+(?![\w!#@])))"
    r"(?=[^\s:/(]{0,30}(?:\d\d|[a-z][!#$&*@]\w|\d[a-z]{1,9}[\d!])[^\s:/(]{0,30}(?:\s|$))"
)
_TABLES = (
    r"(?m)^(?P<head>.*)\n[ \t]*\|?[ :]*-+[ :]*(?P<by>\|).*\n(?P<rows>(?:.*\|.*\n?)+)",
    r'(?m)^(?P<head>"?\w[\w "-]{0,40}(?P<by>[,;\t])(?:[\w"]|(?<=\w)[ -]|(?P=by)){1,300})\r?\n'
    r"(?<![,;]\n)(?P<rows>(?:.*(?P=by)(?! ).*\n?)+)",
)
_ADDRESS = r"(?<!\S)\(?[\w/.@%-]{1,300}\.(?:md|json):\d+\)?"
_REACH, _LONGEST_CODE, _LONGEST_VALUE, _UUID = 80, 200, 4000, 36
# What stands for a secret, or says where it is kept.
_PLACEHOLDER = (
    r"\W{0,3}(?:\[masked.*)?|[01x]|\$(?:\d|[A-Z_]{2,}\d?|\{\w+(?::?[-?])?\}\S*)|%[A-Z_]+%|%[sr]"
    r"|(?:[A-Za-z]{1,12}[_-]){0,3}[*xX•.…_-]{2,}|[\w-]{0,16}(?:\.\.\.|…|\*\*\*)|\w+://.*"
    r"|[$#]?(?:\{\{.*\}\}|\{[A-Za-z_.!]+\})|\$\([a-z]+ .*|<[A-Za-z_ -]+>|\[[A-Z_ ]+\]"
    r"|(?i:true|false|null|none|nil|undefined|\$?(?:pass(?:word|wd)?|pwd?|secret|token)|1password"
    r"|(?:required|nullable|sometimes)\|.*"  # the rules of a form's field
    r"|(?:env|file):.*|[a-z_-]+[_-]here|your[_-].*|!secret|!vault|\d\d\+"
    r"|(?:~|\.\.?|/\w+)/[\w./-]+|[\w/.-]+\.(?:md|txt|json|env|kdbx|ya?ml|pem))|[A-Z]+(?:_[A-Z\d]+)+"
)
_TYPE = r"(?i:str(?:ing)?|bytes|number|int|bool(?:ean)?|any|text|(?:var)?char|buffer|uint8array)"
_VARIABLE = r"(?:[=>:&*]{1,2}|\.\.\.)?[$@]?[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)*"
_ARGUMENTS = r"""(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|[\w .,:=*+/|%$?<>(){}\[\]-])*"""
# A call, a type, a keyword, or a template or a remark in brackets. `Summer(2024)` is none of them.
_CODE = (
    rf"(?!(?!{_TYPE})(?:[A-Z]?[a-z]+\W\d\d|\w+\W\d{{4}}))(?:{_TYPE}|await|new|&?\[u8.*?\]"
    rf"|{_VARIABLE}(?:\({_ARGUMENTS}(?:\)|[{{\[,]$)|\($|\[{_ARGUMENTS}\]|<[\w ,<>\[\]]+>)"
    r"|\$?\{\{ .*\}\}|\$\([a-z]+ .*\)|<%.*%>|[({<\[][A-Za-z][\w.'-]*[:,]? .*[)}>\]]"
    rf"""|\[[\w ]+\]\(.*\)|[{{\[]+ ?"\w+"[:,\]].*)(?={_CLOSE}|[.,][a-z_]{{2}}|\[\d\])"""
)
_IN_CODE = r"(?:\b(?:const|let|var) |self\.|this\.)\w+ ?[:=] ?$|\w\([^)]*$"
# Addresses, dates, amounts, tickets, and the names of products and standards.
_NAME = (
    r"(?i)[\w.+-]+@[\w.-]+\.[a-z]{2,}|[\w/.-]+\.(?:com|org)|(?-i:[A-Z]{2,10}-\d{1,5}(?:-[a-z]+)?)"
    r"|\d{1,4}([./-])\d\d?\1\d{1,4}|[v^~]?\d+(?:[.,:]\d+)+|\d+-[a-z-]+|\d+(?:k|ms?|st|nd|rd|th)"
    r"|(?:oauth|base|sha|aes|rsa|argon|pbkdf|wpa|erc|bep|secp|ed|utf|latin|[herx]s?)"
    r"-?\d{0,5}(?:id|k1|url|-[a-z]+)?|[a-z_]+_id\d?|[a-z_]+(?:\??[./][a-z_]+)+!?"
)
_PROSE_WORDS = (
    "a an the my our your his her their its it this that same see ask check use not no yes n/a for"
    " unknown unchanged changed reset expired rotated required needed stored saved kept written and"
    " printed sent set tbd todo flag option options argument must should will but again password"
    " minimum optional invalid incorrect wrong missing empty hidden redacted in on at as by to from"
    " with under inside is was has every siehe voir ver см im auf bei dans sur en na em в на у"
)
_PROSE = set(_PROSE_WORDS.split())

Span = tuple[int, int]


def mask(text: str, keep_lines: bool = False) -> str:
    """Return the text without its credentials. With `keep_lines`, no line changes its number."""
    data = text.encode("utf-8", "surrogatepass")
    parts, done = [], 0
    for start, end, has_cue in _suspects(data):
        masked = _masked(data[start:end].decode("utf-8", "surrogatepass"), has_cue, keep_lines)
        parts += [data[done:start].decode("utf-8", "surrogatepass"), masked]
        done = end
    return "".join(parts) + data[done:].decode("utf-8", "surrogatepass") if parts else text


def in_answer(question: str, answer: str) -> set[str]:
    """Return the words of an answer that are secret only because the question asks for one."""
    asked = re.split(r"[.!]\s|[\n。]", question.rstrip()[-_LONGEST_CODE:].lower())[-1]
    is_question = asked.endswith(("?", "？")) and not re.search(r"\bwh(?:ich|ere|en|o)\b", asked)
    if not (is_question and re.search(f"{_LABEL}{_OWNER}.$", asked)):
        return set()
    said = mask(answer[:_LONGEST_CODE])
    left = mask(f"{asked}\n{said}").split()
    return {word.strip("\"'`.,") for word in said.split() if word not in left} - {""}


def without(secrets: set[str], text: str) -> str:
    for secret in secrets:
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
    return text


def first_line(data: bytes) -> int:
    """Return the number of the first line of a UTF-8 text that has a credential, or 0."""
    for start, end, has_cue in _suspects(data):
        passage = data[start:end].decode(errors="replace")
        if (masked := _masked(passage, has_cue, True)) != passage:
            is_same = [a == b for a, b in zip(passage.split("\n"), masked.split("\n"))]
            return data.count(b"\n", 0, start) + [*is_same, False].index(False) + 1
    return 0


def lines_having(data: bytes, cues: Iterable[bytes]) -> list[int]:
    """Return where each line that matches a cue starts. A cue that opens with a letter is fast."""
    found = set()
    for cue in cues:
        end = 0
        while end >= 0 and (at := _find(data, cue, end)) >= 0:
            found.add(data.rfind(b"\n", 0, at) + 1)
            end = data.find(b"\n", at)
    return sorted(found)


def line_numbers(data: bytes, starts: list[int]) -> list[int]:
    """Number the lines at some offsets, which are in order."""
    between = (data.count(b"\n", a, b) for a, b in zip([0, *starts], starts))
    return list(accumulate(between, initial=1))[1:]


def beyond_ascii(data: bytes) -> str:
    """Return a UTF-8 text's other characters. Most files have few, but for a log's dashes."""
    return data.translate(None, bytes(range(128))).decode(errors="replace").replace("—", "")


def _suspects(data: bytes) -> Iterator[tuple[int, int, bool]]:
    """Yield where each passage that is worth a closer look starts and ends, and if it has a cue."""
    lower, letters = data.lower(), "" if data.isascii() else beyond_ascii(data)
    others = [c.encode() for c, rare in _FOREIGN_CUES.items() if rare in letters] if letters else []
    cued, end = lines_having(lower, [*_LINE_CUES, *others]), 0
    for start in sorted(cued + lines_having(lower.translate(_RUNS), [_RUN])):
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
    def mask_block(block: re.Match[str]) -> str:
        body = block[0].rstrip()
        return MASK + "\n" * (body.count("\n") * keep_lines) + block[0][len(body) :]

    if "PRIVATE KEY" in text:
        text = re.sub(_PEM, mask_block, text)
    if has_cue:
        text = _labels_masked(text)
    return re.sub(_TOKEN, _mask_token, text)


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
    if not (is_keyed_hex or _is_random(token, _RANDOM_CHARS)) or _link_before(text, end):
        return False
    return not re.search(_CALLED_ID, text[max(start - 99, 0) : start].rpartition("\n")[2])


def _labels_masked(text: str) -> str:
    """Mask what is known by the words around it, such as `the NAS password is …`.

    The less surely a label points at a value, the odder that value has to look.
    """
    lower = text.replace("İ", "I").lower()  # so that every character keeps its position
    spans = [*_in_columns(text, lower)] if "\n" in text[:-1] else []
    for label in re.finditer(_LABEL, lower):
        if not spans or not spans[-1][0] <= label.start() < spans[-1][1]:
            spans += _labelled(text, lower, label)
    for cue, pattern, least in _SYNTAX:
        for found in re.finditer(pattern, lower) if cue in lower else ():
            start, end = found.span(1) if found.lastindex else _value(text, found.end())[0]
            is_secret = _looks(text[start:end]) >= least and lower[start:end] not in _PROSE
            if is_secret and not _code(text, start):
                spans.append((start, end))
    for found in re.finditer(_ADDRESS, text) if spans else ():  # as we print after a note's words
        spans = [(a, b) for a, b in spans if not found.start() <= a < b <= found.end()]
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def _labelled(text: str, lower: str, label: re.Match[str]) -> list[Span]:
    """Find the value that a label points at."""
    kind, before = label.lastgroup or "", _before(lower, label.start())
    if link := _link_before(lower, label.start()):
        is_address = kind == "weak" or (label[0] == "pwd" and "zoom" in link)
        if is_address or not lower.startswith(("=", ":"), label.end()):
            return []
    if kind != "password" and re.search(_NOT_SECRET, before[-16:]):
        return []
    if kind == "pass" and re.search(r"\b(?:user(?:name)?|usuario)(?:: \S+| \S+,) $", before):
        kind = "key"  # beside a user's name it is no ticket
    for pattern, needs in _SIGNS:
        sign = re.compile(pattern).match(lower, label.end())
        if not sign or (_TO in pattern and not re.search(_CHANGE, before + sign[0])):
            continue
        if spans := _after_sign(text, label, sign, needs[_KINDS.index(kind)]):
            return spans
    return _elsewhere(text, lower, label)


def _after_sign(text: str, label: re.Match[str], sign: re.Match[str], least: int) -> list[Span]:
    """Judge the value after a sign, which must look at least so odd."""
    (start, end), is_quoted = _value(text, sign.end())
    kind, value, before = label.lastgroup, text[start:end], _before(text, label.start())
    is_assigned = not sign[1] and sign[0].strip("\\\"' ") in (":", "=", ":=", "=>")
    if not is_quoted and (code := _code(text, start)):
        literals = [*re.compile(r"""(["'])(.*?)\1""").finditer(text, start, start + len(code))]
        is_lookup = re.search(_LABEL, code.lower()) or not re.match(r"\w+\(", code)
        least = JUMBLED if least > NAME else MIXED if is_lookup else WORD
        return [s.span(2) for s in literals if " " not in s[2] and _looks(s[2]) >= least]
    if (not is_quoted or text[start - 1] == "`") and _is_variable(value, _before(text, start)):
        return []
    if "_" in value and f"{before.lower()}{label[0]}".endswith(value):  # a setting's own name
        return []
    if kind in ("password", "key"):
        is_caption = is_quoted and re.fullmatch(r"(?i)[a-z ]+ (?:password|key)[a-z ]*\W?", value)
        if is_caption or (value.isdigit() and label[0] == "passcode"):  # as of a door
            return []
        if least <= ODD and not is_quoted and (run := re.compile(_WORDS).match(text, start)):
            said = value if sign[0] == "=" else run[0]
            if count := _secret_words(said, f"{before.lower()}{label[0]}", least):
                return [(start, max(end, start + count))]
            # Prose, unless it looks random or its spelling is remarked on.
            least = WORD if re.match(r"\W+(?:all lower|no space)", text[end : end + 20]) else MIXED
        elif least == ODD and (is_quoted or (value.isdigit() and len(value) >= 4)):
            least = WORD
    elif kind == "weak":
        is_words = re.fullmatch(r"[^\W_]+(?:[.:/_-][^\W_]+)+", value) and not _is_random(value, 8)
        is_setting = is_assigned and text[label.start() - 1 : label.end()] == "_KEY"
        least = MIXED if is_setting and (not is_words or len(value) == _UUID) else least
    elif kind == "pass" and value.isupper() and re.search(r"\w $", before):  # a boarding pass
        return []
    elif sign[1] or value.isdigit():
        least = max(least, MIXED)
    elif is_quoted and is_assigned:
        least = WORD
    return [(start, end)] if _looks(value) >= least else []


def _secret_words(run: str, label: str, least: int) -> int:
    """Return how many characters of some plain words are the password, and not said about it."""
    said, first = run.lower().split(), run.split()[0]
    groups = re.match(r"[a-z]{4}(?:[ -][a-z]{4}){3}(?![\w-]| [a-z]{4}\b)", run)  # an app password
    if groups and _PROSE.isdisjoint(groups[0].split()) and ("app" in label or "-" in groups[0]):
        return groups.end()
    if said[0] in _PROSE or _looks(first) < WORD:
        return 0
    if label.endswith("phrase") and len(said) > 1 + (least == ODD) and said[1] not in _PROSE:
        return len(run)
    if least != NAME:  # in a sentence, words are rather said of it, and a key is seldom one
        return len(run) if least == WORD and len(said) == 1 and run.islower() else 0
    if _PROSE.isdisjoint(said):
        return len(run)
    return len(first) if said[1] in ("for", "and", "but", "again") else 0


def _elsewhere(text: str, lower: str, label: re.Match[str]) -> list[Span]:
    """A secret may be on the next line, answer a question, or be the odd word in its sentence."""
    below = re.compile(rf"{_OWNER}([:：]\**)?[ \r]*\n[ \t>*-]*(?=\S+[ \r]*$)", re.M)
    alone = below.match(lower, label.end())
    if alone and label.lastgroup != "weak" and (alone[2] or _before(text, label.end())[0] == "#"):
        starts, wanted = [alone.end()], range(ODD, NEVER)
    elif label.lastgroup not in ("password", "key"):
        return []
    elif answer := re.compile(_ANSWER).match(lower, label.end()):
        starts, wanted = [answer.end()], range(MIXED, NEVER)
    else:
        ahead = re.split(r"\. |[。\[\n]", text[label.end() : label.end() + _REACH])[0]
        words = re.finditer(r"[\s\u3000-\u9fff：]\**(?=[!-~]+[A-Z\d!#-&*@^])", ahead)
        starts, wanted = [label.end() + word.end() for word in words], range(JUMBLED, MADE)
        behind = re.search(r"(?<!\S)\S+ (?:is|as) (?:\w+ ){0,3}$", _before(text, label.start()))
        starts += [label.start() - len(behind[0])] if behind else []
    spans = (_value(text, at)[0] for at in starts if not _code(text, at))
    return [(start, end) for start, end in spans if _looks(text[start:end]) in wanted]


def _in_columns(text: str, lower: str) -> Iterator[Span]:
    """Find the cells of the columns of secrets, in a Markdown table or a CSV file."""
    for table in (table for form in _TABLES for table in re.finditer(form, lower)):
        leads = [cell.strip(' *`"\r')[-_REACH:] + ": " for cell in table["head"].split(table["by"])]
        at = table.start("rows")
        for row in text[at : table.end()].split("\n"):
            for cell, lead in zip(row.split(table["by"], len(leads) - 1), leads):
                for label in (x for x in re.finditer(_LABEL, lead) if lead[x.end() :] == ": "):
                    spans = _labelled(lead + cell, lead + lower[at : at + len(cell)], label)
                    yield from ((at + a - len(lead), at + b - len(lead)) for a, b in spans)
                at += len(cell) + 1


def _before(text: str, at: int, reach: int = _REACH) -> str:
    return text[max(at - reach, 0) : at].rpartition("\n")[2]


def _value(text: str, start: int) -> tuple[Span, bool]:
    """Return where the value at a position is, and whether it is in quotes."""
    if quoted := re.compile(rf"{_QUOTED}|{_GROUPS}\b").match(text, start):
        return quoted.span(quoted.lastindex or 0), True
    # Punctuation is the value's own, unless it closes what was opened before the value.
    before, ends = _before(text, start, _LONGEST_CODE), _END
    ends += "|[&#]" if re.search(r"[?&][\w-]+=$", before) else "|[,}]" * before.endswith('":')
    ends += "".join(f"|{quote}(?={_CLOSE})" for quote in "\"'`" if quote in before)
    ends += r'|"[,}\]]+["{]|\\n' * (before.count('"') % 2)
    said = re.split(ends, text[start : start + _LONGEST_VALUE], maxsplit=1)[0]
    said = said[:-1] if re.search(r"[.,;:](?<!\.\.\.)$", said) else said
    for opener, closer in ("**", "**", "||", "()", "{}", "[]", "()"):
        if opener in before and (opener == closer or said.count(closer) > said.count(opener)):
            said = said.removesuffix(closer)
    return (start, start + len(said)), False


def _code(text: str, start: int) -> str:
    """Return the code that starts at a position, if any does."""
    code = re.match(_CODE, text[start : start + _LONGEST_CODE].partition("\n")[0].rstrip())
    return code[0] if code and _is_spelled(re.split("[ \"']", code[0])[0]) else ""


def _is_variable(value: str, before: str) -> bool:
    """A name is a variable's in code, or if it says what it holds, as `args.password` does."""
    name = re.match(rf"({_VARIABLE})(?<!\d\d)[!?:;)}}\]]*(?:,[a-z_]+[:=].*)?$", value[:_REACH])
    if not name or not _is_spelled(name[1]):
        return False
    holds = r"(?:[_.$>]|^[a-z]\w*(?=[A-Z]))(?i:pass(?:word|phrase|wd)?|pwd?|key|token|secret|hash)"
    return bool(re.search(rf"{holds}(?![a-z\d])", name[1]) or re.search(_IN_CODE, before))


def _is_spelled(name: str) -> bool:
    """Words are longer than the pieces that chance makes."""
    return len(re.findall(r"[A-Z]?[a-z]+\d?|[A-Z]+|\d+", name)) <= len(name) / 4 + 1


def _looks(value: str) -> int:
    """Tell how much a value looks like a secret."""
    value = value[:_LONGEST_CODE]
    if re.fullmatch(_PLACEHOLDER, value) and ("://" in value or not _is_random(value, 12)):
        return BLANK
    if re.fullmatch(r"(?:0x)?[\da-fA-F]{32,}|[\da-f-]{36}:\w+", value) or _is_random(value, 20):
        return MADE
    if re.fullmatch(_NAME, value):
        return NAME
    has_case = value not in (value.lower(), value.upper())
    if len(value) < 6 or re.sub("['’/ _-]", "", value.rstrip('!?."')).isalpha():
        is_chance = len(value) >= 8 and (_is_random(value, 8) or not _is_spelled(value))
        return JUMBLED if has_case and is_chance else WORD
    if not (re.search(r"[^\W\d_]", value) and re.search(r"\d|[!#$%^&*]\w", value)):
        return ODD
    is_jumbled = _is_random(value, 8) or re.search("[!#$%^&*@]", value)
    return JUMBLED if has_case and is_jumbled and len(value) >= 8 and "/" not in value else MIXED


def _is_random(token: str, least: int) -> bool:
    """Tell whether a token is a jumble, of which `least` characters are no word or number."""
    parts = re.split(r"[^A-Za-z0-9]+", token)
    if len("-".join(part for part in parts if not re.fullmatch(_PLAIN_PART, part))) < least:
        return False
    # In getUserById2 the pieces are few, and most of them can be spoken.
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", token)
    spoken = "".join(piece for piece in pieces if re.fullmatch(_SPOKEN, piece))
    return len(pieces) > len(token) / 4 and len(spoken) < len(token) / 2


def _link_before(text: str, at: int) -> str:
    """Return the link that runs up to a position. What is random in a link is its address."""
    word = re.split(r"""[\s"'<>`]""", text[max(at - 2000, 0) : at].rpartition(" ")[2])[-1]
    return word if re.search(r"https?://|[a-z]\.[a-z]{2,6}/|\?[\w-]{1,40}=", word) else ""


def _find(data: bytes, cue: bytes, start: int) -> int:
    if len(cue) == 1 or cue.isalnum():
        return data.find(cue, start)
    match = re.compile(cue).search(data, start)
    return match.start() if match else -1
