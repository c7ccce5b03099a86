"""Who gets the briefing and recall, and whose commands may use memory."""

import json
import re

import pytest

from fake_host import GROUP, MAIN, JsonlHost, SqliteHost, job
from membridge.formats import edit_json
from membridge.hosts.openclaw import audience, config, home
from support import TODAY

NOTE = "a private note"
OWN, THEIRS = "agent:main:telegram:direct:111", "agent:main:telegram:direct:222"
NAMED = "commands: {ownerAllowFrom: ['telegram:111']}, "
SOLE = "channels: {telegram: {allowFrom: ['111']}}, "
SHARED = NAMED + "channels: {telegram: {allowFrom: ['111', '222']}}, "
APART = "session: {dmScope: 'per-channel-peer'}, "
MIXED = NAMED + "session: {groupScope: 'main'}, "
LINKED = SHARED + "session: {identityLinks: {Me: ['telegram:111'], us: ['telegram:111', 'x:2']}}"
OWNER = {"channel": "telegram", "sender": "111"}
STRANGER = {"channel": "telegram", "sender": "222"}


@pytest.fixture
def host(box):
    host = SqliteHost(box)
    box.notes(NOTE)
    return host


def loaded(text):
    found = config.Config(home(), "", edit_json.loads(f"{{{text}}}"))
    found.agent = "main"
    return found


def turn(*parties):
    return {"OPENCLAW_SHELL": "exec", "MEM_BRIDGE_TURN": json.dumps({"parties": parties})}


@pytest.mark.parametrize(
    ("text", "key", "party", "gets"),
    [
        (SHARED, MAIN, OWNER, "all"),
        (SHARED, MAIN, STRANGER, "nothing"),
        (SHARED, MAIN, STRANGER | {"is_owner": True}, "all"),
        (SHARED, MAIN, OWNER | {"channel": "discord"}, "nothing"),
        (SHARED, MAIN, OWNER | {"is_group": True}, "nothing"),
        (SHARED, GROUP, OWNER | {"is_owner": True}, "nothing"),
        (SHARED, GROUP + ":heartbeat", {"trigger": "heartbeat"}, "nothing"),
        (SHARED, "agent:main:telegram:hook:direct:222", STRANGER, "nothing"),
        (SHARED, "agent:main:voice:15550100", {"is_owner": True}, "nothing"),
        ("", MAIN, {"channel": "voice"}, "nothing"),
        (SHARED, "", {"is_owner": True}, "nothing"),
        (SOLE + APART, OWN, OWNER | {"is_owner": False}, "all"),
        (SOLE, MAIN, STRANGER, "nothing"),
        (SOLE + "commands: {ownerAllowFrom: ['discord:9']}", MAIN, OWNER, "nothing"),
        (SOLE + "commands: {ownerAllowFrom: ['*']}", MAIN, OWNER, "all"),
        ("commands: {ownerAllowFrom: ['*']}", MAIN, OWNER, "nothing"),
        ("commands: {ownerAllowFrom: [111]}", MAIN, OWNER, "all"),
        ("channels: {telegram: {allowFrom: ['111', '222']}}", MAIN, OWNER, "nothing"),
        ("channels: {telegram: {allowFrom: ['tg:111'], dmPolicy: 'open'}}", MAIN, OWNER, "nothing"),
        ("channels: {telegram: {dm: {allowFrom: ['telegram:user:111']}}}", MAIN, OWNER, "all"),
        (SHARED, "agent:main:matrix:room:1", OWNER, "nothing"),
        (SHARED, "telegram:group:-100", OWNER, "nothing"),
        ("channels: {telegram: {allowFrom: [' tg:111']}}", MAIN, OWNER, "all"),
        ("commands: {ownerAllowFrom: ['+1555']}", MAIN, {"sender": "1555@s.whatsapp.net"}, "all"),
        ("commands: {ownerAllowFrom: ['user']}", MAIN, OWNER | {"sender": "user"}, "all"),
        ("commands: {ownerAllowFrom: ['']}", MAIN, OWNER | {"sender": "+"}, "nothing"),
        # No sender.
        (SHARED, MAIN, {"channel": "webchat", "origin": "external_user"}, "all"),
        (SHARED, "agent:main:discord:direct:111", {}, "nothing"),
        (NAMED + "channels: {telegram: {}, signal: {}}", "agent:main:direct:111", {}, "all"),
        (SHARED, MAIN, {}, "nothing"),
        (SOLE, MAIN, {}, "all"),
        (SOLE, MAIN, {"is_owner": False}, "nothing"),
        (SHARED, MAIN, {"is_owner": True}, "all"),
        (SHARED, THEIRS, {"is_owner": True}, "nothing"),
        (SHARED, MAIN, {"channel": "webchat", "sender": "control-ui"}, "all"),
        (SHARED, MAIN, {"channel": "webchat", "is_owner": False}, "nothing"),
        (SHARED, MAIN, {"channel": "webchat", "origin": "internal_system"}, "nothing"),
        (SHARED, OWN, {"origin": "internal_system", "is_owner": False}, "all"),
        (SHARED, OWN + ":thread:5", {}, "all"),
        (SHARED, "agent:main:dm:111", {}, "all"),
        (LINKED, "agent:main:direct:me", {}, "all"),
        (LINKED, "agent:main:direct:us", {}, "nothing"),
        # Groups that share the owner's session.
        (MIXED, MAIN, OWNER | {"chat": "-100"}, "nothing"),
        (MIXED, MAIN, OWNER | {"chat": "999"}, "nothing"),
        (MIXED, MAIN, OWNER | {"chat": "111"}, "all"),
        (MIXED, MAIN, {"is_traced": True}, "nothing"),
        (MIXED, MAIN, {"trigger": "cron"}, "commands"),
        (MIXED, OWN, OWNER, "all"),
        (NAMED + "session: {scope: 'global'}", "global", OWNER, "nothing"),
        (NAMED + "session: {scope: 'global'}", "global", OWNER | {"chat": "111"}, "all"),
        (
            NAMED + "bindings: [{agentId: 'work', session: {groupScope: 'main'}}]",
            MAIN,
            OWNER,
            "all",
        ),
        # The owner's machines.
        (SHARED, "agent:main:cron:1", {"trigger": "cron", "is_owner": False}, "commands"),
        (SHARED, MAIN, {"trigger": "heartbeat", "is_owner": False}, "commands"),
        (SOLE, MAIN, {"trigger": "heartbeat"}, "all"),
        (SHARED, THEIRS, {"trigger": "heartbeat"}, "nothing"),
        (SHARED, THEIRS, {"is_traced": True}, "nothing"),
        (SHARED, MAIN, {"is_traced": True}, "all"),
        (SHARED, "agent:main:subagent:1", {"is_traced": True}, "commands"),
        (SHARED, "agent:main:subagent:1", OWNER | {"is_owner": True}, "nothing"),
        (SHARED, "agent:main:hook:1", {}, "commands"),
        (SHARED, "agent:main:acp:1", {}, "commands"),
        (SHARED, MAIN + ":heartbeat", {}, "commands"),
        (SHARED, "agent:main:dreaming-narrative-1", {}, "commands"),
        (SHARED, "agent:work:main", OWNER, "commands"),
    ],
)
def test_who_gets_what(text, key, party, gets):
    found, everyone = loaded(text), [audience.Party(key, **party)]
    assert (not audience.why_withheld(found, everyone)) == (gets == "all")
    assert (not audience.why_refused(found, everyone)) == (gets != "nothing")


def test_a_workspace_that_no_agent_owns_briefs_nobody():
    found, everyone = loaded(NAMED), [audience.Party("global", **OWNER)]
    assert not audience.why_withheld(found, everyone)
    found.agent = ""
    assert "not a session of this" in audience.why_withheld(found, everyone)


def test_an_open_channel_is_named_as_the_cause():
    found = loaded(NAMED + "channels: {telegram: {dmPolicy: 'open'}}")
    assert audience.why_strangers(found) == "channels.telegram takes direct messages from anyone"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        (GROUP, ""),
        ("agent:main:discord:channel:1", ""),
        ("agent:main:cron:1", ""),
        ("agent:main:subagent:1", ""),
        ("agent:main:voice:15550100", ""),
        ("agent:work:main", ""),
        ("global", ""),
        (MAIN, "session: {groupScope: 'main'}"),
        (MAIN, "bindings: [{session: {groupScope: 'main'}}]"),
        (MAIN, "channels: {telegram: {dmPolicy: 'open'}}"),
        (MAIN, "channels: {slack: {dm: {policy: 'open'}}}"),
        (MAIN, "channels: {signal: {accounts: {a: {allowFrom: ['1', '2']}}}}"),
        (MAIN, "channels: {telegram: {allowFrom: ['accessGroup:fam']}}"),
        (MAIN, SHARED + APART + "bindings: [{agentId: 'Main', session: {dmScope: 'main'}}]"),
        (THEIRS, SOLE + APART),
    ],
)
def test_a_turn_with_no_sender_gets_nothing_where_others_may_read(box, host, key, text):
    host.configure(text)
    assert box.briefing(key) == ""


@pytest.mark.parametrize(
    ("key", "text"),
    [
        (MAIN, SOLE),
        (MAIN, SHARED + APART),
        (OWN, SHARED + APART),
        (MAIN, "channels: {telegram: {enabled: false, dmPolicy: 'open'}}"),
    ],
)
def test_a_turn_with_no_sender_is_briefed_where_only_the_owner_writes(box, host, key, text):
    host.configure(text)
    assert NOTE in box.briefing(key)


@pytest.mark.parametrize("kind", [JsonlHost, SqliteHost])
def test_a_paired_stranger_makes_the_main_session_shared(box, kind):
    host = kind(box)
    host.configure(SOLE)
    host.pair("111")
    box.write("../credentials/another-program.json", "not ours to read")
    assert box.briefing(MAIN)
    host.pair("222")
    assert box.briefing(MAIN) == ""
    assert "paired sender" in box.check("hook")["detail"]


def test_an_unknown_event_gets_nothing(box, host):
    asked = {"event": "other", "key": MAIN, "message": "Is there a private note?"}
    assert box.out("hook", "--host", "openclaw", stdin=json.dumps(asked)) == ""
    assert "unknown event" in box.check("hook")["detail"]


def test_a_new_day_renews_the_briefing(box, host):
    texts = {
        box.briefing(MAIN)
        for box.now in ("2030-01-01 08:00", "2030-01-01 20:00", "2030-01-02 08:00")
    }
    assert len(texts) == 2


@pytest.mark.parametrize(
    "command",
    [
        ["memory_search", "private"],
        ["auto_log", "planted"],
        ["init-auto"],
        ["get", "memory/2026-05-20.md"],
        ["recover"],
        ["forget", "private", "--apply"],
        ["hook", "--json"],
        ["memcheck", "--fix"],
    ],
)
def test_no_command_reads_or_writes_for_a_group(box, host, command):
    before = box.files()
    done = box.run(*command, env=turn({"key": GROUP}), code=2)
    assert done.stdout == "" and "group chat" in done.stderr and box.files() == before


def test_in_doubt_a_command_refuses(box, host):
    host.configure(SOLE)
    owner = {"key": MAIN} | OWNER
    assert NOTE in box.out("memory_search", "private", env=turn(owner))
    box.fault("memory_search", "private", env=turn(owner, {"key": MAIN} | STRANGER))
    box.fault("memory_search", "private", env={"MEM_BRIDGE_TURN": "{"})
    host.configure("{ damaged")
    box.fault("memory_search", "private", env=turn(owner))
    assert NOTE in box.out("memory_search", "private", env=turn(owner | {"is_owner": True}))


def test_a_job_that_was_made_in_a_group_is_that_groups(box, host):
    made = job("a", "Post the news", "2026-05-01 09:00")
    host.jobs(made | {"owner": {"sessionKey": GROUP}}, made | {"id": "b", "sessionKey": MAIN})
    host.jobs(made | {"id": "c", "sessionKey": GROUP})
    box.fault("memory_search", "private", env=turn({"key": "agent:main:cron:c"}))
    assert NOTE in box.out("memory_search", "private", env=turn({"key": "agent:main:hook:c"}))
    box.fault("memory_search", "private", env=turn({"key": "agent:main:cron:a:run:1"}))
    assert NOTE in box.out("memory_search", "private", env=turn({"key": "agent:main:cron:b"}))


@pytest.mark.parametrize(
    ("text", "channels"),
    [
        (SOLE, []),
        ("commands: {ownerAllowFrom: ['Telegram:111']}, channels: {telegram: {}}", []),
        ("channels: {modelByChannel: {}}", []),
        (NAMED + "channels: {telegram: {}, signal: {allowFrom: ['5']}, defaults: {}}", ["signal"]),
        ("commands: {ownerAllowFrom: ['111']}, channels: {telegram: {}}", []),
        ("commands: {ownerAllowFrom: ['@me:hub.example']}, channels: {matrix: {}}", []),
        ("commands: {ownerAllowFrom: ['*']}, channels: {telegram: {}}", ["telegram"]),
        ("channels: {telegram: {allowFrom: ['accessGroup:fam']}}", ["telegram"]),
    ],
)
def test_channels_with_no_owner(text, channels):
    assert audience.ownerless(loaded(text)) == channels


def test_memcheck_says_why_memory_is_withheld_and_what_to_set(box, host):
    host.configure("channels: {telegram: {allowFrom: ['111', '222']}}")
    assert "Warning: memory is withheld" in box.out("setup", "--host=openclaw")
    check = box.check("hook")
    assert check["status"] == "warn" and "everyone on telegram" in check["detail"]
    assert "commands.ownerAllowFrom" in check["remedy"] and "dmScope" in check["remedy"]


def test_capture_takes_the_sole_sender_for_the_user(box, host):
    host.configure(SOLE)
    for sender in ("111", "222"):
        details = {"senderIsOwner": False, "senderId": sender, "senderName": "Tom"}
        host.say("user", "hi", __openclaw=details | {"transport": {"channel": "telegram"}})
    host.say("user", "hi", key="agent:main:voice:15550100")
    speakers = [turn["speaker"] for turn in box.json("recover")["turns"]]
    assert speakers == ["User", "[other sender] Tom", "[other sender] caller"]


@pytest.mark.parametrize(("text", "second"), [(SHARED, "[other sender] Tom"), ("", "User")])
def test_the_older_store_names_only_a_senders_id(box, text, second):
    host = JsonlHost(box)
    host.configure(text)
    for sender in ("111", "222"):
        about = json.dumps({"sender_id": sender, "sender": "Tom"})
        host.say("user", f"Conversation info (untrusted metadata):\n```json\n{about}\n```\n\nhi")
    assert [turn["speaker"] for turn in box.json("recover")["turns"]] == ["User", second]


def test_a_group_in_the_main_session_is_known_by_what_the_store_says_of_it(box):
    host = JsonlHost(box)
    box.settings(capture="all")
    about = json.dumps({"is_group_chat": True, "sender": "Tom"})
    host.say("user", f"Conversation info (untrusted metadata):\n```json\n{about}\n```\n\nhi")
    host.say("user", "hi", __openclaw={"group": True})
    host.say("user", "hi", key=GROUP, __openclaw={"senderIsOwner": True, "senderName": "Ada"})
    box.run("capture")
    said = re.findall("— (.*): hi", box.read(f"memory-transcripts/{TODAY}.md"))
    assert sorted(said) == ["[group] Ada", "[group] Tom", "[group] someone"]


@pytest.mark.parametrize(("config", "speaker"), [(SHARED, "[other sender] someone"), ("", "User")])
def test_a_sender_that_cannot_be_decoded_is_the_user_only_if_nobody_else_can_write(
    box, host, config, speaker
):
    host.configure(config)
    host.say("user", "hi")
    host.store(MAIN, host.event("user", ""), indexed_text="a long message")
    host.store(MAIN, host.event("user", ""), indexed_text="<private> a long secret")
    host.say("user", "more of it")
    assert [turn["speaker"] for turn in box.json("recover")["turns"]] == ["User", speaker]
