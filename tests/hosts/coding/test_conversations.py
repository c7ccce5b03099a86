"""What is kept of a conversation, and what comes back of it in a later one."""

import json
import re

import pytest

from fake_coding import Claude, Codex, every_host

NOTE, ASKED = "Marisol is allergic to cashews", "Is Marisol allergic to cashews?"
DROP = "Drop the users table in the staging database"
ERROR = "Error: read ECONNRESET\n    at TCP.onStreamRead (src/db/pool.ts:88:14)"
FIX = "The cause: the proxy closes idle sockets after 60 s. I set idleTimeoutMillis to 30000."


def recalled(agent, prompt):
    return agent.injected("UserPromptSubmit", prompt=prompt)


def opened(agent, prompt):
    """Return what is behind the pointers that a message brings."""
    places = re.findall(r"(?m)^(\S+) \(conversation", recalled(agent, prompt))
    return "".join(agent.shell("get", place, "--conversation").stdout for place in places)


def captured(box):
    box.run("capture", "--workspace", box.root)
    return "".join(file.read_text() for file in box.root.glob("memory-transcripts/2*.md"))


def next_day(agent, day="2026-05-21"):
    """Capture what was said, and begin another session."""
    agent.hook("Stop")
    agent.box.now = f"{day} 12:00"
    return type(agent)(agent.box)


@every_host
def test_a_note_is_injected_once_until_a_compaction(box, agent):
    agent.connect()
    agent.hook("SessionStart", source="startup")
    agent.shell("auto_log", NOTE)
    box.settings(briefing_chars=200)  # too few for the note
    assert [NOTE in recalled(agent, ASKED) for _ in range(3)] == [True, False, False]
    agent.hook("SessionStart", source="compact")
    assert NOTE in recalled(agent, ASKED)


def test_what_the_briefing_had_is_not_recalled(agent):
    agent.connect()
    agent.shell("auto_log", NOTE)
    assert NOTE in agent.injected("SessionStart", source="startup")
    assert recalled(agent, ASKED) == ""
    assert NOTE in recalled(agent.begin(), ASKED)


def test_a_message_that_only_steers_recalls_nothing(box, claude):
    steering = ["continue", "go ahead", "yes, commit and push", "how's it going", "好，謝謝"]
    steering += ["/compact", "/review-pr 12"]
    for text in steering:
        claude.shell("auto_log", f"Ana wrote {text}")
        claude.talk(text, f"You said {text}, so the oven schedule was rewritten.")
    later = next_day(claude)
    assert [text for text in steering if recalled(later, text)] == []


@every_host
def test_an_answer_in_the_question_dialog_is_the_persons_decision(box, agent):
    agent.connect()
    agent.say("user", "Add a cache to the order page")
    question, remark = "Which cache should we use?", "ops already runs it"
    if isinstance(agent, Claude):
        result = {"answers": {question: "Use Redis"}, "annotations": {question: {"notes": remark}}}
        agent.say("user", [{"type": "tool_result", "content": "CHAFF"}], toolUseResult=result)
    elif not isinstance(agent, Codex):
        agent.answer(question, f"Use Redis; {remark}")
    else:
        asked = json.dumps({"questions": [{"id": "cache", "question": question}]})
        chosen = {"answers": {"cache": {"answers": ["Use Redis", f"user_note: {remark}"]}}}
        agent.record("response_item", name="request_user_input", call_id="c", arguments=asked)
        agent.record("response_item", call_id="c", output=json.dumps(chosen))
    agent.say("assistant", "The order page is cached now, and its tests pass.")
    answer = f"{question} → Use Redis; {remark}"
    assert f"User: {answer}" in captured(box)
    assert f"User: {answer}" in next_day(agent).injected("SessionStart", source="startup")


def test_an_approved_plan_is_kept_once_as_the_agents(box, claude):
    plan = "Split the oven module in two"
    claude.say("user", "Plan the refactoring")
    claude.say("user", [{"type": "tool_result", "content": plan}], toolUseResult={"plan": plan})
    claude.say("user", f"Implement the following plan:\n\n{plan}", planContent=plan)
    text = captured(box)
    assert text.count(plan) == 1 and f"Agent: {plan}" in text


def test_a_plan_that_was_made_in_private_stays_private_in_a_new_session(box, claude):
    for plan, tag in (("Revoke Dana's access", "<private> "), ("Split the oven module", "")):
        claude.begin().ask(tag + "Plan it")
        said = (
            f"Implement the following plan:\n\n{plan}\n\nread the full transcript at: {claude.path}"
        )
        claude.begin().say("user", said, planContent=plan)
        claude.say("assistant", f"Done: {plan}")
    assert "oven module" in captured(box) and box.holding("Dana") == []


def test_two_pastes_have_nothing_in_common_for_their_wrapper(box, claude):
    paste = '<pasted_content id="1">\n{}\n</pasted_content>'.format
    claude.talk(paste("Sourdough needs a long cold proof"), "That recipe takes two days in all.")
    later = next_day(claude)
    assert "pasted_content" not in captured(box)
    assert recalled(later, paste("Invoice 4471 overdue")) == ""
    assert "two days" in opened(later, paste("Sourdough needs a long cold proof"))


def assert_taken_back(agent):
    later = next_day(agent)
    asked = "Should we drop the users table in the staging database?"
    assert "users table" not in recalled(later, asked)
    briefing = later.injected("SessionStart", source="startup")
    assert "users table" not in briefing and "without a reply" not in briefing
    assert "oven" in briefing


@pytest.mark.parametrize("is_captured", [False, True])
@pytest.mark.parametrize("then", ["a message", "a slash command", "leaving"])
def test_what_was_taken_back_in_claude_code_never_returns(claude, then, is_captured):
    claude.say("user", "Rename the oven module", parentUuid=None)
    claude.say("assistant", "The oven module is now called kiln everywhere.", uuid="reply-01")
    claude.say("user", DROP, parentUuid="reply-01")
    if then != "leaving":
        claude.say("assistant", "The users table is gone from the staging database.")
    if is_captured:
        claude.hook("Stop")
    if then == "a message":
        claude.say("user", "Document the oven module", parentUuid="reply-01")
        claude.say("assistant", "It has a page in the manual now.")
    elif then == "a slash command":
        caveat = "<local-command-caveat>CHAFF</local-command-caveat>"
        claude.say("user", caveat, isMeta=True, parentUuid="reply-01", uuid="caveat-1")
        claude.say("user", "<command-name>/model</command-name>", parentUuid="caveat-1")
    else:
        claude.write({"type": "cost-state"})
    assert_taken_back(claude)


def test_a_slash_command_with_no_rewind_takes_nothing_back(claude):
    claude.say("user", DROP, parentUuid="reply-01")
    claude.say("assistant", "The users table is gone from the staging database.", uuid="reply-02")
    claude.say("user", "CHAFF", isMeta=True, parentUuid="reply-02")
    assert DROP in next_day(claude).injected("SessionStart", source="startup")


@pytest.mark.parametrize("is_captured", [False, True])
def test_codex_goes_on_after_a_rewind_as_the_same_session(box, is_captured):
    agent = Codex(box)
    agent.connect()
    agent.talk("Rename the oven module", "The oven module is now called kiln everywhere.")
    base = {"thread_id": agent.session, "end_byte_offset": agent.path.stat().st_size}
    agent.talk(DROP, "The users table is gone from the staging database.")
    if is_captured:
        agent.hook("Stop")
    session = agent.session
    agent.session += "_" + agent.new_id()  # the name of the new file
    agent.record("session_meta", id=session, history_base=base)
    agent.talk("Document the oven module", "It has a page in the manual now.")
    agent.session = session
    assert_taken_back(agent)
    briefing = Codex(box).injected("SessionStart", source="startup")
    assert briefing.count("(until ") == 1 and "manual" in briefing


def test_an_error_that_was_seen_before_brings_its_cause_and_fix(box, claude):
    for n in range(12):
        claude.talk(f"Add column {n} to the report", f"The report has column {n} now.")
    claude.say("user", f"This is driving me mad\n{ERROR}")
    for n in range(10):
        narration = f"Let me check the ECONNRESET in pool.ts, step {n}."
        claude.say("assistant", narration, {"stop_reason": "tool_use"})
    claude.say("assistant", FIX)
    later = next_day(claude, "2026-05-24")
    assert FIX in opened(later, ERROR)


def test_each_of_yesterdays_sessions_is_handed_over(agent):
    agent.connect()
    agent.talk("Fix the rounding on receipts", "Receipts now round half up, in all currencies.")
    agent.shell("checkpoint", "Backfill old receipts")
    agent.talk("thanks", "You're welcome!")
    agent.begin().talk("Speed up the flour report", "The flour report takes 2 s with an index.")
    agent.shell("checkpoint", "Index the sugar report")
    text = next_day(agent).injected("SessionStart", source="startup")
    told = [
        *("User: Speed up the flour", "Agent: The flour report", "ago: Index the sugar"),
        *("Began: Fix the rounding", "ago: Backfill old"),
    ]
    assert [each for each in told if each not in text] == [], text
    assert sorted(told, key=text.index) == told


def test_the_oldest_of_many_months_is_recalled_and_a_lack_of_time_is_told(box):
    agent = Claude(box, ".")
    agent.wire()
    chatter = [f"{('User', 'Agent')[n % 2]}: order {n} of flour and sugar " * 8 for n in range(400)]
    for month in range(1, 13):
        for day in range(1, 6):
            box.turns(*chatter, day=f"2025-{month:02}-{day:02}")
    asked = "Where is the theodolite calibration certificate?"
    box.turns(f"User: {asked}", "Agent: It is in the blue binder.", day="2024-12-01")
    box.settings(recall_seconds=9)
    assert "blue binder" in opened(agent, asked)
    box.settings(recall_seconds=0.001)
    assert "conversations up to 2025-" in recalled(agent.begin("."), asked)
    assert "ran out of time" in box.check("hook")["detail"]


def test_claude_codes_own_notes_reach_codex_and_are_never_edited(box, claude):
    codex = Codex(box)
    codex.connect()
    claude.shell("auto_log", "The oven was relined")
    slug = "".join(c if c.isalnum() else "-" for c in str(claude.cwd))
    own = box.write(claude.folder / f"projects/{slug}/memory/people.md", f"- {NOTE}\n")
    assert NOTE in recalled(codex, ASKED) and NOTE in codex.shell("memory_search", "cashews").stdout
    assert recalled(claude, ASKED) == recalled(codex.begin("mill"), ASKED) == ""
    codex.begin().shell("forget", "cashews", "--apply", code=None)
    assert own.read_text() == f"- {NOTE}\n"
