import json
import shlex

import pytest

ITEMS = "life/areas/people/sam/items.json"


def test_a_new_entity_gets_its_files_and_a_line_in_the_index(box):
    assert "give a new one a path" in box.fault("fact", "add", "sam", "text")
    assert "give a new one a path" in box.fault("fact", "add", "areas/../../x", "text")
    box.run("fact", "add", "areas/people/Sam", "Drinks tea", "--category", "taste")
    [record] = json.loads(box.read(ITEMS))
    assert (
        " ".join(record)
        == "id fact category timestamp status supersededBy lastAccessed accessCount"
    )
    assert "- [Sam](areas/people/sam/summary.md)" in box.read("life/index.md")
    assert box.texts("sam tea") == ["Drinks tea"]
    box.run("fact", "add", "projects/sam", "text")
    assert "areas/people/sam or projects/sam" in box.fault("fact", "list", "sam")
    box.run("fact", "list", "nobody", code=1)


def test_the_hint_for_a_similar_fact_replaces_it(box):
    box.run("fact", "add", "areas/people/sam", "Sam lives at 4 Mill Lane")
    assert "Resembles" not in box.out("fact", "add", "sam", "Sam plays the oboe")
    hint = box.out("fact", "add", "sam", "Sam lives at 9 Quay Street").partition("outdated: ")[2]
    assert "4 Mill Lane" in box.out(*shlex.split(hint)[1:])
    assert {f["id"] for f in box.json("fact", "list", "sam")["facts"]} == {"sam-002", "sam-003"}
    assert "→ sam-003" in box.out("fact", "list", "sam", "--history")
    assert box.texts("Mill Lane") == ["Sam lives at 9 Quay Street"]


def test_the_same_words_about_two_entities_are_two_facts(box):
    for name in ("sam", "kim"):
        box.run("fact", "add", f"areas/people/{name}", "Is vegetarian")
    box.run("fact", "add", "sam", "Eats fish now", "--replaces", "sam-001")
    assert sorted(box.texts("vegetarian")) == ["Eats fish now", "Is vegetarian"]


def test_importance_fades_and_use_is_counted_but_not_by_search(box):
    uses = (("stale", "2025-01-01", 50), ("unused", "2026-05-10", 0), ("used", "2026-05-01", 9))
    box.write(
        ITEMS,
        [{"id": n, "fact": f"{n} thing", "lastAccessed": d, "accessCount": c} for n, d, c in uses],
    )
    before = box.read(ITEMS)
    box.search("stale")
    assert box.read(ITEMS) == before
    assert [f["id"] for f in box.json("fact", "list", "sam")["facts"]] == [
        "used",
        "unused",
        "stale",
    ]
    for _ in range(2):
        box.run("dream", "--apply")
    assert [fact["accessCount"] for fact in json.loads(box.read(ITEMS))] == [52, 1, 10]


@pytest.mark.parametrize("key", ["items", "facts"])
def test_a_hand_kept_list_keeps_its_layout(box, key):
    kept = f'{{ "note": "mine",\r\n  "{key}": [\r\n    {{"id": "sam-007", "fact": "caf\\u00e9"}}'
    box.write(ITEMS, kept + "\r\n  ]\r\n}\r\n")
    box.run("fact", "add", "sam", "new")
    assert box.read(ITEMS).startswith(kept + ',\r\n    {"id": "sam-008", "fact": "new",')


def test_the_entities_are_listed(box):
    assert box.json("fact", "list")["entities"] == []
    box.write(ITEMS, [{"fact": "tea"}, {"fact": "coffee", "status": "superseded"}])
    box.write("life/projects/shed/summary.md", "# Shed\n")
    assert "- areas/people/sam (1 fact)\n- projects/shed (0 facts)" in box.out("fact", "list")


def test_of_facts_without_ids_only_the_named_one_is_replaced(box):
    box.write(ITEMS, [{"fact": said} for said in ("Drinks tea", "Lives in Leeds", "Plays oboe")])
    box.run("auto_log", "Sam lives in York", "--replaces", f"{ITEMS}:6")
    box.run("fact", "add", "sam", "Drinks mate", "--replaces", f"{ITEMS}:2")
    facts = box.json("fact", "list", "sam")["facts"]
    assert {fact["fact"] for fact in facts} == {"Plays oboe", "Drinks mate"}


def test_a_date_as_people_type_it(box):
    box.write(ITEMS, [{"fact": "Plays oboe", "timestamp": "13.03.2026"}])
    assert box.search("oboe")["hits"][0]["date"] == "2026-03-13"
