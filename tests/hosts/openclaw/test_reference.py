"""State folders that real releases wrote."""

import json

import pytest

from support import copy_tree

EITHER = {"deleted-session", "rewound-away", "before-tool-call", "shown-to-user"}


@pytest.fixture(params=["2026.4", "2026.9"])
def expected(request, box, shared):
    folder = shared / "hosts" / f"openclaw-{request.param}"
    copy_tree(folder / "state-dir", box.state)
    box.now = "2026-12-25 12:00"
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("decoder", [True, False])
def test_every_private_turn_once_and_no_noise(box, expected, decoder):
    box.env["PATH"] = box.env["PATH"] if decoder else ""
    stores = [p for p in box.state.rglob("*") if p.is_file() and not p.name.endswith("-shm")]
    before = [path.read_bytes() for path in stores]
    wanted = [
        (turn["role"], turn["text"].strip())
        for turn in expected["turns"]
        if turn["class"] == "private" and turn["session_key"].startswith("agent:main:")
        if not EITHER.intersection(turn["tags"]) or "before-tool-call" in turn["tags"]
    ]
    assert [(turn["role"], turn["text"]) for turn in box.json("recover")["turns"]] == wanted
    assert [box.json("capture")["captured"] for _ in range(2)] == [len(wanted), 0]
    assert box.read("memory-transcripts/2026-12-25.md").count("<!-- turn:") == len(wanted)
    assert [path.read_bytes() for path in stores] == before


def test_the_crash_shows_and_the_users_jobs_are_listed(box, expected):
    assert "Dona Graça" in box.out("init-auto").partition("without a reply")[2].split("##")[0]
    assert ("Pipoca" in box.out("recover", "--save")) == (expected["host_version"] == "2026.9.6")
    assert box.holding("Pipoca") == []
    own = [job["id"] for job in expected["cron_jobs"] if not job["host_owned"]]
    assert [job["id"] for job in box.json("automations")["jobs"]] == own
    assert len(box.json("review")["runs"]) == 2
