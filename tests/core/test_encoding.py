"""Files as people save them."""

import json

import pytest

from fake_host import JsonlHost
from support import LOG, Box

SAVERS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
}
saved = pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)


@saved
def test_every_kind_of_file_reads_the_same(tmp_path, save):
    box = Box(tmp_path, "mön dossier/ws")
    record = json.dumps([{"id": "a-1", "fact": "café fact"}], indent=1, ensure_ascii=False)
    box.write("memory/2026-05-01.md", save("---\ntags: x\n---\n# Day\n* café note\n"))
    box.write("CONTEXT.md", save("## IN PROGRESS\n+ café task\n"))
    box.write("life/areas/a/items.json", save(record))
    box.write("memory/mesh.json", save('{"nodes": [\n{"id": "n", "note": "café node"}]}'))
    box.write("memory/bridge.json", save('{\n"timezone": "Asia/Tokyo"}'))
    assert sorted(box.texts("cafe")) == ["café fact", "café note", "café task", "n: café node"]
    assert [task["text"] for task in box.json("task", "list")["tasks"]] == ["café task"]
    for command in (["task", "add", "né"], ["fact", "add", "a", "né"], ["add-node", "né", "t"]):
        box.run(*command)
    assert {hit["layer"] for hit in box.search("né")["hits"]} == {"working", "fact", "mesh"}
    assert len(box.texts("cafe")) == 4
    assert "**21:00**" in box.read(LOG)


@pytest.mark.parametrize("text", ["# Day\r- one\r- two\r", "#\xa0Day\n-\xa0one\n-\xa0two\n"])
def test_classic_mac_endings_and_pasted_spaces(box, text):
    box.write(LOG, text)
    box.run("auto_log", "three")
    assert [box.search(word)["hits"][0]["line"] for word in ("one", "two", "three")] == [2, 3, 4]


@saved
def test_appending_keeps_the_old_bytes_and_their_encoding(box, save):
    old = save("- déjà vu\n")
    file = box.write(LOG, old)
    box.run("auto_log", "crème brûlée")
    assert file.read_bytes().startswith(old)
    assert save("crème brûlée")[6:] in file.read_bytes()


def test_text_that_windows_1252_cannot_hold_converts_the_file_and_keeps_the_original(box):
    box.write(LOG, "- déjà vu\n".encode("cp1252"))
    box.run("auto_log", "京都")
    assert box.read(LOG) == "- déjà vu\n- **12:00** — 京都\n"
    assert box.files()[LOG + ".original-20260520"] == "- déjà vu\n".encode("cp1252")


@saved
def test_transcripts(box, save):
    host = JsonlHost(box)
    host.exchange("café?", "oui")
    host.file().write_bytes(save(host.file().read_text().replace("\\u00e9", "é")))
    assert [turn["text"] for turn in box.json("recover")["turns"]] == ["café?", "oui"]


@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "cp1252"}])
def test_any_locale_round_trips(box, env):
    box.run("auto_log", "-", stdin="Đà Nẵng ✓\n", env=env)
    assert box.texts("da nang", env=env) == ["Đà Nẵng ✓"]
    assert "Đà Nẵng ✓" in box.out("memory_search", "Nẵng", env=env)


def test_a_time_between_no_break_spaces_is_read(box):
    box.write("memory/2026-05-01.md", "-\xa0**09:00**\xa0—\xa0kitten\n")
    (hit,) = box.search("kitten")["hits"]
    assert (hit["time"], hit["text"]) == ("09:00", "kitten")
