import pytest

from support import LOG

USEFUL = "Decided that invoices go out on the first Monday, because the bank settles on Wednesdays"
ASKED = ("when do invoices go out", "invoices Monday", "bank settles invoices", "first Monday")


def recall(box, *queries):
    for query in queries:
        box.search(query)


def test_in_a_month_only_the_note_in_use_passes(box):
    junk = ["HEARTBEAT_OK nothing needs attention"] * 40 + ["make -j8 release target"] * 6
    box.notes(
        USEFUL,
        *junk,
        "Promoted: an earlier dream report line",
        "Saw a heron by the canal",
        day="2026-05-01",
    )
    box.write("memory/2026-05-02.md", "## A bare heading\n")
    for day in range(3, 31, 3):
        box.now = f"2026-05-{day:02} 10:00"
        recall(box, ASKED[day % 4], "heron canal", f"heartbeat attention {'needs ' * (day % 2)}")
        recall(
            box,
            ("make release", "j8", "release target")[day // 3 % 3],
            ("earlier report", "dream report", "report line")[day // 3 % 3],
        )
    before = box.files()
    candidates = box.json("dream")["candidates"]
    assert box.files() == before
    assert [(c["text"], c["passed"]) for c in candidates] == [
        (USEFUL, True),
        ("Saw a heron by the canal", False),
    ]
    assert "distinct queries 1 < 3" in candidates[1]["reasons"]
    for _ in range(2):
        box.run("dream", "--apply")
    assert box.read("MEMORY.md").count(f"- {USEFUL} (source: memory/2026-05-01.md:3)") == 1
    assert box.read("DREAMS.md").count("Promoted") == 1 and len(box.texts("invoices")) == 1
    box.run("auto_log", "Bills are sent on Fridays", "--replaces", "memory/2026-05-01.md:3")
    assert box.texts("invoices") == ["Bills are sent on Fridays"]
    assert "invoices" not in box.read("MEMORY.md") and "Fridays" in box.read("MEMORY.md")


def test_memory_is_not_pushed_past_what_the_host_loads(box):
    box.notes(USEFUL)
    recall(box, *ASKED)
    box.write("MEMORY.md", "x" * 19_950)
    box.write("USER.md", "x" * 4100)
    assert (
        "20,000 characters" in box.out("dream", "--apply") and len(box.read("MEMORY.md")) == 19_950
    )
    assert all(name in box.check("sizes")["detail"] for name in ("MEMORY.md", "USER.md"))
    box.settings(dream={"min_recalls": 9})
    assert "recalls 4 < 9" in box.out("dream")


FLAT = "memory/2026-05-01.md"
PROMOTED = f"- Lisbon flat — Deposit is 900 euros, paid by bank transfer (source: {FLAT}:2)"


@pytest.fixture
def promoted(box):
    box.write(FLAT, "## Lisbon flat\n- Deposit is 900 euros, paid by bank transfer\n")
    recall(box, "deposit", "lisbon deposit", "deposit euros", "flat deposit transfer")
    box.run("dream", "--apply")
    assert PROMOTED in box.read("MEMORY.md")
    return box


@pytest.mark.parametrize("place", [f"{FLAT}:2", "MEMORY.md:12"])
def test_a_promotion_follows_its_corrections_and_keeps_its_subject(promoted, place):
    box = promoted
    box.run("auto_log", "Deposit is 950 euros", "--replaces", place)
    box.run("auto_log", "Deposit is 990 euros", "--replaces", f"{FLAT}:2")
    box.run("dream", "--apply")
    [line] = (line for line in box.read("MEMORY.md").split("\n") if "euros" in line)
    assert line == f"- Lisbon flat — Deposit is 990 euros (source: {LOG}:5)"
    assert box.texts("deposit") == [line[2:]]


@pytest.mark.parametrize(
    "edit", ["", "- The flat's bond was 900", f"- The bond is settled (source: {FLAT}:2)"]
)
def test_a_line_that_was_edited_or_deleted_does_not_return(promoted, edit):
    box = promoted
    edited = box.read("MEMORY.md").replace(PROMOTED, edit)
    box.write("MEMORY.md", edited)
    box.run("dream", "--apply")
    done = box.run("auto_log", "Deposit is 950 euros", "--replaces", f"{FLAT}:2")
    assert box.read("MEMORY.md") == edited and ("MEMORY.md:12" in done.stderr) == ("source" in edit)


def test_a_pin_is_there_once_and_its_note_is_saved_even_if_it_has_no_room(box):
    for _ in range(2):
        box.run("auto_log", "Allergic to\npenicillin", "--pin")
    assert box.read("MEMORY.md").count("- Allergic to penicillin (source: ") == 1
    box.write("MEMORY.md", "x" * 19_990)
    assert "not pinned" in box.run("log", "Vegan", "--pin").stderr and "Vegan" in box.read(LOG)


def test_an_outdated_pin_goes_even_if_its_correction_has_no_room(box):
    box.run("auto_log", "Rent is 900", "--pin")
    box.write("MEMORY.md", box.read("MEMORY.md") + "\n" + "x" * 19_700)
    done = box.run("auto_log", "Rent is 950, " + "all in " * 40, "--replaces", f"{LOG}:3")
    assert "left out" in done.stderr and "Rent" not in box.read("MEMORY.md")


def test_a_pin_follows_its_note_when_lines_move_and_no_other_note(promoted):
    box = promoted
    box.run("auto_log", "Deposit is 950 euros", "--replaces", f"{FLAT}:2")
    box.write(LOG, box.read(LOG).replace("\n\n", "\n\n- **08:00** — From the laptop\n"))
    box.run("dream", "--apply")
    assert f"- Lisbon flat — Deposit is 950 euros (source: {LOG}:4)\n" in box.read("MEMORY.md")


def test_a_correction_that_is_pinned_already_is_not_added_again(box):
    for text in ("Rent is 900", "Rent is 950"):
        box.run("auto_log", text, "--pin")
    box.run("auto_log", "Rent is 950", "--replaces", f"{LOG}:3")
    assert box.read("MEMORY.md").count("Rent") == box.read("MEMORY.md").count("950") == 1


def test_an_appointment_is_not_promoted_but_a_rule_with_a_first_day_is(box):
    box.run("auto_log", "Dentist appointment at 10 with Dr Voss in Kingston", "--due", "tomorrow")
    box.run("auto_log", "Starting tomorrow all deploys go through Argo, never by kubectl")
    recall(box, "dentist", "Dr Voss", "Kingston appointment", "dentist Voss")
    recall(box, "deploys", "Argo", "kubectl", "Argo deploys")
    assert "fails: it is only for 2026-05-21" in box.out("dream", "--apply")
    assert "Argo" in box.read("MEMORY.md") and "Voss" not in box.read("MEMORY.md")
