// Closed-loop load generator (Linux: CPU time comes from /proc).
// Each table has one action in flight, complete once all four seats have had their push.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { HAND, SCRIPT, SEATS } from "./rules.mjs";

export const HOST = "127.0.0.1";
const MAX_ACTIONS = 2_000_000;
const MS_PER_TICK = 10;

export function options(defaults) {
  const all = { tables: 50, warmup: 3, seconds: 8, windows: 1, rate: 0, games: 0, ...defaults };
  const spec = Object.fromEntries(Object.keys(all).map((name) => [name, { type: "string" }]));
  for (const [name, value] of Object.entries(parseArgs({ options: spec }).values)) {
    all[name] = typeof all[name] === "number" ? Number(value) : value;
  }
  return all;
}

const listening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, HOST, () => resolve(socket.destroy() && true));
    socket.on("error", () => resolve(false));
  });

// Starts a server that is stopped when this process exits, and waits for its port.
export async function startServer(port, command, args, env = {}) {
  const child = spawn(command, args, {
    env: { PATH: process.env.PATH, NODE_ENV: "production", ...env },
    stdio: ["ignore", "ignore", "inherit"],
  });
  process.on("exit", () => child.kill());
  for (let attempt = 0; attempt < 150 && child.exitCode === null; attempt++) {
    await sleep(100);
    if (await listening(port)) return child;
  }
  throw new Error(`${command} did not listen on port ${port}`);
}

export async function postJson(port, path, body, token) {
  const response = await fetch(`http://${HOST}:${port}${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
  assert.ok(response.ok, `${path}: HTTP ${response.status}`);
  return response.json();
}

export const family = (pid) => [pid, ...readdirSync(`/proc/${pid}/task`)
  .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean))
  .flatMap(family)];

// A server that keeps starting processes is given as a function that lists them.
function cpuMs(pid) {
  if (typeof pid === "function") return pid().reduce((sum, one) => sum + cpuMs(one), 0);
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) * MS_PER_TICK; // own and reaped children's
}

function machineBusyMs() {
  const [user, nice, system, , , irq, softirq, steal] = readFileSync("/proc/stat", "utf8")
    .split(/\s+/, 9).slice(1).map(Number);
  return (user + nice + system + irq + softirq + steal) * MS_PER_TICK;
}

const round = (value, digits) => Number(value.toFixed(digits));

function summarise(from, to, latencies, tables) {
  const actions = to.actions - from.actions;
  const wall = to.time - from.time;
  const sorted = latencies.slice(from.actions, to.actions).sort();
  const cpu = Object.keys(to.cpu).map((name) => [name, to.cpu[name] - from.cpu[name]]);
  const servers = cpu.reduce((sum, [, ms]) => sum + ms, 0);
  const generator = to.generator - from.generator;
  return {
    actions_per_s: Math.round((actions / wall) * 1000),
    cpu_ms_per_action: round(servers / actions, 4),
    cpu_ms_by_process: Object.fromEntries(cpu.map(([name, ms]) => [name, round(ms / actions, 4)])),
    p50_ms: round(sorted[Math.floor(actions * 0.5)], 2),
    p99_ms: round(sorted[Math.floor(actions * 0.99)], 2),
    bytes_per_push: Math.round((to.bytes - from.bytes) / actions / SEATS),
    actions_per_table_so_far: Math.round(to.actions / tables),
    server_cores: round(servers / wall, 2),
    generator_cores: round(generator / wall, 2),
    other_cores: round((to.busy - from.busy - servers - generator) / wall, 2),
  };
}

// openTable(index, onPush, onOther) seats four clients and resolves to { send(step, version), decode(seat, data) }.
// decode gives { version, hands }, hidden hands being null; table 0 has every push decoded and checked.
// Other frames only add to the bytes, so `bytes_per_push` is all that a seat receives for an action.
// A refused action gives no push at the next version, which fails the run as a stalled table.
// With a `rate`, in actions a second over all tables, each table rests between actions so as to keep to it.
export async function runLoad({ tables, warmup, seconds, windows, rate, games }, pids, openTable) {
  if (games) return playGames(tables, games, openTable);
  const deadline = setTimeout(() => assert.fail("timed out"), (warmup + seconds + 60) * 1000);
  const latencies = new Float64Array(MAX_ACTIONS + tables);
  let actions = 0, bytes = 0, checked = 0, running = true, stopped = 0;

  const starters = [];
  for (let index = 0; index < tables; index++) {
    let version = 0, waiting = 0, sentAt = 0;
    const next = () => {
      if (!running || actions >= MAX_ACTIONS) return void stopped++;
      waiting = SEATS;
      sentAt = performance.now();
      table.send(SCRIPT[version % SCRIPT.length], version++);
    };
    const table = await openTable(index, (seat, data) => {
      bytes += data.length;
      if (index === 0) {
        const view = table.decode(seat, data);
        assert.equal(view.version, version);
        assert.equal(view.hands.length, SEATS);
        view.hands.forEach((hand, owner) => assert.ok(owner === seat ? hand.length >= HAND : !hand));
        checked++;
      }
      if (--waiting > 0) return;
      latencies[actions++] = performance.now() - sentAt;
      if (rate) setTimeout(next, sentAt + (2000 * Math.random() * tables) / rate - performance.now());
      else next();
    }, (data) => { bytes += data.length; });
    starters.push(next);
  }

  const snapshot = () => ({
    time: performance.now(), actions, bytes,
    cpu: Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, cpuMs(pid)])),
    generator: cpuMs(process.pid),
    busy: machineBusyMs(),
  });
  await sleep(300);
  starters.forEach((start) => start());
  await sleep(warmup * 1000);
  const marks = [snapshot()];
  for (let window = 0; window < windows; window++) {
    await sleep((seconds * 1000) / windows);
    marks.push(snapshot());
  }
  running = false;
  for (let wait = 0; wait < 50 && stopped < tables; wait++) await sleep(100);
  assert.equal(stopped, tables, "a table stalled");
  clearTimeout(deadline);

  const result = { tables, seconds, ...summarise(marks[0], marks.at(-1), latencies, tables) };
  if (windows > 1) {
    result.windows = marks.slice(1).map((mark, i) => summarise(marks[i], mark, latencies, tables));
  }
  return { ...result, total_actions: actions, pushes_checked: checked };
}

// A fixed amount of play, for counting instructions: one game at each table to warm up, and then `games` more.
// The tables move in step, so that the server batches their moves alike in every run.
// Before and after those it prints "waiting", and goes on when it reads a line.
async function playGames(tables, games, openTable) {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const players = [];
  for (let index = 0; index < tables; index++) {
    let version = 0, waiting = 0, pushed, other;
    const table = await openTable(index, () => --waiting || pushed(), (data) => { other = data; });
    players.push(async (step) => {
      waiting = SEATS;
      table.send(step, version++);
      const stalled = setTimeout(() => assert.fail(`a table stalled after ${other}`), 30_000);
      await new Promise((resolve) => { pushed = resolve; });
      clearTimeout(stalled);
    });
  }
  for (const count of [1, games]) {
    for (const step of Array(count).fill(SCRIPT).flat()) await Promise.all(players.map((play) => play(step)));
    console.log("waiting");
    await lines.next();
  }
  return { total_actions: tables * games * SCRIPT.length };
}

// Stops the servers in order, prints the one JSON line and exits.
export async function finish(result, ...servers) {
  process.on("uncaughtException", () => {}); // sockets reset as the servers go
  for (const server of servers) {
    server.kill();
    await Promise.race([once(server, "exit"), sleep(3000).then(() => server.kill("SIGKILL"))]);
  }
  process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit(0));
}
