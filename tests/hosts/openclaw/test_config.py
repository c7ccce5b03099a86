import json

import pytest

from membridge.formats import json5
from membridge.hosts.openclaw import config


def test_json5():
    text = """/* a */ { a: 'it\\'s', "b": [+1, .5, 0x1F,], // c
        c: "http://x/*y*/", $d: null, }"""
    assert json5.loads(text) == {"a": "it's", "b": [1, 0.5, 31], "c": "http://x/*y*/", "$d": None}
    with pytest.raises(ValueError, match="character 7"):
        json5.loads("{a: 1 b: 2}")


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
