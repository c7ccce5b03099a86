import json

import pytest


def test_notes_and_turns_record_the_same_project(box, agent):
    agent.connect()
    agent.begin("my shop; v2").hook("SessionStart", source="startup")
    agent.talk("a turn")
    (agent.cwd / "src").mkdir()
    for folder in (agent.cwd / "src", box.root):  # the shell has moved
        agent.shell("auto_log", f"a note from {folder.name}", cwd=folder)
    box.run("auto_log", "a note from a terminal", cwd=agent.cwd)
    agent.hook("Stop")
    hits = box.search("note turn understood")["hits"]
    assert [hit["project"] for hit in hits] == ["my-shop-v2"] * 5


def test_a_project_is_its_repository_and_home_is_none(box, agent):
    agent.connect()
    for folder in (".git", "mill/.git/worktrees/fix", "trees/fix"):
        (box.home / folder).mkdir(parents=True)
    (box.home / "trees/fix/.git").write_text(f"gitdir: {box.home}/mill/.git/worktrees/fix\n")
    for folder in ("mill/src/deep", "trees/fix", "loose", "."):
        agent.begin(folder).say("user", "here")
    projects = [turn["project"] for turn in box.json("recover")["turns"]]
    assert projects == ["mill", "mill", "loose", None]


def test_a_project_cannot_bring_a_workspace_of_its_own(box, agent):
    agent.connect()
    box.write("../bakery/memory/bridge.json", {"format": 1})
    agent.shell("auto_log", "for the wired workspace")
    assert box.holding("for the wired workspace")


@pytest.mark.parametrize("listed", ["~/clients/", "Acme"])
def test_an_ignored_project_is_left_out_altogether(box, agent, listed):
    agent.connect()
    box.settings(ignored_projects=[listed, ""])
    box.notes("Spare key is under the blue flowerpot.")
    agent.begin("clients/acme/src").talk("under embargo")
    assert agent.hook("SessionStart") == agent.hook("Stop") == ""
    assert agent.hook("UserPromptSubmit", prompt="Where is the spare key?") == ""
    for folder in (agent.cwd, box.home):
        assert "ignored_projects" in agent.shell("auto_log", "embargo", cwd=folder, code=2).stderr
    agent.begin("clients-old/acme2").talk("in the open")
    box.run("capture", "--since", "yesterday")
    assert "embargo" not in box.out("recover") and box.holding("embargo") == []
    assert box.holding("in the open")


def test_a_mistyped_setting_lets_nothing_in(box, agent):
    agent.connect()
    box.settings(ignored_projects="bakery")
    agent.talk("under embargo")
    assert "capture is paused" in box.run("capture").stderr and box.holding("embargo") == []


def test_hits_show_the_project_and_a_session_gets_its_own(box, agent):
    agent.connect()
    ports = {"bakery": "The staging port is 8080", "bikeshop": "The staging server uses port 9090"}
    for project, note in ports.items():
        agent.begin(project).shell("auto_log", note)
        box.write(agent.cwd / ".claude/tasks.md", f"## Current\n\n- [ ] Paint the {project}\n")
    hits = box.search("staging port")["hits"]
    assert {hit["project"]: hit["text"] for hit in hits} == ports
    for project, other in (ports, reversed(ports)):
        briefing = agent.begin(project).hook("SessionStart", source="startup")
        assert f"Paint the {project}" in briefing and ports[other] not in briefing
        recalled = agent.shell("recall", "--json", "Which port is staging on?").stdout
        assert json.loads(recalled)["hits"][0]["project"] == project


def test_one_projects_decision_does_not_replace_anothers(box, agent):
    agent.connect()
    box.run("decision", "Database", "Oracle", "--workspace", box.root)
    for project, choice in (("bakery", "MySQL"), ("bikeshop", "SQLite"), ("bakery", "Postgres")):
        done = agent.begin(project).shell("decision", "Database", choice)
        assert project == "bakery" or "MySQL" not in done.stdout
    standing = {text.split()[-1] for text in box.texts("database")}
    assert standing == {"Oracle", "SQLite", "Postgres"}


def test_each_project_resumes_its_own_checkpoint(box, agent):
    agent.connect()
    for project in ("bakery", "bikeshop"):
        agent.begin(project).shell("checkpoint", f"Halfway through the {project}")
    assert "through the bakery" in agent.begin("bakery").shell("resume").stdout
