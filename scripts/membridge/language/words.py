"""Which language a text is in, which of its words carry meaning, and what a message does."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache

from . import folding
from .tables import Language, english

# Each group is one word. Forms that are also common words of their own (rose, ground) are left out.
_IRREGULAR = """
    arise,arose,arisen awake,awoke,awoken beat,beaten become,became begin,began,begun bend,bent
    bite,bitten bleed,bled blow,blew,blown break,broke,broken breed,bred bring,brought build,built
    burn,burnt buy,bought catch,caught choose,chose,chosen come,came creep,crept deal,dealt dig,dug
    die,died,dying draw,drew,drawn dream,dreamt drink,drank,drunk drive,drove,driven eat,ate,eaten
    fall,fell,fallen feed,fed feel,felt fight,fought find,found flee,fled fly,flew,flown
    forbid,forbade,forbidden forget,forgot,forgotten forgive,forgave,forgiven freeze,froze,frozen
    get,got,gotten give,gave,given go,goes,going,went,gone grow,grew,grown hang,hung hear,heard
    hide,hid,hidden hold,held keep,kept kneel,knelt know,knew,known lay,laid lead,led leap,leapt
    learn,learnt leave,left lend,lent lie,lied,lying light,lit lose,lost make,made mean,meant
    meet,met mistake,mistook,mistaken overcome,overcame pay,paid rebuild,rebuilt
    rewrite,rewrote,rewritten ride,rode,ridden ring,rang,rung rise,risen run,ran say,said
    see,saw,seen seek,sought sell,sold send,sent sew,sewn shake,shook,shaken shine,shone shoot,shot
    show,shown shrink,shrank,shrunk sing,sang,sung sink,sank,sunk sit,sat sleep,slept slide,slid
    sow,sown speak,spoke,spoken speed,sped spell,spelt spend,spent spill,spilt spin,spun
    stand,stood steal,stole,stolen stick,stuck sting,stung strike,struck swear,swore,sworn
    sweep,swept swim,swam,swum swing,swung take,took,taken teach,taught tear,tore,torn tell,told
    think,thought throw,threw,thrown tie,tied,tying understand,understood
    undergo,underwent,undergone wake,woke,woken wear,wore,worn weave,wove,woven weep,wept win,won
    withdraw,withdrew,withdrawn write,wrote,written
    child,children man,men woman,women person,people foot,feet tooth,teeth goose,geese mouse,mice
    knife,knives wife,wives half,halves shelf,shelves wolf,wolves calf,calves loaf,loaves
    thief,thieves index,indices matrix,matrices analysis,analyses crisis,crises criterion,criteria
"""
_FORMS = {
    form: forms for group in _IRREGULAR.split() for forms in [group.split(",")] for form in forms
}
# Longest first. Four letters of the word must be left, or five before a `_WEAK` one.
_DERIVED = """
    ization isation ational fulness ically ation fully ment ness ship ance ence ical ally ful ion
    ity ive ize ise ate al ly ic
"""
_SUFFIXES = tuple(_DERIVED.split())
_WEAK = ("ship", "ance", "ence", "ally", "ion", "ity", "ive", "ise", "al", "ly", "ic")
_VOWELS = frozenset("aeiouy")

ENGLISH = english.ENGLISH
_LATIN = ("GERMAN", "SPANISH", "FRENCH", "PORTUGUESE", "TURKISH")
# The tables for each range of letters. They are imported when a text has such letters.
_SCRIPTS = (
    ("a", "z", ("english.ENGLISH", *(f"latin.{name}" for name in _LATIN))),
    ("а", "я", ("russian.RUSSIAN",)),
    ("ء", "ي", ("arabic.ARABIC",)),
    ("ぁ", "ヿ", ("han.JAPANESE",)),
    ("㐀", "鿿", ("han.CHINESE", "han.JAPANESE")),
)
# With this many of its function words, a plain ASCII text is English.
_SURELY_ENGLISH = 3

# A command of the host, such as `/review-pr 12`. A path has a second slash.
_COMMAND = r"/[\w:.-]+(?:\s+|$)"
# A message this long says something, whatever its words.
_STEERING_CHARS = 80
# How many words may stand between "I" and "prefer", as in "I have a strong preference".
_REACH = 5


def base(word: str) -> str:
    """Return a lower-case word as a dictionary lists it, or nearly so."""
    return _FORMS[word][0] if word in _FORMS else _uninflected(word)


@cache
def english_stem(word: str) -> str:
    """Return what the forms of a lower-case word have in common."""
    word = base(word)
    for suffix in filter(word.endswith, _SUFFIXES) if word.endswith(_SUFFIXES) else ():
        # "Industrial" is of industry, but "partial" is not of a party, nor "special" of a species.
        if len(word) - len(suffix) >= 4 + (suffix in _WEAK) + word.endswith(("ial", "ially")):
            word = word[: -len(suffix)]
            break
    if len(word) > 2 and word[-1] == "y" and word[-2] not in _VOWELS:
        return word[:-1] + "i"
    return word[:-1] if len(word) > 3 and word[-1] == "e" and not _is_short(word[:-1]) else word


def is_past(word: str) -> bool:
    forms = _FORMS.get(word, [word])
    is_irregular = word != forms[0] and not word.endswith(("s", "ing"))
    return is_irregular or (len(word) > 4 and word.endswith("ed") and word[-3] != "e")


def beginnings(word: str) -> list[str]:
    """Return the fewest strings with which every form of a word begins."""
    root = english_stem(word)
    if root.endswith("i"):
        starts = [root[:-1]] if len(root) > 4 else [root, root[:-1] + "y"]
    elif root.endswith("e") and len(root) > 2:
        starts = [root[:-1]] if len(root) > 3 else [root, root[:-1] + "ing"]
    else:
        starts = [root]
    forms = _FORMS.get(word) or _FORMS.get(_uninflected(word), [word])
    return starts + [form for form in forms if not form.startswith(tuple(starts))]


@cache
def listed(words: str) -> frozenset[str]:
    """Return the words of a table's field."""
    return frozenset(words.split())


def possible(text: str) -> list[Language]:
    """Return every language that is written in a folded text's letters."""
    letters = set(text)
    names = (n for low, high, ns in _SCRIPTS if any(low <= c <= high for c in letters) for n in ns)
    return list(map(_table, dict.fromkeys(names)))


def detect(text: str, with_ties: bool = False) -> list[Language]:
    """Return the languages that a text shows signs of, by its function words and its letters.

    Bare keywords show none. Text in two scripts has a language for each. Everyday words break a
    tie, and English wins the rest.
    """
    folded = folding.fold(text[:2000])
    words = set(folding.runs(folded))
    english = len(words & listed(ENGLISH.stop))
    is_plain = text.isascii() or (folded.isascii() and text.lower().replace("’", "'") == folded)
    if is_plain and english >= max(_SURELY_ENGLISH, sum(len(w) < 5 for w in words) / 2):
        return [ENGLISH]
    signs = {
        each: len(words & listed(each.stop)) + any(c in text for c in each.letters)
        for each in possible(folded)
    }
    latin = [each for each in signs if each.stop.isascii()]
    most = max((signs[each] for each in latin), default=0)
    likeliest = [each for each in latin if most and signs[each] == most]
    if likeliest[1:] and not with_ties:
        usual = {each: len(words & listed(each.everyday)) for each in likeliest}
        likeliest = [each for each in likeliest if usual[each] == max(usual.values())]
        likeliest = [ENGLISH] if ENGLISH in likeliest else likeliest
    return likeliest + [each for each in signs if each not in latin]


def likely(text: str, with_ties: bool = False) -> list[Language]:
    """Return the languages that a text shows signs of, or else all that its letters allow."""
    return detect(text, with_ties) or possible(folding.fold(text))


def field(languages: list[Language], name: str) -> frozenset[str]:
    """Return a field's words in some languages, or in English if none has Latin letters."""
    spoken = languages if any(each.stop.isascii() for each in languages) else [ENGLISH, *languages]
    sets = [listed(getattr(each, name)) for each in spoken]
    return sets[0].union(*sets[1:]) if sets[1:] else sets[0]


def of_word(word: str, languages: list[Language]) -> Language:
    """Choose the language whose endings apply to a folded word."""
    if word.isascii():
        return next((each for each in languages if each.stop.isascii()), ENGLISH)
    return next(iter(possible(word[0])), Language())


def stem(word: str, language: Language) -> str:
    """Return what the forms of a folded word have in common."""
    if language is ENGLISH:
        return english_stem(word)
    if not language.endings:  # with no table, the last letters are left open
        return word[: max(len(word) - 2, min(len(word), 3 + (len(word) > 4)))]
    prefix = next((p for p in language.prefixes.split() if word.startswith(p)), "")
    word = word[len(prefix) :] if len(word) - len(prefix) > 2 else word
    endings = listed(language.endings)
    word = next((word[:n] for n in range(3, len(word)) if word[n:] in endings), word)
    fleeting = (each for each in language.fleeting.split() if len(word) > 5 and word.endswith(each))
    return word.removesuffix(next(fleeting, ""))


def is_everyday(word: str, language: Language) -> bool:
    """A form in -ing may be a thing of its own, such as running or reading."""
    is_inflected = language is ENGLISH and not word.endswith("ing")
    forms = (word, base(word)) if is_inflected else (word,)
    return not listed(language.everyday).isdisjoint(forms)


def has_any(text: str, cues: Iterable[str]) -> bool:
    """Tell whether a text has one of a table's words or phrases."""
    said = "_".join(["", *folding.runs(folding.fold(text)), ""])
    return any((cue if cue > "\u3000" else f"_{cue}_") in said for cue in cues)


def pieces(run: str) -> list[str]:
    """Split a run of Chinese or Japanese at its question words and particles."""
    languages = possible(run)
    stop = sorted((w for each in languages for w in each.stop.split()), key=len, reverse=True)
    # A kana particle is known by standing between other characters.
    particles = "".join(each.endings for each in languages).replace(" ", "")
    stop += [f"(?<![ぁ-ん])[{particles}](?![ぁ-ん])"] * bool(particles)
    for cuts in (stop[:-1], stop[-1:]) if stop else ():
        run = re.sub("|".join(cuts), " ", run)
    return run.split()


def stems(text: str) -> list[str]:
    """Return the stems of the words that carry meaning, in order."""
    languages = detect(text)
    stop = field(languages, "stop")
    return [
        word if folding.is_unspaced(word[0]) else stem(word, of_word(word, languages))
        for word in folding.words(text)
        if word not in stop
    ]


def overlap(a: Collection[str], b: Collection[str]) -> float:
    """Return the part of the shorter of two lists of stems that the other has too."""
    first, second = frozenset(a), frozenset(b)  # which copies no frozen set
    return len(first & second) / (min(len(first), len(second)) or 1)


def without_command(text: str) -> str:
    command = re.match(_COMMAND, text) if text.startswith("/") else None
    return text[command.end() :] if command else text


def telling(text: str) -> list[str]:
    """Return a text's words, without those that any message may have."""
    folded = folding.fold(text)
    languages = likely(text)
    common = field(languages, "stop") | field(languages, "everyday") | field(languages, "steering")
    if not folded.isascii():
        for word in sorted(common, key=len, reverse=True):
            if folding.is_unspaced(word[0]):
                folded = folded.replace(word, " ")
    return [
        word
        for word in folding.runs(folded)
        if word not in common and not (word.isdigit() and len(word) < 3)
        if not is_everyday(word, of_word(word, languages))
    ]


def only_steers(text: str) -> bool:
    """Tell "yes, commit and push", "thanks" or `/review-pr 12` from a message about something."""
    said = without_command(text.strip())
    if said != text.strip() and len(said.split()) < 3:
        return True
    return len(said) < _STEERING_CHARS and not telling(said)


def is_lasting(sentence: str) -> bool:
    """Tell whether a sentence states a rule, a preference, a correction or a decision."""
    if sentence.rstrip().endswith(("?", "？")):
        return False
    languages = likely(sentence, with_ties=True)
    if has_any(sentence, field(languages, "lasting")):
        return True
    for clause in re.split(r"[,;:，、] ?| [-–—]+ ", sentence):
        said = folding.runs(folding.fold(clause))
        if _is_order(said, languages) or _is_taste(said, languages):
            return True
    return False


def _is_order(said: list[str], languages: list[Language]) -> bool:
    """Tell a standing order. "Never push to main" is one, and "never mind" is not."""
    orders, stop = field(languages, "orders"), field(languages, "stop")
    for i, word in enumerate(said[:3]):
        if ("_".join(said[i:]) + "_").startswith(tuple(order + "_" for order in orders)):
            return len(said) - i > 2
        if word not in stop:
            break
    return False


def _is_taste(said: list[str], languages: list[Language]) -> bool:
    """Tell a taste. "I avoid dairy" and "I do not eat meat" are, "I do not like that" is not."""
    own, negations = field(languages, "own"), field(languages, "negations")
    tastes, enjoys = field(languages, "tastes"), field(languages, "enjoys")
    for i in (i for i, word in enumerate(said) if word in own):
        following = said[i + 1 : i + 1 + _REACH]
        is_stated = not tastes.isdisjoint(following)
        is_denied = not (enjoys.isdisjoint(following) or negations.isdisjoint(following))
        if (is_stated or is_denied) and len(telling(" ".join(said[i:]))) > is_stated:
            return True
    return False


def _uninflected(word: str) -> str:
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us", "is", "news")):
        word = word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1]
        word = word[:-1] if word.endswith(("xe", "sse")) else word
    if word.endswith("eed"):
        return word[:-1] if _VOWELS & set(word[:-3]) else word
    for suffix in ("ing", "ed"):
        rest = word.removesuffix(suffix)
        if rest != word and len(rest) > 1 and _VOWELS & set(rest):
            if len(rest) > 3 and rest[-1] == rest[-2] and rest[-1] not in "lsfze":
                return rest[:-1]
            if rest.endswith("ell") and len(rest) > 6:  # travelled, cancelled
                return rest[:-1]
            derived = len(rest) > 5 and rest.endswith(("at", "iz", "is", "iv", "nc"))
            return rest + "e" if derived or _is_short(rest) or len(rest) == 2 else rest
    return word


def _is_short(rest: str) -> bool:
    """One syllable ending in one consonant: there a silent e tells `hope` from `hop`."""
    vowels = [i for i, letter in enumerate(rest) if letter in _VOWELS]
    return vowels == [len(rest) - 2] and len(rest) > 2 and rest[-1] not in "wxy"


@cache
def _table(name: str) -> Language:
    module, _, constant = name.partition(".")
    tables = __import__(f"tables.{module}", globals(), level=1, fromlist=[constant])
    table: Language = getattr(tables, constant)
    return table
