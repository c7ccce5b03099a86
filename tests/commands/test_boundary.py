import os
import re
import shlex
import subprocess
import sys

import pytest

from membridge.commands import table
from membridge.commands.table import COMMANDS, NOTE_FLAGS
from support import LOG, REPO


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_docs(box, name):
    _, usage, summary, example, *_ = COMMANDS[name]
    assert (
        summary in (text := box.out(name, "--help")) and f"{name} {example}".strip() + "\n" in text
    )
    table.check_arguments(table.split_arguments(shlex.split(example), usage)[0], usage, name)
    usage = usage.replace(NOTE_FLAGS, "[FLAGS]")
    assert f"{name} {usage}".strip() + "`" in (REPO / "docs/commands.md").read_text().replace(
        "\\|", "|"
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["auto_log"], "TEXT is missing"),
        (["auto_log", "  "], "empty"),
        (["auto_log", "a", "b", "c"], "too many"),
        (["auto_log", "a", "--loud"], "unknown option"),
        (["frobnicate"], "unknown command"),
        (["task", "fling", "x"], "unknown action"),
        (["memory_search"], "give words"),
        (["memory_search", "x", "--limit"], "needs a value"),
        (["memory_search", "x", "--limit", "0"], "whole number"),
        (["memory_search", "x", "--layer", "dayly"], "no layer"),
        (["memory_search", "x", "--on", "soon"], "cannot read the date"),
        (["memory_search", "x" * 10_001], "10,000"),
        (["forget", "..."], "letter or digit"),
        (["embed"], "no embedding server"),
    ],
)
def test_bad_usage_is_one_line_and_writes_nothing(box, command, cause):
    assert cause in box.fault(*command) and box.files() == {}


def test_options_go_anywhere_and_text_may_look_like_one(box):
    assert (
        box.out("--json", "log", "--", "--help")
        == f'{{"path": "{LOG}", "line": 3, "due": [], "replaced": [], "resembles": [], '
        '"notices": []}\n'
    )
    box.run("auto_log", "--force broke it")
    box.run("auto_log", "-5 degrees")
    assert box.texts("--today") == ["--help", "--force broke it", "-5 degrees"]


def test_an_entry_may_have_one_megabyte(box):
    box.run("auto_log", "-", stdin="word " * (2**20 // 5))
    assert "1 MB" in box.fault("auto_log", "-", stdin="x" * (2**20 + 1))
    assert len(box.out("memory_search", "word")) < 3000 and len(box.out("init-auto")) < 4000


def test_deep_json_is_skipped(box):
    box.write("life/areas/x/items.json", "[" * 101 + "]" * 101)
    assert "nested deeper than 100" in box.search("x")["skipped"][0]["reason"]


def test_control_characters_are_not_printed_raw(box):
    box.notes("alarm \x1b[2J\x07\x9b")
    for command in (
        ["memory_search", "alarm"],
        ["get", LOG],
        ["init-auto"],
        ["get", LOG, "--json"],
    ):
        assert not set("\x1b\x07\x9b") & set(box.out(*command))


def test_a_closed_pipe_is_no_fault(box):
    reader, writer = os.pipe()
    os.close(reader)
    process = box.start("init-auto", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b"" and process.returncode == 0


def test_get(box):
    box.notes("one\n  more", *["filler " * 20] * 200)
    assert box.json("get", f"{LOG}:3")["text"] == "- **09:00** — one\n  more"
    whole = box.out("get", LOG)
    assert len(whole) < 8500 and f"More: mem-bridge get {LOG}:" in whole
    box.write("secrets/a.md", "x")
    (box.home / "outside.md").write_text("x")
    (box.root / "memory/link.md").symlink_to(box.root / "secrets/a.md")
    for path in ("secrets/a.md", "memory/link.md", "../../outside.md", box.home / "outside.md"):
        assert "not a memory file" in box.fault("get", path)


@pytest.mark.parametrize("program", ["auto_log", "memory_search"])
def test_the_per_turn_commands_import_nothing_slow_and_no_socket(box, program):
    command = [sys.executable, "-S", "-X", "importtime", REPO / "scripts" / program, "text"]
    trace = subprocess.run(command, env=box.env, capture_output=True, text=True).stderr
    imported = {line.rpartition("| ")[2].strip() for line in trace.splitlines()}
    assert "membridge.core" in imported
    assert not imported & {"socket", "typing", "pathlib", "dataclasses", "argparse", "subprocess"}


def test_the_overview_fits_a_screen_and_names_every_command(box):
    text = box.out("--help")
    assert text.count("\n") <= 24 and max(map(len, text.split("\n"))) <= 80
    assert {*COMMANDS, "search", "daily"} <= set(re.findall(r"[\w-]+", text))
    assert box.out("help", "task") == box.out("task", "--help")


def test_search_is_memory_search(box):
    box.notes("the kettle works")
    assert box.out("search", "kettle") == box.out("memory_search", "kettle")
