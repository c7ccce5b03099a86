// Written by mem-bridge setup, which will overwrite changes.
// Pipes OpenCode's events to `mem-bridge hook`. Python makes every decision.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";

const commands = COMMANDS;
const HOOK_MS = 10_000;
// Only its terminal screen is known to have a person before it. A server may serve any program.
const isScreen = process.stdin.isTTY && /tui.worker/.test(process.argv[1]);
const speaker = isScreen ? "person" : "script";

// Resolves to the hook's `text` for the model and `line` for the person.
function run(event) {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, MEM_BRIDGE_SPEAKER: speaker };
    const options = { env, stdio: ["pipe", "pipe", "ignore"], detached: true };
    const child = spawn("/bin/sh", ["-c", commands[event.hook_event_name]], options);
    const stop = quietly(() => process.kill(-child.pid, "SIGKILL"));
    const clock = setTimeout(stop, HOOK_MS);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (data) => (output += data));
    child.on("error", reject).on("close", () => resolve(output, clearTimeout(clock)));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

// No fault of ours may fail the turn.
function quietly(handler) {
  return async (...given) => {
    try {
      await handler(...given);
    } catch {}
  };
}

export const MemBridge = async ({ client }) => {
  const briefings = new Map();
  const running = new Set();
  const about = async (id) => (await client.session.get({ path: { id } })).data;
  const show = quietly((message) => client.tui.showToast({ body: { message, variant: "info" } }));

  async function ask(name, id, details) {
    const { parentID, directory, title } = await about(id);
    if (parentID) return ""; // a subagent
    const source = / \(fork #\d+\)$/.test(title) ? "fork" : "startup";
    const event = { hook_event_name: name, session_id: id, cwd: directory, source, ...details };
    const { text = "", line } = await run(event);
    if (line && isScreen) show(line);
    return text;
  }

  // A briefing stays the same until a compaction, so that the provider's prompt cache holds.
  const brief = (id, details) =>
    briefings.set(id, ask("SessionStart", id, details).catch(() => ""));

  const hooks = {
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      for (const part of typed) part.metadata = { ...part.metadata, memBridge: speaker };
      if (!briefings.has(sessionID)) brief(sessionID);
      await briefings.get(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await ask("UserPromptSubmit", sessionID, { prompt });
      if (!text) return;
      const id = `${parts.at(-1).id}m`; // parts are kept in the order of their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      // A title may be asked of another provider's model.
      if (system[0].startsWith("You are a title generator")) return;
      const add = (text) => text && (system[system.length - 1] += `\n\n${text}`);
      add(await briefings.get(sessionID));
      // It may have loaded the same block from Claude Code's instructions.
      if (system.some((text) => text.includes("<!-- mem-bridge:begin"))) return;
      add(readFileSync(new URL("../mem-bridge.md", import.meta.url), "utf8"));
    },

    async "shell.env"({ sessionID: id }, { env }) {
      env.MEM_BRIDGE_SPEAKER = speaker;
      for (; id; id = (await about(id)).parentID) env.MEM_BRIDGE_SESSION = id;
    },

    async event({ event: { type, properties } }) {
      if (type === "session.compacted") {
        brief(properties.sessionID, { source: "compact" });
      } else if (type === "session.idle") {
        const capture = ask("Stop", properties.sessionID);
        running.add(capture);
        await capture.finally(() => running.delete(capture));
      }
    },

    // It does not wait for `event`, and a headless run ends at once.
    dispose: () => Promise.allSettled(running),
  };
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, quietly(hook)]));
};
