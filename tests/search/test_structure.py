"""Notes as agents and editors write them."""

import pytest

from support import LOG


def test_a_label_is_not_a_speaker(box):
    box.write(
        LOG,
        "## Pump\n- The pump failed because the impeller cracked.\n## Fence\n- Status: done\n"
        "- Cost: 40\n## Pump order\n- Status: ordered\n- Cost: 90\n",
    )
    assert "impeller" in box.texts("why did the pump fail")[0]
    assert "Status: done" not in box.out("memory_search", "why did the pump fail")


def test_a_hit_comes_with_its_heading_and_the_bullets_beside_it(box):
    box.write(
        LOG,
        "## Monitoring\n- **Health check script**: check.sh\n- **Owner**: ops\n"
        "- **Interval**: 5 minutes\n## Lunch\n- soup\n",
    )
    question = "how often does the health check run"
    plain = box.out("memory_search", question)
    assert "4: **Interval**: 5 minutes" in plain and plain.count("Monitoring") == 1
    assert "soup" not in plain
    first = box.search(question)["hits"][0]
    assert (first["line"], first["text"]) == (2, "**Health check script**: check.sh")


def test_a_replaced_bullet_is_not_shown_beside_a_hit(box):
    box.write("memory/2026-05-01.md", "## Boiler\n- Fitted by Hobb\n- Pressure: 1.2 bar\n")
    box.run("auto_log", "It now runs at 1.5 bar", "--replaces", "memory/2026-05-01.md:3")
    shown = box.out("memory_search", "Hobb")
    assert "Fitted by Hobb" in shown and "1.2" not in shown


def test_a_row_comes_with_its_column_names(box):
    box.write(
        "memory/cars.md",
        "| Car | Insurer | Excess |\n|---|---|---|\n| Fiat | Acme | 250 |\n| Saab | Bell | 400 |\n",
    )
    result = box.search("what is the excess on the Fiat")
    assert (result["status"], result["hits"][0]["line"]) == ("found", 3)
    assert "| Car | Insurer | Excess |\n  " in box.out("memory_search", "Fiat")


@pytest.mark.parametrize("aliases", ["aliases: [Peggy]", "aliases:\n  - Peggy", "Alias: 'Peggy'"])
def test_front_matter_counts_and_a_nickname_finds_its_person_everywhere(box, aliases):
    box.write(
        "memory/margaret.md",
        f"---\ntitle: Margaret Ash\n{aliases}\ntags: [family]\ncreated: 2026-03-14\n---\n"
        "Allergic to walnuts.\n",
    )
    box.notes("Margaret lands on the early ferry", "Owen lands on the late ferry")
    result = box.search("what is Peggy allergic to")
    assert (result["status"], result["hits"][0]["date"]) == ("found", "2026-03-14")
    assert box.texts("family")[0] == box.texts("Ash")[0] == "Allergic to walnuts."
    assert box.texts("Peggy ferry")[0] == "Margaret lands on the early ferry"
    assert "early ferry" in box.out("recall", "Which ferry is Peggy on?")


@pytest.mark.parametrize(
    "name",
    ["daily/2026-05-19", "2026/05/2026-05-19", "2026_05_19", "20260519", "19.05.2026", "5-19-2026"],
)
def test_daily_notes_under_other_names(box, name):
    box.write(f"memory/{name}.md", "- Lent the ladder to Kim\n")
    (hit,) = box.search("--on", "yesterday")["hits"]
    assert (hit["layer"], hit["date"]) == ("daily", "2026-05-19")
    assert "ladder" in box.out("init-auto") and "ladder" in box.out("review", "--on", "yesterday")
    box.run("auto_log", "Kim brought it back", "--replaces", f"memory/{name}.md:1")
    assert box.texts("ladder") == ["Kim brought it back"]


def test_a_dated_note_on_a_topic_stays_a_topic(box):
    box.write("memory/meetings/2026-05-19-lease.md", "- Rent goes up\n")
    (hit,) = box.search("lease")["hits"]
    assert (hit["layer"], hit["date"]) == ("topic", "2026-05-19")


def test_a_hosts_dream_drafts_are_not_memory(box):
    box.write(
        LOG,
        "- Bought rope\n<!-- openclaw:dreaming:light:start -->\n"
        "- Candidate: The canoe is at Birch Farm.\n<!-- openclaw:dreaming:light:end -->\n",
    )
    assert box.texts("canoe") == [] and "canoe" not in box.out("search", "rope", "--context", "5")
    assert all(
        "rope" in text and "canoe" not in text for text in map(box.out, ("init-auto", "review"))
    )
    box.run("forget", "Birch Farm", "--apply")
    assert box.holding("Birch Farm") == []


def test_restatements_take_one_place(box):
    box.notes(
        "Nora prefers tea without sugar.",
        "Nora likes her tea without sugar",
        "Nora always takes tea without sugar",
        "Nora must not take her medication with tea",
    )
    found = box.texts("Nora tea")
    assert len(found) == 2 and any("medication" in text for text in found)


@pytest.mark.parametrize(
    "pair",
    [
        ("The dog is allowed on the sofa upstairs", "The dog is not allowed on the sofa upstairs"),
        ("The upstairs freezer alarm limit is -5", "The upstairs freezer alarm limit is 5"),
    ],
)
def test_opposites_stay_apart(box, pair):
    box.notes(*pair)
    assert box.texts("upstairs") == list(pair[::-1])


def test_one_rule_for_fences(box):
    box.write(
        LOG,
        "## Setup\n```sh\n# install deps\nmake\n```\n- needs gettext\n"
        "```x``` is inline\n\n## Roof\n- slate from Wales\n",
    )
    headings = [box.search(word)["hits"][0]["heading"] for word in ("gettext", "slate")]
    assert headings == ["Setup", "Roof"]
    box.write("memory/CONTEXT.md", "## In Progress\n```x``` is inline\n\n## Pending\n- rent\n")
    box.run("task", "wait", "lease")
    assert box.read("memory/CONTEXT.md").endswith("inline\n\n## Pending\n- rent\n- lease\n")


def test_a_log_that_starts_with_the_nuls_of_a_crash(box):
    box.write(LOG, b"\0" * 64 + "- Zoë has the spare key\n".encode())
    box.run("auto_log", "Café opens at nine")
    assert box.texts("spare key") == ["Zoë has the spare key"]
    assert box.files()[LOG].endswith("Café opens at nine\n".encode())


def test_context_lines(box):
    box.notes("before", "the heron", "after", "further")
    assert box.search("heron", "--context", "1")["hits"][0]["context"] == [
        "3: - **09:00** — before",
        "5: - **09:02** — after",
    ]
    assert "| 5: - **09:02** — after" in box.out("memory_search", "heron", "--context", "1")


@pytest.mark.parametrize("form", ["**{}**", "{}:", "{}\n====", "**{}:**\n"])
def test_a_label_above_a_list_does_the_job_of_a_heading(box, form):
    lists = (f"{form.format(car)}\n- Excess: {n}\n" for car, n in (("Fiat", 250), ("Volvo", 500)))
    box.write("memory/cars.md", "\n".join(lists))
    first = box.out("memory_search", "Volvo excess").split("memory/")[1]
    assert box.texts("Volvo excess")[0] == "Excess: 500" and "Volvo" in first and "250" not in first


def test_a_table_without_outer_pipes(box):
    box.write("memory/cars.md", "Car | Excess\r\n--- | ---\r\nFiat | 250\r\nVolvo | 500\r\n")
    result = box.search("what is the excess on the Fiat")
    assert (result["status"], result["hits"][0]["text"]) == ("found", "Fiat | 250")


def test_other_front_matter_is_searched_and_forgotten(box):
    box.write("memory/lou.md", "---\ntags: [friend]\nphone: 555 0199\n---\nLikes tea\n")
    assert box.texts("Lou phone")[0] == "phone: 555 0199"
    box.run("forget", "555 0199", "--apply")
    assert box.read("memory/lou.md") == "---\ntags: [friend]\n---\nLikes tea\n"


def test_a_nested_list_keeps_its_shape(box):
    box.write(LOG, "- Cars\n  - Fiat\n    - Excess: 250\n  - Volvo\n")
    assert "  Cars\n    - Fiat\n      - Excess: 250\n    - Volvo" in box.out(
        "memory_search", "Fiat"
    )


def test_a_nickname_with_an_ending(box):
    box.write("memory/Александр.md", "---\naliases: [Саша]\n---\nБрат\n")
    box.notes("Александр купил лодку")
    assert "Александр купил лодку" in box.texts("что есть у Саши")
