"""Small OpenClaw state folders of both kinds, written turn by turn."""

import json
import sqlite3
from datetime import datetime, timezone

from support import epoch

MAIN = "agent:main:main"
GROUP = "agent:main:telegram:group:-100"
SCHEMA = """
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key, previous_session_id,
    transcript_updated_at, chat_type, spawned_by);
CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json, event_zstd,
    navigation_json, PRIMARY KEY (session_id, seq));
CREATE TABLE transcript_event_identities (session_id TEXT, event_id, seq, event_type);
CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation);
CREATE TABLE session_transcript_index_state (session_id TEXT PRIMARY KEY, indexed_seq,
    needs_rebuild);
CREATE TABLE session_transcript_active_events (session_id TEXT, event_seq INTEGER,
    PRIMARY KEY (session_id, event_seq));
CREATE TABLE session_transcript_fts_content (id INTEGER PRIMARY KEY, c0, c1, c2);
CREATE TABLE session_transcript_archives (session_id, session_key, generation, reason,
    archive_blob, archive_name);
CREATE TABLE session_pending_inputs (session_key, input_id, accepted_at, message_json, state,
    consumed_event_id);
CREATE TABLE session_transcript_cold_archives (session_id, generation, last_seq, archive_blob,
    archive_name);
"""
STATE_SCHEMA = """
CREATE TABLE cron_jobs (job_json, declaration_key, sort_order);
CREATE TABLE channel_pairing_allow_entries (channel_key, entry);
CREATE TABLE cron_run_receipts (started_at_ms, job_id, status);
CREATE TABLE channel_ingress_events (lane_key, channel_id, event_id, received_at, payload_json,
    status);
"""


class Host:
    def __init__(self, box):
        self.box, self.events = box, 0
        self.sessions = box.state / "agents/main/sessions"
        self.sessions.mkdir(parents=True)
        self.configure()

    def configure(self, extra=""):
        text = "// a comment\n{ agents: { list: [{ id: 'main' }, { id: 'work' },] }, " + extra + "}"
        (self.box.state / "openclaw.json").write_text(text)

    def event(self, role, text, at=None, **fields):
        self.events += 1
        seconds = epoch(at) if at else epoch(self.box.now) if self.box.now else None
        moment = (
            datetime.fromtimestamp(seconds, timezone.utc) if seconds else datetime.now(timezone.utc)
        )
        content = [{"type": "text", "text": text}] if isinstance(text, str) else text
        message = {"role": role, "content": content} | fields
        stamp = moment.isoformat().replace("+00:00", "Z")
        return {"type": "message", "id": f"e{self.events}", "timestamp": stamp, "message": message}

    def say(self, role, text, key=MAIN, at=None, **fields):
        self.store(key, self.event(role, text, at, **fields))

    def exchange(self, asked, answered, **options):
        self.say("user", asked, **options)
        self.say("assistant", answered, **options)


class JsonlHost(Host):
    def file(self, key=MAIN):
        return self.sessions / f"{key.replace(':', '_')}.jsonl"

    def store(self, key, event):
        if not self.file(key).exists():
            index = self.sessions / "sessions.json"
            known = json.loads(index.read_text()) if index.exists() else {}
            known[key] = {"sessionFile": f"/somewhere/else/{self.file(key).name}"}
            index.write_text(json.dumps(known))
        with self.file(key).open("a") as file:
            file.write(json.dumps(event) + "\n")

    def pair(self, sender):
        self.box.write("../credentials/telegram-default-allowFrom.json", {"allowFrom": [sender]})

    def jobs(self, *jobs):
        (self.box.state / "cron").mkdir(exist_ok=True)
        (self.box.state / "cron/jobs.json").write_text(json.dumps({"jobs": jobs}))


class SqliteHost(Host):
    def __init__(self, box):
        super().__init__(box)
        self.db = self._create("agents/main/agent/openclaw-agent.sqlite", SCHEMA)
        self.state_db = self._create("state/openclaw.sqlite", STATE_SCHEMA)

    def _create(self, name, schema):
        (self.box.state / name).parent.mkdir(parents=True)
        db = sqlite3.connect(self.box.state / name, isolation_level=None)
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;" + schema)
        return db

    def store(self, key, event, session=None, previous=None, live=True, indexed_text=None):
        """With `indexed_text`, the row is compressed, and that is all the text table has of it."""
        session, run = session or key, self.db.execute
        run(
            "INSERT OR IGNORE INTO session_windows VALUES (?, ?, ?, 1, NULL, NULL)",
            (session, key, previous),
        )
        last = "SELECT coalesce(max(seq) + 1, 0) FROM transcript_events WHERE session_id = ?"
        seq = run(last, (session,)).fetchone()[0]
        row = json.dumps(event), None, None
        if indexed_text is not None:
            outline = event | {"message": {"role": event["message"]["role"]}}
            row = None, b"not decodable", json.dumps({"navigation": outline})
        if indexed_text:
            text = (indexed_text, session, event["id"])
            run("INSERT INTO session_transcript_fts_content VALUES (NULL, ?, ?, ?)", text)
        run("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", (session, seq, *row))
        run(
            "INSERT INTO transcript_event_identities VALUES (?, ?, ?, 'message')",
            (session, event["id"], seq),
        )
        run("REPLACE INTO session_transcript_index_state VALUES (?, ?, 0)", (session, seq))
        if live:
            run("INSERT INTO session_transcript_active_events VALUES (?, ?)", (session, seq))

    def pair(self, sender):
        self.state_db.execute(
            "INSERT INTO channel_pairing_allow_entries VALUES ('telegram', ?)", (sender,)
        )

    def hold(self, key, text):
        row = key, text, epoch(self.box.now) * 1000, json.dumps({"content": text})
        self.db.execute(
            "INSERT INTO session_pending_inputs VALUES (?, ?, ?, ?, 'queued', NULL)", row
        )

    def queue(self, lane, text):
        row = lane, epoch(self.box.now) * 1000, json.dumps({"update": {"message": {"text": text}}})
        self.state_db.execute(
            "INSERT INTO channel_ingress_events VALUES (?, 't', 1, ?, ?, 'claimed')", row
        )

    def jobs(self, *jobs):
        rows = [(json.dumps(job), job.get("declarationKey"), n) for n, job in enumerate(jobs)]
        self.state_db.executemany("INSERT INTO cron_jobs VALUES (?, ?, ?)", rows)


def job(name, text, created, **schedule):
    return {
        "id": name,
        "name": name,
        "createdAtMs": int(epoch(created) * 1000),
        "schedule": schedule or {"kind": "cron", "expr": "0 9 * * *"},
        "payload": {"kind": "agentTurn", "message": text},
    }
