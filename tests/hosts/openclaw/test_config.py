import json

import pytest

from fake_host import SqliteHost, job
from membridge.formats import edit_json
from membridge.hosts.openclaw import config
from support import Box, copy_tree


def test_json5():
    text = """/* a */ { a: 'it\\'s', "b": [+1, .5, 0x1F,], // c
        c: "http://x/*y*/", $d: null, }"""
    assert edit_json.loads(text) == {
        "a": "it's",
        "b": [1, 0.5, 31],
        "c": "http://x/*y*/",
        "$d": None,
    }
    with pytest.raises(ValueError, match="character 7"):
        edit_json.loads("{a: 1 b: 2}")


@pytest.mark.parametrize(
    ("agents", "main", "work"),
    [
        ({}, "state/workspace", "state/workspace-work"),
        ({"defaults": {"workspace": "~/w"}}, "w", "w/work"),
        (
            {"entries": {"main": {"workspace": "${HOME}/m"}, "work": {"default": True}}},
            "m",
            "state/workspace",
        ),
    ],
)
def test_workspaces_through_an_include(tmp_path, agents, main, work):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/openclaw.json").write_text("{agents: {$include: './agents.json'}}")
    (tmp_path / "state/agents.json").write_text(json.dumps(agents))
    host = config.load(str(tmp_path / "state"))
    assert [host.workspace(a) for a in ("main", "work")] == [
        str(tmp_path / p) for p in (main, work)
    ]


def test_a_damaged_config_is_named_and_stops_no_logging(box):
    (box.state / "openclaw.json").write_text("{ agents: ")
    assert "openclaw.json" in box.run("auto_log", "kettle").stderr
    assert box.texts("kettle") == ["kettle"]
    assert "openclaw.json" in box.fault("capture")


def chosen(box, text, **env):
    (box.state / "openclaw.json").write_text(text)
    box.env.pop("OPENCLAW_WORKSPACE", None)
    return box.json("init-auto", env=env)["workspace"].removeprefix(f"{box.home}/")


def test_a_variable_comes_from_the_process_then_dotenv_then_the_config(box):
    text = "{env: {vars: {WS: '~/vars'}}, agents: {defaults: {workspace: '${WS}'}}}"
    assert chosen(box, text) == "vars"
    (box.state / ".env").write_text("# mine\r\nexport WS = '~/dot env' # here\r\n")
    assert chosen(box, text) == "dot env" and chosen(box, text, WS="~/process") == "process"


# Each result is what `openclaw agents list --json` gave in 2026.9.6.
@pytest.mark.parametrize(
    ("dotenv", "block", "process", "name", "folder"),
    [
        ("OPENCLAW_WORKSPACE_DIR=/dot", {}, {}, "", "/dot"),
        ("OPENCLAW_WORKSPACE_DIR=/dot", {}, {"OPENCLAW_WORKSPACE_DIR": ""}, "", "/workspace"),
        ("", {"OPENCLAW_WORKSPACE_DIR": "/own"}, {}, "", "/own"),
        ("", {}, {"lower": "x"}, "/w-${lower}", "/w-${lower}"),
        ("", {}, {"VAR": ""}, "/w-${VAR}", "/w-${VAR}"),
        ("VAR=dot", {}, {"VAR": ""}, "/w-${VAR}", "/w-${VAR}"),
        ("VAR=", {"VAR": "own"}, {}, "/w-${VAR}", "/w-own"),
    ],
)
def test_variables_resolve_as_in_the_host(box, monkeypatch, dotenv, block, process, name, folder):
    box.write("../.env", dotenv)
    values = {"env": {"vars": block}, "agents": {"defaults": {"workspace": name}}}
    box.write("../openclaw.json", values)
    for variable, value in process.items():
        monkeypatch.setenv(variable, value)
    assert config.load(str(box.state)).workspace("main").removeprefix(str(box.state)) == folder


def test_a_variable_that_is_not_set_names_no_folder(box):
    (box.state / "openclaw.json").write_text("{agents: {defaults: {workspace: '${WS}/a'}}}")
    del box.env["OPENCLAW_WORKSPACE"]
    assert "${WS}" in box.fault("auto_log", "kettle") and not (box.home / "${WS}").exists()


def test_a_profile_alone_moves_the_workspace_but_not_the_config(box):
    assert chosen(box, "{}", OPENCLAW_PROFILE="p") == ".openclaw-p/workspace"
    assert chosen(box, "{agents: {defaults: {workspace: '~/w'}}}", OPENCLAW_PROFILE="p") == "w"


def test_explicit_ownership_and_ids_in_capitals(box):
    agents = "ownership: 'explicit', defaults: {systemAgent: {agentId: 'Work'}}"
    text = f"{{agents: {{{agents}, entries: {{main: {{}}, WORK: {{}}}}}}}}"
    assert chosen(box, text) == ".openclaw/workspace-work"
    assert config.load(str(box.state)).workspace("main") == f"{box.state}/workspace-main"


def test_a_job_and_a_queued_message_belong_to_their_own_agent(box):
    host, work = SqliteHost(box), Box(box.home, ".openclaw/workspace-work")
    host.configure("bindings: [{agentId: 'Work', match: {channel: 't', peer: {id: '2'}}}]")
    made = job("a", "Water the ferns", "2026-05-01 09:00")
    host.jobs(made, made | {"id": "b", "sessionKey": "agent:work:main"})
    for peer in "12":
        host.queue(f"t:{peer}", f"from {peer}")
    (work.root / "memory").mkdir()
    for each, name, said in ((box, "a", "from 1"), (work, "b", "from 2")):
        assert [found["id"] for found in each.json("automations")["jobs"]] == [name]
        assert [turn["text"] for turn in each.json("recover")["queued"]] == [said]


def test_a_job_that_names_no_agent_is_the_default_agents(box):
    host = SqliteHost(box)
    (box.state / "openclaw.json").write_text("{agents: {entries: {home: {default: true}, b: {}}}}")
    made = job("a", "Water the ferns", "2026-05-01 09:00")
    host.jobs(made, made | {"id": "b", "agentId": "b"}, made | {"id": "c", "agentId": " "})
    assert [found["id"] for found in box.json("automations")["jobs"]] == ["a", "c"]


def test_only_what_people_queued_for_this_agent_is_recovered(box):
    host = SqliteHost(box)
    host.configure("bindings: [{agentId: 'work', match: {channel: 'w'}}]")
    for lane, text in (("t:1", "by channel"), ("t:1", ""), ("w:1", "for work")):
        host.queue(lane, text)
    for key in ("agent:main:main", "agent:work:main", "agent:main:cron:1"):
        host.hold(key, f"in {key}")
    queued = {turn["text"] for turn in box.json("recover")["queued"]}
    assert queued == {"by channel", "in agent:main:main"}


def test_the_hosts_own_limit_on_a_file_counts(box):
    box.write("AGENTS.md", "x" * 25_000)
    assert "20,000" in box.check("sizes")["detail"]
    (box.state / "openclaw.json").write_text("{agents: {defaults: {bootstrapMaxChars: 40000}}}")
    assert box.check("sizes")["status"] == "pass"
    (box.state / "openclaw.json").write_text(
        "{agents: {entries: {main: {bootstrapMaxChars: 900}}}}"
    )
    assert "at 900" in box.check("sizes")["detail"]


@pytest.mark.parametrize("store", ["{agentId}/sessions.json", "all/sessions.json"])
def test_session_store_moves_the_transcripts(box, host, store):
    host.exchange("mine", "ok")
    if "all" in store:
        host.say("user", "another agent's", key="agent:work:main")
    host.configure(f"session: {{store: '~/stores/{store}'}}")
    assert "no conversations" in box.check("capture")["detail"]
    moved = box.home / "stores" / store.replace("{agentId}", "main").partition("/")[0]
    for folder in (box.state / "agents/main").iterdir():
        copy_tree(folder, moved)
    assert box.json("capture")["captured"] == 2 and box.check("capture")["status"] == "pass"


def test_agent_dir_does_not(box):
    SqliteHost(box).say("user", "mine")
    (box.state / "openclaw.json").write_text("{agents: {entries: {main: {agentDir: '~/auth'}}}}")
    assert box.json("capture")["captured"] == 1
