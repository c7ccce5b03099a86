import pytest

from fake_host import job
from support import LOG


def test_the_review_packet(box, host):
    host.exchange("the gutter leaks above the porch", "I see")
    host.exchange("order oak planks for the bench", "Will do")
    host.jobs(job("a", "text", "2026-05-01 09:00"))
    box.write("CONTEXT.md", "## In progress\n- Repaint hallway\n- Build the oak bench\n")
    for text in ("Lives at 4 Mill Lane", "Lives at 9 Quay Street"):
        box.run("fact", "add", "areas/sam", text)
    box.run("auto_log", "Ordered oak planks for the bench")
    packet = box.json("review")
    assert len(packet["entries"]) == 3 and len(packet["conflicts"]) == 1
    assert packet["unlogged"] == ["12:00 User: the gutter leaks above the porch Agent: I see"]
    assert ["stalled" in task for task in packet["tasks"]] == [True, False]
    box.notes(*(f"entry {n} " + "words " * 40 for n in range(300)))
    assert len(box.out("review")) <= 6001


def test_headings_reading_order_and_projects(box):
    box.write(LOG, "## Link sync\n- Result: success\n- Took 4 s\n## Backup\n- Result: failed\n")
    (box.home / "bakery").mkdir()
    for action, text in (("wait", "Gift vouchers"), ("add", "Dark theme")):
        box.run("task", action, text, "--project", box.home / "bakery")
    day = "- Link sync:\n  - Result: success\n  - Took 4 s\n- Backup:\n  - Result: failed\n"
    assert day in box.out("review")
    packet = box.json("review", "--on", "2026-06-20")
    assert [task.partition(" ")[2] for task in packet["tasks"]] == [
        "(in progress, stalled for 7+ days) bakery — [ ] Dark theme",
        "(pending) bakery — [ ] Gift vouchers",
    ]
    entries = box.json("review")["entries"]
    assert entries[0].endswith("Gift vouchers") and entries[2] == "Link sync — Result: success"


@pytest.mark.parametrize(
    ("write", "more"),
    [(["auto_log"], ""), (["decision", "Dentist"], ""), (["remember", "dentist"], "\n\nBy bus")],
)
def test_a_hint_is_listed_until_it_is_confirmed(box, write, more):
    box.notes("The dentist appointment with Okafor is on Tuesday", day="2026-05-18")
    new = "The dentist appointment with Okafor is on Friday" + more
    box.run(*write, new)
    [pair] = box.json("review")["unconfirmed"]
    assert "Friday" in pair and "earlier: memory/2026-05-18.md:3" in pair
    assert box.json("review", "--on", "yesterday")["unconfirmed"] == []
    box.run(*write, new, "--replaces", "memory/2026-05-18.md:3")
    packet = box.json("review")
    assert packet["unconfirmed"] == [] and len(packet["entries"]) == 1


def test_only_what_needs_a_decision_is_shown(box):
    box.notes(
        "Invoices leave every first Monday from the harbour office", "A heron stood by the canal"
    )
    for query in ("invoices", "first Monday", "harbour office", "invoices harbour", "heron"):
        box.search(query)
    box.write("CORE.md", "- Backups run at two\n- Tea, no sugar\n- Tea, no sugar\n")
    assert (
        "CORE.md:1" in box.run("auto_log", "Backups run at five", "--replaces", "CORE.md:1").stderr
    )
    packet = box.json("review")
    assert [line[:28] for line in packet["dreams"]] == [f"{LOG}:3 Invoi"]
    assert [line.split()[:2] for line in packet["prune"]] == [
        ["CORE.md:1", "was"],
        ["CORE.md:3", "repeats"],
    ]
