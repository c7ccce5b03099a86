"""mem-bridge projects."""

import json

import pytest

from fake_coding import Claude

ROWS = "memory/bridge-projects.jsonl"


@pytest.fixture
def claude(box):
    claude = Claude(box)
    claude.connect()
    for name in ("shop", "store", "blog"):
        claude.begin(name).shell("auto_log", f"Deploy the {name}", "--pin")
    return claude


def seen(claude, folder):
    found = json.loads(claude.begin(folder).shell("memory_search", "deploy", "--json").stdout)
    return {(hit["project"], hit["text"].split()[2]) for hit in found["hits"]}


def names(box):
    return {project["name"] for project in box.json("projects")["projects"]}


def test_the_list_has_names_and_counts_and_no_text(box, claude):
    box.now = "2026-05-21 12:00"
    claude.begin("shop").talk("Is the till embargoed?")
    claude.shell("decision", "Till", "Under embargo")
    claude.hook("Stop")
    box.settings(ignored_projects=["store"])
    shop, blog = box.json("projects")["projects"]
    counts = {"notes": 2, "conversations": 1, "last": "2026-05-21"}
    assert shop == {"name": "shop", "folders": [str(box.home / "shop")]} | counts
    assert (blog["name"], blog["notes"], blog["conversations"]) == ("blog", 1, 0)
    text = claude.begin("blog").shell("projects").stdout
    assert "- shop: 2 notes, 1 conversation, last on 2026-05-21" in text and "embargo" not in text


def test_a_rename_changes_what_is_shown(box, claude):
    box.run("projects", "rename", "SHOP", "till")
    assert seen(claude, "shop") == {("till", "shop")} and names(box) == {"till", "store", "blog"}
    assert "in project till" in claude.injected("SessionStart", source="startup")
    assert len(box.texts("deploy", "--in", "till")) == 1
    box.settings(ignored_projects=["till"])
    claude.shell("memory_search", "deploy", code=2)


def test_a_name_that_was_merged_away_does_not_forget_both_projects(box, claude):
    box.run("projects", "merge", "store", "shop")
    assert "split store" in box.fault("projects", "forget", "store", "--apply")
    assert "Deploy the store" in box.out("projects", "forget", "shop")


def test_a_wrong_merge_is_undone_with_what_was_written_meanwhile(box, claude):
    assert "projects split store" in box.out("projects", "merge", "store", "shop")
    box.run("projects", "merge", "blog", "shop")
    claude.begin("store").shell("auto_log", "Deploy the crates")
    assert seen(claude, "shop") == {("shop", w) for w in ("shop", "store", "blog", "crates")}
    assert "Deploy the store" in claude.injected("SessionStart", source="startup")
    box.run("projects", "split", "store")
    assert seen(claude, "store") == {("store", "store"), ("store", "crates")}
    assert seen(claude, "shop") == {("shop", "shop"), ("shop", "blog")}
    box.run("projects", "split", "shop")
    assert names(box) == {"shop", "store", "blog"}


def test_rows_are_only_added_and_hold_in_any_order(box, claude):
    before = box.read(ROWS)
    for words in ("merge blog shop", "split blog", "merge store shop", "rename shop till"):
        box.run("projects", *words.split())
    rows = box.read(ROWS)
    box.write(ROWS, "".join(rows.splitlines(keepends=True)[::-1]))
    assert rows.startswith(before) and names(box) == {"till", "blog"}
    box.run("forget", "till", "--apply")
    assert box.holding("till") == [] and names(box) == {"shop", "blog"}


@pytest.mark.parametrize(
    "words, cause",
    [
        (["rename", "shop", "Blog"], "taken"),
        (["rename", "shop", "private"], "taken"),
        (["rename", "shop", "a/b"], "one word"),
        (["merge", "shop", "everywhere"], "no project"),
        (["merge", "mill", "shop"], "no project is named"),
        (["merge", "shop"], "merge FROM INTO"),
        (["split", "shop"], "nothing was merged"),
    ],
)
def test_bad_input_changes_nothing(box, claude, words, cause):
    rows = box.read(ROWS)
    assert cause in box.fault("projects", *words) and box.read(ROWS) == rows


def test_a_scripted_run_can_do_none_of_it(box, claude):
    claude.begin("shop", scripted=True)
    for words in ([], ["merge", "blog", "shop"], ["rename", "shop", "till"]):
        assert "scripted" in claude.shell("projects", *words, code=2).stderr
    assert names(box) == {"shop", "store", "blog"}
