from support import LOG


def test_a_correction_wins_everywhere_and_survives_moved_lines(box):
    box.notes("The staging port is 8080", day="2026-05-17")
    box.notes("The staging port is 8080", day="2026-05-18")
    old = box.read("memory/2026-05-18.md")
    assert "8080" in box.out(
        "auto_log", "It listens on 9090", "--replaces", "memory/2026-05-18.md:3"
    )
    assert box.read("memory/2026-05-18.md") == old
    box.write("memory/2026-05-18.md", old.replace("\n\n", "\n\n- inserted above\n"))
    assert box.texts("staging port") == box.texts("8080") == ["It listens on 9090"]
    assert box.texts("8080", "--until", "2026-05-19") == []
    for command in (["recall", "staging port"], ["init-auto"], ["wrap"]):
        assert "9090" in box.out(*command) and "8080" not in box.out(*command)
    chain = [(h["date"], h["replaced"]) for h in box.search("8080", "--history")["hits"]]
    assert chain == [("2026-05-20", False), ("2026-05-18", True)]


def test_a_decision_can_be_reversed_and_reversed_back(box):
    for choice in ("Postgres", "SQLite", "Postgres"):
        box.run("decision", "Database", f"Use {choice}")
        for words in ("database", "postgres"):
            assert box.texts(words) == [f"Database — Use {choice}"]
        assert box.out("init-auto").count("Use ") == 1
        assert box.read("memory/CONTEXT.md").count("Use ") == 1
    assert box.json("decision", "database", "Back it up daily", "--keep")["replaced"] == []
    assert len(box.texts("database")) == 2


def test_a_decision_points_out_handwritten_notes_on_its_topic(box):
    box.write("memory/2026-05-01.md", "## Reminder channel\n- texts replace email\n")
    assert "memory/2026-05-01.md:2" in box.out("decision", "Reminder channel", "Back to email")


def test_lines_in_other_layers_can_be_replaced(box):
    box.write("CORE.md", "- Backups run at two\n")
    place = box.json("fact", "add", "areas/nas", "Has four disks")
    box.run("auto_log", "Copies are made at five", "--replaces", "CORE.md:1")
    box.run("auto_log", "Six drives now", "--replaces", f"{place['path']}:{place['line']}")
    assert box.texts("backups") == ["Copies are made at five"] and box.texts("disks") == [
        "Six drives now"
    ]
    assert "at two" not in box.out("init-auto") and box.json("fact", "list", "nas")["facts"] == []


def test_a_wrong_place_is_refused_and_nothing_is_written(box):
    box.notes("text")
    before = box.read(LOG)
    for place in (f"{LOG}:99", "nowhere.md:1", LOG):
        box.fault("auto_log", "new", "--replaces", place)
    assert box.read(LOG) == before
