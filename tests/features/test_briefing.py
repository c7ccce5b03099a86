import pytest

from fake_host import JsonlHost, job
from support import LOG


@pytest.mark.parametrize("limit", [4000, 1500])
def test_the_briefing_is_ordered_bounded_and_says_what_is_left_out(box, limit):
    box.settings(briefing_chars=limit)
    box.notes(
        *(f"earlier {n} " + f"{'abcdefgh'[n % 8]}{'vwxyz'[n % 5]} " * 60 for n in range(40)),
        day="2026-05-11",
    )
    box.notes("Session started.\n  <!-- kind:start -->", day="2026-05-19")
    box.write("CORE.md", "".join(f"- core rule {n} {'words ' * 20}\n" for n in range(40)))
    box.write("CURRENT.md", "- current state\n")
    for command in (
        ["task", "add", "busy"],
        ["task", "wait", "stuck"],
        ["decision", "a", "chosen"],
        ["log", "noted"],
        ["checkpoint", "here"],
    ):
        box.run(*command)
    text = box.out("init-auto")
    wanted = (
        "- here",
        "- busy",
        "- stuck",
        "chosen",
        "noted",
        "earlier 39",
        "core rule 0",
        "current state",
    )
    places = [text.index(each) for each in wanted]
    assert places == sorted(places) and len(text) <= limit
    assert "in memory/2026-05-11.md" in text.partition("Left out:")[2]


def section(text, title):
    return text.partition(f"## {title}")[2].partition("\n##")[0]


def test_a_handwritten_day_keeps_its_headings_and_order(box):
    box.write(LOG, "## Link sync\n- Result: success\n- Took: 3 s\n## Backup\n- Result: failed\n")
    expected = "- Link sync:\n  - Result: success\n  - Took: 3 s\n- Backup:\n  - Result: failed"
    assert expected in box.out("init-auto")


def test_projects_are_named_with_their_open_tasks(box):
    project = box.home / "code/bakery"
    project.mkdir(parents=True)
    for step in (["add", "Fix the till"], ["add", "Order flour"], ["done", "flour"]):
        box.run("task", *step, "--project", str(project))
    tasks = section(box.out("init-auto"), "Open tasks of bakery")
    assert "Fix the till" in tasks and "flour" not in tasks


def test_what_is_due_comes_in_order_with_reminders_and_overdue_tasks(box, host):
    box.now = "2026-05-11 09:00"
    for task in ("Send the form by Friday", "Pay the rent by 22 May", "Call Kim by 21 May"):
        box.run("task", "add", task)
    box.run("task", "done", "Kim")
    box.run("auto_log", "Vet on 21 May")
    box.run("auto_log", "Concert on 28 May")
    host.jobs(job("bins", "Put the bins out", box.now, kind="at", at="2026-05-23T18:00:00Z"))
    box.now = "2026-05-20 12:00"
    text = box.out("init-auto")
    assert "Fri 2026-05-15: Send the form" in section(text, "Overdue")
    _, *due = section(text, "Due").split("\n")
    assert [line[:17] for line in due] == [
        "- Thu 2026-05-21:",
        "- Fri 2026-05-22:",
        "- Sat 2026-05-23 ",
    ]
    assert "18:00 reminder: bins: Put the bins out" in due[2]


def test_long_term_files_are_shown_only_where_no_host_loads_them(box):
    box.write("USER.md", "- Goes by Kim\n")
    box.write("MEMORY.md", "".join(f"- old fact {n} {'words ' * 20}\n" for n in range(90)))
    box.run("auto_log", "Never book flights before nine", "--pin")
    box.now = "2026-09-01 12:00"
    box.notes("later", day="2026-08-30")
    text = box.out("init-auto")
    assert "Goes by Kim" in text and "before nine" in text and len(text) <= 4000
    JsonlHost(box).say("user", "hello")
    assert "Goes by Kim" not in box.out("init-auto")


@pytest.mark.parametrize(
    "task",
    [
        "Pay the invoice by 15 May",
        "Pay the invoice (due: 2026-05-15)",
        "Invoice, due on the 15th of May",
        "Die Rechnung bis zum 15. Mai zahlen",
        "Pagar la factura antes del 15 de mayo",
        "Payer la facture avant le 15 mai",
        "Оплатить счёт до 15 мая",
    ],
)
def test_a_deadline_that_had_passed_when_its_task_was_added_is_overdue(box, task):
    box.now = "2026-05-20 12:00"
    box.run("task", "add", task)
    box.run("task", "add", "Answer the letter sent by Ana on 14 May")
    _, late = section(box.out("init-auto"), "Overdue").split("\n")
    assert late.startswith(f"- Fri 2026-05-15: {task}")


@pytest.mark.parametrize("day", ["15", "18"])
def test_a_checkbox_that_is_carried_past_its_deadline_stays_overdue(box, day):
    box.now = "2026-05-20 12:00"
    box.write("memory/2026-05-10.md", "- [ ] Pay gas bill by 15 May\n")
    box.write(f"memory/2026-05-{day}.md", "- [ ] Pay gas bill by 15 May\n- [ ] Gym today\n")
    _, late = section(box.out("init-auto"), "Overdue").split("\n")
    assert late.startswith("- Fri 2026-05-15: [ ] Pay gas bill")


def test_a_routines_entries_are_counted_and_the_real_notes_shown(box):
    real = ["Ana moved to Porto", "The boiler was serviced", "Chose oak for the shelves"]
    beats = [f"Heartbeat check {n}: inbox has {n * 3} mails, all systems OK" for n in range(40)]
    box.notes(*real, *beats)
    text = box.out("init-auto")
    assert all(note in text for note in real)
    assert text.count("Heartbeat") == 1 and "40 entries like" in text


def test_a_jobs_output_is_not_the_last_active_day(box):
    box.notes("Ana moved to Porto", day="2026-05-17")
    box.write("memory/runs/2026-05-19.md", "# Nightly\n\n- Synced 14 feeds\n")
    text = box.out("init-auto")
    assert "Last active day (memory/2026-05-17.md)" in text and "Synced" not in text


@pytest.mark.parametrize("path", ["memory/tasks.md", "TASKS.md", "TODO.md"])
def test_open_boxes_in_a_list_of_ones_own_are_tasks(box, path):
    box.write(path, "# To do\n\n- [ ] Descale the kettle\n- [x] Oil the gate\n")
    for text in (box.out("init-auto"), box.out("task", "list")):
        assert "Descale the kettle" in text and "Oil the gate" not in text


@pytest.mark.parametrize(
    ("path", "mark"),
    [("memory/garden.md", ""), ("memory/2026-05-19.md", "\n  <!-- project:acme -->")],
)
def test_memory_with_nothing_to_brief_is_not_called_empty(box, path, mark):
    assert "Nothing is remembered" in box.out("init-auto")
    box.write(path, f"# Notes\n\n- The fig needs a bigger pot{mark}\n")
    assert "Nothing is remembered" not in box.out("init-auto")
