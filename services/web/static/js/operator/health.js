/**
 * The health of Redis, the nodes, the queue and the archive. The thresholds are those of the alerts.
 *
 * @typedef {{role: string, name: string, version: string, started_at: number, sockets: number | null}} Process
 * @typedef {object} Survey
 * @property {number} at
 * @property {{takes_writes: boolean, allows_channels: boolean, memory_used_bytes: number,
 *   memory_limit_bytes: number, clock_offset_ms: number} | null} redis
 * @property {{lane: string, backlog: number, oldest_owed_ms: number}[]} lanes
 * @property {boolean | null} queue_works
 * @property {{backlog: number, lag_ms: number, failures: number} | null} archive
 * @property {Process[]} processes
 * @property {number} shards_down
 */

import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { note } from "../ui/layout.js";
import { size, span } from "./units.js";

const FULLEST = 0.85;
const LONGEST_OWED_MS = 10_000;
const LONGEST_LAG_MS = 600_000;

/** @type {Record<string, string>} */
const ROLES = { api: "API node", worker: "Worker", bots: "Bots" };

/** @type {Record<string, string>} */
export const LANES = {
  clock: "Time-outs",
  chore: "Payouts and deals",
  transfer: "Transfers",
  bot: "Bots' moves",
};

/** @param {Survey} survey */
export function health(survey) {
  if (!survey.redis)
    return gauge("Redis", "It doesn't answer", "", ["Nothing else can be known until it does."]);
  return h(
    ".gauges",
    {},
    redis(survey.redis, survey.shards_down),
    nodes(survey),
    queue(survey),
    archive(survey.archive),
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
  return gauge("Archive", found.lag_ms > LONGEST_LAG_MS && "Behind", "Working", [
    found.backlog
      ? `${counted(found.backlog, "stream")} overdue, by up to ${span(found.lag_ms)}`
      : "Nothing is overdue",
    found.failures > 0 && `${counted(found.failures, "failed attempt")}, ever`,
  ]);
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
