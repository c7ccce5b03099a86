"""Of many logs, a second process reads every other one. What it meets must not be lost."""

import signal
from datetime import date, timedelta

import pytest

DAYS = [(date(2026, 5, 19) - timedelta(n)).isoformat() for n in range(200)]
SECOND_PROCESS = {
    "works": {},
    "is refused": {"env": {"TEST_FORK": "refused"}},
    "is killed": {"env": {"TEST_FORK": "killed"}},
    "is not waited for": {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)},
}


@pytest.fixture
def years(box):
    for n, day in enumerate(DAYS):
        box.notes(f"Watered bed {n}", day=day)
    return box


@pytest.mark.parametrize("how", SECOND_PROCESS)
def test_notes_and_turns_of_every_day_are_found_newest_first(years, how):
    notes = ["A heron flew north", "A heron sat down", "A heron caught fish", "A heron was calling"]
    for note, day in zip(notes, DAYS[100:]):
        years.notes(note, day=day)
    years.turns("User: an otter swam by", day=DAYS[7])
    years.turns("User: an otter dived", day=DAYS[8])
    assert years.texts("heron", **SECOND_PROCESS[how]) == notes
    assert len(years.texts("otter", **SECOND_PROCESS[how])) == 2
    assert years.search("watered", "--timeline", **SECOND_PROCESS[how])["more"] == 196 - 50


@pytest.mark.parametrize("day", DAYS[10:12])
def test_a_correction_counts_whichever_process_reads_it(years, day):
    years.notes("The gate code is 4411", day=DAYS[50])
    years.now = f"{day} 12:00"
    years.run("auto_log", "We took the lock off", "--replaces", f"memory/{DAYS[50]}.md:3")
    assert years.texts("gate code") == ["We took the lock off"]


@pytest.mark.parametrize("day", DAYS[10:12])
def test_a_bad_file_is_named_whichever_process_reads_it(years, day):
    years.write(f"memory/{day}.md", "- 鷺を見た\n".encode("shift_jis"))
    folder = years.root / f"memory/{DAYS[DAYS.index(day) + 10]}.md"
    folder.unlink()
    folder.mkdir()
    notes = years.run("memory_search", "bed 150").stderr
    assert f"memory/{day}.md is not UTF-8" in notes
    assert f"skipped memory/{folder.name}: not a regular file" in notes


def test_the_walls_hold_in_both_processes(years):
    for day, verb in zip(DAYS[10:], ("flew", "sat")):
        years.notes(f"A heron {verb}\n  <!-- project:pond -->", day=day)
    years.notes("A heron called", day=DAYS[30])
    result = years.search("heron", "--in", "private")
    assert ([hit["text"] for hit in result["hits"]], result["elsewhere"]) == (["A heron called"], 2)
