"""The plugin in a gateway that stalls, and hooks that are slow."""

import json
import signal
import time

from hosts.openclaw import test_plugin
from hosts.openclaw.test_plugin import ASKED, NOTE, OWN

pytestmark, host, gateway = test_plugin.pytestmark, test_plugin.host, test_plugin.gateway

SCRIPT = "skills/mem-bridge/scripts/mem-bridge"
# A hook that stops the gateway, and is ready long before that goes on.
STALLS = """
import os, signal
os.kill(os.getppid(), signal.SIGSTOP)
open(os.path.expanduser("~/stalled"), "w").close()
print('{"text": "ready"}')
"""


def test_a_result_that_is_ready_is_used_after_a_stall(box, gateway):
    box.write(SCRIPT, STALLS)
    call = ["before_prompt_build", {"prompt": ASKED}, {"sessionKey": OWN}]
    print(json.dumps(call), file=gateway.process.stdin, flush=True)
    try:
        for _ in range(300):
            if (box.home / "stalled").exists():
                break
            time.sleep(0.1)
        time.sleep(3)  # longer than a hook is given
    finally:
        gateway.process.send_signal(signal.SIGCONT)
    assert json.loads(gateway.process.stdout.readline()) == {"appendSystemContext": "ready"}
    assert not (box.root / "memory/.bridge/plugin-fault.json").exists()


def test_a_time_out_stays_on_record_after_a_good_turn(box, gateway):
    real = box.read(SCRIPT)
    box.write(SCRIPT, "import time; time.sleep(99)")
    assert gateway.start(OWN) == {}
    box.write(SCRIPT, real)
    assert NOTE in gateway.turn()["queued"]
    assert "timed out" in box.check("hook")["detail"]


def test_a_hook_is_called_unfinished_only_once_it_cannot_be_running(box, host):
    box.now = "2026-05-20 12:00"
    host.configure()
    box.run("setup", "--host", "openclaw")
    event = json.dumps({"event": "bootstrap", "key": OWN, "parties": [{"key": OWN}]})
    for write in range(2, 9):  # kill it at the first write after it has noted its start
        env = {"TEST_FAULT": f"kill {write}"}
        box.run("hook", "--host", "openclaw", stdin=event, env=env, code=None)
        if "memory/.bridge/hook-openclaw.json" in box.holding("did not finish"):
            break
    assert "did not finish" not in box.check("hook")["detail"]
    box.now = "2026-05-20 12:01"
    assert "did not finish" in box.check("hook")["detail"]


def test_a_note_is_recalled_each_time_since_the_host_drops_what_was_injected(gateway):
    for _ in range(3):
        assert NOTE in gateway.turn()["queued"]
        gateway.end()
