"""Transcripts and hook events as the coding hosts write them."""

import json
import os
import sqlite3
import subprocess
import tty
import uuid
from contextlib import closing
from datetime import datetime, timezone
from functools import cache

import pytest

from support import Box, epoch


def coding_box(folder):
    """A machine without OpenClaw, where nothing names the workspace."""
    box = Box(folder, ".mem-bridge")
    del box.env["OPENCLAW_WORKSPACE"]
    return box


def captured(box):
    """Return the stored turns of every place."""
    return "".join(path.read_text() for path in sorted(box.root.glob("memory-transcripts/2*.md")))


def read_reply(output):
    """Split a hook's output into the model's text and the person's line."""
    if not output.startswith("{"):
        return output, ""
    reply = {}
    for part in map(json.loads, output.rstrip().split("\n")):
        reply |= part | part.get("hookSpecificOutput", {})
    text = reply.get("additionalContext") or reply.get("text", "")
    line = reply.get("systemMessage") or reply.get("message") or reply.get("line", "")
    return text and text + "\n", line


class Agent:
    def __init__(self, box, project="bakery"):
        self.box, self.folder = box, box.home / self.usual
        self.seconds = epoch(box.now)
        self.begin(project)

    def begin(self, project="bakery", scripted=False):
        """Start a new session in a project's folder. The home folder, ".", is no project."""
        self.cwd, self.session = self.box.home / project, self.new_id()
        self.cwd.mkdir(parents=True, exist_ok=True)
        self.scripted = scripted
        return self

    def new_id(self):
        self.seconds += 1
        ms, rest = f"{int(self.seconds * 1000):012x}", str(uuid.uuid4())[15:]
        return f"{ms[:8]}-{ms[8:]}-7{rest}"

    def wire(self, *args, **options):
        return self.box.out("setup", "--host", self.name, *args, **options)

    def connect(self):
        """Do only the part of set-up that capture and the hooks rely on, which is quicker."""
        record = {"workspace": str(self.box.root), "since_ms": int(epoch(self.box.now) * 1000)}
        self.box.write(self.folder / "mem-bridge.json", record)
        self.box.settings()

    def write(self, record):
        self.seconds += 1
        stamp = datetime.fromtimestamp(self.seconds, timezone.utc).isoformat()[:19] + ".000Z"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": stamp} | record), file=file)
        os.utime(self.path, (self.seconds, self.seconds))

    def ask(self, prompt, answer="Understood.", **options):
        """Run a whole turn with its hooks. Return the model's text and the person's lines."""
        text, line = read_reply(self.hook("UserPromptSubmit", prompt=prompt, **options))
        self.talk(prompt, answer)
        return text, line + self.shown("Stop", **options)

    def talk(self, asked, answer="Understood."):
        self.say("user", asked)
        self.say("assistant", answer)

    def payload(self, event, **fields):
        usual = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        return json.dumps(usual | {"transcript_path": str(self.path)} | fields)

    def hook(self, event, env=None, **fields):
        words = ("hook", "--host", self.name, "--workspace", self.box.root)
        env = self.hook_env | (env or {})
        return self.box.out(*words, stdin=self.payload(event, **fields), cwd=self.cwd, env=env)

    def injected(self, event, **fields):
        """Return what a hook gives the model."""
        return read_reply(self.hook(event, **fields))[0]

    def shown(self, event, **fields):
        """Return the line that a hook shows to the person."""
        return read_reply(self.hook(event, **fields))[1]

    def installed_hook(self, event, **fields):
        """Run the command that set-up wrote, as the host does."""
        command, env = self.command(event), self.box.env | self.launch_env()
        options = {"env": env, "cwd": self.cwd, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, input=self.payload(event, **fields), **options)

    def command(self, event):
        return self.settings()["hooks"][event][-1]["hooks"][0]["command"]

    def launch_env(self):
        return {}

    def shell(self, *args, cwd=None, env=None, **options):
        """Run one of our commands from the agent's shell tool."""
        return self.box.run(*args, env=self.env | (env or {}), cwd=cwd or self.cwd, **options)

    def settings(self):
        return json.loads((self.folder / self.hooks_file).read_text(encoding="utf-8-sig"))


class Claude(Agent):
    name, usual, variable = "claude-code", ".claude", "CLAUDE_CONFIG_DIR"
    hooks_file, instructions = "settings.json", "CLAUDE.md"
    slug, editor = "-slug", ""

    @property
    def path(self):
        return self.folder / f"projects/{self.slug}/{self.session}.jsonl"

    def cd(self, project):
        """`/cd` moves the transcript too."""
        old, self.cwd, self.slug = self.path, self.box.home / project, project.replace("/", "-")
        self.path.parent.mkdir()
        old.rename(self.path)
        self.write({"type": "relocated", "relocatedCwd": str(self.cwd)})

    @property
    def entrypoint(self):
        return self.editor or ("sdk-cli" if self.scripted else "cli")

    @property
    def hook_env(self):
        return {"CLAUDE_CODE_ENTRYPOINT": self.entrypoint}

    @property
    def env(self):
        return self.hook_env | {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.session}

    def say(self, role, content, message=None, **fields):
        if role == "assistant" and isinstance(content, str):
            content = [{"type": "text", "text": content}]
        self.record(role, message={"role": role, "content": content} | (message or {}), **fields)

    def record(self, kind, **fields):
        usual = {"uuid": str(uuid.uuid4()), "cwd": str(self.cwd), "entrypoint": self.entrypoint}
        self.write({"type": kind} | usual | fields)

    def compact(self):
        self.record("system", subtype="compact_boundary")
        self.say("user", "CHAFF summary", isCompactSummary=True)

    def interrupt(self):
        self.say("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def fork(self):
        copied = self.path.read_text()
        self.begin(self.cwd)
        self.path.write_text(copied)

    def noise(self):
        self.write({"type": "queue-operation", "content": "CHAFF"})
        self.say(
            "user", [{"type": "tool_result", "content": "CHAFF"}, {"type": "text", "text": "CHAFF"}]
        )
        self.say("user", "CHAFF skill body", isMeta=True)
        self.say("user", "CHAFF subagent", isSidechain=True)
        self.say("user", "CHAFF result", origin={"kind": "task-notification"})
        for tag in ("command-name", "local-command-stdout", "bash-stdout", "system-reminder"):
            self.say("user", f"<{tag}>CHAFF</{tag}>")
        self.say("assistant", [{"type": "thinking", "thinking": "CHAFF"}])
        self.say("assistant", "CHAFF error", {"model": "<synthetic>"})
        self.record("attachment", attachment={"type": "hook_success", "content": "CHAFF"})
        queued = {"type": "queued_command", "commandMode": "task-notification", "prompt": "CHAFF"}
        self.record("attachment", attachment=queued)


class Codex(Agent):
    name, usual, variable = "codex", ".codex", "CODEX_HOME"
    hooks_file, instructions = "hooks.json", "AGENTS.md"

    @property
    def hook_env(self):
        return {}

    def begin(self, project="bakery", scripted=False):
        super().begin(project, scripted)
        if scripted:  # only its transcript says so
            self.record("session_meta", source="exec", originator="codex_exec")
        return self

    @property
    def path(self):
        return self.folder / f"sessions/2026/05/20/rollout-2026-05-20T12-00-00-{self.session}.jsonl"

    @property
    def env(self):
        return {"CODEX_THREAD_ID": self.session}

    def record(self, kind, **payload):
        if kind != "session_meta" and not self.path.exists():
            self.record("session_meta")
        if kind == "session_meta":
            payload = {"id": self.session, "cwd": str(self.cwd), "source": "cli"} | payload
        self.write({"type": kind, "payload": payload})

    def say(self, role, text):
        kind, block = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
        item = {"type": kind, "id": self.new_id(), "content": [{"type": block, "text": text}]}
        self.record("response_item", type="message", role=role, content=[{"text": text}])
        self.record("event_msg", type="item_completed", item=item)

    def compact(self):
        self.record("compacted", message="CHAFF summary")

    def interrupt(self):
        self.record("event_msg", type="turn_aborted")

    def fork(self):
        base = {"thread_id": self.session}
        self.begin(self.cwd).record(
            "session_meta", forked_from_id=base["thread_id"], history_base=base
        )

    def turn(self, trigger):
        attribution = {"turn_trigger": trigger}
        self.record("event_msg", type="task_started", turn_attribution=attribution)

    def noise(self):
        self.record("response_item", type="message", role="user", content=[{"text": "CHAFF"}])
        self.record("event_msg", type="task_complete", last_agent_message="CHAFF")
        self.record("event_msg", type="agent_reasoning", text="CHAFF")
        for kind in ("Reasoning", "HookPrompt", "CommandExecution"):
            item = {"type": kind, "content": [{"type": "text", "text": "CHAFF"}]}
            self.record("event_msg", type="item_completed", item=item)
        parent = self.session
        for marks in ({"thread_source": "subagent"}, {"source": {"subagent": "review"}}):
            self.begin(self.cwd).record("session_meta", **marks)
            self.talk("CHAFF", "CHAFF")
        self.begin(self.cwd).record("session_meta", cwd=str(self.folder / "memories"))
        self.talk("CHAFF", "CHAFF")
        self.session = parent


class OlderCodex(Codex):
    """A file with no ids, whose forks copy it under new times."""

    def say(self, role, text):
        if role == "user":
            self.record("event_msg", type="task_started", turn_id=self.new_id())
        kind = "user_message" if role == "user" else "agent_message"
        self.record("event_msg", type=kind, message=text)

    def fork(self):
        copied = list(map(json.loads, self.path.read_text().splitlines()))
        self.begin(self.cwd).record("session_meta")
        for record in copied:
            self.write({"type": record["type"], "payload": record["payload"]})


@cache
def terminal(is_raw):
    """Name a terminal as `ps` does. A program with a screen of its own makes it raw."""
    _, device = os.openpty()
    if is_raw:
        tty.setraw(device)
    return os.ttyname(device).removeprefix("/dev/")


class Copilot(Agent):
    name, usual, variable = "copilot", ".copilot", "COPILOT_HOME"
    hooks_file, instructions = "hooks/mem-bridge.json", "copilot-instructions.md"
    hooked = None

    @property
    def path(self):
        path = self.folder / f"session-state/{self.session}/events.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @property
    def hook_env(self):
        return {"MEM_BRIDGE_PARENT": f"{terminal(True)} copilot" + " -p Go" * self.scripted}

    @property
    def env(self):
        return {"COPILOT_AGENT_SESSION_ID": self.session}

    def launch_env(self):
        line = f"#!/bin/sh\necho {self.hook_env['MEM_BRIDGE_PARENT']}\n"
        self.box.write(self.box.home / "bin/ps", line).chmod(0o700)
        return {"PATH": f"{self.box.home}/bin:{self.box.env['PATH']}"}

    def payload(self, event, **fields):
        usual = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        stored = {"transcript_path": str(self.path)} if event == "Stop" else {}
        return json.dumps(usual | stored | fields)

    def hook(self, event, env=None, **fields):
        self.hooked = self.session
        return super().hook(event, env, **fields)

    def shell(self, *args, **options):
        if self.hooked != self.session:  # a command always comes after a message
            self.hook("UserPromptSubmit", prompt="")
        return super().shell(*args, **options)

    def record(self, kind, marks=None, **data):
        if kind != "session.start" and not self.path.exists():
            self.record("session.start", context={"cwd": str(self.cwd)})
        self.write({"type": kind, "id": str(uuid.uuid4()), "data": data} | (marks or {}))

    def say(self, role, text):
        turn = {"interactionId": str(uuid.uuid4())}
        self.record(f"{role}.message", content=text, transformedContent="CHAFF", **turn)
        if role == "user":
            mode = "You are running in non-interactive mode." * self.scripted
            self.record("system.message", content=f"CHAFF {mode}", **turn)

    def answer(self, question, chosen):
        response = {"responseKind": "ask_user", "message": question, "content": {"a": chosen}}
        self.record("human_response.recorded", actor="human_response", response=response)

    def compact(self):
        self.record("session.compaction_complete", success=True, summaryContent="CHAFF")

    def interrupt(self):
        self.record("abort")

    def rewind(self):
        lines = self.path.read_text().splitlines(keepends=True)
        kept = lines[: max(n for n, line in enumerate(lines) if '"user.message"' in line)]
        self.path.write_text("".join(kept))
        self.record("session.info", {"parentId": json.loads(kept[-1])["id"]}, infoType="rewind")

    def fork(self):
        copied = self.path.read_text()
        self.begin(self.cwd).path.write_text(copied)

    def noise(self):
        for role in ("user", "assistant"):
            self.record(f"{role}.message", {"agentId": "a1"}, content="CHAFF")
        self.record("user.message", content="CHAFF", source="skill-pdf")
        self.record("user.message", content="CHAFF", isAutopilotContinuation=True)
        self.record("tool.execution_complete", result={"content": "CHAFF"})


class OpenCode(Agent):
    name, usual, variable = "opencode", ".config/opencode", "XDG_CONFIG_HOME"
    hooks_file, instructions = "plugins/mem-bridge.js", "mem-bridge.md"
    SCHEMA = """
        PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, permission);
        CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id, message_id, data);
    """

    @property
    def path(self):
        return self.box.home / ".local/share/opencode/opencode.db"

    @property
    def hook_env(self):
        return {"OPENCODE": "1", "MEM_BRIDGE_SPEAKER": "script" if self.scripted else "person"}

    @property
    def env(self):
        return self.hook_env | {"MEM_BRIDGE_SESSION": self.session}

    def launch_env(self):
        return self.hook_env

    def command(self, event):
        plugin = (self.folder / self.hooks_file).read_text()
        return json.JSONDecoder().raw_decode(plugin.partition("commands = ")[2])[0][event]

    def payload(self, event, **fields):
        usual = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        return json.dumps(usual | fields)

    def sql(self, statement, *values):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
            database.executescript(self.SCHEMA)
            return database.execute(statement, values).fetchall()

    def message(self, role, *parts, parent=None, **info):
        name, ms = self.new_id(), int(self.seconds * 1000)
        about = self.session, parent, str(self.cwd)
        self.sql("INSERT OR IGNORE INTO session VALUES (?, ?, ?, NULL)", *about)
        data = json.dumps({"role": role, "time": {"created": ms, "completed": ms}} | info)
        self.sql("INSERT INTO message VALUES (?, ?, ?, ?, ?)", name, self.session, ms, ms, data)
        for number, part in enumerate(parts):
            self.sql("INSERT INTO part VALUES (?, ?, ?)", number, name, json.dumps(part))

    def say(self, role, text, **info):
        marks = {"memBridge": self.hook_env["MEM_BRIDGE_SPEAKER"]}
        recall = {"type": "text", "text": "CHAFF", "synthetic": True}
        self.message(role, {"type": "text", "text": text, "metadata": marks}, recall, **info)

    def answer(self, question, chosen):
        state = {"input": {"questions": [{"question": question}]}}
        state["metadata"] = {"answers": [[chosen]]}
        self.message("assistant", {"type": "tool", "tool": "question", "state": state})

    def compact(self):
        self.message("user", {"type": "compaction"})
        self.say("assistant", "CHAFF", summary=True)

    def interrupt(self):
        self.message("assistant", error={"name": "MessageAbortedError"})

    def rewind(self):
        last = "SELECT id FROM message ORDER BY time_created DESC LIMIT 2"
        self.sql(f"DELETE FROM message WHERE id IN ({last})")

    def fork(self):
        original = self.session
        self.begin(self.cwd)
        self.sql("INSERT INTO session VALUES (?, NULL, ?, NULL)", self.session, str(self.cwd))
        own = "FROM message WHERE session_id = ?2"
        parts = f"SELECT id, message_id || ?1, data FROM part WHERE message_id IN (SELECT id {own})"
        for table, rows in (
            ("part", parts),
            ("message", f"SELECT id || ?1, ?1, time_created, time_updated, data {own}"),
        ):
            self.sql(f"INSERT INTO {table} {rows}", self.session, original)

    def noise(self):
        parts = [{"type": kind, "text": "CHAFF"} for kind in ("reasoning", "tool")]
        self.message("assistant", *parts)
        parent = self.session
        self.begin(self.cwd).say("user", "CHAFF", parent=parent)
        self.session = parent


# Most tests need only the first two. This is for what each host does in its own way.
every_host = pytest.mark.parametrize("agent", [Claude, Codex, Copilot, OpenCode], indirect=True)
