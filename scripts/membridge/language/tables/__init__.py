"""What we know of a language. Each table is a module here, listed in `words.py`."""

from __future__ import annotations

from ...core import NamedTuple


class Language(NamedTuple):
    """Words are folded (`folding.fold`) and separated by spaces. `_` joins those of a phrase.

    The date fields that count through something have one group for each value, and commas
    between a group's spellings.
    """

    stop: str = ""  # question and function words
    frame: str = ""  # words that frame a question, and seldom appear in its answer
    everyday: str = ""  # words so common in messages that they point to no note
    steering: str = ""  # words of a message that only tells the agent to get on: "commit and push"
    lasting: str = ""  # phrases that state a rule, a correction or a decision: "from now on"
    orders: str = ""  # words that open a standing order: "never push to main"
    tastes: str = ""  # after "I", words that state a preference: "I prefer"
    enjoys: str = ""  # and words that do so with a negation: "I don't eat"
    requests: str = ""  # phrases with which a person asks for something, with no question mark
    disclaimers: str = ""  # phrases with which an agent says that it has no answer yet
    own: str = ""  # I, my, we
    questions: str = ""  # words that open a question
    agenda: str = ""  # beside a day, words that ask what is on
    doings: str = ""  # and words that add nothing to such a question: what did I "work" on
    upcoming: str = ""  # phrases that ask what is on, with no day
    changes: str = ""  # words with which a note says that something is no longer so
    names: str = ""  # function words that are also names
    negations: str = ""
    polar: str = ""  # function words on which a statement turns: on, off
    light: str = ""  # words that one may swap or drop and still say the same
    endings: str = ""
    fleeting: str = ""  # the ends of stems that lose a vowel in some forms
    prefixes: str = ""
    letters: str = ""  # unfolded letters that give the language away
    capital_nouns: bool = False
    compounds: bool = False

    months: str = ""
    weekdays: str = ""  # from Monday
    near_days: str = ""  # from the day before yesterday to the day after tomorrow
    steps: str = ""  # last, this, next
    units: str = ""  # day, week, weekend, month, year, fortnight
    counts: str = ""  # from one
    ago: str = ""
    hence: str = ""  # "in" two weeks
    end: str = ""  # the "end" of the month
    edges: str = ""  # "late" March
    every: str = ""
    habits: str = ""  # words after which a lone weekday is any such day
    ordinals: str = ""  # the "first" Monday of June
    through: str = ""  # 22 "to" 26 May
    news: str = ""  # headings over what was read about the world
    dismissals: str = ""  # a note with one of these says that nothing is to be done
    deadlines: str = ""  # "by" 15 May
    moves: str = ""  # words after which that is an old day and a new one
    lookalikes: str = ""  # names that start like a date
    prepositions: str = ""  # without one before it, "may" or "2000" is just a word
    links: str = ""  # what stands between the parts of a date
    past: str = ""  # words that put a date near them in the past
    future: str = ""
    repeats: str = ""  # words before a day that comes round: "every" Thursday
    routines: str = ""  # words that say so by themselves: "weekly"
    yearly: str = ""  # words that make a date come round each year
    until: str = ""  # words before the last day on which something holds
    uses: str = ""  # verbs of a note that states a choice: we "use" npm
