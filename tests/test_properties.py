"""What must hold for any input. These run in this process, for speed."""

import contextlib
import json
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from membridge.core import masking
from membridge.core.errors import UsageError
from membridge.core.text import tidy
from membridge.core.walls import Caller
from membridge.core.workspace import Workspace
from membridge.features import tasks
from membridge.features.notes import Note
from membridge.formats import edit_json, markdown
from membridge.hosts.openclaw import config, turns
from membridge.hosts.turns import Cursor
from membridge.language import dates
from membridge.memory import daily, fresh
from membridge.search import find
from membridge.search.query import parse
from membridge.search.rank import Scope
from support import Box

TRICKY = (
    "\n|\n\n|\r\n|  |\t|- |* |# |## 09:00 — x\n> |```|---|<!--|<\\!--|-->|"
    "<!-- kind:start -->|- **09:00** — "
    "|\u2028|\f|\0|\"|'|{|}|[|]|:|,|//|/*|\\|password=|token: |sk-|"
    "://|@|last |may |3 days ago|9999|-12-|é|京"
).split("|")
texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), max_size=14).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers(2, 10**15) | texts,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4)
    ),
    max_leaves=12,
)


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        box = Box(folder)
        yield box, Workspace(str(box.root))


@given(st.lists(texts.map(tidy).filter(bool), min_size=1, max_size=3))
@settings(max_examples=200)
def test_any_logged_text_comes_back_whole_as_one_entry(logged):
    with scratch() as (_, ws):
        lines = [daily.log(ws, text).line for text in logged]
        entries = markdown.read(ws, daily.source(ws, ws.today))
        assert [(e.line, e.text, e.marks) for e in entries] == [
            (n, t, ()) for n, t in zip(lines, logged)
        ]


@given(st.lists(st.tuples(st.integers(-6, 9), st.integers(0, 4)), max_size=8))
@settings(max_examples=60)
def test_any_order_of_days_loses_no_note(steps):
    with scratch() as (box, ws):
        day = date(2026, 5, 20)
        for n, (jump, slot) in enumerate(steps):
            day += timedelta(jump)
            ws.today = day.isoformat()
            fresh.rotate(ws)
            page = Path(fresh.path(ws, slot))
            assert fresh.heading_day(page.read_text()) == (day - timedelta(slot)).isoformat()
            page.write_text(page.read_text() + f"- note{n}x\n")
            assert not fresh.rotate(ws)
        assert all(len(box.holding(f"note{n}x")) == 1 for n in range(len(steps)))


LINES = [
    "",
    "<!-- mine -->",
    "---",
    "| a | b |",
    "* other item",
    "  indented",
    "A paragraph",
    "## Notes",
    "### Sub",
]


@given(
    st.lists(st.sampled_from([*LINES, "## In Progress", "## PENDING"])),
    st.sampled_from(["\n", "\r\n"]),
)
def test_an_edit_of_a_hand_kept_file_changes_only_its_own_lines(lines, newline):
    lines = ["# Mine", "## In progress", "## Pending", *lines]
    with scratch() as (box, ws):
        box.write("CONTEXT.md", newline.join([*lines, ""]))
        for action in ("add", "wait"):
            tasks.move(ws, Caller(), action, Note("zebra", (), []), "", False)
            after = box.read("CONTEXT.md").split(newline)
            after.remove("- zebra")
            assert after == [*lines, ""]


@given(values, values, st.sampled_from([None, 1, "\t"]))
def test_a_json_edit_gives_the_new_value_and_keeps_the_rest(kept, new, indent):
    with scratch() as (box, _):
        before = json.dumps({"kept": kept, "edited": kept, "list": [kept]}, indent=indent)
        path = str(box.write("a.json", before))
        edit_json.update(path, None, lambda value: value.update(edited=new, list=[kept, new]))
        assert json.loads(box.read("a.json")) == {"kept": kept, "edited": new, "list": [kept, new]}
        assert box.read("a.json").startswith(before[: before.index('"edited"')])


GAPS = st.sampled_from(["", " ", "\n  ", " // a, b\n", " /* , */ ", "// c\r\n\t"])


@given(st.lists(st.tuples(GAPS, GAPS, GAPS, st.booleans()), max_size=4), st.booleans(), values)
@settings(max_examples=300)
def test_a_json5_edit_keeps_every_comment(members, has_last_comma, new):
    written = [f"{a}k{n}: ['v']{b},{c}" for n, (a, b, c, _) in enumerate(members)]
    if members and not has_last_comma:
        written[-1] = f"{members[-1][0]}k{len(members) - 1}: ['v']{members[-1][1]}"
    before = "/* top */ {" + "".join(written) + "}"
    kept = {f"k{n}": ["v"] for n, member in enumerate(members) if member[3]}
    for value in (kept, kept | {"new": new}):
        after = edit_json.patched(before, value)
        assert edit_json.loads(after) == value
        for comment in ("// a, b", "/* , */", "// c", "/* top */"):
            assert after.count(comment) == before.count(comment)
        assert after.count("['v']") == len(kept)


@given(texts, texts)
@example("a", "\u0301")
@settings(max_examples=300)
def test_any_query_on_any_file_gives_hits_inside_that_file(content, query):
    with scratch() as (box, ws):
        for path in ("memory/2026-05-01.md", "memory/fresh/today.md", "memory/decisions/a.md"):
            box.write(path, content)
        hits = find.search(ws, Caller(), parse(tidy(query), date(2026, 5, 20)), Scope(5)).hits
        lines = content.count("\n") + content.count("\r") + 1
        assert all(1 <= hit.entry.line <= hit.entry.end_line <= lines for hit in hits)


@given(texts)
@settings(max_examples=500)
def test_parsers_answer_or_refuse_in_their_own_way(text):
    with contextlib.suppress(ValueError):
        edit_json.loads(text)
    masked = masking.mask(text, keep_lines=True)
    assert masked.count("\n") == text.count("\n")


TIMES = "last|next|may|3|31|week|friday|ago|days|at|9:15|3pm|2026-02-28|9999|yesterday".split("|")


@given(texts | st.lists(st.sampled_from(TIMES), max_size=3).map(" ".join))
@example("yesterday")
@settings(max_examples=500)
def test_a_time_is_refused_or_has_a_zone_and_starts_before_it_ends(text):
    now = datetime(2026, 5, 20, 12).astimezone()
    with contextlib.suppress(UsageError):
        start, end = dates.moment(text, now), dates.moment(text, now, end=True)
        assert start.tzinfo and start <= end
        assert start == end or (start.time(), end.time()) == (time.min, time.max)


@given(values)
def test_json5_reads_all_of_json(value):
    assert edit_json.loads("// so that the quick path fails\n" + json.dumps(value)) == value


@given(
    st.dictionaries(
        st.sampled_from(["content", "provenance", "__openclaw", "timestamp", "stopReason"]), values
    ),
    st.sampled_from(["user", "assistant"]),
)
def test_any_stored_message_is_a_turn_or_nothing(fields, role):
    event = {
        "type": "message",
        "timestamp": "2026-05-20T12:00:00Z",
        "message": {"role": role} | fields,
    }
    turn = turns.turn(event, "agent:main:main", Cursor(), config.Config("", "", {}))
    assert turn is None or turn.text == tidy(turn.text) != ""
