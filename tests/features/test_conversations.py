"""Pointers to conversations, opening one, and the hand-over."""

import re

import pytest

from fake_coding import Claude, coding_box
from support import LOG, epoch

PROBLEM = "The webhook retries flood the ledger queue again"
FINDING = (
    "The importer drops rows because the vendor export switched its delimiter to semicolons in "
    "March, and our parser assumes commas."
)
CONDITION = "but only after Priya has approved"
RULE = f"Deploy the invoicing service {'with the usual care and checks, ' * 8}{CONDITION}"


@pytest.fixture
def agent(tmp_path):
    agent = Claude(coding_box(tmp_path))
    agent.connect()
    agent.box.settings(recall_seconds=9)
    return agent


def later(agent, when):
    agent.hook("Stop")
    agent.box.now, agent.seconds = when, epoch(when)
    return agent.begin()


def briefing(agent):
    return agent.injected("SessionStart", source="startup")


def pointers(text):
    return re.findall(r"(?m)^(memory-transcripts/\S+:\d+) \(", text)


def store(box, *turns):
    """Write turns, each as its time, its session, its text and any more marks."""
    days = {}
    for n, (when, session, text, *more) in enumerate(turns):
        marks = " ".join([f"turn:t{n}@{int(epoch(when) * 1000)}", f"kind:in@{session}", *more])
        days.setdefault(when[:10], []).append(f"- **{when[11:]}** — {text}\n  <!-- {marks} -->\n")
    for day, items in days.items():
        box.write(f"memory-transcripts/{day}.md", f"# {day}\n\n{''.join(items)}")


def test_a_pointer_opens_the_whole_conversation_that_settled_it_and_no_other(agent):
    agent.seconds = epoch("2026-05-20 23:58")
    agent.talk("Webhook retries flood the ledger queue", "I will try exponential backoff.")
    first = agent.session
    agent.begin().talk("Repaint the CHAFF banner", "The CHAFF banner is teal.")
    agent.session = first
    agent.say("user", "No, that delays refunds. Drop duplicates by their key.")
    agent.seconds += 600
    agent.say("assistant", "Settled: duplicates are dropped by idempotency key.")
    later(agent, "2026-05-22 12:00").talk(PROBLEM, "I have no record of that.")
    given = later(agent, "2026-05-23 12:00").injected("UserPromptSubmit", prompt=PROBLEM)
    assert "--conversation" in given and len(given) < 600
    [place] = [each for each in pointers(given) if "05-20" in each]
    opened = agent.shell("get", place, "--conversation").stdout
    said = ["flood the ledger", "backoff", "delays refunds", "idempotency key"]
    assert sorted(said, key=opened.index) == said
    assert "CHAFF" not in opened and "no record" not in opened

    assert agent.injected("UserPromptSubmit", prompt=f"{PROBLEM}, despite backoff") == ""
    assert "pointed to a conversation of" in agent.begin().shown("UserPromptSubmit", prompt=PROBLEM)
    walled = agent.begin("mill").shell("get", place, "--conversation", code=1)
    assert "--everywhere" in walled.stdout + walled.stderr and "backoff" not in walled.stdout


def test_a_pasted_plan_and_a_failed_tool_get_notes_but_no_conversation(agent):
    agent.talk(PROBLEM, "Duplicates are dropped by their key.")
    assert pointers(later(agent, "2026-05-23 12:00").injected("UserPromptSubmit", prompt=PROBLEM))
    plan = f"{PROBLEM}.\n" + "Then we go on to the next step of the plan.\n" * 30
    assert pointers(agent.begin().injected("UserPromptSubmit", prompt=plan)) == []
    assert agent.begin().injected("PostToolUseFailure", error=PROBLEM) == ""
    agent.shell("auto_log", "Purge the queue first", "--when", "webhook,retries,ledger")
    assert "Purge the queue" in agent.begin().injected("PostToolUseFailure", error=PROBLEM)


def test_recall_as_json_has_the_reply(box):
    box.turns(f"User: {PROBLEM}", "Agent: Let me look.", "Agent: Duplicates are dropped now.")
    [hit] = box.json("recall", "Why do webhook retries flood the ledger?")["hits"]
    assert PROBLEM in hit["text"] and hit["reply"] == "Agent: Duplicates are dropped now."


def test_a_session_that_lasts_for_months_is_parted_by_its_pauses(box):
    store(
        box,
        ("2026-05-18 09:00", "a", "User: Book the ferry"),
        ("2026-05-18 12:00", "a", "Agent: The ferry is booked."),
        ("2026-05-18 12:01", "a", "User: Sell the CHAFF", "kind:withdrawn"),
        ("2026-05-18 18:00", "a", "User: Find a CHAFF recipe"),
    )
    opened = box.out("get", "memory-transcripts/2026-05-18.md:3", "--conversation")
    assert "Book the ferry" in opened and "is booked" in opened and "CHAFF" not in opened
    box.notes("A note")
    assert "a turn" in box.fault("get", f"{LOG}:3", "--conversation")


def test_an_imported_chat_opens_whole_but_is_no_work_to_take_over(box):
    store(
        box,
        ("2026-05-02 09:00", "a", "User: Plan a week in Lisbon", "kind:imported"),
        ("2026-05-10 09:00", "b", "User: Mend the garden gate"),
        ("2026-05-19 09:00", "a", "User: Add Sintra to Lisbon", "kind:imported"),
    )
    opened = box.out("get", "memory-transcripts/2026-05-19.md:3", "--conversation")
    assert "Plan a week" in opened and "Sintra" in opened and "gate" not in opened
    for text in (box.out("init-auto"), box.out("review", "--pending")):
        assert "garden gate" in text and "Lisbon" not in text


def test_a_long_conversation_comes_in_parts_that_leave_no_gap(box):
    box.turns(*(f"{('User', 'Agent')[n % 2]}: step{n}. {'words ' * 200}" for n in range(60)))
    middle = box.out("get", "memory-transcripts/2026-05-20.md:33", "--conversation")
    assert "step30." in middle and "step0." not in middle and len(middle) < 15_000
    seen = middle
    for side in ("earlier", "later"):
        part = middle
        while more := re.search(rf"{side} turns?: mem-bridge get (\S+) --conversation", part):
            seen += (part := box.out("get", more[1], "--conversation"))
    assert [n for n in range(60) if f"step{n}." not in seen] == []


def test_one_line_comes_with_its_heading_and_neighbours(box):
    box.write("memory/car.md", "## Tyres\n- Front: 2.4\n- Rear: 2.2\n- Spare: 4\n## Oil\n- CHAFF\n")
    text = box.out("get", "memory/car.md:3")
    assert all(each in text for each in ("Tyres", "Front", "3: - Rear", "Spare"))
    assert "CHAFF" not in text and box.json("get", "memory/car.md:3")["text"] == "- Rear: 2.2"


@pytest.mark.parametrize(
    "last",
    [("ok push it", "Push failed."), ("no, don't", "Left as is."), ("going home", "See you.")],
)
def test_the_hand_over_quotes_the_end_back_to_the_last_reply_of_substance(agent, last):
    agent.talk("Look at the importer", "CHAFF: it reads the nightly vendor export files.")
    agent.say("user", "Why does it drop rows?")
    agent.say("assistant", "CHAFF, let me look.")
    agent.say("assistant", FINDING)
    agent.talk(*last)
    text = briefing(later(agent, "2026-05-21 12:00"))
    said = ["User: Why does it drop rows?", f"Agent: {FINDING}", f"User: {last[0]}"]
    assert "\n  ".join([*said, f"Agent: {last[1]}"]) in text
    assert "Began: Look at the importer" in text and "CHAFF" not in text and "Ended" not in text


def test_two_sessions_at_once_keep_their_own_checkpoints(agent):
    agent.talk("Migrate the orders table", "I am running the migration.")
    agent.shell("checkpoint", "Backfill old receipts")
    first = agent.session
    text = briefing(agent.begin())
    assert "running the migration" in text and not re.search(r"(?i)\bend", text)
    agent.shell("checkpoint", "Index the sugar report")
    assert "sugar" in agent.shell("resume").stdout
    agent.session = first
    assert "Backfill" in agent.shell("resume").stdout
    assert "sugar" in agent.begin().shell("resume").stdout


def test_a_checkpoint_whose_task_was_closed_is_not_offered_as_next(agent):
    agent.talk("Fix the rounding on receipts", "Receipts now round half up.")
    agent.shell("task", "add", "Backfill old receipts")
    agent.shell("checkpoint", "Backfill the receipts of 2025")
    assert "out of date" not in agent.shell("resume").stdout
    agent.shell("task", "done", "Backfill")
    for text in (briefing(later(agent, "2026-05-22 13:00")), agent.shell("resume").stdout):
        assert "of 2025 (may be out of date; 2026-05-20 Task done: Backfill old" in text
        assert "2 days ago" in text and "Next" not in text


def test_a_start_is_logged_once_a_day_and_a_review_asked_for_once_in_five(agent):
    asked = []
    for n in range(11):
        asked += [n] * ("review --pending" in briefing(agent.begin()))
        agent.talk(f"Supplier {n} delivers on pallets only", "The form asks for that now.")
    briefing(agent.begin("mill"))
    assert asked == [5, 10]
    assert agent.box.holding("Session started") == [LOG]
    assert agent.box.read(LOG).count("Session started.") == 1


@pytest.mark.parametrize(
    "flags", [["--pin"], ["--when", "deploy"], ["--pin", "--due", "2026-05-22"], None]
)
def test_a_rule_is_briefed_whole(box, flags):
    if flags:
        box.run("auto_log", RULE, *flags)
    else:
        box.write("MEMORY.md", f"- {'An endless rule. ' * 400}\n- {RULE}\n")
    text = box.out("init-auto")
    assert RULE in text and "…" not in text and "endless" not in text


def test_what_the_briefing_cut_is_still_recalled(agent):
    agent.shell("auto_log", RULE)
    assert CONDITION not in (text := briefing(agent.begin())) and RULE[:100] in text
    assert CONDITION in agent.injected("UserPromptSubmit", prompt="Deploy the invoicing service")
