/**
 * The health of Redis, the nodes, the queue, the archive and the journal. The thresholds are the alerts'.
 *
 * @typedef {{role: string, name: string, version: string, started_at: number, sockets: number | null,
 *   untrusted_proxy: string | null}} Process
 * @typedef {{position: number, count: number, reason: string}} SetAside
 * @typedef {{name: string, backlog: number, lag_ms: number, set_aside: number,
 *   latest_set_aside: SetAside[]}} Consumer
 * @typedef {object} Survey
 * @property {number} at
 * @property {{takes_writes: boolean, allows_channels: boolean, memory_used_bytes: number,
 *   memory_limit_bytes: number, clock_offset_ms: number} | null} redis
 * @property {{lane: string, backlog: number, oldest_owed_ms: number}[]} lanes
 * @property {boolean | null} queue_works
 * @property {{backlog: number, lag_ms: number, failures: number, bad_segments: number} | null} archive
 * @property {{size: number, backlog: number, lag_ms: number, consumers: Consumer[]} | null} journal
 * @property {Process[]} processes
 * @property {number} shards_down
 */

import { h } from "../ui/dom.js";
import { counted, number } from "../ui/format.js";
import { note } from "../ui/layout.js";
import { size, span } from "./units.js";

const FULLEST = 0.85;
const LONGEST_OWED_MS = 10_000;
const LONGEST_LAG_MS = 600_000;
const LONGEST_JOURNAL_LAG_MS = 60_000;
const LONGEST_CONSUMER_LAG_MS = 300_000;

const CHECK_WORKERS = "Check that a worker is running, and look for errors in its log.";

/** @type {Record<string, string>} */
const ROLES = { api: "API node", worker: "Worker", bots: "Bots" };

/** @type {Record<string, string>} */
export const LANES = {
  clock: "Time-outs",
  chore: "Payouts and deals",
  transfer: "Transfers",
  bot: "Bots' moves",
};

/** What is built from the journal, and what it is for. @type {Record<string, {title: string, job: string}>} */
const CONSUMERS = {
  ratings: { title: "Ratings", job: "Worked out from the journal's games" },
  activity: { title: "Daily counts", job: "Games and players by day, for the chart" },
  positions: { title: "Proof index", job: "Finds a game's entry in the journal, for its proof" },
};

/** @param {string} name */
const described = (name) => CONSUMERS[name] ?? { title: name, job: "Built from the journal" };

/** @param {Survey} survey */
export function health(survey) {
  if (!survey.redis)
    return gauge("Redis", "It doesn't answer", "", ["Nothing else can be known until it does."]);
  return h(
    ".gauges",
    {},
    redis(survey.redis, survey.shards_down),
    nodes(survey),
    proxy(survey),
    queue(survey),
    archive(survey.archive),
    journal(survey.journal),
    survey.journal?.consumers.map(consumer),
  );
}

/** @param {string} title @param {string | false} trouble @param {string} well @param {(string | false)[]} facts */
function gauge(title, trouble, well, facts) {
  return h(
    "section.gauge.panel",
    { class: trouble && "unwell", "aria-label": title, "data-key": title },
    h("h2", {}, title),
    h("p.verdict", {}, trouble || well),
    facts.map((fact) => fact && note(fact)),
  );
}

/** @param {NonNullable<Survey["redis"]>} found @param {number} down */
function redis(found, down) {
  const { memory_used_bytes: used, memory_limit_bytes: limit, clock_offset_ms: offset } = found;
  const trouble =
    (down > 0 && `${down} of 16 shards ${down === 1 ? "is" : "are"} down`) ||
    (!found.takes_writes && "It refuses writes") ||
    (!found.allows_channels && "Its ACL denies channels") ||
    (limit > 0 && used / limit > FULLEST && "Nearly full");
  return gauge("Redis", trouble, "Working", [
    down > 0 && "This page shows only the shards that are up",
    limit ? `${size(used)} used, of ${size(limit)}` : "It won't tell its memory",
    offset > 0 && `Its clock has stepped back by ${span(offset)}`,
  ]);
}

/** @param {Survey} survey */
function nodes({ processes }) {
  const [apis = 0, workers = 0] = ["api", "worker"].map(
    (role) => processes.filter((p) => p.role === role).length,
  );
  const sockets = processes.reduce((sum, one) => sum + (one.sockets ?? 0), 0);
  return gauge("Nodes", !workers && "No worker is running", "Working", [
    `${counted(apis, "API node")}, ${counted(workers, "worker")}`,
    counted(sockets, "open socket"),
  ]);
}

/** Shown only while requests come through a proxy that isn't trusted. @param {Survey} survey */
function proxy({ processes }) {
  const addresses = [...new Set(processes.flatMap((one) => one.untrusted_proxy ?? []))];
  return (
    addresses.length > 0 &&
    gauge("Proxy", "Not trusted", "", [
      `Requests are forwarded by ${addresses.join(", ")}, so all its players share one address's limits.`,
      "If that proxy is yours, add its address to CROUPIER_TRUSTED_PROXIES and restart. If not, do nothing.",
    ])
  );
}

/** @param {Survey} survey */
function queue({ lanes, queue_works }) {
  const late = lanes.filter((lane) => lane.oldest_owed_ms > 1000);
  const trouble =
    (queue_works === false && "It takes no jobs") ||
    (late.some((lane) => lane.oldest_owed_ms > LONGEST_OWED_MS) && "Work is overdue") ||
    (queue_works === null && "No worker is using it");
  return gauge("Queue", trouble, "Working", [
    !late.length && "Nothing is overdue",
    ...late.map(
      ({ lane, backlog, oldest_owed_ms }) =>
        `${LANES[lane] ?? lane}: ${backlog} waiting, for up to ${span(oldest_owed_ms)}`,
    ),
  ]);
}

/** @param {Survey["archive"]} found */
function archive(found) {
  if (!found) return gauge("Archive", false, "Not in use", ["All play stays in Redis"]);
  const lost = found.bad_segments > 0 && `${counted(found.bad_segments, "segment")} missing or damaged`;
  return gauge("Archive", lost || (found.lag_ms > LONGEST_LAG_MS && "Behind"), "Working", [
    lost && "Put them back from a backup: croupier restore --lost-segments",
    found.backlog
      ? `${counted(found.backlog, "stream")} overdue, by up to ${span(found.lag_ms)}`
      : "Nothing is overdue",
    found.failures > 0 && `${counted(found.failures, "failed attempt")}, ever`,
  ]);
}

/** @param {number} amount */
const entries = (amount) => `${number(amount)} ${amount === 1 ? "entry" : "entries"}`;

/** @param {Survey["journal"]} found */
function journal(found) {
  if (!found)
    return gauge("Journal", "It can't be read", "", ["Its shard is down, slow or damaged. Check Redis."]);
  const isBehind = found.lag_ms > LONGEST_JOURNAL_LAG_MS;
  return gauge("Journal", isBehind && "Behind", "Working", [
    entries(found.size),
    found.backlog
      ? `${counted(found.backlog, "outcome")} waiting, for up to ${span(found.lag_ms)}`
      : "Nothing is waiting",
    isBehind && `Ratings and proofs wait too. ${CHECK_WORKERS}`,
  ]);
}

/** @param {Consumer} found */
function consumer({ name, backlog, lag_ms, set_aside }) {
  const isBehind = lag_ms > LONGEST_CONSUMER_LAG_MS;
  const trouble = (set_aside > 0 && `${entries(set_aside)} skipped`) || (isBehind && "Behind");
  const { title, job } = described(name);
  return gauge(title, trouble, "Working", [
    job,
    backlog > 0 && `${entries(backlog)} waiting, for up to ${span(lag_ms)}`,
    !backlog && !set_aside && "Up to date",
    set_aside > 0 && "Incomplete until it is rebuilt. See “Skipped entries” below.",
    isBehind && CHECK_WORKERS,
  ]);
}

/** Why consumers have set entries aside, if any has, and what to do. @param {Survey} survey */
export function setAside({ journal }) {
  const items = journal?.consumers.flatMap(({ name, latest_set_aside }) =>
    latest_set_aside.map(({ position, count, reason }) => {
      const which = count === 1 ? `entry ${position}` : `entries ${position} to ${position + count - 1}`;
      return h(
        "li.entry",
        {},
        h("div", {}, `${described(name).title}: ${which}`, h("span.muted", {}, reason)),
      );
    }),
  );
  return (
    Boolean(items?.length) &&
    h(
      "section.gauge.panel.unwell",
      { "aria-label": "Skipped entries", "data-key": "set aside" },
      h("h2", {}, "Skipped entries"),
      h(
        "p",
        {},
        "These entries of the journal couldn't be used, so ratings or proofs may lack games. If a reason names a segment of the archive, put that back from a backup. Otherwise install the newest Croupier. Then run ",
        h("code", {}, "croupier rebuild"),
        ".",
      ),
      h("ul.entries", {}, items),
    )
  );
}

/** @param {Process} one @param {number} now */
export function processEntry({ role, name, version, started_at, sockets }, now) {
  const facts = [
    `version ${version}`,
    `up ${span(now - started_at)}`,
    sockets !== null && counted(sockets, "socket"),
  ];
  return h(
    "li.entry",
    { "data-key": `${role} ${name}` },
    h("div", {}, `${ROLES[role] ?? role} at ${name}`),
    h("span.muted", {}, facts.filter(Boolean).join(" · ")),
  );
}
