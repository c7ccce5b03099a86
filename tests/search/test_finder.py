import os

import pytest

from support import LOG


def test_the_json_result(box):
    box.notes("Chose Postgres for billing")
    result = box.search("postgres", code=0)
    expected = {"path": LOG, "line": 3, "end_line": 3, "layer": "daily", "date": "2026-05-20"}
    expected |= {"time": "09:00", "replaced": False, "text": "Chose Postgres for billing"}
    assert expected.items() <= result["hits"][0].items()
    assert (result["status"], result["searched"], result["skipped"]) == ("found", {"daily": 1}, [])


def test_every_layer_is_searched_and_copies_are_not(box):
    layers = {
        "memory/2026-05-01-call.md": "daily",
        "memory/fresh/today.md": "fresh",
        "memory/decisions/2026-05-01-x.md": "decision",
        "memory/quarters/2026-05-01.md": "quarter",
        "CURRENT.md": "working",
        "USER.md": "longterm",
        "TOOLS.md": "rules",
        "memory/imports/old.md": "topic",
        "code/app/IDEA.md": "topic",
        "vault/note.md": "topic",
        "life/areas/x/summary.md": "fact",
        "code/app/.claude/tasks.md": "task",
        "memory-transcripts/2026-05-01.md": "transcript",
    }
    hidden = "memory/LATEST.md DREAMS.md memory/dreaming/a.md memory/.dreams/a.md"
    hidden += " memory/secrets/a.md secrets/IDEA.md"
    for n, path in enumerate([*layers, *hidden.split()]):
        box.write(path, f"- heron number{n}\n")
    box.settings(extra_paths=["vault"])
    assert {h["path"]: h["layer"] for h in box.search("heron", "--limit", "50")["hits"]} == layers
    assert len(box.texts("heron", "--layer", "task", "--layer", "rules")) == 2


def test_fuller_matches_rank_higher_and_headings_count(box):
    box.notes("Chose Postgres for billing", "Billing is due")
    box.write("memory/infra.md", "## Database\n- we picked one for billing\n")
    assert box.texts("which database did we pick for billing")[0] == "we picked one for billing"
    assert box.texts("infra") == ["we picked one for billing"]


def test_outside_edits_count_at_once(box):
    door, gone = box.notes("the door is blue"), box.write("memory/gone.md", "door mat")
    assert len(box.texts("door")) == 2
    stamp = door.stat().st_mtime_ns
    door.write_text(door.read_text().replace("blue", "teal"))
    os.utime(door, ns=(stamp, stamp))
    gone.unlink()
    box.write("memory/new.md", "door bell")
    assert sorted(box.texts("door")) == ["door bell", "the door is teal"]


def test_it_says_what_is_not_known(box):
    box.notes(*(f"Fixed bug {n} in the parser" for n in range(200)))
    assert "No record. Searched 1 daily" in box.out(
        "memory_search", "what is my blood type", code=1
    )
    box.run("auto_log", "A type error in the lexer")
    result = box.search("what is my blood type", code=0)
    assert (result["status"], result["unmatched"]) == ("weak", ["blood"])


def test_one_rare_word_is_not_an_answer(box):
    box.notes("The export went live", *(f"Tobiah did job {n}" for n in range(9)))
    assert box.search("Where does Tobiah live?")["status"] == "weak"


def test_filters_come_before_the_limit_and_a_date_alone_lists(box):
    box.notes(*(f"deploy deploy {n}" for n in range(50)), day="2026-01-10")
    box.notes("a deploy in spring", day="2026-03-09")
    box.notes("first", "second", day="2026-05-19")
    assert box.texts("deploy", "--since", "2026-03-01", "--limit", "5") == ["a deploy in spring"]
    assert box.texts("deploy", "--on", "march 2026") == ["a deploy in spring"]
    assert (
        box.texts("--on", "yesterday")
        == box.texts("what did we do yesterday")
        == ["first", "second"]
    )
    assert box.texts("deploy in March")[0] == "a deploy in spring"
    assert len(box.texts("deploy in April")) == 8  # a date among the words is no filter


def test_lines_are_numbered_as_an_editor_does(box):
    lines = ["- filler"] * 300
    lines[10], lines[20], lines[239] = "- a\u2028b", "- a\fb", "- 京都の宿"
    box.write(LOG, "\n".join(lines))
    assert box.search("京都")["hits"][0]["line"] == 240


@pytest.mark.parametrize("later", ["2026-05-01", "2026-05-19"])
def test_repeats_collapse_and_the_newer_statement_wins(box, later):
    box.notes(*["staging port is 8080"] * 5, day="2026-05-01")
    box.now = f"{later} 09:05"
    box.run("auto_log", "staging port is now 9090")
    assert box.texts("staging port") == ["staging port is now 9090", "staging port is 8080"]


def test_an_old_exact_answer_is_not_buried(box):
    box.notes("The boiler warranty ends in June", day="2020-01-01")
    for day in range(1, 29):
        filler = (
            f"{('boiler', 'warranty')[n % 2]} remark {day}x{n} " + "and so on " * 20
            for n in range(60)
        )
        box.notes(*filler, day=f"2026-02-{day:02}")
    assert box.texts("boiler warranty")[0] == "The boiler warranty ends in June"


def test_start_entries_and_repeats_crowd_nothing_out(box):
    box.notes("therapy session went well", day="2026-01-01")
    box.notes(*["Session started.\n  <!-- kind:start -->", "session ok"] * 300)
    assert box.texts("session") == ["session ok", "therapy session went well"]
    assert "started" not in box.out("init-auto")


def test_a_jobs_log_does_not_crowd_out_a_note(box):
    note = "We moved the backup server to the Oslo rack after the flood, and Priya keeps its key"
    box.notes(note, day="2026-04-02")
    for day in range(10, 29):
        run = f"Backup server check: disk at {40 + day}%, latency {7 * day} ms, backup finished"
        box.notes(run, day=f"2026-04-{day}")
    assert note in box.texts("backup server")[:3]


def test_a_reply_is_found_through_its_question_but_not_above_it(box):
    box.turns("Ana: Where is the spare key?", "Bo: Under the pot.", "Ana: Thanks!", "Bo: Sure.")
    assert box.texts("spare key") == ["Ana: Where is the spare key?", "Bo: Under the pot."]


def test_output_is_bounded_and_shows_the_match(box):
    box.notes(
        *(f"{n} " + "padding " * 2000 + "needle here " + "padding " * 2000 for n in range(12))
    )
    plain = box.out("memory_search", "needle")
    assert len(plain) <= 3100 and plain.count("needle here") == 8
    assert all(len(text) <= 2000 and "needle" in text for text in box.texts("needle"))
