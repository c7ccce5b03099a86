"""Conversations that are private or off, and their copies."""

import shutil

import pytest

from fake_coding import Claude, Codex, every_host, read_reply

SALARY = "<private>I earn 91,000</private>"
OFF = {"MEM_BRIDGE": "off"}


@every_host
def test_the_tag_keeps_the_rest_of_a_conversation_out_and_says_so_once(box, agent):
    agent.connect()
    agent.shell("auto_log", "The quince harvest is sold to Brightwell")
    assert "is private" not in agent.injected("SessionStart", source="startup")
    agent.ask("Plan the orchard")
    told, line = agent.ask(f"Draft a reply. {SALARY} Be firm.", "You earn 91,000.")
    assert line.count("not kept") == 1 and "not kept" in told
    assert agent.ask("Make it shorter", "91,000 is too little.") == ("", "")
    assert "not kept" not in agent.ask(SALARY)[1]
    agent.shell("auto_log", "Pears ripen in September")
    shutil.rmtree(box.root / "memory/.bridge")
    assert "Brightwell" in agent.ask("Who is the quince harvest sold to?")[0]
    assert "shares" not in agent.shell("memcheck", "--injected").stdout
    agent.compact()
    assert "is private" in agent.injected("SessionStart", source="compact")
    assert "is private" in agent.shell("init-auto").stdout
    assert "91,000" not in box.out("recover", "--save")
    assert not box.holding("91,000") + box.holding("shorter") + box.holding("Be firm")
    assert all(map(box.holding, ("Plan the orchard", "Draft a reply", "Pears ripen")))
    assert "is private" not in agent.begin().injected("SessionStart", source="startup")
    agent.ask("Prune the medlar")
    assert box.holding("Prune the medlar")


@pytest.mark.parametrize(
    "prompt, counts",
    [
        ("What does `<private>` do?", False),
        ("Mend this:\n```xml\n<private>true</private>\n```", False),
        ('<pasted_content id="1">\n<private>\n</pasted_content id="1">\nWhy?', False),
        ('<pasted_content id="1">\nlog\n</pasted_content id="1">\n<private>', True),
        ("```\nnever closed <PRIVATE>", True),
        ("I don`t mind. <private> It isn`t much", True),
        ("a word " * 100_000 + "<private>" + "a word " * 100_000, True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_a_tag_outside_pastes_and_code_counts(box, prompt, counts):
    claude = Claude(box)
    claude.connect()
    assert ("not kept" in claude.ask(prompt, "A reply may say <private>.")[1]) == counts
    claude.ask("Prune the medlar")
    assert bool(box.holding("medlar")) != counts


@pytest.mark.parametrize("env, prompt", [(OFF, "I earn 91,000"), ({}, SALARY)])
@every_host
def test_a_copy_of_a_session_that_was_left_out_stays_out(box, agent, env, prompt):
    agent.connect()
    agent.hook("SessionStart", source="startup", env=env)
    agent.ask(prompt, "You earn 91,000.", env=env)
    for _ in range(2):
        agent.fork()
        line = agent.shown("SessionStart", source="fork") + agent.ask("Again", "91,000")[1]
        assert line.count("not kept") == 1
    agent.begin().ask("Prune the medlar")
    shutil.rmtree(box.root / "memory/.bridge")
    box.run("capture", "--since", "yesterday")
    assert box.holding("medlar") and not box.holding("91,000")


def test_a_fork_after_a_compaction_is_private_though_it_lacks_the_tag(box):
    claude = Claude(box)
    claude.connect()
    claude.ask(SALARY)
    claude.ask("Make it shorter", "91,000 is too little.")
    claude.fork()
    claude.path.write_text("".join(claude.path.read_text().splitlines(keepends=True)[2:]))
    assert "not kept" in claude.ask("Again", "91,000")[1]
    assert not box.holding("91,000")


@every_host
def test_a_fork_that_is_off_costs_its_original_nothing(box, agent):
    agent.connect()
    agent.talk("Plan the orchard")
    original, box.now = agent.session, "2026-05-20 12:30"
    agent.fork()
    agent.hook("SessionStart", source="fork", env=OFF)
    agent.seconds += 3600
    agent.talk("I earn 91,000")
    agent.session = original
    agent.ask("Prune the medlar")
    assert box.holding("orchard") and box.holding("medlar") and not box.holding("91,000")


def test_a_session_that_was_off_on_a_full_disk_is_not_captured_later(box, agent):
    agent.connect()
    agent.ask("I earn 91,000", env=OFF | {"TEST_FAULT": "full 1"})
    agent.begin().ask("Prune the medlar")
    assert box.holding("medlar") and not box.holding("91,000")


@every_host
def test_a_session_that_is_off_tells_the_person_and_gives_the_model_nothing(box, agent):
    agent.connect()
    agent.shell("auto_log", "The oven is fired at five")
    text, line = read_reply(agent.hook("SessionStart", source="startup", env=OFF))
    assert not text and "MEM_BRIDGE is off" in line
    assert ("daemon" in line) == isinstance(agent, Codex)
    assert "withheld" in agent.shell("init-auto", code=2).stderr  # though it lacks the variable


def test_what_codex_imports_is_not_captured_again(box):
    codex = Codex(box)
    codex.connect()
    turn = {"turn_id": "external-import-turn-1"}
    codex.record("event_msg", type="task_started", **turn)
    codex.record("event_msg", type="user_message", message="I earn 91,000")
    item = {"type": "AgentMessage", "id": "item-2", "content": "You earn 91,000"}
    codex.record("event_msg", type="item_completed", item=item, **turn)
    codex.say("assistant", "<EXTERNAL SESSION IMPORTED>")
    codex.record("event_msg", type="task_started", turn_id=codex.new_id())
    codex.ask("Prune the medlar")
    assert box.holding("medlar") and not box.holding("91,000") + box.holding("IMPORTED")
