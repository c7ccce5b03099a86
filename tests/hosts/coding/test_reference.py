"""State folders that the real clients wrote."""

import json

import pytest

from fake_coding import captured
from support import copy_tree


@pytest.mark.parametrize("name", ["claude-code-2.1.358", "codex-0.177.3", "codex-0.130.0"])
def test_every_turn_once_and_no_noise(box, shared, name):
    folder = shared / "hosts" / name
    expected = json.loads((folder / "expected.json").read_text())
    state = box.home / ("." + name.split("-")[0])
    copy_tree(folder / "state-dir", state)
    stores = {path: path.read_bytes() for path in state.rglob("*.jsonl")}
    box.now = "2026-12-25 18:00"
    box.run("setup", "--host", expected["host"])
    assert box.json("capture")["captured"] == 0
    wanted = [(turn["role"], turn["text"]) for turn in expected["turns"]]
    assert [(turn["role"], turn["text"]) for turn in box.json("recover")["turns"]] == wanted
    counts = [box.json("capture", "--since", "2026-12-01")["captured"] for _ in range(2)]
    assert counts == [len(wanted), 0]
    saved = captured(box)
    assert saved.count(" project:") == len(wanted)
    assert all(f"@{turn['epoch_ms']} " in saved for turn in expected["turns"])
    assert [noise for noise in expected["must_not_capture"] if box.holding(noise["text"])] == []
    assert stores == {path: path.read_bytes() for path in stores}

    box.notes("The mixer and the cargo bike are insured with Halvard Mutual", day="2026-10-01")
    events = folder / "hook-inputs.jsonl"
    for line in events.read_text().splitlines() if events.exists() else []:
        out = box.out("hook", "--host", expected["host"], stdin=line)
        event = json.loads(line)["hook_event_name"]
        assert ("<mem-bridge-briefing>" in out) == (event == "SessionStart")
        assert out == "" or event in ("SessionStart", "UserPromptSubmit")
