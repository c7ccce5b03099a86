"""A project keeps its memory through a change of remote and on two machines, and shares none."""

import json
import os
import re
import shutil
import subprocess

import pytest

from fake_coding import Claude, coding_box

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
ROWS = "memory/bridge-projects.jsonl"
SHOP = "https://github.com/acme/shop.git"


def git(folder, *args):
    folder.mkdir(parents=True, exist_ok=True)
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *map(str, args)]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)


def checkout(box, path, remote="", first=""):
    """Checkouts with the same `first` have the same first commit."""
    folder = box.home / path
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", first or str(folder))
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def seen(box, folder, *flags):
    return set(box.texts("deploy", *flags, cwd=folder))


def marks(box):
    return [json.loads(line).get("name") for line in box.read(ROWS).splitlines()]


def sync(*boxes):
    """Each machine gets the other's lines after its own, as git's union merge gives them."""
    stores = [box.files() for box in boxes]
    for box, own, other in zip(boxes, stores, stores[::-1]):
        for path, data in other.items():
            if ".bridge/" in path:
                continue
            if path not in own:
                box.write(path, data)
            elif re.fullmatch(r"memory/(\d.*md|.*jsonl)", path) and own[path] != data:
                box.write(path, own[path] + data)


@pytest.fixture(autouse=True)
def fixed_commit_times(monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2026-01-01T00:00:00Z")


@pytest.fixture
def machines(tmp_path):
    boxes = [coding_box(tmp_path / name) for name in ("desk", "laptop")]
    for box in boxes:
        Claude(box).connect()
    boxes[1].now = "2026-05-20 13:00"
    return boxes


@pytest.fixture
def box(machines):
    return machines[0]


@pytest.mark.parametrize("has_template", [True, False])
def test_a_checkout_keeps_its_project_whatever_its_remote_becomes(box, has_template):
    shop = checkout(box, "shop", SHOP)
    if not has_template:
        (shop / ".git/description").unlink()
    box.run("auto_log", "Deploy on Fridays", cwd=shop)
    for remote in ("git@gitlab.com:new/store.git", SHOP, "git@github.com:newer/shop"):
        git(shop, "remote", "set-url", "origin", remote)
        assert seen(box, shop) == {"Deploy on Fridays"}
    assert seen(box, checkout(box, "again", "https://github.com/newer/shop")) == seen(box, shop)


@pytest.mark.parametrize(
    "first, second",
    [
        (SHOP, "git@work:acme/shop.git"),
        (SHOP, "gh:acme/shop"),
        (SHOP, "ssh://git@ssh.github.com:443/acme/shop.git"),
        ("git@work:acme/shop.git", "git@github.com:Acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop"),
        ("https://acme.visualstudio.com/web/_git/shop", "git@ssh.dev.azure.com:v3/acme/web/shop"),
    ],
)
def test_spellings_of_one_remote_are_one(box, first, second):
    ssh = "Host home\n HostName example.com\nHost job work\n HostName=ssh.github.com\n"
    box.write(box.home / ".ssh/config", ssh)
    box.write(box.home / ".gitconfig", '[url "git@work:"]\n\tinsteadOf = gh:\n')
    box.run("auto_log", "Deploy on Fridays", cwd=checkout(box, "shop", first))
    assert seen(box, checkout(box, "copy", second)) == {"Deploy on Fridays"}
    assert seen(box, checkout(box, "other", "git@home:acme/shop.git")) == set()


def test_work_that_starts_from_one_template_stays_apart(box):
    for client in ("acme", "mill"):
        folder = checkout(box, client, "https://example.com/starter", first="starter")
        box.run("auto_log", f"Deploy for {client}", cwd=folder)
        git(folder, "remote", "set-url", "origin", f"https://example.com/{client}")
        assert seen(box, folder) == {f"Deploy for {client}"}


@pytest.mark.parametrize("path, first, name", [("b/shop", "", "b-shop"), ("fork", "one", "fork")])
def test_a_lookalike_is_apart_and_the_person_is_told_once(box, path, first, name):
    box.run("auto_log", "Deploy on Fridays", cwd=checkout(box, "shop", SHOP, first="one"))
    other = checkout(box, path, "https://github.com/me/shop", first)
    told = [box.run("memory_search", "deploy", cwd=other, code=1).stderr for _ in range(2)]
    assert f"mem-bridge projects merge {name} shop" in told[0] and told[1] == ""
    shutil.rmtree(box.root / "memory/.bridge")
    assert f"merge {name} shop" in Claude(box, path).shown("SessionStart", source="startup")


def test_a_known_checkout_costs_no_git_and_no_write(box):
    folders = [checkout(box, "shop", SHOP), checkout(box, "copy", SHOP), checkout(box, "local")]
    for folder in folders:
        box.run("auto_log", "Deploy on Fridays", cwd=folder)
    rows = box.read(ROWS)
    box.write(box.home / "bin/git", f"#!/bin/sh\n: > {box.home}/asked\n").chmod(0o755)
    env = {"PATH": f"{box.home}/bin:{os.defpath}"}
    assert all(box.texts("deploy", cwd=folder, env=env) for folder in folders)
    assert box.read(ROWS) == rows and not (box.home / "asked").exists()
    box.texts("deploy", cwd=checkout(box, "new"), env=env)
    assert (box.home / "asked").exists()


def test_a_folder_under_a_project_with_no_git_is_in_it(box):
    claude = Claude(box, "thesis")
    claude.shell("auto_log", "Cite in APA style", "--pin")
    assert "APA" in claude.begin("thesis/ch1").injected("SessionStart", source="startup")
    assert box.search("APA", cwd=claude.cwd)["hits"][0]["project"] == "thesis"
    box.run("auto_log", "Deploy the draft", cwd=claude.cwd)
    assert seen(box, box.home, "--in", "thesis") == {"Deploy the draft"}
    assert "APA" not in claude.begin("thesis-2").injected("SessionStart", source="startup")


@pytest.mark.parametrize("remote", [SHOP, ""])
def test_one_repository_under_two_names_is_one_project_after_a_sync(machines, remote):
    names = ("shop", "webshop")
    folders = [checkout(box, name, remote, "one") for box, name in zip(machines, names)]
    for box, folder in zip(machines, folders):
        box.run("auto_log", f"Deploy from {folder.name}", cwd=folder)
    sync(*machines)
    for box, folder in zip(machines, folders):
        both = {"Deploy from shop", "Deploy from webshop"}
        assert seen(box, folder) == seen(box, box.home, "--in", "WebShop") == both
        assert {hit["project"] for hit in box.search("deploy")["hits"]} == {"shop"}


def test_a_mark_that_two_repositories_were_given_is_withheld(machines):
    folders = [checkout(box, "api", f"https://example.com/{box.home.name}") for box in machines]
    for box, folder in zip(machines, folders):
        box.notes(f"Deploy from the {box.home.name}\n  <!-- project:api -->")
        assert len(seen(box, folder)) == 1
    sync(*machines)
    for box, folder in zip(machines, folders):
        assert "two machines" in box.run("auto_log", "Deploy again", cwd=folder).stderr
        assert seen(box, folder) == {"Deploy again"}
        assert len(seen(box, box.home, "--in", "api")) == 2


def test_in_takes_a_name_and_refuses_an_unknown_one(box):
    box.run("auto_log", "Deploy the blog", cwd=checkout(box, "code/private"))
    box.notes("Deploy myself", "Deploy the old site\n  <!-- project:Site -->", day="2026-05-19")
    assert seen(box, box.home, "--in", "Private") == {"Deploy myself"}
    assert seen(box, box.home, "--in", "code-private") == {"Deploy the blog"}
    assert seen(box, box.home, "--in", "site") == {"Deploy the old site"}
    assert "no project is named 'shop'" in box.fault("memory_search", "deploy", "--in", "shop")


@pytest.mark.parametrize("listed, remote", [("~/clients", SHOP), ("~/clients", ""), ("shop", SHOP)])
def test_a_clone_of_a_project_that_was_ignored_from_the_start_is_ignored(box, listed, remote):
    box.settings(ignored_projects=[listed])
    original = checkout(box, "clients/acme/shop", remote)
    checkout(box, "copy", remote or original)
    assert "ignored_projects" in Claude(box, "copy").shell("auto_log", "embargo", code=2).stderr
    Claude(box, checkout(box, "blog", "https://example.com/blog")).shell("auto_log", "open")


@pytest.mark.parametrize("parent", [".", "code"])
def test_the_worktree_of_an_ignored_project_stays_out_once_it_is_removed(box, parent):
    box.settings(ignored_projects=["~/acme"])
    Claude(box, parent).hook("SessionStart", source="startup")
    for name in ("acme", "shop"):
        main, tree = (
            checkout(box, name, f"git@example.com:us/{name}"),
            box.home / parent / f"fix-{name}",
        )
        git(main, "worktree", "add", tree)
        agent = Claude(box, tree)
        agent.hook("SessionStart", source="startup")
        agent.talk(f"The layoffs at {name}land are in March")
        git(main, "worktree", "remove", tree)
    assert "shopland" in (said := box.out("recover")) and "acmeland" not in said
    box.run("capture", "--since", "2000-01-01")
    assert box.holding("shopland") and box.holding("acmeland") == []


def test_an_ignored_worktree_does_not_take_its_project_with_it(box):
    shop = checkout(box, "shop", SHOP)
    git(shop, "worktree", "add", box.home / "scratch-fix")
    Claude(box, "scratch-fix").shell("auto_log", "Deploy on Fridays")
    box.settings(ignored_projects=["scratch-*"])
    assert "Fridays" in Claude(box, "shop").shell("memory_search", "deploy").stdout
    assert "forget" not in box.out("memcheck", code=None)
    Claude(box, "scratch-fix").shell("memory_search", "deploy", code=2)


@pytest.mark.parametrize("has_remote", [True, False])
def test_two_machines_never_give_one_mark_to_two_repositories(machines, has_remote):
    folders = []
    for box in machines:
        # The alias is the same on both, and means another host.
        box.write(box.home / ".ssh/config", f"Host work\n HostName {box.home.name}.example.com\n")
        folders.append(checkout(box, "api", "git@work:team/api" * has_remote))
        box.run("auto_log", f"Deploy from the {box.home.name}", "--pin", cwd=folders[-1])
    sync(*machines)
    for box, folder in zip(machines, folders):
        briefing = Claude(box, folder).injected("SessionStart", source="startup")
        assert re.findall(r"Deploy from the (\w+)", briefing) == [box.home.name]
        assert len(seen(box, folder)) == 1
    first, second = sorted(marks(box))
    assert f"{first} or {second}" in box.fault("memory_search", "deploy", "--in", "api")
    assert {hit["project"] for hit in box.search("deploy")["hits"]} == {first, second}
    assert len(seen(box, box.home, "--in", first.upper())) == 1


def test_a_later_decision_replaces_the_other_machines(machines):
    folders = [checkout(box, name, SHOP) for box, name in zip(machines, ("shop", "webshop"))]
    machines[0].run("decision", "Deploy", "On Fridays", cwd=folders[0])
    machines[0].run("task", "add", "Paint the till", cwd=folders[0])
    machines[1].now = "2026-05-21 12:00"
    machines[1].run("decision", "Deploy", "On Sundays", cwd=folders[1])
    sync(*machines)
    box, folder = machines[1], folders[1]
    box.now = "2026-05-22 12:00"
    box.run("decision", "Deploy", "On Mondays", cwd=folder)
    assert [text.split()[-1] for text in seen(box, folder)] == ["Mondays"]
    assert "Paint the till" in box.out("task", "list", cwd=folder)
    box.run("task", "done", "Paint the till", cwd=folder)
    briefing = box.out("init-auto", cwd=folder)
    assert "Mondays" in briefing and "Fridays" not in briefing


@pytest.mark.parametrize("name", ["My App.v2 [old]*", "Everywhere", "Ж" * 120, "…"])
def test_a_new_mark_is_safe_in_a_file_name(box, name):
    box.run("auto_log", "Deploy on Fridays", "--pin", cwd=checkout(box, name))
    assert re.fullmatch(r"[\w-]{1,40}_[0-9a-f]{6}", mark := marks(box)[0]) and mark == mark.lower()
    assert len(seen(box, box.home / name)) == 1


def test_a_mark_is_shown_by_its_short_name_and_forgotten_by_it(box):
    claude = Claude(box, checkout(box, "shop", SHOP))
    claude.talk("When do we deploy?")
    claude.shell("task", "add", "Deploy on Fridays")
    claude.hook("Stop")
    outputs = [claude.hook("SessionStart", source="startup"), box.out("init-auto")]
    commands = ("memory_search deploy", "recover", "memcheck --injected")
    outputs += [box.out(*words.split()) for words in commands]
    outputs.append(claude.shell("review", "--pending").stdout)
    for output in outputs:
        prose = re.sub(r"\S+\.md", "", output)
        assert "shop" in prose and marks(box)[0] not in prose, output
    box.run("forget", "shop", "--apply")
    assert box.holding("deploy") == [] and "shop" not in box.read(ROWS)


def test_a_second_machine_is_told_of_what_it_holds_of_a_forgotten_project(machines):
    desk, laptop = machines
    for box in machines:
        git(box.root, "init", "--template=")
        checkout(box, "shop", SHOP)
    desk.run("auto_log", "Deploy on Fridays", cwd=desk.home / "shop")
    Claude(desk, "shop").talk("Deploy the till")  # which is not captured yet
    sync(desk, laptop)
    Claude(laptop, "shop").ask("Deploy the cart")
    laptop.write(ROWS, desk.read(ROWS))
    desk.now = laptop.now = "2026-05-21 12:00"
    desk.run("projects", "forget", "shop", "--apply")
    desk.run("capture")
    assert not desk.holding("Deploy") and desk.json("projects")["projects"] == []

    for path, data in desk.files().items():
        if path.startswith((ROWS, "memory/forgotten/")):
            laptop.write(path, data)
    assert "is still in 2 entries here" in laptop.out("init-auto")
    assert seen(laptop, laptop.home / "shop") == {"User: Deploy the cart"}
    laptop.run("projects", "forget", "shop", "--apply")
    assert not laptop.holding("Deploy")
