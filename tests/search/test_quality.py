"""Floors a little under today's figures, and a pair of entries for each weight of the ranking."""

import pytest

import quality
from membridge.core.walls import Caller
from membridge.memory import catalog
from membridge.search import query, rank
from membridge.search.scan import Scan
from support import NOON


def below(figures, **floors):
    return {name: figures[name] for name, least in floors.items() if figures[name] < least}


def test_on_notes(tmp_path):
    figures = quality.on_notes(tmp_path)
    assert not below(figures, first=0.86, seen=0.89, trusted=0.4, honest=0.7)


def test_on_a_life(tmp_path):
    figures = quality.on_life(tmp_path / "life")
    assert not below(figures, answered=0.96, trusted=0.9, honest=0.75, current=0.8)
    assert not below(figures, recalled=0.6, quiet=0.84, hinted=0.88, unprompted=0.82)
    assert not below(figures, agenda=0.9, agenda_right=0.95)


def lead(box, words, project=""):
    """Return the score of the entry that says aaaa, over that of the one that says bbbb."""
    ws = quality.workspace(box.root, NOON)
    scan = Scan(ws, Caller(project), catalog.sources(ws), query.parse(words, ws.now.date())).run()
    hits = next(rank.batches(scan))
    a, b = (next((h.score for h in hits if tag in h.entry.text), 0.01) for tag in ("aaaa", "bbbb"))
    return a / b


GAP = ["Cy: hm", "Di: so", "Cy: ah"]
# What is favoured, the query, and two conversations that differ in just that.
CHATS = {
    "the speaker": ("Ana kayak", ["Ana: Bob kayak aaaa"], ["Bob: Ana kayak bbbb"]),
    "a person who takes part": (
        "Ana kayak paddle",
        ["Ana: hm", "Bob: kayak aaaa", "Bob: kayak paddle"],
        ["Cy: hm", "Bob: kayak bbbb", "Bob: kayak paddle"],
    ),
    "a word in its question": (
        "kayak paddle",
        ["Bob: paddle?", "Ana: kayak aaaa"],
        ["Bob: paddle.", "Ana: kayak bbbb"],
    ),
    "the best turn nearby": (
        "kayak paddle",
        ["Ana: kayak aaaa", *GAP, "Bob: kayak paddle"],
        ["Ana: kayak bbbb", *GAP, "Bob: kayak", *GAP, "Bob: paddle"],
    ),
}


@pytest.mark.parametrize("favoured", CHATS)
def test_in_chat(box, favoured):
    words, better, worse = CHATS[favoured]
    box.turns(*better, day="2026-05-01")
    box.turns(*worse, day="2026-05-02")
    assert lead(box, words) > 1.03


def test_a_reply_takes_the_words_of_its_question(box):
    box.turns("Bob: the paddle?", "Ana: aaaa", day="2026-05-01")
    box.turns("Ana: the paddle?", "Ana: bbbb", day="2026-05-02")
    assert lead(box, "kayak paddle") > 1.4


NOTES = {
    "a heading": ("kayak", "## Kayak\n- aaaa\n", "## Boats\n- kayak bbbb\n"),
    "a sibling": (
        "kayak paddle",
        "## One\n- kayak aaaa\n- paddle\n",
        "## One\n- kayak bbbb\n## Two\n- paddle\n",
    ),
    "brevity": ("kayak", "- kayak aaaa\n", f"- kayak bbbb {'and so on ' * 40}\n"),
    "the word itself": ("post", "- post aaaa\n", "- postgres bbbb\n"),
    "the spelling": ("bán", "- bán aaaa\n", "- bàn bbbb\n"),
    "a word that is no frame": ("kayak type", "- kayak aaaa\n", "- type bbbb\n"),
    "a word that is not everyday": ("kayak thing", "- kayak aaaa\n", "- thing bbbb\n"),
    "the day": ("kayak on 1 May", "- kayak aaaa\n", "- kayak bbbb\n"),
}


@pytest.mark.parametrize("favoured", NOTES)
def test_in_notes(box, favoured):
    words, better, worse = NOTES[favoured]
    box.write("memory/2026-05-01.md", better)
    box.write("memory/2026-05-02.md", worse)
    assert lead(box, words) > 1.1


def test_the_day_counts_for_about_as_much_as_a_word(box):
    box.notes("kayak aaaa", day="2026-05-01")
    box.notes("kayak bbbb", day="2026-05-02")
    assert lead(box, "kayak on 1 May") > 1.8


def test_a_note_outweighs_the_same_words_in_a_turn(box):
    box.notes("kayak aaaa")
    box.turns("kayak bbbb")
    assert lead(box, "kayak") > 0.85 and box.texts("kayak") == ["kayak aaaa", "kayak bbbb"]


def test_a_reply_without_the_words_stays_below_its_question(box):
    box.turns("Bob: so you lost your kayak bbbb?", "Ana: aaaa, in Oslo yesterday")
    assert 0.5 < lead(box, "when was the kayak lost") < 1


def test_of_short_notes_the_newer_is_first_and_not_the_tersest(box):
    box.notes("kayak bbbb", day="2026-05-01")
    box.notes(f"kayak aaaa {'and so on ' * 15}", day="2026-05-02")
    assert "aaaa" in box.texts("kayak")[0]


def test_the_current_project_is_favoured(box):
    box.notes("kayak aaaa\n  <!-- project:a -->", "kayak bbbb\n  <!-- project:b -->")
    assert lead(box, "kayak") == 1 < lead(box, "kayak", project="a")
