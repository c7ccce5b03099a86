"""Forgetting takes all that it should, and nothing else."""

import pytest

from support import LOG, WRITES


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
    # Capture's cursor has the folder of each session that the host still keeps.
    assert box.holding("acme") in ([], ["memory/.bridge/capture-claude-code.json"])
    assert "zebra" not in box.out("recover", code=None)
    assert [hit["project"] for hit in box.search("theme")["hits"]] == ["blog"]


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
