// Tells mem-bridge what the host knows about each turn. Python makes every decision.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// A hook gets this many ticks. Time in which the gateway itself stalls counts as one.
const TICKS = 25;
const TICK_MS = 100;
const SESSIONS_KEPT = 2000;
// The host loads a plugin afresh when its config changes, and a turn may be under way.
const sessions = (globalThis[Symbol.for("mem-bridge.sessions")] ??= new Map());

function session(key) {
  const state = sessions.get(key) ?? { heard: [], spawnedBy: [], sentBy: [] };
  sessions.delete(key);
  sessions.set(key, state);
  if (sessions.size > SESSIONS_KEPT) sessions.delete(sessions.keys().next().value);
  return state;
}

// Everyone whose words the session's run may answer: its own sender, those who wrote while it
// ran, and those behind the session that spawned it or sent it a message.
function parties(key) {
  const { run, heard, spawnedBy, sentBy } = session(key);
  const behind = [...spawnedBy, ...sentBy];
  const all = [{ key, ...run, is_traced: behind.length > 0 }, ...heard, ...behind];
  return [...new Set(all.map((party) => JSON.stringify(party)))].map((text) => JSON.parse(text));
}

function registration(key, agentId) {
  try {
    const { agents } = JSON.parse(readFileSync(new URL("workspaces.json", import.meta.url)));
    return agents[agentId ?? key.split(":")[1]];
  } catch {
    return undefined;
  }
}

function python({ python, workspace }, request) {
  const script = join(workspace, "skills/mem-bridge/scripts/mem-bridge");
  const argv = ["-S", script, "hook", "--host", "openclaw", "--json", "--workspace", workspace];
  return new Promise((resolve, reject) => {
    const child = execFile(existsSync(python) ? python : "python3", argv, (error, out, err) => {
      clearInterval(clock);
      if (out && !error) resolve(out);
      else reject(new Error(error?.killed ? "it timed out" : err.trim() || error?.message));
    });
    let ticks = 0;
    const clock = setInterval(() => ++ticks > TICKS && child.kill("SIGKILL"), TICK_MS);
    child.stdin.on("error", () => {}).end(JSON.stringify(request));
  });
}

// A note must not pass for the host's own context, nor for the heartbeat noise that it discards.
function inert(text) {
  const noise = /(?<=heartbeat) (?=poll|wake)|(?<=reason) (?=periodic)/gi;
  return text.replace(/<<<(?=(BEGIN|END)_OPENCLAW)/g, "‹‹‹").replace(noise, "\u00a0");
}

// No fault of ours may fail the turn. memcheck shows it.
async function ask(event, { sessionKey: key, sessionId, agentId }, details) {
  const agent = key && registration(key, agentId);
  if (!agent) return {};
  try {
    return JSON.parse(inert(await python(agent, { event, key, session: sessionId, ...details })));
  } catch (error) {
    const fault = { event, at: Date.now() / 1000, error: error.message.slice(0, 300) };
    const path = join(agent.workspace, "memory/.bridge/plugin-fault.json");
    try {
      writeFileSync(path, JSON.stringify(fault), { mode: 0o600 });
    } catch {}
    return { failed: true };
  }
}

function register(api) {
  // Recall that is queued here lands after the provider's cached prefix.
  api.on("before_dispatch", async (event, ctx) => {
    const { sessionKey: key, channel, senderId: sender, isGroup, content: message } = event;
    const state = session(key);
    const party = { key, channel, sender, is_group: isGroup, chat: ctx.conversationId };
    state.heard.push(party);
    const answer = await ask("dispatch", { sessionKey: key }, { message, parties: [party] });
    const options = { sessionKey: key, contextKey: "mem-bridge", replace: true };
    if (answer.recall) api.runtime.system.enqueueSystemEvent(answer.recall, options);
    if (answer.recalled || answer.failed) state.recalled = message;
  });

  // In webchat the owner is whoever has the admin scope. Only this hook says so before the prompt.
  api.on("reply_dispatch", ({ ctx }) => {
    const party = session(ctx.SessionKey).heard.findLast(({ channel }) => channel === "webchat");
    const scopes = ctx.GatewayClientScopes;
    if (party && scopes && ctx.Provider === "webchat") {
      party.is_owner = scopes.includes("operator.admin");
    }
  });

  api.on("before_prompt_build", async (event, ctx) => {
    const { sessionKey: key, channel, senderId: sender, chatId: chat, trigger } = ctx;
    const { kind: origin, sourceSessionKey: source } = ctx.inputProvenance ?? {};
    const state = session(key);
    state.sentBy = sessions.has(source) ? parties(source) : [];
    state.run = { channel: channel ?? ctx.messageProvider, sender, chat, trigger, origin };
    state.answering = state.heard.length;
    state.workspace = ctx.workspaceDir;
    const typed = event.currentUserMessage ?? event.prompt;
    const message = state.recalled && typed.includes(state.recalled) ? "" : typed;
    const { text, recall } = await ask("bootstrap", ctx, { message, parties: parties(key) });
    return { appendSystemContext: text || undefined, prependContext: recall || undefined };
  });

  // Only this hook is told whether the host takes the sender for an owner.
  api.on("before_agent_run", (event, ctx) => {
    const state = session(ctx.sessionKey);
    state.run = { ...state.run, is_owner: event.senderIsOwner };
    return { outcome: "pass" };
  });

  api.on("subagent_spawned", (event, ctx) => {
    session(event.childSessionKey).spawnedBy = parties(ctx.requesterSessionKey);
  });

  api.on("resolve_exec_env", ({ sessionKey: key, host }, ctx) => {
    const own = registration(key, ctx.agentId)?.workspace ?? session(key).workspace;
    const workspace = host === "gateway" ? own : undefined; // elsewhere, paths differ
    return { MEM_BRIDGE_TURN: JSON.stringify({ workspace, parties: parties(key) }) };
  });

  // Older hosts lack that hook, so the variable goes among the tool's own arguments.
  if (/^2026\.[1-8]\./.test(api.runtime.version)) {
    api.on("before_tool_call", ({ toolName, params }, ctx) => {
      if (toolName !== "exec") return;
      const turn = JSON.stringify({ parties: parties(ctx.sessionKey) });
      return { params: { ...params, env: { ...params?.env, MEM_BRIDGE_TURN: turn } } };
    });
  }

  api.on("agent_end", async (_, ctx) => {
    const state = session(ctx.sessionKey);
    state.heard.splice(0, state.answering ?? 0);
    state.answering = 0;
    state.recalled = "";
    await ask("capture", ctx);
  });
  api.on("before_compaction", async (_, ctx) => void (await ask("capture", ctx)));
  api.on("after_compaction", async (_, ctx) => void (await ask("reset", ctx)));
  api.on("before_reset", async (_, ctx) => void (await ask("reset", ctx)));
}

export default { id: "mem-bridge", register };
