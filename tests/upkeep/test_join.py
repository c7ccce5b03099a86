"""Two machines on one workspace."""

import json
import shutil
import subprocess

import pytest

from membridge.formats import edit_markdown
from support import LOG, Box

ITEMS = "life/areas/sam/items.json"
CONTEXT = "memory/CONTEXT.md"


def git(box, *args):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *map(str, args)]
    return subprocess.run(command, cwd=box.root, env=box.env, capture_output=True, text=True).stdout


@pytest.fixture
def other(box, tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git(box, "init", "-b", "main")
    return Box(tmp_path / "laptop")


def commit(box):
    git(box, "add", "-A")
    git(box, "commit", "--allow-empty", "-m", "notes")


def clone(box, other):
    commit(box)
    git(other, "clone", box.root, ".")


def pull(box, other, style="merge"):
    """Return the files that git could not merge."""
    commit(box), commit(other)
    git(box, "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", other.root, "main")
    return git(box, "diff", "--name-only", "--diff-filter=U").split()


def fix(box):
    box.run("memcheck", "--fix")
    assert box.check("conflicts")["status"] == "pass"
    assert [path for path in box.holding("<<<<<<<") if "/." not in f"/{path}"] in (
        [],
        ["memory/mesh.json.original-20260520"],
    )


def facts(box):
    return {each["fact"]: each for each in json.loads(box.read(ITEMS))}


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_an_ordinary_day_on_two_clones(box, other, style):
    box.now = "2026-05-19 12:00"
    for command in (["init-auto"], ["task", "add", "Mend gate"], ["task", "add", "Paint shed"]):
        box.run(*command)
    box.run("fact", "add", "areas/sam", "Lives in Leeds")
    clone(box, other)
    box.now, other.now = "2026-05-20 09:00", "2026-05-20 10:00"
    box.run("task", "done", "shed")
    other.run("task", "wait", "gate")
    for each, word in ((box, "desk"), (other, "train")):
        each.run("init-auto")
        each.run("auto_log", f"Logged {word}", "--pin")
        each.run("task", "add", f"Chore {word}")
        each.run("remember", "travel", f"Remembered {word}")
        each.run("decision", "Database", f"Decided {word}")
        each.run("checkpoint", f"Paused {word}")
        each.run("forget", f"absent {word}", "--apply")
    box.run("fact", "add", "sam", "Plays oboe")
    other.run("fact", "add", "sam", "Lives in York", "--replaces", "sam-001")
    assert not {LOG, "memory/LATEST.md", "memory/fresh/today.md"} & set(pull(box, other, style))
    assert "=====" not in box.out("init-auto") + box.out("memory_search", "chore remembered")
    assert "--fix" in box.check("conflicts")["remedy"]
    fix(box)
    for verb in ("Logged", "Chore", "Remembered", "Decided", "Paused"):
        said = sorted(text.split(f"{verb} ")[1].split()[0] for text in box.texts(verb))
        assert said == ["desk", "train"]
    tasks = {each["text"]: each["state"] for each in box.json("task", "list")["tasks"]}
    assert tasks == dict.fromkeys(("Chore desk", "Chore train"), "in_progress") | {
        "Mend gate": "pending"
    }
    assert box.read(CONTEXT).lower().count("last updated") == 1
    assert facts(box)["Lives in Leeds"]["supersededBy"] == facts(box)["Lives in York"]["id"]
    assert len({each["id"] for each in facts(box).values()}) == 3
    assert box.json("resume")["context"] == "Paused train"
    assert len(list(box.root.glob("memory/forgotten/*.json"))) == 2
    for line in box.read("MEMORY.md").split("\n- ")[1:]:
        said, _, place = line.strip(")\n").partition(" (source: ")
        assert said in box.out("get", place)
    before = box.files()
    assert box.json("memcheck", "--fix")["fixed"] == [] and box.files() == before


def test_two_first_days_in_the_same_minute(box, other):
    clone(box, other)
    for each, word in ((box, "desk"), (other, "train")):
        each.run("init-auto")
        for command in (["auto_log"], ["task", "add"], ["fact", "add", "areas/sam"]):
            each.run(*command, f"{command[0]} {word}")
    assert pull(box, other) == [ITEMS, CONTEXT]
    fix(box)
    assert len(box.texts("desk")) == len(box.texts("train")) == 3
    assert box.read(LOG).count("kind:echo") == 4 and box.read(CONTEXT).count("\n## ") == 4


def test_git_drops_no_mark_and_a_correction_reaches_the_other_machines_pin(box, other):
    box.notes("Rent is 900", day="2026-05-18")
    clone(box, other)
    box.write("MEMORY.md", "- Rent is 900 (source: memory/2026-05-18.md:3)\n")
    other.run("auto_log", "Rent is 950", "--replaces", "memory/2026-05-18.md:3")
    box.run("auto_log", "Saw Okafor", "--also", "dentist")
    other.run("auto_log", "Flossed", "--also", "dentist")
    assert pull(box, other) == [] and len(box.texts("dentist")) == 2
    fix(box)
    assert box.read("MEMORY.md").startswith("- Rent is 950 (source: ")


@pytest.mark.parametrize(
    "ending",
    [" (Bob's conflicted copy 2026-12-25)", " 2", "-DESKTOP-AB12", ".sync-conflict-20261225-AB"],
)
def test_twins_are_searched_named_forgotten_and_joined(box, ending):
    tea = {"id": "sam-001", "fact": "Drinks tea"}
    box.write("MEMORY.md", "# Memory\r\n- Shared line\r\n- Mine\r\n")
    box.write(f"MEMORY{ending}.md", "# Memory\n- Shared line\n- Zebra one\n- Yak\n")
    box.write("app/.claude/tasks.md", "## Current\n- [ ] Ship\n")
    box.write(
        f"app/.claude/tasks{ending}.md", "## Current\n- [ ] Ship\n- [ ] Zebra two\n- [ ] Yak\n"
    )
    box.write(ITEMS, [tea])
    box.write(ITEMS.replace(".json", f"{ending}.json"), [tea, {"fact": "Zebra 3"}, {"fact": "Yak"}])
    assert len(box.texts("zebra")) == 3 and box.check("conflicts")["detail"].count(ending) == 3
    box.run("forget", "yak", "--apply")
    assert box.holding("yak") == []
    fix(box)
    assert box.read("MEMORY.md") == "# Memory\r\n- Shared line\r\n- Mine\r\n- Zebra one\r\n"
    assert box.read("app/.claude/tasks.md") == "## Current\n- [ ] Ship\n- [ ] Zebra two\n"
    assert list(facts(box)) == ["Drinks tea", "Zebra 3"]
    box.run("forget", "zebra", "--apply")
    assert box.holding("zebra") == []


def test_what_only_looks_like_a_conflict_is_left_alone(box):
    example = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic"
    box.write("memory/trip.md", "- Rome\n")
    box.write("memory/trip 2.md", "- Oslo\n")
    for text in (example, f"```\n{example}\n```"):
        box.run("remember", "git", text)
        box.run("auto_log", text)
        box.run("decision", "git", text)
    assert box.check("conflicts")["status"] == "pass"
    box.write("MEMORY.md", "- Tea\n")
    box.write("MEMORY 2.md", "- All about bees\n")
    box.write("AGENTS.md", example)
    box.run("memcheck", "--fix")
    assert box.check("conflicts")["detail"] == "MEMORY 2.md, AGENTS.md"
    assert box.read("MEMORY.md") == "- Tea\n" and box.read("AGENTS.md") == example


@pytest.mark.parametrize(
    "text",
    [
        '{"items": [{"id": "s-1", "fact": "tea"}], "items": [{"id": "s-2", "fact": "figs"}]}',
        '[{"id": "s-1", "fact": "tea", "fact": "figs"}]',
        '[{"id": "s-1", "fact": "tea"}, {"id": "s-1", "fact": "figs"}]',
    ],
)
def test_a_merge_by_hand_loses_no_fact(box, text):
    box.write(ITEMS, text)
    listed = box.run("fact", "list", "sam")
    assert "tea" in listed.stdout or "memcheck --fix" in listed.stderr
    box.run("fact", "add", "sam", "oboe")
    assert "tea" in box.read(ITEMS) and "figs" in box.read(ITEMS)
    fix(box)
    found = box.json("fact", "list", "sam")["facts"]
    assert sorted(each["fact"] for each in found) == ["figs", "oboe", "tea"]
    assert len({each["id"] for each in found}) == 3


def test_a_damaged_twin_is_not_joined(box):
    box.write(ITEMS, [{"fact": "tea"}])
    twin = box.write("life/areas/sam/items (conflicted copy).json", '[{"fact": "fi')
    assert "not joined" in box.run("memcheck", "--fix", code=1).stderr and twin.exists()


def test_mesh_twins_keep_the_node_that_was_seen_last(box):
    old, new = ({"id": "pump", "note": n, "lastSeen": f"2026-05-0{n}"} for n in "12")
    edge = {"source": "pump", "relation": "fills", "target": "pond"}
    box.write("memory/mesh.json", {"nodes": [old | {"type": "device"}]})
    box.write("memory/mesh (conflicted copy).json", {"nodes": [new], "edges": [edge]})
    fix(box)
    whole = {"nodes": [new | {"type": "device"}], "edges": [edge]}
    assert json.loads(box.read("memory/mesh.json")) == whole


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        ("## Ana/- Vegan", "## Ben/- Vegan", "## Ana/- Vegan/## Ben/- Vegan"),
        ("## Ana/- a/## Ben/- b", "## Ana/- a/- c", "## Ana/- a/- c/## Ben/- b"),
        ("- a/- b/- z", "- a/- c/- z", "- a/- b/- c/- z"),
        ("- a/- b", "- b/- a", "- a/- b"),
        ("- a", "- a/- a", "- a/- a"),
        ("One//Two", "One//Three", "One//Two//Three"),
        ("- a/  b", "- c/  b", "- a/  b/- c/  b"),
        ("```/a/```", "```/b/```", "```/a/```/```/b/```"),
    ],
)
def test_each_block_keeps_its_place(ours, theirs, joined):
    ours, theirs, joined = (text.replace("/", "\n") + "\n" for text in (ours, theirs, joined))
    assert edit_markdown.merged_texts(ours, theirs) == joined


@pytest.mark.parametrize("command", [["auto_log", "a"], ["memory_search", "a"], ["init-auto"]])
def test_a_link_to_a_disk_that_is_not_mounted(box, command):
    (box.root / "memory").symlink_to(box.home / "mnt/disk/memory")
    assert "mount" in box.fault(*command) and "mount" in box.out("memcheck", code=1)
    assert not (box.home / "mnt").exists()


@pytest.mark.parametrize("path", [ITEMS, "memory/bridge.json"])
def test_fix_does_not_ask_to_mend_what_it_has_joined(box, path):
    box.run("fact", "add", "areas/sam", "Keeps bees")
    box.run("forget", "wasps", "--apply")
    text = box.read(path)
    box.write(path, f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> main\n")
    done = box.run("memcheck", "--fix")
    assert "joined" in done.stdout and "damaged" not in done.stdout + done.stderr
