import json
import os
import pty
import shutil

import pytest

from fake_host import MAIN
from support import LOG, TODAY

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
    box.briefing(MAIN)
    for command in (["wrap"], ["memory_search", "wrenfield"]):
        box.run(*command)
    for path in (
        "memory/RAW_LOG.txt",
        "DREAMS.md",
        "memory/.dreams/corpus/a.txt",
        "MEMORY.md.original-1",
    ):
        box.write(path, f"kept line\n\n{SAID.upper()}\n")
    box.write("memory/mesh.json.original-1", '{"note": "in\\nWr\\u0065nfield",\n')
    unpreviewed = box.files()
    preview = box.json("forget", "wrenfield")
    before = box.files()
    assert {p: data for p, data in before.items() if ".bridge/previews" not in p} == unpreviewed
    assert "--confirm" in box.fault("forget", "wrenfield", "--apply") and box.files() == before
    done = box.out("forget", "wrenfield", "--apply", "--confirm", str(preview["count"]))
    assert "git history" in done and "OpenClaw's own stores" in done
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


def left(box, *args):
    return {f"{each['path']}:{each['line']}" for each in box.json("forget", *args)["left"]}


def test_a_section_goes_with_its_heading(box):
    kept = "## Garden\n- Sow beans\n"
    patel = "## Dr Patel\n- Diagnosed me with depression\n### Dose\n- 50 mg\n\n"
    box.write("memory/health.md", f"# Health\n{patel}{kept}")
    box.write("life/areas/patel/items.json", [{"fact": "Sees me on Mondays"}])
    box.write(LOG, "## Dr Patel\n- Was late\n")
    box.run("auto_log", "Bought figs")
    preview = box.out("forget", "Patel")
    assert all(said in preview for said in ("depression", "50 mg", "Mondays", "Was late"))
    box.run("forget", "Patel", "--apply")
    assert box.read("memory/health.md") == f"# Health\n{kept}"
    assert box.holding("Mondays") == box.holding("patel") == box.holding("Was late") == []
    assert box.texts("figs") == ["Bought figs"]


def test_near_forms_and_other_files_are_named(box):
    near = ("Dinner with the Kowalskis", "Mail jkowalski@example.com", "Kowalska rang")
    box.notes("Kowalski owes me", *near, "Kowhai seeds")
    box.write("SOUL.md", "Be kind.\nNever mention Kowalski.\n")
    box.write("MEMORY.md.bak", "- Kowalski owes me\n")
    box.write("scans/kowalski.png", b"\x89PNG\0")
    box.write(".git/packed-refs", "Kowalski")
    box.write("secrets/people.txt", "Kowalski")
    others = {"SOUL.md:2", "MEMORY.md.bak:1", "scans/kowalski.png:1"}
    assert left(box, "Kowalski") == others | {f"{LOG}:{n}" for n in (4, 5, 6)}
    assert "SOUL.md" in box.json("forget", "Kowalski")["not_cleaned"]
    done = box.out("forget", "Kowalski", "--apply")
    assert all(place in done for place in others | {f"{LOG}:{n}" for n in (3, 4, 5)})
    assert (
        done.startswith("Removed 1 entry in 1 file.")
        and "Dinner" not in done
        and "mention" not in box.out("forget", "Kowalski", "--apply", "--json")
    )
    assert "Kowalski" in box.read("SOUL.md") and "Kowalskis" in box.read(LOG)


@pytest.mark.parametrize(
    ("phrase", "same", "near", "other"),
    [
        ("Иван Петров", "ИВАН ПЕТРОВ звонил", "Письмо от Ивана Петрова", "Иван Сидоров"),
        ("Mill Lane", "mill-lane", "the lane by the mill", "a lane"),
        ("447122", "pin 447122.", "ref AB447122", "ref 44712 or 4471"),
        ("4471", "pin 4471", "ref AB4471", "ref 144710"),
        ("Zoë", "ZOE\u0308 rang", "the Zoes", "zoetrope"),
        ("Wrenfield", "Wren\xadfield ｗｒｅｎ", "Wrenfielder", "a wren"),
    ],
)
def test_what_is_the_same_and_what_is_only_near(box, phrase, same, near, other):
    box.notes(same, near, other)
    preview = box.json("forget", phrase)
    assert [each["text"] for each in preview["entries"]] == [same]
    assert [each["line"] for each in preview["left"]] == [4]


def test_signs_are_part_of_a_name(box, host):
    box.notes("Takes vitamin C", "Learns C++17 and C++", "Learns C#")
    host.exchange("C++ is hard", "Yes")
    box.run("forget", "C++", "--apply")
    box.run("capture")
    assert box.holding("C++") == [] and "vitamin C" in box.read(LOG) and "C#" in box.read(LOG)


@pytest.mark.parametrize(
    ("phrase", "kept"), [("Wrenfield", '{"pin": 447122}'), ("447122", '{"Wrenfield": "locker 12"}')]
)
def test_a_json_key_or_number(box, phrase, kept):
    box.write("memory/state.json", '{"Wrenfield": "locker 12", "pin": 447122}')
    box.run("forget", phrase, "--apply")
    assert box.read("memory/state.json") == kept


def test_the_names_of_our_own_members_are_nobodys_words(box):
    box.run("fact", "add", "areas/sam", "likes tea", "--also", "brew")
    box.run("link", "sam", "likes", "tea")
    box.run("checkpoint", "tea")
    before = {path: data for path, data in box.files().items() if path.endswith(".json")}
    for phrase in ("id", "status", "nodes", "source", "context", "also"):
        box.run("forget", phrase, "--apply")
    assert before.items() <= box.files().items()


def test_a_phrase_among_other_words_costs_only_those(box):
    box.run("remember", "gym", "Locker 12", "--also", "Wrenfield")
    box.run("fact", "add", "areas/gym", "Opens at six", "--also", "Wrenfield")
    box.run("forget", "wrenfield", "--apply")
    assert box.holding("wrenfield") == [] and len(box.texts("gym")) == 2


@pytest.mark.parametrize("how", [["Wrenfield"], ["--entry", f"{LOG}:3"]])
def test_a_citation_still_leads_to_its_entry(box, how):
    box.run("auto_log", SAID + "\non two lines")
    box.run("auto_log", "Bins go out on Monday", "--pin")
    box.write("USER.md", f"- See {LOG}#L5-L6\n")
    box.write("CORE.md", f"- Was at {LOG}:3\n")
    box.run("forget", *how, "--apply")
    assert box.read("CORE.md") == f"- Was at {LOG}:3\n"
    assert f"Monday (source: {LOG}:3)" in box.read("MEMORY.md")
    assert "Bins" in box.out("get", f"{LOG}:3") and "#L3-L4" in box.read("USER.md")


@pytest.mark.parametrize("how", [["Wrenfield"], ["--entry", f"{LOG}:3"]])
def test_the_recall_log_and_the_hints_keep_nothing_of_it(box, how):
    box.run("auto_log", "The gym locker with the spare towel is in Wrenfield")
    assert box.json("auto_log", "The gym locker with the spare towel is in Tansy")["resembles"]
    box.run("auto_log", "Bins go out on Monday")
    for words in ("wrenfield", "bins"):
        box.search(words)
    log, hints = "memory/.bridge/recalls.jsonl", f"memory/.bridge/hints/{TODAY}.txt"
    doomed, kept = (json.loads(row)["hits"][0][0] for row in box.read(log).splitlines())
    assert box.holding(doomed) and doomed in box.read(hints)
    box.run("forget", *how, "--apply")
    assert box.holding(doomed) == [] and kept in box.read(log)


def test_a_phrase_or_an_entry_must_be_given(box):
    box.notes("text")
    for args in ([], ["text", "--entry", f"{LOG}:3"], ["?!"], ["--entry", f"{LOG}:9"]):
        box.fault("forget", *args, "--apply")
    box.fault("forget", "--entry", f"{LOG}:3", "--entry", f"{LOG}:3", "--apply")
    box.fault("forget", "text", "--apply", "--confirm", "2")
    box.fault("forget", "--entry", f"{LOG}:3", "--apply", "--confirm", "2")
    box.run("forget", "absent", code=1)
    assert "text" in box.read(LOG)


def test_each_kind_of_file_is_left_whole(box):
    box.write("memory/a.json", '{\n  "towns": [\n    "Wrenfield"\n  ],\n  "b": {"Wrenfield": 1}\n}')
    box.write("memory/damaged.json", '{"a": "Wrenfield",\n"b": 1')
    box.write("memory/2026-05-01-wrenfield.md", "- Locker 12\n")
    box.write("memory/wrenfield.md", "- Opens at six\n")
    box.write("memory/2026-05-03.md", "- **09:00** — Wrenfield\n  by bus\n- **09:01** — Home\n")
    box.write(
        "memory/2026-05-02.md", "- **09:00** — Trip\n- **Town** is\n  Wrenfield\n- **Day** one\n"
    )
    box.write(
        "AGENTS.md", "<!-- mem-bridge:begin -->\nWrenfield\n<!-- mem-bridge:end -->\n- Wrenfield\n"
    )
    box.run("decision", "Gym", "Join in Wrenfield")
    box.run("checkpoint", "Packing for Wrenfield")
    preview = box.out("forget", "wrenfield")
    assert "Wrenfield: 1" in preview and "add --apply." in preview
    assert box.json("forget", "wrenfield", "--apply")["left"] == []
    assert box.read("memory/a.json") == '{\n  "towns": [],\n  "b": {}\n}'
    assert box.read("memory/damaged.json") == '"b": 1'
    assert box.read("memory/2026-05-01-forgotten.md") == box.read("memory/forgotten.md") == ""
    assert box.read("memory/2026-05-02.md") == "- **09:00** — Trip\n- **Day** one\n"
    assert box.read("memory/2026-05-03.md") == "- **09:01** — Home\n"
    assert box.read("AGENTS.md").count("Wrenfield") == 1
    assert [path for path in box.files() if "decisions/" in path or "checkpoints/" in path] == []


def test_a_fact_is_previewed_with_its_subject_and_date(box):
    box.run("fact", "add", "areas/sam", "Swims in Wrenfield")
    assert "items.json:2 sam — Swims" in box.out("forget", "wrenfield")
    assert box.json("forget", "wrenfield")["entries"][0]["date"] == TODAY


def test_a_linked_memory_folder_is_looked_through(box):
    (box.home / "disk").mkdir()
    (box.root / "memory").symlink_to(box.home / "disk")
    (box.root / "elsewhere").symlink_to(box.write("../theirs/a.txt", "Wrenfield").parent)
    box.write("memory/page.html", "Wrenfield")
    assert left(box, "wrenfield") == {"memory/page.html:1"}


def test_what_is_written_after_the_preview_stays_and_is_named(box, host):
    box.notes(SAID)
    box.run("forget", "wrenfield")
    box.run("auto_log", "Moving to Wrenfield")
    host.exchange("Forget Wrenfield", "One entry has Wrenfield. Shall I?")
    for command in ("capture", "wrap"):
        box.run(command)
    assert f"preview again:\n  {LOG}:3" in box.out("forget", "wrenfield", "--apply")
    assert box.texts("wrenfield") == ["Moving to Wrenfield"] and box.holding("locker") == []


def test_an_entry_that_has_moved_since_its_preview_is_refused(box):
    box.notes(SAID, "Bins")
    box.run("forget", "--entry", f"{LOG}:3")
    box.notes("Bins")
    assert "preview it again" in box.fault("forget", "--entry", f"{LOG}:3", "--apply")
    assert box.texts("bins") == ["Bins"]


def test_a_long_preview_lists_all_that_goes(box):
    box.notes(*(f"Wrenfield visit {n}." for n in range(150)))
    preview = box.out("forget", "wrenfield")
    assert all(f"visit {n}." in preview for n in range(150)) and "--confirm 150" in preview


def test_a_person_at_a_terminal_sees_progress(box):
    box.notes(SAID)
    ours, theirs = pty.openpty()
    box.start("forget", "wrenfield", stderr=theirs).communicate()
    shown = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"Reading file 1 of 1" in shown and box.run("forget", "wrenfield").stderr == ""


def test_leftovers_and_caches_go_whole(box):
    leftovers = ["memory/.a.md.7.mem-bridge-tmp", "memory/.bridge/joined/a.bak"]
    for path in leftovers:
        box.write(path, "Wrenfield\n\nlocker 12\nthe Wrenfields\n")
    assert left(box, "wrenfield") <= {f"{leftovers[0]}:4"}
    box.run("forget", "wrenfield", "--apply")
    assert box.holding("locker") == []


@pytest.mark.parametrize("label", ["{}:", "**{}**"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_the_list_under_a_label_goes_with_it(box, label, gap):
    lists = {"Ben": "- plumber", "Jo Brandt": "- tall\n- has epilepsy", "Ana": "- likes jazz"}
    ben, jo, ana = (f"{label.format(name)}\n{items}" for name, items in lists.items())
    box.write("memory/people.md", gap.join([ben, jo, ana]) + "\n")
    box.write("MEMORY.md", f"{jo}\n\n---\n\n- The stopcock is under the sink\n")
    box.run("forget", "Jo Brandt", "--apply")
    assert box.read("memory/people.md").split() == f"{ben} {ana}".split()
    assert box.read("MEMORY.md").split() == "--- - The stopcock is under the sink".split()
