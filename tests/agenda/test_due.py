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
    box.write("memory/meetings/2026-05-19-bank.md", "- We sign the loan on 25 May\n")
    [first, second] = due(box)
    assert "Dentist" in first and "loan" in second


def test_a_dated_heading_is_one_item(box):
    findings = "".join(f"- Finding {word} needs a look\n" for word in "abcdefghij")
    box.write("memory/2026-05-19.md", f"# 2026-05-19\n\n## Audit on 25 May\n{findings}")
    [line] = due(box)
    assert "Audit" in line


def is_on(box, day):
    return bool(box.json("recall", f"What is on {day}?")["hits"])


@pytest.mark.parametrize(
    ("text", "days", "others"),
    [
        ("Choir every Thursday at 19:00", ["05-21", "05-28", "08-06"], ["05-22"]),
        ("rent is due on the 1st of each month", ["06-01", "07-01"], ["06-02"]),
        ("bins every other Monday from 5 January", ["05-25", "06-08"], ["06-01"]),
        ("Choir every Thursday until 31 May", ["05-28"], ["06-04"]),
    ],
)
def test_a_repeat_is_due_on_each_of_its_days(box, text, days, others):
    box.notes(text, day="2026-01-02")
    for day in days + others:
        box.now = f"2026-{day} 08:00"
        assert is_on(box, "today") == (day in days), day
    box.now = f"2026-{days[0]} 08:00"
    assert text in due(box)[0]


def test_a_repeat_ends_when_it_is_replaced(box):
    box.notes("Choir every Thursday at 19:00", day="2026-01-02")
    box.run("auto_log", "Left the choir", "--replaces", "memory/2026-01-02.md:3")
    assert due(box) == []


# Every Thursday; on the 21st of each month; every other Thursday, from Thursday 9 April.
REPEATS = {
    "en": ("Choir every Thursday", "Rent on the 21st of each month", "Bins every other Thursday"),
    "de": ("Chor jeden Donnerstag", "Miete am 21. jedes Monats", "Müll jeden zweiten Donnerstag"),
    "es": ("Coro todos los jueves", "Alquiler el 21 de cada mes", "Basura cada dos jueves"),
    "fr": ("Chorale tous les jeudis", "Loyer le 21 de chaque mois", "Poubelles un jeudi sur deux"),
    "pt": (
        "Coral toda quinta-feira",
        "Aluguel no dia 21 de cada mês",
        "Lixo a cada duas semanas na quinta-feira",
    ),
    "ru": ("Хор каждый четверг", "Аренда 21 числа каждого месяца", "Мусор каждый второй четверг"),
    "zh": ("每周四合唱", "每月21号交房租", "每两周的周四倒垃圾"),
    "ja": ("毎週木曜日は合唱", "毎月21日に家賃を払う", "隔週の木曜日はゴミの日"),
}


@pytest.mark.parametrize("language", REPEATS)
def test_repeats_in_each_language_that_has_dates(box, language):
    weekly, monthly, fortnightly = texts = REPEATS[language]
    box.notes(*texts, day="2026-04-08")
    for day, wanted in {"21": {weekly, monthly, fortnightly}, "22": set(), "28": {weekly}}.items():
        box.now = f"2026-05-{day} 08:00"
        assert {hit["text"] for hit in box.json("recall", "What is on today?")["hits"]} == wanted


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


def test_an_old_tomorrow_is_not_recalled_for_this_one(box):
    box.notes("Haircut tomorrow at 3", day="2026-04-10")
    assert box.json("recall", "I need a haircut tomorrow")["hits"] == []


def test_a_stay_that_is_over_is_shown_as_ended_and_never_promoted(box):
    box.notes("Working from Lisbon until 20 March", day="2026-03-02")
    for day in range(3, 9):
        box.now = f"2026-03-{day:02} 12:00"
        assert box.texts(("Lisbon", "working Lisbon")[day % 2])
    box.now = "2026-04-01 12:00"
    assert "ENDED on 2026-03-20" in box.out("memory_search", "where am I working from?")
    told = box.out("recall", "where am I working from?", code=None)
    assert "Lisbon" not in told or "ENDED" in told
    assert "fails: its day, 2026-03-20, has passed" in box.out("dream")
    box.run("dream", "--apply")
    assert "MEMORY.md" not in box.holding("Lisbon")
