"""What is said in one place stays there."""

import json

import pytest

from fake_coding import Claude, every_host
from fake_host import SqliteHost

NOTE = "The takeover of Brightwell closes in June"
TURN = "Draft the takeover letter to Quillon"
NAMING = "What did we note in acme on the takeover?"
SECRETS = ("Brightwell", "Quillon", "Marlowe", "Thornby")


def leaked(text):
    return [word for word in SECRETS if word in text]


@pytest.fixture
def acme(box, agent):
    """Work on a takeover in one repository, then begin a session in another."""
    for name in ("acme", "blog"):
        (box.home / name / ".git").mkdir(parents=True)
    agent.begin("acme").talk(TURN, "The takeover letter to Quillon is drafted.")
    agent.shell("auto_log", NOTE)
    agent.shell("task", "add", "Ring Marlowe about the takeover")
    agent.shell("decision", "Takeover", "Thornby advises on it")
    agent.hook("Stop")
    box.now = "2026-05-20 13:00"
    return agent.begin("blog")


def test_a_project_is_briefed_and_recalled_only_in_itself(acme):
    def given():
        messages = (TURN, NAMING, "When does the takeover of Brightwell close?")
        recalled = [acme.hook("UserPromptSubmit", prompt=message) for message in messages]
        return "".join(recalled), acme.hook("SessionStart", source="startup")

    assert not leaked("".join(given()))
    acme.begin("acme")
    recalled, briefed = given()
    assert "Brightwell" in recalled and leaked(briefed) == list(SECRETS)


def test_a_word_behind_a_wall_is_not_said_to_be_nowhere(acme):
    assert "Not found here: Brightwell" in acme.shell("memory_search", "Brightwell", code=1).stdout
    assert "Found nowhere: Wrenfield" in acme.shell("memory_search", "Wrenfield", code=1).stdout


@every_host
def test_private_life_stays_out_of_work_and_is_counted(box, agent):
    box.write(box.home / "vault/people.md", "- Marlowe's health cover comes with a salary of 91k\n")
    box.settings(extra_paths=["~/vault"])
    box.write("MEMORY.md", "- Thornby does the yearly health check\n")
    box.run("auto_log", "Takes Quillon 50 mg", "--also", "medication health", "--pin")
    box.run("auto_log", "Interview at Brightwell today at 16:00")
    box.run("auto_log", "Prefers pnpm", "--everywhere", "--when", "add an endpoint, install")

    recalled = agent.hook("UserPromptSubmit", prompt="Add a health check endpoint")
    briefed = agent.hook("SessionStart", source="startup")
    found = agent.shell("memory_search", "health interview", "--json", code=1).stdout
    assert not leaked(recalled + briefed + found)
    assert "pnpm" in recalled and "pnpm" in briefed and "--in private" in briefed
    assert json.loads(found)["elsewhere"] == 4
    asked = agent.shell("memory_search", "health interview", "--in", "private").stdout
    assert leaked(asked) == list(SECRETS) and "pnpm" not in asked


def test_the_owner_can_declare_files_fit_for_every_project(box, claude):
    box.write("USER.md", "- Likes tabs in Makefiles\n")
    box.write("MEMORY.md", "- Quillon likes tabs too\n")
    box.write(box.home / "style/go.md", "- Indent Go with tabs\n")
    box.write(box.home / "style-private/pay.md", "- Marlowe keeps tabs on pay\n")
    box.settings(everywhere_paths=["USER.md", "~/style/"], extra_paths=["~/style-private"])
    briefed = claude.injected("SessionStart", source="startup")
    found = claude.shell("memory_search", "tabs").stdout
    assert "Makefiles" in briefed and "Makefiles" in found and "Indent Go" in found
    assert not leaked(briefed + found)
    claude.begin("bakery", scripted=True).shell("memory_search", "tabs", code=1)


def test_a_shell_of_no_wired_host_is_where_it_stands(box, repository):
    shop, blog = repository("shop"), repository("blog")
    box.run("auto_log", "Quillon mends the till")
    box.run("auto_log", "Marlowe mends the theme", cwd=blog)
    box.run("auto_log", "Ostrow mends the cart", cwd=shop)
    seen = box.out("init-auto", cwd=shop), box.out("memory_search", "mends", cwd=shop)
    assert all("Ostrow" in each and not leaked(each) for each in seen)
    assert box.search("cart")["hits"][0]["project"] == "shop"
    assert "Quillon" in box.out("init-auto", cwd=shop, env={"OPENCLAW_SHELL": "exec"})


@pytest.mark.parametrize(
    "words",
    [
        ["auto_log", "Twine", "--private", "--everywhere"],
        ["auto_log", "Twine", "--in", "private"],
        ["memory_search", "twine", "--private"],
        ["memory_search", "twine", "--in", "private", "--everywhere"],
    ],
    ids=" ".join,
)
def test_flags_that_do_not_name_one_place_are_refused(box, words):
    assert "--" in box.fault(*words) and not box.holding("twine")


def test_a_search_counts_another_project_even_after_cd(box, acme):
    acme.hook("SessionStart", source="startup")
    for folder in (acme.cwd, box.home / "acme"):
        found = acme.shell("memory_search", "takeover", "--json", cwd=folder, code=None).stdout
        assert not leaked(found) and json.loads(found)["elsewhere"] >= 4
        preview = acme.shell("forget", "takeover", cwd=folder).stdout
        assert not leaked(preview) and "--everywhere" in preview
    everything = acme.shell("memory_search", "takeover", "--everywhere", "--limit", "20").stdout
    assert leaked(everything) == list(SECRETS)


def test_private_chats_and_coding_sessions_stay_apart(box, agent):
    SqliteHost(box).exchange("My diagnosis is sarcoidosis", "Sorry about the sarcoidosis diagnosis")
    box.run("auto_log", "Bought a hammock")
    box.run("auto_log", "Wants tests first", "--pin", "--everywhere")
    box.run("capture")
    briefing = agent.injected("SessionStart", source="startup")
    assert "tests first" in briefing
    assert "sarcoidosis" not in briefing and "hammock" not in briefing
    assert "sarcoidosis" not in agent.hook("UserPromptSubmit", prompt="What is my diagnosis?")
    found = json.loads(agent.shell("memory_search", "diagnosis", "--json", code=None).stdout)
    assert found["hits"] == [] and found["elsewhere"]

    agent.talk("Why does the oven thermostat flicker?", "The oven thermostat has a loose relay.")
    agent.hook("Stop")
    box.now = "2026-05-20 15:00"
    assert "thermostat" not in box.briefing()
    assert "relay" not in box.out("recall", "Why does the oven thermostat flicker?", code=None)
    assert "relay" in box.out("memory_search", "thermostat")


def test_two_repositories_of_one_name_are_two_projects(box, claude, repository):
    choices = {"a/api": "Postgres", "b/api": "SQLite"}
    for folder, choice in choices.items():
        told = claude.begin(repository(folder)).shown("SessionStart", source="startup")
        assert ("another repository has the name api" in told) == (folder == "b/api")
        claude.shell("decision", "Database", f"{choice} for the api")
        claude.shell("checkpoint", f"Moving the api to {choice}")
    for folder, choice in choices.items():
        assert choice in claude.begin(folder).shell("resume").stdout
        found = claude.shell("memory_search", "database").stdout
        assert [each for each in choices.values() if each in found] == [choice]
    assert {hit["project"] for hit in box.search("database")["hits"]} == {"api", "b-api"}
    assert claude.begin("blog").injected("UserPromptSubmit", prompt="fix the api") == ""


def test_a_repository_stays_one_project_wherever_it_is(box, claude, git, repository):
    box.notes("Shelves are oak\n  <!-- project:shop -->")  # as the release marked it

    def work_in(folder):
        claude.begin(folder).shell("auto_log", f"Worked in {folder}")
        assert "Shelves are oak" in claude.shell("memory_search", "shelves").stdout, folder

    shop = repository("shop")
    work_in("shop")
    git("shop", "submodule", "add", repository("lib"), "vendor/lib")
    work_in("shop/vendor/lib")
    shop.rename(box.home / "store")
    work_in("store")
    git("elsewhere", "clone", box.home / "store", "copy")
    work_in("elsewhere/copy")
    git("bare", "clone", "--bare", box.home / "store", "shop.git")
    for tree in (["main", "main"], ["fix"]):
        git("bare/shop.git", "worktree", "add", *tree)
        work_in(f"bare/shop.git/{tree[0]}")
    assert [hit["project"] for hit in box.search("worked")["hits"]] == ["shop"] * 6
    claude.begin(repository("other/shop")).shell("memory_search", "shelves", code=1)


@every_host
def test_a_scripted_run_gets_its_project_and_nothing_else(box, agent):
    box.write("USER.md", "- The oven owner is Brightwell\n")
    box.run("auto_log", "Quillon fixes the oven", "--pin")
    box.notes("Marlowe looks at the oven tomorrow at 16:00", day="2026-05-19")
    agent.begin("mill").shell("auto_log", "Thornby sold the oven")
    shared = agent.shell("auto_log", "Brightwell likes the oven clean", "--everywhere", "--pin")
    own = agent.begin("bakery").shell("auto_log", "The oven runs at 230 degrees")

    agent.begin("bakery", scripted=True)
    said = [agent.injected("SessionStart", source="startup")]
    said.append(agent.injected("UserPromptSubmit", prompt="What did we note in mill on the oven?"))
    said += [
        agent.shell(*words).stdout
        for words in (["memory_search", "oven"], ["get", own.stdout.split()[0]])
    ]
    assert not leaked("".join(said)) and all("230" in said[n] for n in (0, 2, 3))
    for flags in (["--everywhere"], ["--in", "bakery"], ["--private"]):
        for command in ("memory_search", "auto_log"):
            assert "scripted" in agent.shell(command, "oven", *flags, code=2).stderr
    agent.shell("auto_log", "Never clean it", "--replaces", shared.stdout.split()[0], code=2)
    assert "oven" not in agent.begin(".", scripted=True).injected("SessionStart", source="startup")
    assert "scripted" in agent.shell("auto_log", "Never clean it", code=2).stderr
    assert not box.holding("Never clean")

    agent.begin("bakery", scripted=True)
    assert "Brightwell" in agent.injected(
        "SessionStart", source="startup", env={"MEM_BRIDGE": "full"}
    )


@every_host
def test_a_scripts_prompt_is_not_the_persons(box, agent):
    prompt = "Translate the sourdough labels into Welsh"
    agent.begin("bakery", scripted=True).talk(prompt, "The sourdough labels are in Welsh.")
    agent.hook("Stop")
    box.now = "2026-05-20 13:00"
    agent.begin("bakery")
    assert "Welsh" not in agent.hook("SessionStart", source="startup")
    assert "Welsh" not in agent.hook("UserPromptSubmit", prompt=prompt)
    assert "Welsh" not in agent.shell("review", "--pending").stdout


def test_a_clone_does_not_bring_its_own_workspace(bare, git):
    claude = Claude(bare, "clone")
    claude.wire()
    git("clone", "init")
    planted = bare.write(claude.cwd / "memory/bridge.json", {"format": 1, "capture": "off"})
    claude.shell("auto_log", "from the model")
    assert "Capture is on" in bare.out("setup", cwd=claude.cwd)
    claude.wire(cwd=claude.cwd)
    bare.run("auto_log", "from a terminal", cwd=claude.cwd)
    claude.shell("auto_log", "still wired")
    assert set(claude.cwd.iterdir()) == {claude.cwd / ".git", planted.parent}
    assert list(planted.parent.iterdir()) == [planted]
    assert all(map(bare.holding, ("from the model", "from a terminal", "still wired")))


def test_a_coding_turn_writes_only_in_its_workspace_and_project(box, agent):
    other = box.home / "other"
    note = box.write(other / "memory/plans.md", "- Buy twine\n")
    forget = ["forget", "twine", "--apply", "--workspace", other]
    add = ["task", "add", "Sweep", "--project", other]
    for words in (forget, add):
        agent.shell(*words, code=2)
    agent.shell("auto_log", "twine", env={"OPENCLAW_WORKSPACE": str(other)}, code=2)
    assert [path for path in other.rglob("*") if path.is_file()] == [note]
    assert "twine" in note.read_text()
    agent.shell("task", "add", "Sweep", "--project", agent.cwd)
    box.run(*forget)
    box.run(*add, env={"OPENCLAW_SHELL": "exec"})
    assert "twine" not in note.read_text() and (other / ".claude/tasks.md").exists()


def test_another_agents_workspace_in_git_is_no_clone(bare, git):
    Claude(bare).wire()
    SqliteHost(bare)
    work = bare.state / "workspace-work"
    bare.write(work / "memory/bridge.json", {"format": 1})
    git(work, "init")
    assert bare.json("init-auto", cwd=work)["workspace"] == str(work)


def test_a_line_far_from_a_long_notes_mark_is_behind_the_wall(box, claude):
    for name in ("acme", "blog"):
        (box.home / name / ".git").mkdir(parents=True)
    lines = [f"Clause {n} of the contract is as agreed" for n in range(200)]
    lines[100] = NOTE
    claude.begin("acme").shell("auto_log", "\n".join(lines))
    assert leaked(claude.shell("memory_search", "takeover").stdout)
    found = claude.begin("blog").shell("memory_search", "takeover", code=None).stdout
    assert not leaked(found) and "--everywhere" in found


@pytest.mark.parametrize("scripted", [False, True])
def test_a_fault_in_another_places_file_does_not_give_its_name_away(box, claude, scripted):
    box.write("memory/2026-05-02-divorce.md", b"- Caf\xe9 with her\n")
    box.write("memory/biopsy.md", "- The portal's password: Tr0ub4dor&3x\n")
    box.write("memory/biopsy (conflicted copy).md", "- Clear\n")
    (box.root / "memory/resignation.md").symlink_to("unmounted")
    box.settings(extra_paths=["~/adoption"])
    names = ("divorce", "biopsy", "resignation", "adoption")
    own = claude.begin("shop").shell("remember", "ovens", "It runs hot").stdout.partition(":")[0]
    box.write(own, b"- Cr\xe8me needs the oven\n")
    claude.begin("shop", scripted=scripted)
    for words in (["memory_search", "oven"], ["forget", "oven"], ["init-auto"], ["memcheck"]):
        for flags in ([], ["--json"]):
            done = claude.shell(*words, *flags, code=None)
            said = done.stdout + done.stderr
            assert "a file in another place" in said and not any(name in said for name in names)
    assert f"{own} is not UTF-8" in claude.shell("memory_search", "oven").stderr
    asked = claude.begin("shop").shell("memcheck", "--everywhere", code=1).stdout
    assert all(name in asked for name in names[1:])
    fixed = claude.shell("memcheck", "--fix", code=1).stdout
    assert "joined" in fixed and "biopsy" not in fixed
    started = box.run("hook", "--host", claude.name, stdin=claude.payload("SessionStart")).stderr
    assert "skipped" in started and "adoption" not in started


def test_a_word_that_is_common_in_private_is_not_said_to_be_nowhere_in_a_project(box, claude):
    guilds = [a + b for a in ("salt", "wool", "iron", "reed", "flax", "tin") for b in "abcdefghij"]
    mark = claude.begin("shop").shell("auto_log", "Hello").stdout.split(".")[1]
    for day in range(1, 29):
        box.notes(
            *(f"Sent an invoice to the {word} guild, " * 4 for word in guilds),
            day=f"2026-04-{day:02}",
        )
        said = [f"The webhook of the {word} guild failed" for word in guilds[: 3 * (day > 20)]]
        said += ["An invoice is never edited"] * (day == 1)
        items = (
            f"- **09:00** — {text} on {chr(96 + day) * 3}\n  <!-- project:{mark} -->\n"
            for text in said
        )
        box.write(f"memory/2026-04-{day:02}.{mark}.md", "".join(items))
    found = json.loads(claude.shell("memory_search", "invoice webhook", "--json").stdout)
    assert found["hits"] and found["unmatched"] == []


def test_forget_names_the_projects_own_list_that_it_does_not_edit(box, claude):
    claude.begin("shop").shell("task", "add", "Call Dr Voss", "--project", ".")
    said = claude.shell("forget", "Voss", "--apply").stdout
    assert "shop/.claude/tasks.md:" in said and "private file" not in said


def test_a_private_task_is_found_from_a_project_by_its_whole_name(box, claude):
    box.run("task", "add", "Book the biopsy")
    claude.begin("shop")
    for day in ("2026-06-01", "2026-06-05"):
        claude.shell("task", "add", "Book the dentist", "--private", "--due", day)
    listed = box.out("task", "list")
    assert listed.count("dentist") == 1 and "2026-06-05" in listed
    assert "biopsy" not in claude.shell("task", "done", "Book", "--private", code=1).stderr
    claude.shell("task", "done", "book the dentist", "--private")
    assert [task["text"] for task in box.json("task", "list")["tasks"]] == ["Book the biopsy"]


def test_a_private_step_never_goes_to_a_projects_list(box, claude):
    claude.begin("shop").shell("task", "add", "Send the invoice")
    box.run("task", "wait", "Send the invoice: after my biopsy", "--private")
    assert (
        "--private"
        in claude.shell("task", "add", "biopsy", "--private", "--project", ".", code=2).stderr
    )
    claude.shell("task", "done", "Send the invoice: after my biopsy", "--private")
    listed = claude.shell("task", "list").stdout
    assert "Send the invoice" in listed and "biopsy" not in listed
    assert len(box.json("task", "list")["tasks"]) == 1


def test_a_pin_for_everywhere_is_no_hit_in_another_place(box, claude):
    box.run("auto_log", "Indent with tabs", "--pin", "--everywhere")
    found = json.loads(claude.begin("shop").shell("memory_search", "tabs", "--json").stdout)
    assert (len(found["hits"]), found["elsewhere"]) == (1, 0)
