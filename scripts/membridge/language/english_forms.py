"""The forms of English words: suffixes and irregular verbs. Nothing here knows any topic."""

from __future__ import annotations

from functools import cache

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
# Longest first. The number is how much of the word must be left.
_DERIVED = (
    ("ization", 4),
    ("isation", 4),
    ("ational", 4),
    ("fulness", 4),
    ("ically", 4),
    ("ation", 4),
    ("fully", 4),
    ("ment", 4),
    ("ness", 4),
    ("ship", 5),
    ("ance", 5),
    ("ence", 5),
    ("ical", 4),
    ("ally", 5),
    ("ful", 4),
    ("ion", 5),
    ("ity", 5),
    ("ive", 5),
    ("ize", 4),
    ("ise", 5),
    ("ate", 4),
    ("al", 5),
    ("ly", 5),
    ("ic", 5),
)
_VOWELS = frozenset("aeiouy")


def base(word: str) -> str:
    """Return a lower-case word as a dictionary lists it, or nearly so."""
    return _FORMS[word][0] if word in _FORMS else _uninflected(word)


@cache
def stem(word: str) -> str:
    """Return what the forms of a lower-case word have in common."""
    word = base(word)
    for suffix, rest in _DERIVED if len(word) > 5 else ():
        # "Industrial" is of industry, but "partial" is not of a party, nor "special" of a species.
        if word.endswith(suffix) and len(word) - len(suffix) >= rest + word.endswith(
            ("ial", "ially")
        ):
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
    root = stem(word)
    if root.endswith("i"):
        starts = [root[:-1]] if len(root) > 4 else [root, root[:-1] + "y"]
    elif root.endswith("e") and len(root) > 2:
        starts = [root[:-1]] if len(root) > 3 else [root, root[:-1] + "ing"]
    else:
        starts = [root]
    forms = _FORMS.get(word) or _FORMS.get(_uninflected(word), [word])
    return starts + [form for form in forms if not form.startswith(tuple(starts))]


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
