import json
import shutil

from fake_host import MAIN
from support import LOG

SAID = "The locker is in Wrenfield"


def test_no_copy_is_left_and_none_comes_back(box, host):
    host.exchange(SAID, "Noted")
    box.run("auto_log", "Wrenfielder is another word")
    commands = (
        ["log"],
        ["fact", "add", "areas/wrenfield"],
        ["add-node", "n", "t", "f"],
        ["checkpoint"],
        ["task", "add"],
    )
    for command in (
        *commands,
        ["decision", "Wrenfield"],
        ["remember", "Wrenfield"],
        ["quarter", "1"],
    ):
        box.run(*command, SAID)
    for command in (["wrap"], ["hook", "bootstrap", MAIN], ["memory_search", "wrenfield"]):
        box.run(*command)
    for path in (
        "memory/RAW_LOG.txt",
        "DREAMS.md",
        "memory/.dreams/corpus/a.txt",
        "MEMORY.md.original-1",
    ):
        box.write(path, f"kept line\n\n{SAID.upper()}\n")
    box.write("memory/mesh.json.original-1", '{"note": "in\\nWr\\u0065nfield",\n')
    before = box.files()
    preview = box.json("forget", "wrenfield")
    assert box.files() == before
    assert "--confirm" in box.fault("forget", "wrenfield", "--apply") and box.files() == before
    done = box.out("forget", "wrenfield", "--apply", "--confirm", str(preview["count"]))
    assert "git history" in done and "host's" in done
    shutil.rmtree(box.root / "memory/.bridge")
    box.run("capture")
    assert "Wrenfield" not in box.out("recover", "--save")
    left = {path: data.lower().replace(b"wrenfielder", b"") for path, data in box.files().items()}
    assert [path for path, data in left.items() if b"nfield" in data + path.encode()] == []
    assert "Wrenfielder" in box.read(LOG) and box.read("DREAMS.md") == "kept line\n\n"
    assert all(
        json.loads(data) is not None for path, data in left.items() if path.endswith(".json")
    )


def test_the_request_is_not_captured_but_a_later_mention_is(box, host):
    host.say("user", "forget the locker in Wrenfield")
    box.run("forget", "Wrenfield", "--apply")
    box.now = "2026-05-20 12:10"
    host.say("assistant", "I have forgotten Wrenfield")
    box.now = "2026-06-20 12:00"
    host.say("user", "I am moving to Wrenfield")
    assert box.texts("wrenfield") == ["User: I am moving to Wrenfield"]
    assert len(box.json("recover", "--since", "2026-01-01")["turns"]) == 1


def test_forgetting_a_correction_does_not_revive_what_it_replaced(box):
    box.run("auto_log", "Lives at Tansy Close")
    box.run("auto_log", "Lives at Bittern Wharf", "--replaces", f"{LOG}:3")
    box.run("forget", "bittern wharf", "--apply")
    assert box.texts("lives") == []


def test_siblings_and_bookkeeping_are_not_taken_along(box):
    box.write("MEMORY.md", "- Friends\n  - Sam is in Wrenfield\n  - Ana likes figs\n")
    box.run("fact", "add", "areas/sam", "likes tea")
    box.run("remember", "Wrenfield", "code 4471")
    for phrase in ("wrenfield", "general", "active"):
        box.run("forget", phrase, "--apply")
    assert box.read("MEMORY.md") == "- Friends\n  - Ana likes figs\n"
    assert box.texts("tea") == ["likes tea"] and box.holding("code 4471") == []


def test_words_under_a_bookkeeping_name_are_forgotten_too(box):
    state = {"status": "waiting for Wrenfield", "lastSeen": {"town": "Wrenfield", "day": 3}}
    box.write(
        "memory/state.json", state | {"trips": [{"status": "to Wrenfield"}, {"status": "ok"}]}
    )
    box.run("forget", "wrenfield", "--apply")
    left = json.loads(box.read("memory/state.json"))
    assert left == {"lastSeen": {"day": 3}, "trips": [{"status": "ok"}]}


def test_phrases_across_lines_cut_copies_and_unspaced_scripts(box):
    box.run("auto_log", "x" * 180 + " and then Mill\nLanesborough is the place")
    box.run("auto_log", "柜子在京都车站")
    box.run("auto_log", "unrelated")
    box.run("wrap")
    for phrase in ("mill lanesborough", "京都"):
        box.run("forget", phrase, "--apply")
    assert box.holding("xxx") == box.holding("柜子") == []
    assert "unrelated" in box.read("memory/fresh/today.md")
