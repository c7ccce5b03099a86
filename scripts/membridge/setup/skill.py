"""Copy the skill into a workspace and link its commands, or take both away again."""

from __future__ import annotations

import compileall
import contextlib
import os
import shutil

from ..core import bundle, files, jsonfile
from ..core.errors import Fault
from ..core.jsonfile import dig
from ..core.typed import Json
from ..core.workspace import Workspace
from ..features import start
from ..layers import daily, mesh, rules

_MANIFEST = ".installed.json"
_EARLIER = ".earlier.json"  # the workspaces that the commands were linked to before this one
# The host loads skills from here too, but does not take one for a sign that its first run is over.
_ASIDE = ".agents/" + bundle.SKILL


def copy_skill(ws: Workspace, aside: bool = False) -> None:
    """A copy, because the host refuses a linked skill. Files that the user added there stay."""
    if aside and not os.path.lexists(ws.path(bundle.SKILL)):
        files.make_folder(os.path.dirname(ws.path(bundle.SKILL)))
        os.symlink("../" + _ASIDE, ws.path(bundle.SKILL))
    target = _target(ws)
    ours = any(os.path.exists(f"{target}/{name}") for name in ("scripts/membridge", _MANIFEST))
    if files.names(target) and not ours:
        raise Fault(f"{target} holds another skill; move it away and run setup again")
    if os.path.islink(target):
        os.unlink(target)
    if os.path.realpath(target) != bundle.root():
        wanted, before = _bundle_files(), _installed(target)
        jsonfile.save_cache(f"{target}/{_MANIFEST}", {"files": sorted({*wanted, *before})})
        for name, source in wanted.items():
            files.write(f"{target}/{name}", files.read_bytes(source), durable=False)
        _remove(target, [name for name in before if name not in wanted])
        jsonfile.save_cache(f"{target}/{_MANIFEST}", {"files": sorted(wanted)})
    for command in bundle.COMMANDS:
        os.chmod(f"{target}/scripts/{command}", 0o700)
    # Compiled now, the commands start fast even where they cannot write.
    compileall.compile_dir(target + "/scripts/membridge", quiet=2, force=True)


def link_commands(ws: Workspace) -> list[str]:
    """Return the paths that some other program has taken."""
    files.make_folder(bundle.bin_folder())
    if (before := linked_workspace()) not in ("", ws.root):
        earlier = list(dict.fromkeys([before, *_earlier(before)]))
        jsonfile.save_cache(f"{_target(ws)}/{_EARLIER}", {"workspaces": earlier})
    taken = []
    for command in bundle.COMMANDS:
        link = f"{bundle.bin_folder()}/{command}"
        if linked_workspace(command):
            os.unlink(link)
        if not os.path.lexists(link):
            os.symlink(_launcher(ws.root, command), link)
        elif not is_ours(link):
            taken.append(link)
    return taken


def linked_workspace(command: str = "mem-bridge") -> str:
    """Return the workspace to whose copy a command is linked. Empty if there is none."""
    link, ending = f"{bundle.bin_folder()}/{command}", _launcher("", command)
    target = os.readlink(link) if os.path.islink(link) else ""
    return target.removesuffix(ending) if target.endswith(ending) else ""


def is_ours(command: str) -> bool:
    """True of our launchers, and of those that pip and pipx make for us."""
    try:
        with open(command, "rb") as file:
            return b"from membridge." in file.read(4096)
    except OSError:
        return False


def create_files(ws: Workspace) -> None:
    start.prepare(ws)
    files.create(ws.path(mesh.PATH), jsonfile.dumps(mesh.EMPTY))
    files.create(ws.path(daily.LATEST), f"# {daily.LATEST_TITLE}\n")


def uninstall(ws: Workspace, heirs: list[str]) -> None:
    """The links pass to a workspace with the skill: one of `heirs`, or one that had them."""
    heirs = [*heirs, *_earlier(ws.root)]
    heirs = [root for root in heirs if root != ws.root and os.path.isdir(f"{root}/{bundle.SKILL}")]
    for command in bundle.COMMANDS:
        link = f"{bundle.bin_folder()}/{command}"
        if linked_workspace(command) == ws.root:
            os.unlink(link)
            if heirs:
                os.symlink(_launcher(heirs[0], command), link)
    rules.remove_block(ws)
    target = _target(ws)
    if installed := _installed(target):
        _remove(target, [*installed, _EARLIER, _MANIFEST])
        if target != ws.path(bundle.SKILL):
            os.unlink(ws.path(bundle.SKILL))
        for folder in ("skills", ".agents/skills", ".agents"):
            with contextlib.suppress(OSError):  # other skills are in it
                os.rmdir(ws.path(folder))


def _earlier(root: str) -> list[str]:
    stored = jsonfile.load_cache(f"{root}/{bundle.SKILL}/{_EARLIER}")
    return [str(each) for each in dig(stored, "workspaces", [])]


def _target(ws: Workspace) -> str:
    usual = ws.path(bundle.SKILL)
    return (
        ws.path(_ASIDE) if os.path.islink(usual) and os.readlink(usual) == "../" + _ASIDE else usual
    )


def _launcher(root: str, command: str) -> str:
    return f"{root}/{bundle.SKILL}/scripts/{command}"


def _bundle_files() -> dict[str, str]:
    """Map each path in an installed skill to the file that it is copied from."""
    root = bundle.root()
    found = {name: f"{root}/{name}" for name in ("SKILL.md", "LICENSE", "install.sh")}
    found |= {f"scripts/{name}": f"{root}/scripts/{name}" for name in bundle.COMMANDS}

    def skip(path: str) -> bool:
        return (
            os.path.basename(path).startswith((".", "__pycache__"))
            or path == bundle.PACKAGE + "/bundle"
        )

    def failed(_: str, error: OSError) -> None:
        raise error

    for name, top in (
        ("docs", root + "/docs"),
        ("templates", root + "/templates"),
        ("scripts/membridge", bundle.PACKAGE),
    ):
        found |= {name + path[len(top) :]: path for path in files.walk(top, skip, failed)}
    return found | {".gitignore": root + "/templates/gitignore"}


def _installed(target: str) -> list[str]:
    listed: list[Json] = dig(jsonfile.load_cache(f"{target}/{_MANIFEST}"), "files", [])
    return [name for name in map(str, listed) if ".." not in name.split("/")]


def _remove(target: str, names: list[str]) -> None:
    for name in names:
        files.remove(f"{target}/{name}")
    for folder, _, _ in os.walk(target, topdown=False):
        if os.path.basename(folder) == "__pycache__":
            shutil.rmtree(folder)
        elif not os.listdir(folder):
            os.rmdir(folder)
