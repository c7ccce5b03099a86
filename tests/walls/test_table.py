"""Random memories, read by every command and hook from every place, against the table of walls."""

import json

import pytest

from walls.world import EVERYWHERE, SHARED_FILES, World

READS = [
    ["memory_search", "lantern", "--limit", "100", "--context", "2", "--history"],
    ["memory_search", "lantern", "--timeline"],
    ["memory_search", "--on", "today"],
    ["recover", "--since", "3d"],
    ["review"],
    ["review", "--on", "yesterday"],
    ["review", "--pending"],
    ["resume"],
    ["wrap"],
    ["summarize"],
    ["dream"],
    ["mesh", "100"],
    ["quarters"],
    ["fact", "list"],
    ["fact", "list", "areas/shed", "--history"],
    ["fact", "list", "nobody"],
    ["task", "list"],
    ["forget", "lantern"],
    ["forget", "lanterns"],
    ["memcheck", "--injected"],
]


@pytest.fixture(params=range(2))
def world(request, tmp_path):
    world = World(tmp_path, request.param)
    world.fill()
    # Each place first leaves its copies: recaps, promotions and the record of what it was given.
    for place in world.places():
        world.check(place, "briefing", "hook", place.briefing())
        for item in world.random.sample(world.items, 4):
            place.run("memory_search", item.key)
        for words in (["dream", "--apply"], ["summarize"], ["wrap"]):
            world.check(place, "search", words, place.run(*words))
    return world


def test_nothing_is_shown_where_the_table_forbids_it(world):
    for place in world.places():
        world.check(place, "briefing", "hook", place.briefing())
        world.read(place, "init-auto", use="briefing")
        for words in READS:
            world.read(place, *words)
        for path in world.box.files():
            if "/." not in path and "/bridge" not in path:
                world.check(place, "search", path, place.run("get", path))
        for item in world.random.sample(world.items, 6):
            world.read(place, "memory_search", item.secret[:-2] + "yx")  # a slip of the pen
            world.read(place, "forget", item.key)
        world.read(place, "recall", "What did I do yesterday?", use="recall")


def test_all_that_the_table_allows_is_found_and_the_rest_is_counted(world):
    for place in world.places():
        briefing = place.briefing()
        for item in world.items:
            found = world.read(place, "memory_search", item.key)
            if world.allows(place, item, "search"):
                assert item.secret in found, (place, item)
            elif not place.scripted:
                assert json.loads(found)["elsewhere"], (place, item)
                for flags in (["--everywhere"], ["--in", item.project or "private"]):
                    assert item.secret in place.run("memory_search", item.key, *flags)
                assert item.secret not in place.run("memory_search", item.key, "--in", EVERYWHERE)
            else:
                assert not json.loads(found)["elsewhere"], (place, item)
            if item.kind in ("pin", "due", "task") and world.allows(place, item, "briefing"):
                # OpenClaw loads MEMORY.md by itself.
                loaded = "" if place.agent or place.project else world.box.read("MEMORY.md")
                assert item.secret in briefing + loaded, (place, item, briefing)


def test_a_message_recalls_what_the_table_allows(world):
    for place in world.places():
        for item in world.items:
            named = world.random.choice(["", item.project.replace(EVERYWHERE, "")])  # opens no wall
            # One word alone never brings an exchange.
            subject = item.key.title() + ", who mends the lantern" * (item.kind == "turn")
            asked = f"What did we say of {subject}" + f" in {named}" * bool(named) + "?"
            world.check(place, "recall", asked, place.prompt(asked))
            recalled = place.run("recall", asked)
            world.check(place, "recall", asked, recalled)
            if item.kind != "node" and world.allows(place, item, "recall"):
                assert item.secret in recalled, (place, item, asked)


def test_a_file_holds_one_place(world):
    files = {path: data.decode() for path, data in world.box.files().items() if "/." not in path}
    for path, text in files.items():
        places = {item.project for item in world.items if item.secret in text}
        if "" in places:  # a private file may have copies of what is for everywhere
            places.discard(EVERYWHERE)
        assert len(places) < 2 or path.startswith(SHARED_FILES), (path, places)
    for path in ("MEMORY.md", "memory/LATEST.md", "memory/CONTEXT.md", "memory/fresh/today.md"):
        places = {item.project for item in world.items if item.secret in files[path]}
        assert "" in places and places <= {"", EVERYWHERE}, path
