"""What Copilot CLI and OpenCode do in their own ways."""

import json
import shutil
import subprocess

import pytest

from fake_coding import Claude, Copilot, OpenCode, captured, terminal
from hosts.coding.test_capture import said
from hosts.coding.test_wiring import tree

SHARED, OWN = "Prefers pnpm to npm", "The oven is fired at five"
NODE = shutil.which("node")
# It runs one turn through the plugin, and prints what the model and the shell would get.
DRIVER = """
const [path, directory, prompt] = process.argv.slice(1);
const about = ({ path: { id } }) => ({ directory, title: "", parentID: id === "sub" && "one" });
const client = { session: { get: async (given) => ({ data: about(given) }) } };
const hooks = await (await import(path)).MemBridge({ client });
const seen = {};
for (const sessionID of ["one", "sub"]) {
  const turn = { parts: [{ id: "p", type: "text", text: prompt }], system: ["Hello."], env: {} };
  await hooks["chat.message"]({ sessionID }, { ...turn, message: { id: "m" } });
  await hooks["experimental.chat.system.transform"]({ sessionID }, turn);
  await hooks["shell.env"]({ sessionID }, turn);
  seen[sessionID] = turn;
}
hooks.event({ event: { type: "session.idle", properties: { sessionID: "one" } } });
await hooks.dispose();
console.log(JSON.stringify(seen));
process.exit();
"""


@pytest.fixture(params=[Copilot, OpenCode])
def agent(request, box):
    return request.param(box)


def test_every_turn_once_through_a_sessions_life(box, agent):
    agent.connect()
    agent.talk("done", "Good.")
    agent.noise()
    assert agent.hook("Stop") == ""
    agent.say("user", "stop that")
    agent.interrupt()
    agent.compact()
    agent.talk("done", "Again?")
    agent.fork()
    agent.say("user", "killed here")
    claude = Claude(box)
    claude.connect()
    assert "killed here" in claude.injected("SessionStart", source="startup")
    wanted = ["User: done", "Agent: Good.", "User: stop that", "User: done", "Agent: Again?"]
    assert said(box) == [*wanted, "User: killed here"] and box.holding("CHAFF") == []
    shutil.rmtree(box.root / "memory/.bridge")
    assert box.json("capture") == {"captured": 0, "unread": 0, "notices": []}


def test_what_is_rewound_is_withdrawn(box, agent):
    agent.connect()
    agent.ask("Plan the orchard")
    agent.ask("Fell the medlar")
    agent.rewind()
    agent.ask("Prune the quince")
    turns = captured(box).split("\n- ")[1:]
    assert ["withdrawn" in turn for turn in turns] == [False, False, True, True, False, False]


def test_copilot_may_store_a_message_in_the_instant_that_its_hook_ends(box):
    agent = Copilot(box)
    agent.connect()
    agent.ask("Plan the orchard")
    agent.record("hook.end")
    agent.seconds -= 1
    agent.ask("Fell the medlar")
    agent.rewind()
    agent.ask("Prune the quince")
    turns = captured(box).split("\n- ")[1:]
    assert ["withdrawn" in turn for turn in turns] == [False, False, True, True, False, False]


def test_a_rewind_past_the_tag_leaves_the_conversation_private(box, agent):
    agent.connect()
    agent.ask("Plan the orchard")
    agent.ask("<private>I earn 91,000")
    agent.rewind()
    shutil.rmtree(box.root / "memory/.bridge")
    agent.ask("It is 91,000, really")
    assert box.holding("orchard") and not box.holding("91,000")


def test_a_tag_that_is_not_stored_yet_costs_no_earlier_turn(box, agent):
    agent.connect()
    agent.talk("Plan the orchard")
    box.now = "2026-05-20 12:30"
    agent.hook("UserPromptSubmit", prompt="Be firm. <private>I earn 91,000")
    box.run("capture")
    agent.seconds += 3600
    agent.talk("Be firm. <private>I earn 91,000")
    box.run("capture")
    assert said(box) == ["User: Plan the orchard", "Agent: Understood.", "User: Be firm."]


def test_it_is_wired_renewed_checked_and_unwired(box, agent):
    box.write(agent.folder / "copilot-instructions.md", "# Mine\r\nBe brief.")
    box.write(agent.folder / agent.hooks_file.replace("mem-bridge", "mine"), "{}")
    before, hooks = tree(agent.folder), agent.folder / agent.hooks_file
    assert agent.instructions in agent.wire() and not (agent.folder / "AGENTS.md").exists()
    assert (agent.folder / "skills/mem-bridge/SKILL.md").exists()
    wired = tree(agent.folder)
    assert "nothing changed" in agent.wire() and box.check("hook")["status"] == "pass"
    hooks.write_text("older")
    assert "outdated" in box.check("hook")["detail"]
    assert "Renewed the hooks" in box.out("setup") and tree(agent.folder) == wired
    hooks.unlink()
    box.run("setup")
    assert not hooks.exists() and box.check("hook")["status"] == "fail"
    agent.wire("--uninstall")
    assert tree(agent.folder) == before


def test_a_moved_folder_is_wired_where_the_host_looks(box, agent):
    agent.wire(env={agent.variable: str(box.home / "moved")})
    folder = box.home / ("moved/opencode" if agent.name == "opencode" else "moved")
    assert (folder / agent.hooks_file).exists() and not agent.folder.exists()


def noted(box, agent):
    agent.connect()
    agent.shell("auto_log", OWN, "--pin")
    agent.shell("auto_log", SHARED, "--pin", "--everywhere")


def test_a_shell_that_no_hook_has_vouched_for_is_a_scripts(box, agent):
    noted(box, agent)
    told = box.out("init-auto", cwd=agent.cwd, env={"OPENCODE": "1"} | Copilot(box).env)
    assert OWN in told and SHARED not in told


@pytest.mark.parametrize(
    "is_raw, arguments, is_person",
    [
        (True, "--resume --plan", True),
        (True, "--yolo -p Go", False),
        (True, "--prompt=Go", False),
        (False, "", False),
        (None, "", False),
    ],
)
def test_only_copilots_own_screen_has_a_person(box, is_raw, arguments, is_person):
    copilot = Copilot(box)
    noted(box, copilot)
    env = {
        "MEM_BRIDGE_PARENT": f"{'?' if is_raw is None else terminal(is_raw)} copilot {arguments}"
    }
    briefing = copilot.begin().injected("SessionStart", source="new", env=env)
    for told in (briefing, copilot.shell("init-auto").stdout):
        assert OWN in told and (SHARED in told) == is_person


def test_copilot_is_briefed_again_after_a_compaction_or_a_move(box):
    copilot = Copilot(box)
    noted(box, copilot)
    assert copilot.ask("thanks")[0] == ""
    copilot.compact()
    assert OWN in copilot.ask("thanks")[0] and copilot.ask("thanks")[0] == ""
    copilot.cwd = box.home / "mill"
    copilot.cwd.mkdir()
    copilot.record("session.context_changed", cwd=str(copilot.cwd))
    told = copilot.ask("Grind the rye")[0] + copilot.shell("init-auto").stdout
    assert told.count(SHARED) == 2 and OWN not in told
    assert box.json("recover")["turns"][-1]["project"] == "mill"


def test_memcheck_says_that_copilots_hooks_are_switched_off(box):
    copilot = Copilot(box)
    copilot.wire()
    box.write(copilot.folder / "settings.json", '// Mine\n{"disableAllHooks": true}')
    assert "disableAllHooks" in box.check("hook")["detail"]


def test_a_reply_of_opencode_is_kept_when_it_is_whole_or_was_cut_off(box):
    opencode = OpenCode(box)
    opencode.connect()
    opencode.say("user", "Plan the orchard")
    opencode.say("assistant", "Plant", time={})
    box.run("capture")
    assert said(box) == ["User: Plan the orchard"]
    opencode.sql("UPDATE part SET data = replace(data, 'Plant', 'Plant pears')")
    opencode.ask("Go on", "And quinces")
    assert said(box)[1:] == ["Agent: Plant pears", "User: Go on", "Agent: And quinces"]


def test_a_database_of_another_form_is_reported_and_costs_no_briefing(box):
    opencode = OpenCode(box)
    noted(box, opencode)
    opencode.sql("ALTER TABLE message RENAME COLUMN data TO body")
    assert OWN in opencode.injected("SessionStart", source="startup")
    assert "schema" in box.check("capture")["detail"]


@pytest.mark.skipif(not NODE, reason="needs Node")
def test_opencodes_plugin_serves_a_turn_and_never_fails_one(box):
    box.now = "2026-01-05 12:00"
    opencode = OpenCode(box)
    opencode.wire()
    noted(box, opencode)
    box.write(opencode.folder / "package.json", {"type": "module"})
    opencode.session = "one"
    opencode.talk("Prune the medlar")

    def turn():
        given = [opencode.folder / opencode.hooks_file, opencode.cwd, "<private> Hello"]
        command = [NODE, "--input-type=module", "-e", DRIVER, *given]
        return json.loads(subprocess.check_output(command, env=box.env, timeout=60))

    own, sub = turn().values()
    assert OWN in own["system"][0] and SHARED not in own["system"][0] and box.holding("medlar")
    assert "is private" in own["parts"][1]["text"] and own["parts"][1]["synthetic"]
    assert own["parts"][0]["metadata"] == {"memBridge": "script"}
    assert OWN not in sub["system"][0] and len(sub["parts"]) == 1
    assert sub["env"] == {"MEM_BRIDGE_SPEAKER": "script", "MEM_BRIDGE_SESSION": "one"}
    shutil.rmtree(box.root / "skills")
    own, _ = turn().values()
    assert len(own["parts"]) == 1 and "mem-bridge init-auto" in own["system"][0]
