"""What the briefing lists as due, and what it does not. Today is Wednesday 20 May 2026."""

import pytest


def due(box):
    """Return the lines of the briefing's agenda."""
    sections = box.out("init-auto").split("\n## ")
    wanted = [each for each in sections if each.startswith(("Due", "Overdue"))]
    return [line for each in wanted for line in each.splitlines() if line.startswith("- ")]


@pytest.mark.parametrize(
    "text",
    [
        "- Day: Sunday",
        "- Friday Scoreboard completed",
        "## Monday routine\n- Watered the ferns",
        "- Gateway is up, monitoring on 24/7",
        "- Today: rotated the keys and cleared the queue",
        "- Wed 04:00 backup of the photo library",
        "- Wednesday, 04:00: backup of the photo library",
        "- Write-up of Monday's outage",
        "## Tech news\n- The Pixel launch is on 22 May",
        "## Nachrichten\n- Der Bahnstreik beginnt am 22. Mai",
        "- The shop is open Mon-Fri",
        "- Use 1/4-1/2 cup of sugar, or 5/8-6/8 for jam",
        "- Weather: rain on Friday",
        "- Webinar invitation for 22 May, no action needed",
    ],
)
def test_a_day_that_binds_nobody_is_not_due(box, text):
    box.write("memory/2026-05-20.md", f"# 2026-05-20\n\n{text}\n\n## Health\n- Dentist on 21 May\n")
    [line] = due(box)
    assert "Dentist" in line


@pytest.mark.parametrize(
    "text", ["- Vet next Wednesday at 10:00", "## News\n- We present our launch on 22 May"]
)
def test_a_plan_is_due_though_it_looks_like_one_of_those(box, text):
    box.write("memory/2026-05-20.md", f"# 2026-05-20\n\n{text}\n")
    assert len(due(box)) == 1


def test_a_jobs_report_is_not_due(box):
    for day in range(15, 20):
        box.write(f"memory/runs/2026-05-{day}.md", "# Nightly\n\n- The next scan is on 22 May\n")
        box.write(f"memory/reports/2026-05-{day}-trade.md", "- The expo opens on 22 May\n")
    box.notes("Dentist on 21 May", day="2026-05-18")
    [line] = due(box)
    assert "Dentist" in line


def test_a_dated_heading_is_one_item(box):
    findings = "".join(f"- Finding {word} needs a look\n" for word in "abcdefghij")
    box.write("memory/2026-05-19.md", f"# 2026-05-19\n\n## Audit on 25 May\n{findings}")
    [line] = due(box)
    assert "Audit" in line


def is_on(box, day):
    return bool(box.json("recall", f"What is on {day}?")["hits"])


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("- Fair Sat-Sun", (23, 24)),
        ("- Fair Friday-Sunday", (22, 23, 24)),
        ("- Away 22/5-25/5", (22, 23, 24, 25)),
        ("- Away 5/22-5/25", (22, 23, 24, 25)),
        ("## Grant report, due 22 May\n- Needs the budget table", (22,)),
    ],
)
def test_each_day_of_a_short_range_or_a_heading_is_on_the_agenda(box, text, days):
    box.write("memory/2026-05-19.md", f"# 2026-05-19\n\n{text}\n")
    assert len(due(box)) == 1
    assert tuple(day for day in range(21, 27) if is_on(box, f"{day} May")) == days


def test_a_task_with_a_date_is_briefed_once(box):
    box.run("task", "add", "Send the grant report by 22 May")
    assert box.out("init-auto").count("grant report") == 1


def test_only_logs_and_our_own_notes_are_read_for_days(box):
    box.write("AGENTS.md", "- Use cron for exact times (9:00 sharp every Monday), as on 22 May\n")
    box.write("MEMORY.md", "- The lease is renewed on 23 May 2026\n")
    box.write("memory/drafts/post.md", "I sent the same three emails every Friday, and on 22 May\n")
    box.write("memory/2026-05-19.md", "- Weekday: Sunday\n\n## Physics (Wednesday)\n- Optics\n")
    box.write("memory/CONTEXT.md", "## In Progress\n- Mend the gate (added 27 February)\n")
    box.run("task", "add", "Buy a gift for the party on 22 May")
    box.run("remember", "teeth", "Dentist on 21 May")
    box.run("fact", "add", "areas/people/ana", "Ana's birthday is 24 May")
    [first, second] = due(box)
    assert "Dentist" in first and "birthday" in second
    assert "Mend the gate" in box.out("init-auto")
    assert box.texts("--on", "2026-05-23") == ["The lease is renewed on 23 May 2026"]


def test_an_edit_of_a_record_counts_though_its_echo_stays(box):
    box.run("remember", "teeth", "Dentist on 21 May")
    assert due(box)[0].startswith("- Thu 2026-05-21")
    box.write("memory/teeth.md", box.read("memory/teeth.md").replace("21 May", "22 May"))
    [line] = due(box)
    assert line.startswith("- Fri 2026-05-22")


def test_a_tasks_friday_is_that_of_the_day_it_was_added_however_long_ago(box):
    box.now = "2026-01-05 09:00"
    box.run("task", "add", "Send the form by Friday")
    box.now = "2026-05-20 12:00"
    assert due(box)[0].startswith("- Fri 2026-01-09: Send the form")


def test_no_date_is_worked_out_for_a_turn(box):
    said = "User: back in March I had 4 days in Paris, and I shop on Black Friday or tomorrow"
    box.turns(said, day="2026-05-19")
    [hit] = box.search("Paris")["hits"]
    assert (hit["text"], hit["date"], hit["dates"]) == (said, "2026-05-19", [])
    assert " = 20" not in box.out("memory_search", "Paris")
