// Passes the host's events to `mem-bridge hook`, which decides who may have the briefing.
import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const TIMEOUT_MS = 2500;
const EVENTS = {
  "agent:bootstrap": "bootstrap",
  "session:compact:before": "capture",
  "session:compact:after": "reset",
  "command:new": "reset",
  "command:reset": "reset",
};

function run({ python, workspace }, args) {
  const script = join(workspace, "skills/mem-bridge/scripts/mem-bridge");
  const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
  return new Promise((resolve, reject) => {
    const argv = ["-S", script, "hook", "--json", "--workspace", workspace, "--", ...args];
    execFile(python, argv, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else reject(new Error(error.killed ? "it timed out" : stderr.trim() || error.message));
    });
  });
}

async function report(workspace, error) {
  const status = { at: new Date().toISOString(), error: String(error.message).slice(0, 300) };
  const path = join(workspace, "memory/.bridge/hook.json");
  await writeFile(path, JSON.stringify(status), { mode: 0o600 }).catch(() => {});
}

export default async function handler(event) {
  let agent;
  try {
    const context = event.context ?? {};
    const key = context.sessionKey ?? event.sessionKey ?? "";
    const name = EVENTS[`${event.type}:${event.action}`];
    const registry = await readFile(new URL("workspaces.json", import.meta.url), "utf8");
    agent = JSON.parse(registry).agents[key.split(":")[1]];
    if (!name || !agent) return;
    const { text } = JSON.parse(await run(agent, [name, key, context.sessionId ?? ""]));
    if (name !== "bootstrap") return;
    // The host may hand over the same list again, so an earlier briefing is taken out first.
    const path = join(agent.workspace, "MEM-BRIDGE.md");
    const files = context.bootstrapFiles;
    const earlier = files.findIndex((file) => file.path === path);
    if (earlier >= 0) files.splice(earlier, 1);
    if (text) files.push({ name: "MEM-BRIDGE.md", path, content: text, missing: false });
  } catch (error) {
    // No fault of ours may fail the turn. memcheck shows it.
    if (agent) await report(agent.workspace, error);
  }
}
