from fake_host import job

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
