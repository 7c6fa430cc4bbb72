// Drives `croupier serve` with real Videtwolle over its WebSocket. CPU counts every process that it starts.
// With --pids, a JSON object of process ids by name, it drives a service that is at --port already, and counts those.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { HOST, family, finish, options, postJson, runLoad, startServer } from "../load.mjs";
import { BANKROLL, SCRIPT, SEATS } from "../rules.mjs";

const opts = options({ port: 18500, command: "croupier", nodes: 1, client: "plain", feeds: "", pids: "", checkout: "../.." });
// Another version of the service is measured with the client in its own checkout, which sends what its browser sent.
const { Seat } = await import(pathToFileURL(`${opts.checkout}/benchmarks/peers/croupier/client.mjs`));
// Each player's feed: "none", "shown" as a browser at the table has it, or "turns" as one elsewhere does.
const feeds = opts.feeds || (opts.client === "browser" ? "shown" : "none");
const operator = randomUUID();

const role = (pid) => /redis-server|valkey-server|\b(api|worker|serve)\b|bot/.exec(readFileSync(`/proc/${pid}/cmdline`, "utf8"))?.[0];

async function serve() {
  const data = mkdtempSync(join(tmpdir(), "bench-"));
  const env = { ...process.env, CROUPIER_OPERATOR_TOKEN: operator, CROUPIER_STARTING_BALANCE: String(BANKROLL), CROUPIER_LOG_LEVEL: "warning" };
  const nodes = opts.nodes > 1 ? ["--nodes", opts.nodes] : [];
  const server = await startServer(opts.port, opts.command, ["serve", "--port", opts.port, "--data-dir", data, ...nodes], env);
  process.on("exit", () => rmSync(data, { recursive: true, force: true }));
  await fetch(`http://${HOST}:${opts.port}/readyz`);
  await sleep(3000); // lets the workers start, so that they are counted
  return server;
}

const server = opts.pids ? null : await serve();
const pids = server ? Object.fromEntries(family(server.pid).map((pid) => [`${role(pid)} ${pid}`, pid])) : JSON.parse(opts.pids);
const result = await runLoad(opts, pids, async (index, onPush, onOther) => {
  const tokens = [], sockets = [];
  for (let seat = 0; seat < SEATS; seat++) {
    tokens.push((await postJson(opts.port, "/v1/players", { name: `t${index}s${seat}` })).token);
  }
  const seats = tokens.map((_, seat) => new Seat(opts.client, (text) => sockets[seat].send(text)));
  const setup = { game: "videtwolle", seats: SEATS, turn_ms: 60_000, pause_ms: 0 };
  const path = `/v1/tables/${(await postJson(opts.port, "/v1/tables", setup, tokens[0])).id}`;
  for (const [seat, token] of tokens.entries()) {
    await postJson(opts.port, `${path}/commands`, { type: "sit", seat, buy_in: BANKROLL, ...seats[seat].sitting() }, token);
  }
  let sent = 0, lead = 0;
  await Promise.all(tokens.map(async (token, seat) => {
    const localAddress = `127.${1 + seat}.${index >> 8}.${index & 255}`; // limits are on, and each player has an address
    const socket = new WebSocket(`ws://${HOST}:${opts.port}${path}/live`, { localAddress, perMessageDeflate: false, skipUTF8Validation: true });
    sockets[seat] = socket;
    await once(socket, "open");
    if (feeds !== "none") {
      const feed = new WebSocket(`ws://${HOST}:${opts.port}/v1/me/live`, { localAddress, perMessageDeflate: false });
      await once(feed, "open");
      feed.on("message", onOther).send(Seat.feedHello(token, feeds === "shown" ? path.split("/").at(-1) : undefined));
    }
    seats[seat].hello(token);
    await new Promise((dealt) => socket.on("message", (message) => {
      // The last move of a game is complete only when the payout is made and the next hand is dealt.
      if (!seats[seat].hear(message.latin1Slice())) onOther(message);
      else if (sent) onPush(seat, message);
      else dealt();
    }));
  }));
  return {
    send({ seat: offset, move, index: card }, version) {
      if (version % SCRIPT.length === 0) [lead] = seats[0].view.to_act;
      const mover = seats[(lead + offset) % SEATS];
      sent = version + 1;
      mover.move({ type: move, card: mover.view.you.hand[card] });
    },
    decode: (seat) => ({ version: sent, hands: seats.map((one, owner) => (owner === seat ? one.view.you.hand : null)) }),
  };
});
const metrics = await (await fetch(`http://${HOST}:${opts.port}/metrics`, { headers: { Authorization: `Bearer ${operator}` } })).text();
const metric = (name) => Number(new RegExp(`^croupier_${name}(?:{.*})? (.+)$`, "m").exec(metrics)?.[1]);
const archive = { archive_lag_s: metric("archive_lag_seconds"), redis_bytes: metric("redis_memory_used_bytes") };
await finish({ peer: "croupier", client: opts.client, nodes: opts.nodes, ...result, ...archive }, ...(server ? [server] : []));
