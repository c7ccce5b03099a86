"""The shape of the package, and the examples in its manual."""

import ast
import graphlib
import re
import shlex
import subprocess
import sys

import pytest

from fake_coding import Claude, Codex, coding_box
from fake_host import JsonlHost
from membridge import hosts
from support import REPO

PACKAGE = REPO / "scripts/membridge"
DOWNWARDS = """
    commands upkeep features search agenda memory hosts formats language core
""".split()
COMMAND = r"(?:mem-bridge|auto_log|memory_search|memcheck)\b"


def imports(package=PACKAGE, paths=None):
    """Yield each file's room, and the full name of each thing that it imports."""
    for path in paths or package.rglob("*.py"):
        home = ["membridge", *path.relative_to(package).parts[:-1]]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((home[1:], alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = home[: len(home) + 1 - node.level] if node.level else []
                base += node.module.split(".") if node.module else []
                yield from ((home[1:], [*base, alias.name]) for alias in node.names)


def upward(package=PACKAGE):
    return [
        (room, name)
        for room, name in imports(package)
        if room and name[0] == "membridge" and name[1] != "__version__"
        if DOWNWARDS.index(name[1]) < DOWNWARDS.index(room[0])
    ]


def test_imports_point_down():
    assert upward() == []


@pytest.mark.parametrize(
    "line",
    [
        "from ... import commands",
        "from ...commands.main import Call",
        "import membridge.features",
        "def late():\n    from ...features import recall",
        "class Late:\n    def method(self):\n        if self:\n            from ... import upkeep",
    ],
)
def test_the_guard_sees_nested_packages_and_every_form_of_import(tmp_path, line):
    (tmp_path / "search/nested").mkdir(parents=True)
    (tmp_path / "search/nested/module.py").write_text(line)
    assert len(upward(tmp_path)) == 1


def circle(package=PACKAGE):
    """Return some modules that import each other in a circle, if any do."""
    paths = {}
    for path in package.rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        paths[".".join(["membridge", *parts]).removesuffix(".__init__")] = path
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for _, name in imports(package, [path]):
            prefixes = (".".join(name[:end]) for end in range(len(name), 0, -1))
            graph[module].update([each for each in prefixes if each in paths][:1])
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return set(error.args[1])
    return set()


def test_no_modules_import_each_other_in_a_circle():
    assert circle() == set()


@pytest.mark.parametrize(
    ("line", "is_circle"),
    [
        ("import os", False),
        ("from . import a", True),
        ("import membridge.core.a", True),
        ("def late():\n    from .a import name", True),
        ("if TYPE_CHECKING:\n    from ..core.a import Name", True),
    ],
)
def test_the_guard_sees_a_circle_in_every_form_of_import(tmp_path, line, is_circle):
    (tmp_path / "core").mkdir()
    for name, text in {"a": "from . import name", "__init__": "from . import b", "b": line}.items():
        (tmp_path / f"core/{name}.py").write_text(text)
    modules = {"membridge.core", "membridge.core.a", "membridge.core.b"}
    assert circle(tmp_path) == (modules if is_circle else set())


def test_no_other_room_imports_a_host():
    packages = {name.replace("-", "_") for name in hosts.NAMES}
    used = [(room, name[2]) for room, name in imports() if name[1:2] == ["hosts"] and name[2:]]
    # Every command reads OpenClaw, wired or not, so its own room may name that one.
    used = [each for each in used if each != (["hosts"], hosts.OPENCLAW)]
    assert packages and [(r, n) for r, n in used if n in packages and r != ["hosts", n]] == []


@pytest.mark.skipif(sys.version_info < (3, 10), reason="needs sys.stdlib_module_names")
def test_only_the_standard_library_is_imported():
    outside = {name[0] for _, name in imports()} - {"membridge"}
    assert outside and outside <= sys.stdlib_module_names


def test_the_skill_is_short_and_every_link_leads_somewhere():
    assert len((REPO / "SKILL.md").read_bytes()) <= 5065
    for page in (REPO / "SKILL.md", REPO / "README.md", *(REPO / "docs").iterdir()):
        for link in re.findall(r"\]\(([\w/.-]+\.md)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)


def shell(box, script):
    env = box.env | {"PATH": f"{REPO}/scripts:{sys.executable.rpartition('/')[0]}:/bin:/usr/bin"}
    return subprocess.run(
        ["sh", "-c", script], env=env, cwd=box.root, capture_output=True, text=True
    )


def test_the_skills_examples_run(box):
    box.now = None
    JsonlHost(box).say("user", "hello")
    text = (REPO / "SKILL.md").read_text()
    examples = [a or b for a, b in re.findall(rf"(?m)^({COMMAND}.*)|\| `({COMMAND}.*?)`", text)]
    assert len(examples) > 15
    box.run("capture")
    [turn] = box.search("hello")["hits"]
    address = f"{turn['path']}:{turn['line']}"
    for example in examples:
        done = shell(box, example.replace("PATH:LINE", address))
        assert done.returncode in (0, 1) and done.stderr == "", (example, done.stderr)
        address = done.stdout.partition("\n")[0] if example.startswith("auto_log") else address
        is_taught = re.match(r"auto_log|memory_search|\S+ (decision|task add|fact add)", example)
        assert "--also" in example or not is_taught, example


def test_the_skill_has_nothing_that_a_coding_host_would_rewrite_or_sandbox():
    assert not re.search(r"\$|<<|\\", (REPO / "SKILL.md").read_text())


def test_the_readmes_output_is_real(tmp_path):
    box = coding_box(tmp_path)
    for name in ("shop", "blog"):
        (box.home / name / ".git").mkdir(parents=True)
    box.now = "2026-12-28 10:00"
    claude = Claude(box, "shop")
    claude.connect()
    claude.talk("Refund totals are a cent off.", "I can round each line item half up.")
    claude.ask("No. Finance wants refund totals rounded once, half to even.", "Refunds do so now.")
    box.now = "2026-12-30 09:00"
    fixed = "The pool leaked connections. Fixed in pool.ts, but the push was rejected."
    Claude(box, "shop").ask("Why does checkout time out?", fixed)
    box.now = "2026-12-31 09:00"
    codex = Codex(box, "shop")
    codex.connect()
    briefing = codex.injected("SessionStart", source="startup")
    pointer = codex.injected("UserPromptSubmit", prompt="Partial refund totals are rounded wrongly")
    wall = codex.begin("blog").shell("memory_search", "refund", code=1).stdout

    # A project's mark depends on its path.
    mark = re.search(r"shop_\w+", pointer)[0]
    readme = re.sub(r"shop_\w+", mark, (REPO / "README.md").read_text())
    shown = re.findall(r"(?s)```text\n(.*?)```", readme)
    assert [a in b for a, b in zip(shown, (pointer, briefing, wall))] == [True] * 3
    steps = re.findall(r"(?m)^\$ (.*)\n([^$`]*)", readme)
    assert len(steps) == 2
    for command, output in steps:
        assert box.out(*shlex.split(command.removeprefix("mem-bridge ")), cwd=claude.cwd) == output


def test_every_benchmark_can_be_started(box):
    # minilm needs its model's packages.
    names = {path.stem for path in (REPO / "tests/bench").glob("*.py")} - {"minilm"}
    assert "speed" in names
    for name in names:
        command = [sys.executable, "-c", f"import {name}"]
        subprocess.run(command, cwd=REPO / "tests/bench", env=box.env, check=True)
