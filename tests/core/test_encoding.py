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
    new = "ne" if save is SAVERS["cp1252"] else "né"  # such a file takes no new letters
    for command in (["task", "add", new], ["fact", "add", "a", new], ["add-node", new, "t"]):
        box.run(*command)
    assert {hit["layer"] for hit in box.search(new)["hits"]} == {"working", "fact", "mesh"}
    assert len(box.texts("cafe")) == 4
    assert "**21:00**" in box.read(LOG)


@pytest.mark.parametrize("text", ["# Day\r- one\r- two\r", "#\xa0Day\n-\xa0one\n-\xa0two\n"])
def test_classic_mac_endings_and_pasted_spaces(box, text):
    box.write(LOG, text)
    box.run("auto_log", "three")
    assert [box.search(word)["hits"][0]["line"] for word in ("one", "two", "three")] == [2, 3, 4]


@pytest.mark.parametrize("save", [SAVERS[name] for name in SAVERS if name != "cp1252"])
def test_appending_keeps_the_old_bytes_and_their_encoding(box, save):
    old = save("- déjà vu\n")
    file = box.write(LOG, old)
    box.run("auto_log", "crème brûlée")
    assert file.read_bytes().startswith(old)
    assert save("crème brûlée")[6:] in file.read_bytes()


@pytest.mark.parametrize(
    ("codec", "said"),
    [("shift_jis", "表の鍵は有料の箱"), ("gbk", "钥匙在蓝色盒子里"), ("cp1252", "déjà vu")],
)
def test_a_file_of_unknown_encoding_keeps_its_bytes_and_is_named(box, codec, said):
    old = f"# Memory\r\n- {said}\r\n".encode(codec)
    file = box.write("MEMORY.md", old + b"- Wrenfield\r\n")
    refused = box.run("auto_log", "京都に住んでいる", "--pin", code=None).stderr
    assert "MEMORY.md is not UTF-8" in refused and "iconv" in refused
    assert file.read_bytes() == old + b"- Wrenfield\r\n" and "京都" in box.read(LOG)
    assert "MEMORY.md" in box.check("readable")["detail"]
    box.run("forget", "wrenfield", "--apply")
    assert file.read_bytes() == old
    box.run("auto_log", "Bins on Monday", "--pin")
    assert file.read_bytes().startswith(old) and "Bins" in file.read_bytes().decode(codec)
    log = box.write(LOG, old)
    assert "not UTF-8" in box.fault("auto_log", "Kyoto") and log.read_bytes() == old


def test_a_windows_log_of_an_earlier_release_takes_new_notes(box):
    old = "- **09:00** — déjà vu\n".encode("cp1252")
    file = box.write(LOG, old)
    box.run("auto_log", "Bins")
    assert file.read_bytes() == old + "- **12:00** — Bins\n".encode("cp1252")


def test_a_file_of_two_encodings_keeps_both(box):
    old = "- 表の鍵\n".encode("shift_jis") + "- Café — closed\n".encode()
    file = box.write("MEMORY.md", old)
    box.run("auto_log", "京都", "--pin")
    assert file.read_bytes().startswith(old) and "京都".encode() in file.read_bytes()


def test_a_log_that_a_crash_cut_inside_a_letter_takes_new_notes(box):
    old = "- **09:00** — 京都".encode()[:-1]
    file = box.write(LOG, old)
    box.run("auto_log", "大阪")
    assert file.read_bytes().startswith(old) and box.texts("大阪") == ["大阪"]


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
