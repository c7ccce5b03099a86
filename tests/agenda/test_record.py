"""The disposable record of each file's dated lines."""

import json
import os

import pytest

from membridge.agenda import due
from membridge.commands import main
from membridge.core import files
from membridge.core.walls import Caller
from membridge.core.workspace import Workspace
from membridge.features import briefing
from support import NOON, epoch

RECORD = "memory/.bridge/agenda.json"
OLD = "memory/2024-03-01.md"


@pytest.fixture
def filled(box):
    box.notes("Ana's birthday is 22 May", "Gate code is red", day="2024-03-01")
    box.notes("Nothing much", day="2024-03-02")
    box.run("remember", "zebras", "Safari on 23 May")
    assert "Fri 2026-05-22: Ana's birthday" in box.out("init-auto")
    return box


def compose(box, monkeypatch, project=""):
    """Return a briefing, and the files that were read for it."""
    read, real = set(), files.read_bytes
    monkeypatch.setattr(os, "environ", box.env)
    monkeypatch.setattr("time.time", lambda: epoch(NOON))
    monkeypatch.setattr(files, "read_bytes", lambda path: read.add(path) or real(path))
    return briefing.compose(Workspace(str(box.root)), Caller(project)), read


def test_an_unchanged_log_with_nothing_due_is_not_read_again(filled, monkeypatch):
    filled.notes("Weeded", day="2026-05-19")
    text, read = compose(filled, monkeypatch)
    assert "birthday" in text and str(filled.root / OLD) in read
    assert str(filled.root / "memory/2024-03-02.md") not in read


def test_a_project_does_not_read_again_what_is_not_its_own(box, monkeypatch):
    def said(path, text, marks):
        return str(box.write(path, f"# Day\n\n- **09:00** — {text}\n  <!-- {marks} -->\n"))

    own = said("memory/2026-05-01.shop.md", "Moved the till", "project:shop kind:id@abcd")
    turn = "turn:a@1777626000000 kind:in@abc123 project:"
    said("memory-transcripts/2026-05-01.shop.md", "User: count the float", turn + "shop")
    others = {
        said("memory/2026-05-02.md", "Weeded the beds", "also:garden"),
        said("memory/2026-05-03.farm.md", "Sold a goat", "project:farm"),
        said("memory-transcripts/2026-05-03.farm.md", "User: feed the hens", turn + "farm"),
    }
    box.run("init")
    assert others <= compose(box, monkeypatch, "shop")[1]
    text, read = compose(box, monkeypatch, "shop")
    assert "Moved the till" in text and "count the float" in text
    assert own in read and not others & read


def test_a_search_of_a_past_period_reads_once_each_log_that_has_no_hit(box, monkeypatch):
    for box.now, *words in (
        ("2026-03-01 09:00", "Dentist", "--due", "2026-04-02"),
        ("2026-03-02 09:00", "Vet", "--due", "2026-04-02"),
        ("2026-03-03 09:00", "Dentist was dear"),
    ):
        box.run("auto_log", *words)
    read, real = [], files.read_bytes
    monkeypatch.setattr("time.time", lambda: epoch(NOON))
    monkeypatch.setattr(files, "read_bytes", lambda path: read.append(path) or real(path))
    ws, options = Workspace(str(box.root)), {"on": ["2026-04-02"], "json": [""]}
    text = main.execute("memory_search", ws, Caller(), ["dentist"], options)[0]
    assert [hit["text"] for hit in json.loads(text)["hits"]] == ["Dentist"]
    assert [read.count(ws.path(f"memory/2026-03-0{n}.md")) for n in (2, 3)] == [1, 1]


def test_it_holds_no_words(filled):
    record = filled.read(RECORD).lower()
    assert "2024-05-22" in record
    assert not any(word in record for word in ("ana", "birthday", "zebra", "safari"))


def test_an_edit_counts_even_with_the_same_size_and_time(filled):
    before = (filled.root / OLD).stat()
    file = filled.write(OLD, filled.read(OLD).replace("22 May", "24 May"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Sun 2026-05-24: Ana's birthday" in filled.out("init-auto")


def test_a_recorded_logs_correction_still_holds(filled):
    filled.run("auto_log", "Ana has no party", "--replaces", f"{OLD}:3")
    filled.now = "2026-05-21 08:00"
    for _ in range(2):
        text = filled.out("init-auto")
        assert "Safari" in text and "birthday" not in text


def test_a_damaged_record_is_made_again_and_search_needs_none(filled):
    record = json.loads(filled.read(RECORD))
    for row in record["files"].values():
        row["summary"] = {"notes": 7}
    filled.write(RECORD, record)
    assert filled.texts("--on", "2026-05-22") == ["Ana's birthday is 22 May"]
    assert "Ana's birthday" in filled.out("init-auto")


def test_a_record_that_cannot_be_saved_is_done_without(filled):
    (filled.root / RECORD).unlink()
    (filled.root / RECORD).mkdir()
    assert "Ana's birthday" in filled.out("init-auto")


def test_a_start_that_runs_out_of_time_says_so_and_the_next_goes_on(filled, monkeypatch):
    filled.notes("Vet on 25 May 2026", day="2025-01-01")
    with monkeypatch.context() as hurried:
        hurried.setattr(due, "_RECORD_SECONDS", 0)
        text, _ = compose(filled, hurried)
    assert "Not yet read for dates: 1 file of 2025-01-01" in text and "birthday" in text
    text = filled.out("init-auto")
    assert "Vet on 25 May" in text and "Not yet read" not in text
