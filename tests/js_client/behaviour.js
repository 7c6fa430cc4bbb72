// What the README promises, against the service at $SERVICE.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterEach, test as anyTest } from "node:test";
import { Croupier, isMyTurn } from "croupier-client";
import WebSocket from "ws";

const { SERVICE: url, OPERATOR_TOKEN } = process.env;
const DAY_MS = 86_400_000;

const test = (name, body) => anyTest(name, { timeout: 60_000 }, body);

const toClose = [];
afterEach(() => {
  for (const one of toClose.splice(0)) one.close();
});

function connect(options) {
  const client = new Croupier({ url, WebSocket, ...options });
  toClose.push(client);
  return client;
}

async function player(options) {
  const client = connect(options);
  await client.register(randomUUID().slice(0, 13));
  return client;
}

/** A table that waits for the test. */
async function newTable(client, settings) {
  const patient = { turn_ms: null, pause_ms: DAY_MS, reveal_ms: 30_000 };
  return (await client.post("/v1/tables", { game: "videtwolle", seats: 2, ...patient, ...settings })).id;
}

const sit = (client, id) => client.table(id).send({ type: "sit", buy_in: 500 });

async function recordsOf(client, id, type) {
  return (await client.get(`/v1/tables/${id}/events`)).items.filter((record) => record.type === type);
}

/** Resolves to the first snapshot of a table or a feed that passes the check. */
function until(store, check) {
  return new Promise((resolve) => {
    store.subscribe((snapshot) => check(snapshot) && resolve(snapshot));
    if (check(store.getSnapshot())) resolve(store.getSnapshot());
  });
}

/** A WebSocket that passes each frame that it receives through `tamper`, which may change it or lose it. */
function through(tamper) {
  return class extends WebSocket {
    emit(event, ...given) {
      if (event !== "message") return super.emit(event, ...given);
      const frame = this.readyState === WebSocket.OPEN && tamper(JSON.parse(given[0]), this);
      return frame && super.emit(event, Buffer.from(JSON.stringify(frame)), false);
    }
  };
}

function storageArea() {
  const items = new Map();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
}

async function mockService(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  toClose.push(server);
  return `http://127.0.0.1:${server.address().port}`;
}

test("a game has both players' entropy, a receipt, and a place in the journal", async () => {
  const [ann, bob] = [await player(), await player()];
  const id = await newTable(ann);
  const types = [];
  ann.table(id).listen((frame) => types.push(frame.type, ...(frame.story ? ["story"] : [])), {
    story: true,
    chat: true,
  });
  await sit(ann, id);
  await sit(bob, id);
  const tables = [ann.table(id), bob.table(id)];
  const play = async (table) => {
    assert.ok((await table.waitFor(isMyTurn)).you.revealed);
    await table.send({ type: "ready" });
  };
  await Promise.all(tables.map(play));
  await tables[0].waitFor((view) => view.last_result && view.status === "waiting");
  const [{ seq, hash }] = await recordsOf(ann, id, "game_settled");
  assert.deepEqual(await bob.verifyReceipt(tables[0].receipts[0], id), { seq, hash });
  assert.deepEqual(new Set(types), new Set(["update", "story", "chat"]));
  let journal;
  do journal = await ann.checkJournal();
  while (journal.pending.length && !journal.faults.length);
  assert.deepEqual(journal, { pending: [], faults: [] });
  writeFileSync("evidence.jsonl", await tables[0].evidence());
});

test("the feed adds entropy at a table that isn't followed", async () => {
  const [ann, bob] = [await player(), await player()];
  const id = await newTable(ann);
  await ann.post(`/v1/tables/${id}/commands`, { type: "sit", buy_in: 500, commitment: ann.newCommitment() });
  const heard = until(ann.feed, ({ feed }) => feed?.tables.includes(id));
  await sit(bob, id);
  await Promise.all([heard, bob.table(id).waitFor((view) => view.status === "playing")]);
  assert.ok((await ann.get(`/v1/tables/${id}`)).you.revealed);
});

test("a command whose answer is lost is applied once, and an equal command is applied too", async () => {
  let losses = 2;
  const lose = (frame, socket) => (frame.type === "accepted" && losses-- > 0 ? socket.terminate() : frame);
  const ann = await player({ WebSocket: through(lose) });
  const table = ann.table(await newTable(ann));
  await sit(ann, table.id);
  losses = 2;
  await Promise.all([1, 2].map(() => table.send({ type: "top_up", amount: 10 })));
  assert.ok(losses < 0);
  assert.equal(table.getSnapshot().view.seats[0].stack, 520);
  assert.deepEqual(table.getSnapshot().pending, []);
});

test("a command that a reload interrupts is sent by the next page, and only as the same player", async () => {
  const [tabStorage, kept] = [storageArea(), storageArea()];
  const ann = await player({ tabStorage });
  const id = await newTable(ann);
  const sent = sit(ann, id);
  kept.setItem(tabStorage.key(0), tabStorage.getItem(tabStorage.key(0)));
  ann.close();
  await assert.rejects(sent, { code: "dropped" });
  assert.equal(tabStorage.length, 0);

  const bob = await player({ tabStorage: kept });
  assert.deepEqual((await until(bob.table(id), ({ online }) => online)).pending, []);
  const view = await connect({ token: ann.token, tabStorage: kept })
    .table(id)
    .waitFor((view) => view.you);
  assert.equal(view.seats.length, 1);
});

test("a command that was sent and then aborted has an unknown outcome, and can be sent again", async () => {
  const giveUp = new AbortController();
  const abort = (frame) => (frame.type === "accepted" && !giveUp.signal.aborted ? giveUp.abort() : frame);
  const ann = await player({ WebSocket: through(abort) });
  const table = ann.table(await newTable(ann));
  const sent = table.send({ type: "sit", buy_in: 500 }, { signal: giveUp.signal });
  const { code, command } = await sent.catch((error) => error);
  assert.equal(code, "outcome_unknown");
  assert.equal((await table.send(command)).seats[0].stack, 500);
});

for (const how of ["idle", "idle, with a move from its view", "dropped"]) {
  test(`a move is tied to the turn that it was meant for, when the socket is ${how}`, async () => {
    let [isCut, socket] = [false, null];
    const cut = (frame, from) => {
      socket = from;
      return isCut ? from.terminate() : frame;
    };
    const [ann, bob] = [await player({ WebSocket: through(cut) }), await player()];
    const id = await newTable(ann, { pause_ms: 0, reveal_ms: 100 });
    const [table, path] = [ann.table(id), `/v1/tables/${id}`];
    await sit(ann, id);
    await sit(bob, id);
    const old = await table.waitFor((view) => view.status === "playing");
    if (how === "dropped") {
      isCut = true;
      socket.terminate();
      await until(table, ({ online }) => !online);
    } else table.close(); // as five idle seconds would
    for (const one of [ann, bob]) await one.post(`${path}/commands`, { type: "ready" });
    await bob.table(id).waitFor((view) => view.game_number === 2 && view.status === "playing");
    const { you } = how.includes("its view") ? old : await ann.get(path);
    const sent = table.send(you.legal.find(({ type }) => type === "ready"));
    isCut = false;
    if (how === "idle") assert.deepEqual((await sent).state.ready, [you.seat]);
    else await assert.rejects(sent, { code: "stale_turn" });
  });
}

test("a command waits while the table is paused", async () => {
  const [ann, operator] = [await player(), connect({ token: OPERATOR_TOKEN })];
  const table = ann.table(await newTable(ann));
  await sit(ann, table.id);
  await operator.post(`/v1/tables/${table.id}/commands`, { type: "pause" });
  const sent = table.send({ type: "top_up", amount: 10 });
  await table.waitFor((view) => view.status === "paused");
  await operator.post(`/v1/tables/${table.id}/commands`, { type: "resume" });
  assert.equal((await sent).seats[0].stack, 510);
});

test("a snapshot is the same object until it changes, and follows a spectator who registers", async () => {
  const client = connect();
  const id = await newTable(await player());
  const { subscribe, getSnapshot } = client.table(id);
  assert.equal(client.table(id).subscribe, subscribe);
  subscribe(() => assert.fail("it has unsubscribed"))();
  const first = await until({ subscribe, getSnapshot }, ({ online }) => online);
  assert.equal(getSnapshot(), first);
  const { id: me } = await client.register(randomUUID().slice(0, 13));
  await sit(client, id);
  assert.deepEqual([first.view.seats, getSnapshot().view.seats[0].player], [[], me]);
});

test("a record that doesn't match its hash is reported", async () => {
  const edit = (frame) => ({ ...frame, records: frame.records?.map((record) => ({ ...record, at: 1 })) });
  const ann = await player({ WebSocket: through(edit) });
  const table = ann.table(await newTable(ann));
  await sit(ann, table.id);
  assert.match(table.getSnapshot().historyChanged, /doesn't follow record/);
});

test("refusals have a code and a status", async () => {
  const ann = await player();
  const table = ann.table(await newTable(ann));
  await assert.rejects(ann.get("/v1/tables/abc"), { name: "Refusal", code: "not_found", status: 404 });
  await assert.rejects(table.send({ type: "leave" }), { code: "not_seated", status: 409 });
  await assert.rejects(table.send({ type: "no such" }), { name: "Refusal", status: 422 });
  await assert.rejects(table.send({ type: "sit", buy_in: "x".repeat(70_000) }), { code: "too_large" });
  await assert.rejects(ann.table("abc").send({ type: "leave" }), { code: "not_found" });
  assert.equal(ann.table("abc").getSnapshot().error.status, 404);
  const stranger = connect({ token: `${ann.token}x` });
  await assert.rejects(stranger.table(table.id).waitFor(isMyTurn), { code: "unauthorized" });
  assert.equal((await until(stranger.feed, ({ error }) => error)).error.code, "unauthorized");
  const waiting = table.waitFor(isMyTurn);
  table.close();
  await assert.rejects(waiting, { code: "closed" });
});

test("a rate limit tells how long to wait", async () => {
  const limited = await mockService((_, reply) =>
    reply.writeHead(429, { "Retry-After": "7" }).end('{"code": "rate_limited", "detail": "Slow down."}'),
  );
  const expected = { code: "rate_limited", status: 429, retryAfterMs: 7000, message: "Slow down." };
  await assert.rejects(connect({ url: limited }).get("/v1/me"), expected);
});

test("a node that fails is passed over", async () => {
  const broken = await mockService((_, reply) => reply.writeHead(502).end("<h1>Bad gateway</h1>"));
  const id = await newTable(await player({ url: [broken, `${url}/`] }));
  assert.equal(
    (
      await connect({ url: [broken, url] })
        .table(id)
        .waitFor(() => true)
    ).id,
    id,
  );
});

test("wrong arguments are named", async () => {
  for (const wrong of [undefined, "", "cards.example", "ws://cards.example", [], `${url}?a`])
    assert.throws(() => new Croupier({ url: wrong }), { name: "TypeError", message: /`url`/ });
  await assert.rejects(connect().get("v1/me"), /begins with a slash/);
  assert.throws(() => connect().table("../me"), /isn't a table's id/);
  await assert.rejects(connect().table("abc").send({}), /needs a `type`/);
  await assert.rejects(connect().table("abc").send({ type: "leave", id: 5 }), /`id` is text/);
  delete globalThis.WebSocket;
  await assert.rejects(connect({ WebSocket: undefined }).table("abc").waitFor(isMyTurn), /Pass one/);
});
