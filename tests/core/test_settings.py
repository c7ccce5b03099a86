import pytest

from fake_host import JsonlHost
from support import Box


def test_a_misspelt_or_mistyped_setting_is_named(box):
    box.settings(timzone="UTC", briefing_chars="many", dream={"min_scor": 1})
    notes = box.run("auto_log", "text").stderr
    assert "did you mean 'timezone'" in notes and "'dream.min_scor'" in notes
    assert "briefing_chars must be a number" in notes
    assert box.check("settings")["status"] == "warn"


@pytest.mark.parametrize("damage", ['{"capture": "off",', "", "[" * 5000, '{"capture": false}'])
def test_damaged_settings_stop_nothing_but_capture(box, damage):
    JsonlHost(box).say("user", "something private")
    box.write("memory/bridge.json", damage)
    assert "bridge.json" in box.run("auto_log", "still here").stderr
    box.run("init-auto")
    assert box.texts("still") == ["still here"]
    assert box.read("memory/bridge.json") == damage and not box.holding("something private")


def test_a_newer_format_is_read_but_not_written(box):
    box.settings(format=2)
    box.notes("from the future")
    before = box.files()
    assert "upgrade mem-bridge" in box.fault("auto_log", "text")
    assert box.texts("future") == ["from the future"]
    assert "from the future" in box.out("init-auto")
    assert box.files() == before


@pytest.mark.parametrize("source", ["settings", "host"])
def test_the_users_zone_decides_the_day(box, source):
    if source == "settings":
        box.settings(timezone="America/Denver")
    else:
        (box.state / "openclaw.json").write_text(
            "{agents:{defaults:{userTimezone:'America/Denver'}}}"
        )
    box.now = "2026-05-02 02:30"
    assert box.out("auto_log", "late call") == "memory/2026-05-01.md:3\n"
    assert box.search("--on", "today")["hits"][0]["time"] == "20:30"


def test_which_workspace_is_chosen(box):
    other = Box(box.home, "other")
    other.settings()
    (other.root / "deep").mkdir()

    def chosen(*args, **options):
        return box.json("init-auto", *args, **options)["workspace"]

    assert chosen("--workspace", other.root) == str(other.root)
    assert chosen(cwd=other.root) == str(box.root)
    del box.env["OPENCLAW_WORKSPACE"]
    assert chosen(cwd=other.root / "deep") == str(other.root)
    assert chosen() == str(box.root)
    assert "no workspace" in box.fault("memory_search", "x", "--workspace", box.home / "typo")
