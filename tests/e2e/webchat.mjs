// Make one call to the gateway as its web page does: webchat.mjs PORT TOKEN SCOPES METHOD PARAMS.
// The host's own command takes seconds to start, and always speaks as an owner.
import { createHash, generateKeyPairSync, sign } from "node:crypto";

const [port, token, scopes, method, asked] = process.argv.slice(2);
const params = JSON.parse(asked);
const client = { id: "openclaw-control-ui", mode: "webchat", version: "1", platform: "web", buildId: "dev" };
const headers = { Origin: `http://127.0.0.1:${port}` };
const socket = new WebSocket(`ws://127.0.0.1:${port}`, { headers });
const send = (name, params) =>
  socket.send(JSON.stringify({ type: "req", id: name, method: name, params }));

function connect({ nonce, ts }) {
  const keys = generateKeyPairSync("ed25519");
  const publicKey = keys.publicKey.export({ format: "jwk" }).x;
  const id = createHash("sha256").update(publicKey, "base64url").digest("hex");
  const claim = ["v2", id, client.id, client.mode, "operator", scopes, ts, token, nonce].join("|");
  const signature = sign(null, Buffer.from(claim), keys.privateKey).toString("base64url");
  const device = { id, publicKey, signature, signedAt: ts, nonce };
  const rights = { role: "operator", scopes: scopes.split(","), auth: { token } };
  send("connect", { minProtocol: 4, maxProtocol: 4, client, device, ...rights });
}

function end(result, code) {
  console.log(JSON.stringify(result));
  process.exit(code);
}

socket.onclose = ({ reason }) => end(reason, 1);
socket.onmessage = ({ data }) => {
  const { type, id, ok, event, payload, error } = JSON.parse(data);
  if (event === "connect.challenge") connect(payload);
  else if (type === "res" && !ok) end(error, 1);
  else if (id === "connect") send(method, params);
  else if (id === method && method !== "chat.send") end(payload, 0);
  else if (event === "chat" && payload.runId === params.idempotencyKey) {
    if (["final", "error", "aborted"].includes(payload.state)) end(payload, +(payload.state !== "final"));
  }
};
