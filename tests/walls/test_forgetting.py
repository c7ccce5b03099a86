"""Forgetting takes all that it should, and nothing else."""

import hashlib
import json
import shutil

import pytest

from membridge.features import start
from support import LOG, NOON, WRITES, copy_tree, epoch
from walls.in_process import QuickBox


def test_a_forgotten_project_goes_whole_as_previewed(box, claude):
    claude.begin("blog").shell("auto_log", "The theme is dark")
    claude.begin("acme").talk("Draft the zebra letter", "The zebra letter is drafted.")
    for number, words in enumerate([*WRITES, ["auto_log", "--pin"], ["add-node", "n", "t", "f"]]):
        claude.shell(*words, f"zebra number {number}")
    claude.shell("wrap")
    claude.hook("Stop")
    assert claude.injected("SessionStart", source="startup")
    preview = box.json("forget", "acme")
    previewed = str(preview["entries"])
    assert all(f"zebra number {n}" in previewed for n in range(len(WRITES) + 2))
    done = box.json("forget", "acme", "--apply", "--confirm", str(preview["count"]), code=0)
    assert done["count"] == preview["count"]
    box.run("capture", "--since", "yesterday")
    assert box.holding("zebra") == []
    assert box.holding("acme") == []
    assert "zebra" not in box.out("recover", code=None)
    assert [hit["project"] for hit in box.search("theme")["hits"]] == ["blog"]


def test_a_forgotten_projects_name_is_in_no_file_name_or_cache(box, agent):
    agent.begin("shop").talk("Open the till", "It is open.")
    for words in (["auto_log", "--pin"], ["task", "add"], ["decision", "Till"]):
        agent.shell(*words, "The till opens at nine")
    agent.hook("Stop")
    assert agent.injected("SessionStart", source="startup")
    for command in (["memory_search", "till"], ["review", "--pending"], ["memcheck"]):
        agent.shell(*command, code=None)
    assert any("shop" in path for path in box.files())
    box.run("forget", "shop", "--apply")
    assert box.holding("shop") == []
    box.run("capture", "--since", "yesterday")
    assert box.holding("shop") == []


def test_a_forgotten_turn_is_not_recovered_or_captured_again(box, agent):
    agent.talk("The locker is in Wrenfield", "Noted.")
    box.run("capture")
    [hit] = box.search("Wrenfield")["hits"]
    box.run("forget", "--entry", f"{hit['path']}:{hit['line']}", "--apply")
    recovered = box.out("recover", "--save")
    box.run("capture", "--since", "yesterday")
    assert "Noted." in recovered and "Wrenfield" not in recovered
    assert box.holding("Wrenfield") == []


def test_a_file_outside_the_workspace_is_named_and_left(box):
    vault = box.write(box.home / "vault/people.md", "- Sam lives at 4 Mill Lane\n- Tea\n")
    box.settings(extra_paths=["~/vault"])
    box.notes("Visited Mill Lane")
    assert "vault/people.md" in box.out("forget", "Mill Lane", "--apply")
    box.run("memcheck", "--fix", code=None)
    assert vault.read_text() == "- Sam lives at 4 Mill Lane\n- Tea\n"
    assert list(vault.parent.iterdir()) == [vault] and box.holding("Mill Lane") == []


@pytest.mark.parametrize("path", [LOG, "MEMORY.md"])
@pytest.mark.parametrize("is_twin", [True, False])
def test_a_join_does_not_bring_a_forgotten_phrase_back(box, path, is_twin):
    old = "- **09:00** — Bought tea\n- **09:01** — Sam lives at 4 Mill Lane\n"
    box.write(path, old)
    box.run("forget", "Mill Lane", "--apply")
    theirs = old + "- **09:02** — Fed the cat\n"
    if is_twin:
        box.write(path.replace(".md", ".sync-conflict-20260520-1.md"), theirs)
    else:
        box.write(path, f"<<<<<<< HEAD\n{box.read(path)}=======\n{theirs}>>>>>>> laptop\n")
    box.run("memcheck", "--fix", code=None)
    assert box.holding("Mill Lane") == []
    assert box.read(path).count("Bought tea") == box.read(path).count("Fed the cat") == 1


def test_rclones_twins_are_searched_forgotten_from_and_joined(box):
    day = "memory/2026-03-01.md"
    box.write(f"{day}.conflict1", "Garden\n=======\n\n- Zebra one\n- Yak here\n")
    box.write(f"{day}.conflict2", "Garden\n=======\n\n- Zebra two\n- Yak there\n")
    assert sorted(box.texts("zebra")) == ["Zebra one", "Zebra two"]
    box.run("forget", "yak", "--apply")
    assert box.holding("yak") == []
    box.run("memcheck", "--fix", code=None)
    assert box.read(day).startswith("Garden\n=======\n") and box.read(day).count("Garden") == 1
    assert [box.read(day).count(text) for text in ("- Zebra one\n", "- Zebra two\n")] == [1, 1]
    assert not list(box.root.glob("memory/*.conflict*"))
    assert box.check("conflicts")["status"] == "pass"


def test_a_forget_stays_where_its_caller_can_search(box, claude):
    for number, words in enumerate([*WRITES, ["auto_log", "--pin"], ["add-node", "n", "t", "f"]]):
        box.run(*words, f"Stripe at home {number}")
        for project in ("shop", "blog"):
            claude.begin(project).shell(*words, f"Stripe for {project} {number}")
    box.run("wrap")
    before = {place: box.holding(f"Stripe {place}") for place in ("at home", "for shop")}
    preview = json.loads(claude.shell("forget", "Stripe", "--json").stdout)
    assert "for blog" in str(preview) and "for shop" not in str(preview)
    assert "at home" not in str(preview) and preview["elsewhere"] > 20
    done = claude.shell("forget", "Stripe", "--apply", "--confirm", str(preview["count"])).stdout
    assert "--in NAME or --everywhere" in done and box.holding("for blog") == []
    assert {place: box.holding(f"Stripe {place}") for place in before} == before
    count = box.json("forget", "Stripe", "--in", "shop")["count"]
    box.run("forget", "Stripe", "--in", "shop", "--apply", "--confirm", str(count))
    box.run("memcheck", "--fix", code=None)
    assert box.holding("for shop") == [] and box.holding("Stripe at home") == before["at home"]


def test_a_scripted_run_neither_removes_nor_counts_elsewhere(box, claude):
    box.run("auto_log", "Stripe in every place", "--everywhere")
    claude.begin("shop").shell("auto_log", "Stripe for shop")
    claude.talk("Stripe was said in shop")
    claude.begin("blog", True).shell("auto_log", "Stripe for blog")
    for flags in ([], ["--apply"]):
        done = json.loads(claude.shell("forget", "Stripe", "--json", *flags).stdout)
        assert (done["count"], done["elsewhere"], done["left"]) == (1, 0, [])
    box.run("capture")
    found = str(box.texts("stripe"))
    assert all(said in found for said in ("every place", "for shop", "said in shop"))
    assert box.holding("for blog") == []


def test_a_heading_and_a_name_stay_over_another_places_entries(box):
    shop = "- Fees are low\n  <!-- project:shop -->\n"
    box.write("memory/stripe.md", f"## Stripe\n- My own account\n{shop}")
    box.run("forget", "stripe", "--in", "private", "--apply")
    assert box.read("memory/stripe.md") == f"## Stripe\n{shop}"


def test_what_is_written_after_a_forget_stays(box):
    box.write("MEMORY.md", "- Loves Lisbon\n")
    for _ in range(2):
        box.run("auto_log", "Flew to Lisbon", "--pin")
        box.run("fact", "add", "areas/sam", "Lives in Lisbon")
        box.run("forget", "Lisbon", "--apply")
    box.write("MEMORY.md", "- Loves Lisbon\n")
    box.write("memory/trips.md", "## 2019-05-04\n- Saw Lisbon\n")
    box.run("auto_log", "Flew to Lisbon", "--pin")
    box.run("fact", "add", "areas/sam", "Lives in Lisbon")
    box.run("auto_log", "Lisbon from the west", env={"TZ": "PST8"})
    before = {path: box.read(path) for path in box.holding("Lisbon")}
    shutil.rmtree(box.root / "memory/.bridge")
    box.run("memcheck", "--fix", code=None)
    assert {path: box.read(path) for path in before} == before and len(box.texts("lisbon")) == 5


def test_a_phrase_of_an_earlier_release_only_keeps_turns_out(box, host):
    digest = hashlib.sha256(b"salt lisbon").hexdigest()
    record = {
        "salt": "salt",
        "digest": digest,
        "words": 1,
        "until_ms": int(epoch(NOON)) * 1000 + 9**6,
    }
    box.write("memory/forgotten.json", {"phrases": [record]})
    box.notes("Flew to Lisbon", day="2019-05-04")
    host.exchange("Lisbon was hot", "So I hear")
    assert "still in 1 entry here" in box.out("init-auto")
    box.run("forget", "absent", "--apply")
    box.run("memcheck", "--fix", code=None)
    assert box.texts("lisbon") == ["Flew to Lisbon"] and box.texts("hear")
    assert json.loads(box.read("memory/forgotten.json")) == {"phrases": [record]}


@pytest.mark.parametrize("how", [["Wrenfield"], ["--entry", f"{LOG}:4"]])
def test_a_line_that_a_merge_brings_back_is_never_shown(box, host, how):
    old = box.notes("Bought tea", "The locker is in Wrenfield").read_text()
    for command in ("init-auto", "wrap"):
        box.run(command)
    recap = box.read("memory/fresh/today.md")
    box.run("forget", *how, "--apply")
    box.write(LOG, old + "- **09:30** — The locker key is lost\n")
    box.write("memory/fresh/today.md", recap)
    for read in (["memory_search", "locker"], ["get", LOG], ["recall", "Where is the locker key?"]):
        assert "key is lost" in box.out(*read) and "Wrenfield" not in box.out(*read)
    shown = box.out("get", "memory/fresh/today.md")
    assert "Bought tea" in shown and "Wrenfield" not in shown
    assert "key is lost" in box.briefing() and "Wrenfield" not in box.briefing()
    assert box.holding("Wrenfield") == [] and "key is lost" in box.read(LOG)


def test_a_second_machine_finishes_in_steps_and_tells_once(box, tmp_path, monkeypatch):
    other, days = QuickBox(tmp_path / "laptop"), [f"2026-05-0{n}" for n in range(1, 6)]
    for day in days:
        box.turns("User: Sam lives on Mill Lane", "Agent: Noted", day=day)
        other.turns("User: Sam lives on Mill Lane", "Agent: Noted", "User: Mill Lane!", day=day)
    box.run("forget", "Mill Lane", "--apply")
    copy_tree(box.root / "memory/forgotten", other.root / "memory/forgotten")
    assert "Sam" not in other.out("memory_search", "mill lane")
    monkeypatch.setattr(start, "_SWEEP_SECONDS", 0)
    other.run("init-auto")
    assert len(other.holding("Sam lives")) == 4
    # However little time there is, each start gets further, even inside one long file.
    told = "".join(other.out("init-auto") for _ in range(40))
    assert other.holding("Sam lives") == []
    assert told.count("is still in") == 1 and "5 entries here. To see and remove them" in told
    assert len(other.holding("Mill Lane!")) == 5
    assert "is still in" not in box.out("init-auto")


def test_a_second_done_marks_nothing(box):
    box.turns(*(f"User: Remember that shelf {n} holds {'jam and ' * 50}tea" for n in range(40)))
    page = box.json("review", "--pending")
    assert box.json("review", "--done")["marked"] == len(page["messages"]) < 40
    assert box.json("review", "--done")["marked"] == 0
    assert box.json("review", "--pending")["messages"][0]["line"] == len(page["messages"]) + 3


def test_a_twin_brings_back_neither_a_topic_nor_a_decision(box):
    box.run("remember", "Wrenfield", "Locker 12")
    box.run("decision", "Wrenfield", "Keep locker 12")
    box.run("add-node", "tea", "drink")
    earlier = {
        p: box.read(p) for p in box.holding("Wrenfield") if "wrenfield.md" in p or "mesh" in p
    }
    box.run("forget", "wrenfield", "--apply")
    for path, text in earlier.items():
        twin = path.replace(".", ".sync-conflict-20260520-1.")
        box.write(twin, text)
        assert "Wrenfield" not in box.out("get", twin, code=None)
    box.run("memcheck", "--fix", code=None)
    assert len(earlier) == 3 and box.holding("locker 12") == []
    assert not any(b"Wrenfield" in data for data in box.files().values())
    assert [node["id"] for node in box.json("mesh")["nodes"]] == ["tea"]


@pytest.mark.parametrize("flags", [["--everywhere"], ["--in", "blog"]])
def test_a_wider_apply_takes_nothing_that_the_preview_only_counted(box, claude, flags):
    claude.begin("blog").shell("auto_log", "Stripe is the cat")
    claude.begin("shop").shell("auto_log", "Stripe takes the payments")
    assert "the cat" not in claude.shell("forget", "Stripe").stdout
    for _ in range(2):  # nor does a second
        assert "preview again" in claude.shell("forget", "Stripe", "--apply", *flags).stdout
    assert "the cat" in claude.shell("forget", "Stripe", *flags).stdout
    claude.shell("forget", "Stripe", "--apply", *flags)
    assert box.holding("the cat") == []


@pytest.mark.parametrize("command", [["forget"], ["projects", "forget"]])
def test_a_project_keeps_what_was_written_since_its_preview(box, claude, command):
    claude.begin("acme").shell("auto_log", "The zebra is old")
    box.run(*command, "acme")
    claude.shell("auto_log", "The zebra is new")
    box.run(*command, "acme", "--apply")
    found = claude.shell("memory_search", "zebra").stdout
    assert "is new" in found and "is old" not in found
    assert "is new" in box.out(*command, "acme")
    box.run(*command, "acme", "--apply")
    assert box.holding("acme") == []


def test_a_projects_conversation_since_the_preview_stays(box, claude):
    claude.begin("acme").shell("auto_log", "The zebra is old")
    box.run("projects", "forget", "acme")
    claude.ask("Draft the zebra letter")
    assert "preview again" in box.out("projects", "forget", "acme", "--apply")
    assert box.holding("zebra letter") and not box.holding("is old")
