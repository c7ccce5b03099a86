import fcntl
import json
import shutil
import subprocess

import pytest

from fake_host import GROUP, MAIN, JsonlHost
from membridge.formats import json5

FIRE = """
const { default: handler } = await import(process.argv[1]);
const [type, ...action] = process.argv[2].split(":");
const context = { sessionId: process.argv[4], bootstrapFiles: [] };
await handler({ type, action: action.join(":"), sessionKey: process.argv[3], context });
process.stdout.write(context.bootstrapFiles.map((file) => file.content).join(""));
"""
NODE = shutil.which("node")
needs_node = pytest.mark.skipif(not NODE, reason="needs Node")


@pytest.fixture
def host(box):
    box.now = None
    host = JsonlHost(box)
    box.run("auto_log", "a private note")
    return host


def fire(box, event="agent:bootstrap", key=MAIN, session="s1"):
    handler = box.state / "hooks/mem-bridge/handler.js"
    command = [NODE, "--input-type=module", "-e", FIRE, handler, event, key, session]
    return subprocess.run(command, env=box.env, capture_output=True, text=True, check=True).stdout


@needs_node
def test_the_briefing_stays_the_same_until_a_new_session_or_compaction(box, host):
    box.run("setup", "--hook")
    first = fire(box)
    assert "a private note" in first and fire(box, key=GROUP) == ""
    for n, event in enumerate(("command:new", "session:compact:after")):
        box.run("auto_log", f"later note {n}")
        assert fire(box) == first
        fire(box, event)
        assert f"later note {n}" in (first := fire(box))
    host.exchange("said before compaction", "ok")
    fire(box, "session:compact:before")
    assert "said before compaction" in fire(box, session="s2")
    assert box.check("hook")["status"] == "pass"


def test_a_new_day_renews_the_briefing(box, host):
    texts = {
        box.out("hook", "bootstrap", MAIN)
        for box.now in ("2030-01-01 08:00", "2030-01-01 20:00", "2030-01-02 08:00")
    }
    assert len(texts) == 2


@pytest.mark.parametrize(
    ("key", "config"),
    [
        (GROUP, ""),
        ("agent:main:discord:channel:1", ""),
        ("agent:main:cron:1", ""),
        ("agent:main:subagent:1", ""),
        ("agent:work:main", ""),
        ("global", ""),
        (MAIN, "session: {groupScope: 'main'}"),
        (MAIN, "bindings: [{session: {groupScope: 'main'}}]"),
        (MAIN, "channels: {telegram: {dmPolicy: 'open'}}"),
        (MAIN, "channels: {signal: {accounts: {a: {allowFrom: ['1', '2']}}}}"),
        (
            "agent:main:telegram:direct:9",
            "session: {dmScope: 'per-peer'}, channels: {t: {allowFrom: ['*']}}",
        ),
    ],
)
def test_nothing_is_injected_where_others_may_read(box, host, key, config):
    host.configure(config)
    assert box.out("hook", "bootstrap", key) == ""


@needs_node
@pytest.mark.parametrize("fault", ["no python", "bad json", "unwritable", "held lock"])
def test_a_fault_never_fails_the_turn_and_memcheck_shows_it(box, host, fault):
    box.run("setup", "--hook")
    registry = box.state / "hooks/mem-bridge/workspaces.json"
    with open(box.root / "memory/.bridge/lock.jsonl") as lock:
        if fault == "no python":
            registry.write_text(
                json.dumps({"agents": {"main": {"workspace": str(box.root), "python": "/gone"}}})
            )
        elif fault == "bad json":
            box.write("skills/mem-bridge/scripts/mem-bridge", "print('{')")
        elif fault == "unwritable":  # even for root
            shutil.rmtree(box.root / "memory/.bridge")
            box.write("memory/.bridge", "")
        else:
            fcntl.flock(lock, fcntl.LOCK_EX)
        assert ("a private note" in fire(box)) == (fault == "held lock")
    assert box.check("log" if fault == "unwritable" else "hook")["status"] != "pass"


@pytest.mark.parametrize(
    ("before", "entries"),
    [
        ("", {"mem-bridge"}),
        (
            "hooks: {internal: {enabled: true, entries: {mine: {enabled: true}}}}",
            {"mem-bridge", "mine"},
        ),
        ("hooks: {internal: {enabled: true}}", set()),
    ],
)
def test_other_hooks_stay_on_and_uninstall_restores_the_config(box, host, before, entries):
    host.configure(before)
    config = box.state / "openclaw.json"
    original = config.read_text()
    for _ in range(2):
        box.run("setup", "--hook")
    internal = json5.loads(config.read_text())["hooks"]["internal"]
    assert internal["enabled"] and set(internal.get("entries", {})) == entries
    box.run("setup", "--uninstall")
    assert config.read_text() == original and not (box.state / "hooks/mem-bridge").exists()
