// Drives `croupier serve` with real Videtwolle over its WebSocket. CPU counts every process that it starts.
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { HOST, finish, freePort, options, postJson, runLoad, startServer } from "../load.mjs";
import { BANKROLL, SCRIPT, SEATS } from "../rules.mjs";

const opts = options({ port: 18500, command: "croupier", nodes: 1 });
const data = mkdtempSync(join(tmpdir(), "bench-"));
const env = {
  ...process.env, CROUPIER_RATE_LIMITS: "off", CROUPIER_STARTING_BALANCE: String(BANKROLL), CROUPIER_LOG_LEVEL: "warning",
};
const server = await startServer(opts.port, opts.command, ["serve", "--port", opts.port, "--data-dir", data], env);
process.on("exit", () => rmSync(data, { recursive: true, force: true }));
const others = [], ports = [opts.port];
while (ports.length < opts.nodes) {
  const port = await freePort();
  const redis = `unix://${join(data, "redis", "redis.sock")}`;
  others.push(await startServer(port, opts.command, ["api", "--port", port, "--redis-url", redis], env));
  ports.push(port);
}
await sleep(3000); // lets the workers start, so that they are counted

const family = (pid) => [pid, ...readdirSync(`/proc/${pid}/task`)
  .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean))
  .flatMap(family)];

// The last move of a game is complete only when the payout is made and the next hand is dealt.
const PLAYING = /"status": ?"playing"/;

const role = (pid) => /redis-server|valkey-server|\b(api|worker|serve)\b|bot/.exec(readFileSync(`/proc/${pid}/cmdline`, "utf8"))?.[0];
const pids = Object.fromEntries([server, ...others].flatMap(({ pid }) => family(pid)).map((pid) => [`${role(pid)} ${pid}`, pid]));
const result = await runLoad(opts, pids, async (index, onPush) => {
  const tokens = [], sockets = [], latest = [];
  for (let seat = 0; seat < SEATS; seat++) {
    tokens.push((await postJson(opts.port, "/v1/players", { name: `t${index}s${seat}` })).token);
  }
  const setup = { game: "videtwolle", seats: SEATS, turn_ms: 60_000, pause_ms: 0 };
  const path = `/v1/tables/${(await postJson(opts.port, "/v1/tables", setup, tokens[0])).id}`;
  for (const [seat, token] of tokens.entries()) {
    await postJson(opts.port, `${path}/commands`, { type: "sit", seat, buy_in: BANKROLL }, token);
  }
  let sent = 0, lead = 0;
  for (const [seat, token] of tokens.entries()) {
    const socket = new WebSocket(`ws://${HOST}:${ports[seat % ports.length]}${path}/live`, { perMessageDeflate: false, skipUTF8Validation: true });
    await once(socket, "open");
    socket.send(JSON.stringify({ type: "hello", token }));
    [latest[seat]] = await once(socket, "message");
    socket.on("message", (message) => {
      if (!sent || !PLAYING.test(message.latin1Slice())) return;
      latest[seat] = message;
      onPush(seat, message);
    });
    sockets.push(socket);
  }
  const view = (seat) => JSON.parse(latest[seat]).view;
  return {
    send({ seat: offset, move, index: card }, version) {
      if (version % SCRIPT.length === 0) [lead] = view(0).to_act;
      const seat = (lead + offset) % SEATS;
      const { turn, hand } = view(seat).you;
      sent = version + 1;
      sockets[seat].send(JSON.stringify({ type: move, turn, card: hand[card] }));
    },
    decode: (seat) => ({ version: sent, hands: tokens.map((_, owner) => (owner === seat ? view(seat).you.hand : null)) }),
  };
});
const metrics = await (await fetch(`http://${HOST}:${opts.port}/metrics`)).text();
const metric = (name) => Number(new RegExp(`^croupier_${name} (.+)$`, "m").exec(metrics)?.[1]);
const archive = { archive_lag_s: metric("archive_lag_seconds"), redis_bytes: metric("redis_memory_used_bytes") };
await finish({ peer: "croupier", nodes: opts.nodes, ...result, ...archive }, ...others, server);
