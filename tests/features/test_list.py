"""The owner can see what stands, and what happened."""

import json

import pytest

from fake_coding import Claude
from support import WRITES


@pytest.fixture
def claude(box):
    agent = Claude(box, "shop")
    agent.connect()
    return agent


def address(done):
    return done.stdout.split()[0]


def test_a_miss_names_the_list_which_gives_only_what_stands(box):
    box.now = "2026-05-18 09:00"
    old = address(box.run("auto_log", "Lives in Leeds"))
    box.run("auto_log", "Lives in York", "--replaces", old)
    box.run("auto_log", "Allergic to cashews", "--pin")
    box.run("auto_log", "Prefers aisle seats", "--when", "flight")
    box.run("auto_log", "On antibiotics", "--until", "2026-05-19")
    box.run("auto_log", "Owns a ferret")
    box.run("forget", "ferret", "--apply")
    box.run("auto_log", "Choir", "--due", "2026-05-21", "--every", "week")
    for choice in ("Monzo", "Starling"):
        box.run("decision", "Bank", choice)
    for task in ("Renew the lease", "Paint the shed", "Sell the kayak"):
        box.run("task", "add", task)
    box.run("task", "done", "shed")
    box.run("task", "drop", "kayak")
    box.run("fact", "add", "areas/people/sam", "Sam plays the oboe")
    box.write("memory/bikes.md", "## Brompton\n- Serviced by Halvard\n")
    box.now = "2026-05-20 12:00"

    assert "mem-bridge list" in box.out("memory_search", "what do you know about me", code=1)
    text = box.out("list")
    sections = dict(part.split("\n", 1) for part in text.split("\n## ")[1:])
    assert list(sections) == [
        "Rules",
        "Decisions",
        "Open tasks",
        "Due",
        "Mon 2026-05-18",
        "Undated",
    ]
    wanted = (
        "cashews aisle",
        "Starling",
        "lease",
        "2026-05-21 (every",
        "York shed oboe",
        "Halvard",
    )
    for said, words in zip(sections.values(), wanted):
        assert all(word in said for word in words.split()), text
        assert said.count("\n- ") == len(words.split()) - ("Choir" in said), text
    assert not any(word in text for word in ("Leeds", "antibiotics", "ferret", "Monzo", "kayak"))

    [pin] = (each for each in box.json("list")["entries"] if "cashews" in each["text"])
    box.run("auto_log", "Allergic to sesame", "--replaces", f"{pin['path']}:{pin['line']}")
    assert "sesame" in box.out("list").split("\n## ")[1] and "cashews" not in box.out("list")


def test_due_has_only_what_the_agenda_has(box):
    box.run("auto_log", "Bins", "--due", "thursday", "--due", "saturday", "--every", "week")
    box.run("auto_log", "Dentist", "--due", "2026-05-22")
    box.run("auto_log", "Dentist", "--due", "2026-05-25")
    box.run("task", "add", "Water the ferns", "--due", "friday")
    box.run("task", "add", "Pay the tax", "--due", "friday")
    box.run("task", "done", "ferns")
    box.write("memory/CONTEXT.md", box.read("memory/CONTEXT.md").replace("the tax", "the VAT"))
    box.write("memory/2026-05-19.md", "- [x] Post the form by 28 May\n")
    box.write("memory/draft.md", "---\ndate: 2026-05-19\n---\nSay we launch on 29 May\n")

    text = box.out("list")
    bins, dentist = text.split("## Due\n\n")[1].split("\n\n")[0].split("\n")
    assert bins.startswith("- Thu 2026-05-21: Bins (due 2026-05-21,2026-05-23 every week, ")
    assert dentist.startswith("- Mon 2026-05-25: Dentist (memory/")
    assert "- Fri 2026-05-22: Pay the VAT" in text and "Task done: Water" in text
    assert "- 12:00 Task done: Water the ferns" in box.out("init-auto")


def test_notes_kept_by_hand_read_in_their_order_and_without_the_files_title(box):
    box.write("memory/2026-05-19.md", "Ilse wrote:\n\n> Rent stays\n\nI agreed.\n")
    box.write("MEMORY.md", "# MEMORY.md - Long-Term Memory\n\n- Vegan\n\n## Work\n- No Fridays\n")
    text = box.out("list")
    assert text.index("Ilse wrote") < text.index("Rent stays") < text.index("I agreed")
    assert "\n- Vegan (" in text and "\n- Work — No Fridays (" in text


def test_a_reply_after_midnight_is_not_listed_as_a_request(box):
    box.write("memory-transcripts/2026-05-18.md", "- **23:59** — User: Why is the feed slow?\n")
    box.write("memory-transcripts/2026-05-19.md", "- **00:01** — Agent: The pool leaked.\n")
    text = box.out("list", "--since", "2026-05-18")
    assert text.count("Asked:") == 1 and "Asked: Why is" in text and "Reply: The pool" in text


def test_a_projects_list_is_fit_for_a_teammate(box, claude):
    claude.shell("auto_log", "Deploy from release", "--pin")
    claude.shell("auto_log", "Prefers pnpm", "--everywhere", "--pin")
    claude.shell("auto_log", "Takes sertraline", "--private")
    claude.begin("blog").shell("auto_log", "The theme is Nightjar")

    done = claude.begin("shop").shell("list")
    assert done.stdout.startswith("# shop\n") and done.stdout.count("\n- ") == 1
    assert "Deploy from release" in done.stdout and "other places" not in done.stdout
    assert "3 more in other places" in done.stderr
    private = box.out("list")
    assert "sertraline" in private and "pnpm" in private and "Deploy" not in private
    assert claude.shell("list", "--in", "blog").stdout.count("\n- ") == 1
    assert claude.shell("list", "--everywhere").stdout.count("\n- ") == 4
    scripted = claude.begin("shop", scripted=True).shell("list")
    assert scripted.stdout == done.stdout and not scripted.stderr


def test_a_list_is_bounded_and_says_how_to_get_the_rest(box):
    long = "A long note. " * 40 + "\nIts last line"
    box.notes(*(f"Crate {n} is packed" for n in range(200)), day="2026-05-18")
    box.run("auto_log", long)
    text, data = box.out("list"), box.json("list")
    assert len(text) < 8000 and "--limit 0" in text and "last line" not in text
    assert len(data["entries"]) + data["more"] == 201 and data["more"]
    whole = box.out("list", "--limit", "0")
    assert whole.count("\n- ") == 201 and "\n  Its last line" in whole
    assert len(box.json("list", "--limit", "5")["entries"]) == 5


def test_a_period_is_a_stand_up_by_place_and_day(box, claude):
    work = {"2026-05-05": "mill", "2026-05-12": "shop", "2026-05-13": "blog", "2026-05-14": "api"}
    for day, name in work.items():
        box.now = f"{day} 09:00"
        agent = Claude(box, name)
        agent.connect()
        agent.talk(
            f"Why is {name} slow?",
            f"The {name} pool leaked connections on every refund, so I capped retries in tests.",
        )
        agent.seconds += 600
        agent.talk("thanks, going home", "See you.")
        agent.hook("Stop")
        agent.shell("auto_log", f"Profiled {name}")
        agent.shell("task", "add", f"Speed up {name}")
        agent.shell("task", "done", "speed")
    box.now = "2026-05-20 12:00"

    words = ("list", "--since", "last week", "--everywhere")
    places = dict(
        part.split("\n", 1) for part in ("\n" + claude.shell(*words).stdout).split("\n# ")[1:]
    )
    assert list(places) == ["api", "blog", "shop"]
    for day, name in list(work.items())[1:]:
        wanted = (
            day,
            f"09:00–09:10 Asked: Why is {name} slow?",
            f"Reply: The {name} pool",
            f"Profiled {name}",
            f"Task done: Speed up {name}",
        )
        assert all(each in places[name] for each in wanted), places[name]
        assert places[name].count("\n- ") == 3 and "See you" not in places[name]
    data = json.loads(claude.shell("list", "--since", "last week", "--json").stdout)
    [talk] = data["conversations"]
    assert (talk["project"], talk["start"], talk["end"]) == ("shop", "09:00", "09:10")
    assert len(data["entries"]) == 2 and data["elsewhere"] == 6
    assert "Nothing" in box.out("list", "--since", "yesterday", code=1)
    assert "after" in box.fault("list", "--since", "today", "--until", "last week")


def test_forgetting_a_project_takes_its_entries_and_no_use_of_its_name(box, claude):
    box.notes(
        "Brightwell is the buyer\n  <!-- project:acme -->", "Met acme in May", day="2026-05-18"
    )
    claude.begin("acme").talk("Brightwell wants a letter", "Brightwell has it.")
    claude.hook("Stop")
    for words in [*WRITES, ["auto_log", "--pin"], ["add-node", "deal", "thing", ""]]:
        claude.shell(*words, "Brightwell signs in June")
    claude.shell("auto_log", "Invoice acme monthly", "--private")
    claude.begin("shop").shell("auto_log", "Unlike acme, shop uses Stripe")
    box.run("projects", "rename", "acme", "client")
    claude.begin("acme", scripted=True).shell("projects", "forget", "client", "--apply", code=2)

    preview = box.json("projects", "forget", "client")
    assert all(
        "Brightwell" in each["text"] or "mesh" in each["path"] for each in preview["entries"]
    )
    assert not preview["applied"] and box.holding("Brightwell")
    box.run("projects", "forget", "client", "--apply", "--confirm", str(preview["count"]))
    box.run("capture", "--since", "2026-01-01")
    assert not box.holding("Brightwell") and not box.holding("client")
    assert len(box.texts("acme")) == 3
    assert [each["name"] for each in box.json("projects")["projects"]] == ["shop"]
    assert "no project" in box.fault("projects", "forget", "private")
