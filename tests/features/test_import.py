"""ChatGPT's and Claude's exports become private conversations."""

import io
import json
import subprocess
import zipfile

import pytest

from fake_coding import Claude
from support import Box, epoch

EVE = epoch("2025-03-01 23:58")


def node(parent, role, *parts, at=None, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "create_time": at and EVE + at, "content": content}
    return {"parent": parent, "message": message | more}


def chatgpt(newer=False):
    """An edited message, a regenerated reply, instructions, a picture and a node with no time."""
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "CHAFF"}
    mapping = {
        "root": {"parent": None, "message": None},
        "custom": node("root", "user", "CHAFF: be brief", kind="user_editable_context"),
        "first": node("custom", "user", "CHAFF before the edit", at=1),
        "edited": node(
            "custom", "user", picture, "My kiln cracks mugs", at=5, kind="multimodal_text"
        ),
        "tool": node("edited", "assistant", "CHAFF search", at=6, recipient="web"),
        "rejected": node("tool", "assistant", "CHAFF before regenerating", at=7),
        "reply": node(
            "tool", "assistant", "Cool it slowly.\ue200cite\ue202CHAFF\ue201 See 【注意】."
        ),
        "late": node("reply", "user", "Its wifi password: Xk9mPq2zaB", at=300),
        "locker": node("late", "user", "The glaze is in Wrenfield", at=310),
        "last": node("locker", "assistant", "Try cone six.", at=320),
    }
    if newer:
        mapping["again"] = node("locker", "assistant", "Try cone four.", at=90_000)
    current = "again" if newer else "last"
    return {"id": "kiln", "create_time": EVE, "mapping": mapping, "current_node": current}


def claude_message(uuid, parent, sender, text, minute):
    content = [{"type": "thinking", "thinking": "CHAFF"}, {"type": "text", "text": text}]
    about = {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": "CHAFF"}
    return about | {"created_at": f"2025-04-01T10:{minute:02}:00.000000Z", "content": content}


CLAUDE = {
    "uuid": "loom",
    "chat_messages": [
        claude_message("a", "root", "human", "How do I warp a loom?", 1),
        claude_message("b", "a", "assistant", "CHAFF on a dead branch", 2),
        claude_message("c", "a", "assistant", "From back to front.", 3),
        claude_message("d", "c", "human", "Thanks <private>CHAFF", 4),
        claude_message("e", "d", "assistant", "CHAFF in reply", 5),
    ],
}


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return data.getvalue()


def opened(box, word):
    [hit, *_] = box.search(word)["hits"]
    return box.out("get", f"{hit['path']}:{hit['line']}", "--conversation")


def test_the_kept_branch_comes_once_on_its_own_days_and_what_was_forgotten_stays_out(box):
    older = box.write(
        box.home / "old.zip", zipped({"conversations.json": [chatgpt()], "user.json": {}})
    )
    assert box.json("capture", "--from", older)["captured"] == 5
    assert "Cool it slowly. See 【注意】." in box.read("memory-transcripts/2025-03-01.md")
    assert "password: [masked]" in box.read("memory-transcripts/2025-03-02.md")
    box.run("forget", "Wrenfield", "--apply")

    newer = box.write(
        box.home / "new.zip", zipped({"conversations-000.json": [chatgpt(True), CLAUDE]})
    )
    assert box.json("capture", "--from", newer, older.with_name("new.zip"))["captured"] == 4
    assert box.json("capture", "--from", newer)["captured"] == 0
    said = opened(box, "kiln")
    order = [said.index(words) for words in ("cracks mugs", "Cool it", "wifi", "cone four")]
    assert order == sorted(order) and "cone six" not in said and "loom" not in said
    assert "From back to front" in opened(box, "loom")
    assert not box.holding("CHAFF") + box.holding("Wrenfield") + box.holding("Xk9mPq2zaB")


LAYOUTS = {
    "bare": {"conversations.json": json.dumps([CLAUDE], indent=2).encode()},
    "resaved": {
        "conversations (1).json": b"\xef\xbb\xbf"
        + json.dumps([CLAUDE], indent=1).replace("\n", "\r\n").encode()
    },
    "several zips": {
        "conversations-000.zip": zipped({"conversations.json": [CLAUDE]}),
        "memories-000.zip": zipped({"1.json": {}}),
    },
    "privacy portal": {
        "export.zip": zipped(
            {"User Online Activity/x.zip": zipped({"conversations.json": [CLAUDE]})}
        )
    },
}


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_export_is_read_as_it_was_downloaded(box, layout, as_folder):
    paths = [box.write(box.home / "in" / name, data) for name, data in LAYOUTS[layout].items()]
    assert (
        box.json("capture", "--from", *([box.home / "in"] if as_folder else paths))["captured"] == 3
    )
    assert sorted((box.home / "in").iterdir()) == sorted(paths)


WHOLE = json.dumps([CLAUDE, chatgpt()]).encode()
BAD = {
    "notes.txt": (b"Dear diary", "not a ChatGPT or Claude export"),
    "package.json": (b'{"name": "shop"}', "not a ChatGPT or Claude export"),
    "photos.zip": (zipped({"a.jpg": b"x"}), "not a ChatGPT or Claude export"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\xff", "not a ChatGPT or Claude export"),
    "cut.zip": (zipped({"conversations.json": WHOLE})[:200], "damaged"),
    "cut.json": (WHOLE[:-50], "cut short"),
    "unclosed.json": (WHOLE[:-1], "cut short"),
}


@pytest.mark.parametrize("name", BAD)
def test_another_or_a_damaged_file_gets_one_line_and_a_second_run_finishes(box, name):
    assert BAD[name][1] in box.fault("capture", "--from", box.write(box.home / name, BAD[name][0]))
    box.run("capture", "--from", box.write(box.home / "conversations.json", WHOLE))
    assert sum(data.count(b"<!-- turn:") for data in box.files().values()) == 8


def test_a_file_past_the_limit_is_refused_unread(box):
    with (huge := box.home / "conversations.json").open("wb") as file:
        file.truncate(5 * 1024**3)
    assert "4 GB" in box.fault("capture", "--from", huge)


def test_imported_chats_are_private_and_no_work_to_take_over(box):
    box.now = "2025-04-01 12:00"
    agent, export = Claude(box), box.write(box.home / "conversations.json", WHOLE)
    agent.connect()
    agent.begin("shop", scripted=True).shell("capture", "--from", export, code=2)
    agent.begin("shop").shell("capture", "--from", export)
    assert "other places" in agent.shell("memory_search", "loom", code=1).stdout
    assert "loom" in box.out("memory_search", "warp")
    assert "loom" not in box.out("init-auto") + box.out("review", "--pending")


@pytest.mark.parametrize(("name", "word"), [("chatgpt", "Initializr"), ("claude", "onkeyup")])
def test_the_real_samples_can_be_searched_and_opened(box, shared, name, word):
    assert box.json("capture", "--from", shared / f"exports/{name}-2024.json")["captured"] >= 6
    assert word in opened(box, word) and not box.holding("<antThinking") + box.holding("\ue200")


def test_conversations_follow_to_a_second_machine_and_neither_loses_its_own(tmp_path):
    def git(box, *words):
        who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(
            ["git", *who, *map(str, words)],
            cwd=box.root,
            env=box.env,
            check=True,
            capture_output=True,
        )

    def sync(box):
        git(box, "add", "-A")
        git(box, "commit", "--allow-empty", "-m", "Notes")
        git(box, "pull", "--no-rebase", "--no-edit")
        git(box, "push")

    def talk(box, words):
        agent = Claude(box, "shop")
        agent.seconds += len(words)
        agent.talk(words)
        agent.hook("Stop")
        box.run("init-auto")

    desk, laptop, remote = Box(tmp_path / "desk"), Box(tmp_path / "laptop"), tmp_path / "remote"
    git(desk, "init", "--bare", "-b", "main", remote)
    git(desk, "clone", remote, ".")
    Claude(desk).connect()
    talk(desk, "Before, the desk fired the kiln")
    git(desk, "add", "-A")
    git(desk, "commit", "-m", "Notes")
    git(desk, "push", "-u", "origin", "HEAD:main")
    git(laptop, "clone", remote, ".")
    Claude(laptop).connect()
    talk(laptop, "Before, the laptop swept the kiln")  # in a file of the same name
    assert len(laptop.texts("kiln")) == 1

    desk.settings(sync_conversations=True)
    talk(desk, "Afterwards, the desk loaded the kiln")
    sync(desk)
    sync(laptop)
    talk(laptop, "Afterwards, the laptop emptied the kiln")
    sync(laptop)
    sync(desk)
    for box in (desk, laptop):
        assert len(box.texts("kiln", "--in", "shop")) == 4
        assert "emptied the kiln" in box.out("init-auto", cwd=box.home / "shop")
