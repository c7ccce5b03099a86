"""The two promises: programs written against a release, and what it stored, keep working."""

import json

import pytest

from fake_host import JsonlHost, job
from membridge.commands import table
from membridge.commands.table import COMMANDS, SYNONYMS
from support import REPO, copy_tree

PINNED = json.loads((REPO / "tests/data/interface.json").read_text())
ANSWERS = {
    "8080": ["Staging uses port 9090"],
    "京都": ["Two lines\nwith a <!-- comment --> and 京都"],
    "postgres": ["Database — Use SQLite"],
    "mill lane": ["Sam lives at 9 Quay Street"],
    "lease": ["Renew the lease"],
    "aisle": ["Prefers an aisle seat"],
    "trays": ["Sorted the seed trays"],
    "degrees": ["frost triggers heater: below two degrees"],
    "412": ["Row 412 is next"],
    "twine": ["Buy twine"],
    "spare key": ["User: The spare key is under the blue pot"],
    "wrenfield": [],
}


@pytest.fixture
def released(box):
    """A workspace of format 1, and the host that it was captured from."""
    copy_tree(REPO / "tests/data/format-1", box.root)
    host = JsonlHost(box)
    host.exchange("The spare key is under the blue pot", "Noted", at="2026-05-18 09:00")
    host.say("user", "The locker is in Wrenfield", at="2026-05-18 09:00")
    return host


def keys(value, prefix=""):
    """List a JSON value's keys with their paths."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, prefix)}
    members = value.items() if isinstance(value, dict) else ()
    return {
        key for name, item in members for key in (prefix + name, *keys(item, f"{prefix}{name}."))
    }


def test_a_workspace_of_format_1_opens_whole(box, released):
    assert box.json("capture")["captured"] == 0
    for box.now in ("2026-05-20 12:00", "2027-05-20 12:00"):
        assert "Row 412 is next" in box.out("init-auto")
        assert {query: box.texts(query) for query in ANSWERS} == ANSWERS
    box.run("memcheck")


def test_commands_and_flags_stay():
    for name, usage in PINNED["usage"].items():
        assert (
            table.flags(usage).items()
            <= table.flags(COMMANDS[SYNONYMS.get(name, name)].usage).items()
        )


def test_arguments_exit_codes_and_json_keys_stay(box, released):
    released.jobs(job("a", "It came yesterday", "2026-05-01 09:00"))
    released.say("user", "hello")
    for call in PINNED["calls"]:
        assert set(call["keys"].split()) <= keys(box.json(*call["command"], code=0)), call


def test_no_record_and_faults_keep_their_exit_codes(box, released):
    codes = [[box.run(*command, code=None).returncode, *command] for _, *command in PINNED["exits"]]
    assert codes == PINNED["exits"]


def test_released_corrections_hold_for_notes_that_now_have_a_date(box):
    box.write("memory/boat.md", "---\ncreated: 2026-03-14\n---\n- Boat is at Birch Farm\n")
    box.write("memory/van.md", "## 13.03.2026\n- Van is at Elm Yard\n")
    box.notes(
        "Sold the boat\n  <!-- replaces:da462f462a24 -->",
        "Sold the van\n  <!-- replaces:7d833db1c94c -->",
    )
    assert sorted(box.texts("Birch Elm")) == ["Sold the boat", "Sold the van"]
