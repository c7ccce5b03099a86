"""List and call every tool with both major versions of the official MCP clients. Needs node.

    cd /tmp/mcp
    python3 -m venv py1 && py1/bin/pip install 'mcp<2'
    python3 -m venv py2 && py2/bin/pip install 'mcp>=2'
    npm install --prefix ts @modelcontextprotocol/sdk@1 @modelcontextprotocol/client@2
    python3 tests/e2e/real_mcp.py /tmp/mcp

Each client offers one root, and the server starts in the home folder.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SERVER = [sys.executable, str(Path(__file__).resolve().parents[2] / "scripts/mem-bridge"), "mcp"]
NOTE = "The till closes at nine"
CALLS = [
    ("log", {"text": NOTE, "also": "cash register", "pin": True}),
    ("briefing", {}),
    ("search", {"text": "register", "limit": 3}),
    ("get", {"text": "memory/project-pins/MARK.md"}),
    ("list", {}),
    ("forget", {"text": "till"}),
]
# Each is given the server's command and environment, a root and the calls, and prints the results.
PYTHON = """
import asyncio, json, sys
import mcp
from mcp import types
command, env, root, calls, mode = json.loads(sys.argv[1])
server = mcp.StdioServerParameters(command=command[0], args=command[1:], env=env)
async def roots(context):
    return types.ListRootsResult(roots=[types.Root(uri=root)])
async def use(client):
    tools = [tool.name for tool in (await client.list_tools()).tools]
    print(json.dumps([tools, [(await client.call_tool(*c)).content[0].text for c in calls]]))
async def main():
    if mode:
        async with mcp.Client(mcp.stdio_client(server), list_roots_callback=roots, mode=mode) as c:
            await use(c)
    else:
        async with mcp.stdio_client(server) as pipes:
            async with mcp.ClientSession(*pipes, list_roots_callback=roots) as client:
                await client.initialize()
                await use(client)
asyncio.run(main())
"""
NODE = """
const [[command, ...args], env, uri, calls, mode] = JSON.parse(process.argv[1]);
const from = (name) => import(`@modelcontextprotocol/${name}`);
const { Client } = await from(mode ? "client" : "sdk/client/index.js");
const { StdioClientTransport } = await from(mode ? "client/stdio" : "sdk/client/stdio.js");
const options = { capabilities: { roots: {} }, versionNegotiation: mode ? { mode } : undefined };
const client = new Client({ name: "test", version: "1" }, options);
const listing = mode ? "roots/list" : (await from("sdk/types.js")).ListRootsRequestSchema;
client.setRequestHandler(listing, async () => ({ roots: [{ uri }] }));
await client.connect(new StdioClientTransport({ command, args, env }));
const said = [];
for (const [name, given] of calls)
  said.push((await client.callTool({ name, arguments: given })).content[0].text);
console.log(JSON.stringify([(await client.listTools()).tools.map((tool) => tool.name), said]));
await client.close();
"""


def check(title, client, mode, cwd):
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "OPENCLAW_WORKSPACE": f"{home}/memory", "PATH": os.environ["PATH"]}
        (shop := Path(home, "shop/.git").parent).joinpath(".git").mkdir(parents=True)
        first = [*SERVER[:2], "log", "Ships on Mondays"]
        logged = subprocess.run(first, env=env, cwd=shop, capture_output=True, text=True).stdout
        calls = json.loads(json.dumps(CALLS).replace("MARK", logged.split(".")[1]))
        server = ["sh", "-c", 'cd && exec "$@"', "sh", *SERVER]
        given = json.dumps([server, env, shop.as_uri(), calls, mode])
        said = subprocess.run(
            [*client, given], env=env, cwd=cwd, stdout=subprocess.PIPE, timeout=120
        )
    tools, results = json.loads(said.stdout)
    assert sorted(tools) == sorted(name for name, _ in CALLS), tools
    assert all(text.startswith("In project shop.") for text in results), results
    assert all(NOTE in text for text in results[1:]), results
    print("ok:", title)


if __name__ == "__main__":
    top = Path(sys.argv[1]).resolve()
    node = ["node", "--input-type=module", "-e", NODE]
    check("Python 1", [top / "py1/bin/python", "-c", PYTHON], "", top)
    for mode in ("legacy", "2026-07-28", "auto"):
        check(f"Python 2, {mode}", [top / "py2/bin/python", "-c", PYTHON], mode, top)
    check("TypeScript 1", node, "", top / "ts")
    for mode in ("legacy", {"pin": "2026-07-28"}, "auto"):
        check(f"TypeScript 2, {mode}", node, mode, top / "ts")
