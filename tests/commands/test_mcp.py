"""The MCP server, over its real pipes."""

import json
import subprocess

import pytest

from fake_coding import coding_box
from fake_host import JsonlHost

META = "io.modelcontextprotocol/"


class Client:
    def __init__(self, box, *flags, roots=None, stateless=False, **options):
        self.process, self.roots, self.number = box.start("mcp", *flags, **options), roots, 0
        offered = {} if roots is None else {"roots": {}}
        about = {META + "protocolVersion": "2026-07-28", META + "clientCapabilities": offered}
        self.meta = {"_meta": about} if stateless else {}
        if not stateless:
            self.opened = self.ask("initialize", protocolVersion="2025-06-18", capabilities=offered)
            self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def send(self, message):
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(data + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.number += 1
        self.send(
            {"jsonrpc": "2.0", "id": self.number, "method": method, "params": self.meta | params}
        )
        listed = {"roots": [{"uri": path.as_uri()} for path in self.roots or ()]}
        if (reply := self.read()).get("method") == "roots/list":
            self.send({"jsonrpc": "2.0", "id": reply["id"], "result": listed})
            reply = self.read()
        if asked := reply.get("result", {}).get("inputRequests"):
            return self.ask(method, **params, inputResponses=dict.fromkeys(asked, listed))
        assert reply["id"] == self.number
        return reply.get("result") or reply.get("error")

    def call(self, tool, fails=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        assert result["isError"] == fails, result
        return result["content"][0]["text"]


@pytest.fixture
def connect(box):
    for name, note in (("shop", "Ostrow mends the cart"), ("my blog", "Marlowe mends the theme")):
        (box.home / name / ".git").mkdir(parents=True)
        box.run("auto_log", note, cwd=box.home / name)
    box.run("auto_log", "Quillon mends my teeth")
    clients = []
    yield lambda *flags, **options: clients.append(Client(box, *flags, **options)) or clients[-1]
    for client in clients:
        assert (
            client.process.communicate(timeout=30) == (b"", b"") and not client.process.returncode
        )


def menders(text):
    return [name for name in ("Ostrow", "Marlowe", "Quillon") if name in text]


@pytest.mark.parametrize("stateless", [False, True])
def test_every_tool_works_in_the_clients_root_and_names_it(box, connect, stateless):
    client = connect(roots=[box.home / "shop"], stateless=stateless)
    listed = client.ask("tools/list")
    tools = {tool["name"]: set(tool["inputSchema"]["properties"]) for tool in listed["tools"]}
    assert list(tools) == ["briefing", "search", "get", "log", "list", "forget"]
    assert [name for name, taken in tools.items() if taken & {"everywhere", "private", "in"}] == [
        "log"
    ]
    assert ("ttlMs" in listed) == stateless

    logged = client.call(
        "log", text="--pin the till; DB_PASSWORD=hunter22", also="cash", due=["friday"], pin=True
    )
    assert "Fri 2026-05-22" in logged and "masked" in logged and not box.holding("hunter22")
    said = [
        logged,
        client.call("briefing"),
        client.call("search", text="cash", limit=3),
        client.call("get", text=logged.split("\n")[1]),
        client.call("list"),
        client.call("forget", text="till"),
    ]
    assert all(text.startswith("In project shop.\n") for text in said)
    assert all("--pin the till" in text for text in said[1:])
    assert "Removed" in client.call("forget", text="till", apply=True) and not box.holding("till")
    assert "No record" in client.call("search", text="till")


def test_an_unknown_project_is_never_private(box, connect):
    for client in (connect(), connect(roots=[]), connect(roots=[box.home])):
        for folder in (
            {},
            {"folder": str(box.home)},
            {"folder": str(box.root)},
            {"folder": "shop"},
        ):
            said = client.call("search", fails=True, text="mends", **folder)
            assert "folder" in said and not menders(said)
        client.call("log", fails=True, text="Twine", private=True)
        assert menders(client.call("search", text="mends", folder=str(box.home / "shop"))) == [
            "Ostrow"
        ]
    said = connect("--private").call("search", text="mends")
    assert said.startswith("In private.") and "Quillon" in said


def test_no_argument_reads_or_changes_another_place(box, connect):
    shop, blog = box.home / "shop", box.home / "my blog"
    for client in (connect(roots=[shop]), connect("--project", shop, roots=[blog])):
        assert menders(client.call("search", text="mends", folder=str(blog))) == ["Ostrow"]
        for extra in ({"everywhere": True}, {"in": "private"}, {"workspace": "/tmp"}):
            client.call("search", fails=True, text="mends", **extra)
        assert not menders(client.call("search", text="--everywhere teeth theme"))
        assert not menders(client.call("get", text="memory/2026-05-20.md"))
        client.call(
            "log", fails=True, text="Mine", private=True, replaces=["memory/2026-05-20.md:3"]
        )
    both = connect(roots=[shop, blog])
    both.call("search", fails=True, text="mends")
    assert menders(both.call("search", text="mends", folder=str(blog))) == ["Marlowe"]
    assert menders(connect(cwd=blog).call("search", text="mends")) == ["Marlowe"]


def test_an_ignored_project_and_a_server_that_is_off_get_nothing(box, connect):
    assert "off" in connect("--private", env={"MEM_BRIDGE": "off"}).call("list", fails=True)
    client = connect(roots=[box.home / "shop"])
    assert "Ostrow" in client.call("list")
    box.settings(ignored_projects=["shop"])
    assert "withheld" in client.call("list", fails=True)


def test_a_bad_request_gets_an_error_and_the_server_goes_on(box, connect):
    client = connect("--private")
    assert client.opened["protocolVersion"] == "2025-06-18"
    bad = {
        b"{nonsense": -32700,
        b"\xff\xfe": -32700,
        b"[" * 99_999: -32700,
        b"7": -32600,
        b"[]": -32600,
    }
    for line, code in (bad | {b'"' + b"x" * 9_000_000 + b'"': -32600}).items():
        client.send(line)
        assert client.read()["error"]["code"] == code
    assert client.ask("resources/list")["code"] == -32601
    assert client.ask("tools/call", name="setup")["code"] == -32602
    assert (
        client.ask("tools/list", _meta={META + "protocolVersion": "2099-01-01"})["code"] == -32022
    )
    for arguments in (
        {},
        {"text": {"a": 1}},
        {"text": "x", "pin": "yes"},
        {"text": "x" * 2_000_000},
        {"text": "-"},
    ):
        assert client.call("log", fails=True, **arguments).count("\n") <= 1
    client.send(
        [{"jsonrpc": "2.0", "id": "a", "method": "ping"}, {"jsonrpc": "2.0", "method": "x"}]
    )
    assert client.read() == [{"jsonrpc": "2.0", "id": "a", "result": {}}]
    assert "Quillon" in client.call("search", text="teeth")


def test_starting_a_server_changes_nothing(box):
    (box.home / "shop/.git").mkdir(parents=True)
    client = Client(box, stateless=True, cwd=box.home / "shop")
    assert "2026-07-28" in client.ask("server/discover")["supportedVersions"]
    client.process.communicate(timeout=30)
    assert box.files() == {}


def test_set_up_prints_settings_that_start_the_server(tmp_path):
    box = coding_box(tmp_path / "it's my home")
    printed = [line for line in box.out("setup", "--host", "mcp").split("\n") if line[:1] == "{"]
    box.run("auto_log", "Quillon mends my teeth")
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list"}}
    answers = []
    for [clients] in (json.loads(line).values() for line in printed):
        server = clients["mem-bridge"]
        command = [server["command"], *server["args"]] if "args" in server else server["command"]
        options = {"env": {"HOME": str(box.home)}, "cwd": "/", "capture_output": True, "text": True}
        answers.append(subprocess.run(command, input=json.dumps(request), **options).stdout)
    assert ["Quillon" in each for each in answers] == [False] * 5 + [True]
    assert all("folder" in each for each in answers[:5])
    assert "settings" in box.out("setup", "--host", "mcp", "--uninstall")
    assert (box.root / "skills/mem-bridge/SKILL.md").exists()


def test_a_client_is_briefed_with_the_files_that_only_openclaw_loads(box, connect):
    JsonlHost(box)
    box.write("USER.md", "- Likes tabs\n")
    box.settings(everywhere_paths=["USER.md"])
    assert "Likes tabs" not in box.out("init-auto")
    assert "Likes tabs" in connect("--private").call("briefing")
    assert "Likes tabs" in connect(roots=[box.home / "shop"]).call("briefing")


def test_a_refusal_names_the_project_too(box, connect):
    client = connect(roots=[box.home / "shop"])
    assert client.call("get", text="memory/2026-05-20.md:3").startswith("In project shop.\nnothing")
    assert client.call("list", fails=True, since="never").startswith("In project shop.\n")


def test_no_result_suggests_a_flag_that_the_tools_lack(box, connect):
    client = connect(roots=[box.home / "shop"])
    for text in (client.call("search", text="mends"), client.call("list")):
        assert "in other places" in text and "--everywhere" not in text
    walled = client.call("get", text="memory/2026-05-20.md:3")
    assert "nothing there can be seen" in walled and "--everywhere" not in walled


def test_a_note_that_quotes_our_hint_is_shown_whole(box, connect):
    client, note = connect("--private"), "The tool said: 2 more; see --in NAME or --everywhere. Odd"
    client.call("log", text=note)
    assert note in client.call("search", text="odd tool")


def test_a_call_that_fails_leaves_no_file_for_the_next_to_name(box, connect):
    box.write("memory/trips.md", "- déjà vu\n".encode("cp1252"))
    client = connect("--private")
    assert "memory/trips.md is not UTF-8" in client.call("get", text="memory/trips.md")
    assert "only 1 line" in client.call("get", text="memory/trips.md:9")
    said = client.call("get", text="memory/2026-05-20.md")
    assert "Quillon" in said and "trips" not in said
