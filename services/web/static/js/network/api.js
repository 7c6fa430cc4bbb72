/** The HTTP API, as the signed-in player. */

import { sleep } from "../browser/timers.js";

const RETRIES = 4;
const FIRST_TIMEOUT_MS = 2000; // for a reply to begin; it grows with each attempt
const BODY_TIMEOUT_MS = 15_000;
const CONNECTIONS_TO_A_HOST = 6;
const PROBE_MS = 400;
const SLOW_TIMEOUT_MS = 60_000;
/** Requests that may take long. */
const SLOW = /\/(verification|export|deck|sessions)\b|[?&](at|format)=/;
const UNREACHABLE = { code: "unreachable", detail: "The card room can't be reached just now." };

/** "`max_buy_in` must be" as "Max buy in must be". @param {string} detail */
const withoutCode = (detail) =>
  detail
    .replace(/`(.*?)`/g, (_, name) => name.replaceAll("_", " "))
    .replace(/^./, (first) => first.toUpperCase());

export class Refusal extends Error {
  /** @param {{code: string, detail: string}} problem */
  constructor({ code, detail }) {
    super(["invalid_request", "invalid_deck"].includes(code) ? withoutCode(detail) : detail);
    this.code = code;
  }

  /** Whether the service is down for now, so that the request may work later. */
  get isOutage() {
    return ["unreachable", "unavailable", "draining"].includes(this.code);
  }
}

/** Calls as the signed-in player, whom a club lets in, but asks for no more than a spectator sees. */
export const SPECTATOR = Symbol("spectator");

/** @typedef {string | null | typeof SPECTATOR} Caller A token, nobody, or a spectator. */

/** The token that this tab acts with, even if another tab signs in as someone else. @type {string | null} */
export let ownToken = null;

/** @param {string | null} token */
export function actAs(token) {
  ownToken = token;
}

export const randomHex = (bytes = 16) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (b) => b.toString(16).padStart(2, "0")).join("");

/** @param {string} path @param {Record<string, unknown>} [query] @param {Caller} [as] */
export async function fetchText(path, query = {}, as = ownToken) {
  const given = Object.entries(query).flatMap(([key, value]) => (value == null ? [] : [[key, `${value}`]]));
  return request(`${path}?${new URLSearchParams(given)}`, {}, as);
}

/** @type {(...args: Parameters<typeof fetchText>) => Promise<any>} */
export const get = async (...args) => JSON.parse(await fetchText(...args));

/**
 * Sends a request, which the idempotency `key` makes safe to retry. `retries` applies to `unavailable`.
 * @param {string} method @param {string} path @param {object} [body] @param {Caller} [as]
 * @returns {Promise<any>}
 */
export async function call(method, path, body, as = ownToken, key = randomHex(), retries = RETRIES) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  return JSON.parse((await request(path, { method, headers, body: sent }, as, retries)) || "null");
}

/** @param {string} path @param {object} [body] @param {Caller} [as] */
export const post = (path, body = {}, as = ownToken) => call("POST", path, body, as);

/** A `catch` handler for background work: it ignores a refusal, and rethrows any bug. @param {unknown} error */
export function ignoreRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}

/** @param {string} path @param {RequestInit} init @param {Caller} as */
async function request(path, init, as, retries = RETRIES) {
  const token = as === SPECTATOR ? ownToken : as;
  const headers = {
    ...init.headers,
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(token && as === SPECTATOR && { "Croupier-Viewer": "spectator" }),
  };
  for (let attempt = 0; ; attempt++) {
    const reply = await exchange(path, { ...init, headers }, FIRST_TIMEOUT_MS + 1000 * attempt);
    if (reply?.ok) return reply.text;
    const problem = reply?.isProblem ? JSON.parse(reply.text) : UNREACHABLE;
    if (reply?.status === 401 && token && token === ownToken) dispatchEvent(new Event("login-in-doubt"));
    const isTemporary = (!reply || reply.status >= 502) && problem.code !== "archive_damaged";
    if (!isTemporary || attempt >= (problem.code === "unavailable" ? retries : RETRIES))
      throw new Refusal(problem);
    await sleep(250 * 2 ** attempt);
  }
}

/**
 * Makes one attempt. Returns null if it fails or times out.
 * @param {string} path @param {RequestInit} init @param {number} timeoutMs
 */
async function exchange(path, init, timeoutMs) {
  const timeout = new AbortController();
  const isSlow = SLOW.test(path) || `${init.body}`.includes('"password":'); // a password waits to be hashed
  const giveUpIn = (/** @type {number} */ ms) =>
    setTimeout(() => timeout.abort(), isSlow ? SLOW_TIMEOUT_MS : ms);
  let timer = giveUpIn(timeoutMs);
  try {
    // Under the page's own policy, of no referrer, some browsers would hide the `Origin` too.
    const reply = await fetch(path, { ...init, referrerPolicy: "same-origin", signal: timeout.signal });
    clearTimeout(timer);
    timer = giveUpIn(BODY_TIMEOUT_MS);
    const isProblem = reply.headers.get("Content-Type")?.includes("json");
    return { ok: reply.ok, status: reply.status, isProblem, text: await reply.text() };
  } catch {
    if (timeout.signal.aborted) await dropDeadConnections();
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** After a change of network every idle connection is dead, and a browser would try each in turn. */
function dropDeadConnections() {
  const probe = () => fetch("/healthz", { cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) });
  return Promise.allSettled(Array.from({ length: CONNECTIONS_TO_A_HOST }, probe));
}

/** @type {Promise<import("../types.js").GameOffer[]> | undefined} */
let offers;

export function gameOffers() {
  offers ??= get("/v1/games", {}, null).then((reply) => reply.items);
  offers.catch(() => {
    offers = undefined;
  });
  return offers;
}
