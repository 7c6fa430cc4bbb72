/**
 * Requests to the service, with time-outs and retries, and the opening of sockets.
 *
 * @typedef {string | null | typeof SPECTATOR} Caller A token, nobody, or a spectator.
 * @typedef {Record<string, string | number | boolean | null | undefined>} Query Null and undefined are left out.
 *
 * @typedef {object} Sending
 * @property {Query} [query]
 * @property {object} [body] Sent as JSON, unless it is a Blob.
 * @property {Caller} [as]
 * @property {string} [key] The idempotency key, which makes the request safe to retry.
 * @property {number} [retries] How often to retry after `unavailable`.
 *
 * @typedef {object} Hooks
 * @property {SocketClass} [WebSocket]
 * @property {() => void} [tokenRefused] Called when the service doesn't accept the current token.
 * @property {(problem: Problem) => string} [reword] Gives a refusal's message, in place of its `detail`.
 */

/** @import { Problem } from "../refusal.js" */
/** @import { SocketClass } from "./socket.js" */

import { Refusal } from "../refusal.js";
import { sleep } from "../timers.js";

const RETRIES = 4;
const FIRST_TIMEOUT_MS = 2000; // for a reply to begin; it grows with each attempt
const BODY_TIMEOUT_MS = 15_000;
const CONNECTIONS_TO_A_HOST = 6;
const PROBE_MS = 400;
const SLOW_TIMEOUT_MS = 60_000;
/** Requests that may take long. */
const SLOW = /\/(verification|export|deck|sessions)\b|[?&](at|format)=/;
/** Failures that a few seconds are unlikely to mend. */
const NOT_RETRIED = ["archive_damaged", "provider_unavailable"];
const UNREACHABLE = { code: "unreachable", detail: "The service can't be reached just now." };

/** Calls as the signed-in player, whom a club lets in, but asks for no more than a spectator sees. */
export const SPECTATOR = Symbol("spectator");

export const randomHex = (bytes = 16) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (b) => b.toString(16).padStart(2, "0")).join("");

/** The id of the player whom a token belongs to. @param {string} token */
export const playerOf = (token) => token.split(".")[0] ?? "";

export class Api {
  /** @type {string | null} */
  token = null;
  #urls;
  #hooks;
  /** Which of the URLs is in use. */
  #node = 0;

  /** @param {string[]} urls Those of the service's nodes, with no slash at the end. @param {Hooks} hooks */
  constructor(urls, hooks) {
    this.#urls = urls;
    this.#hooks = hooks;
  }

  get player() {
    return this.token && playerOf(this.token);
  }

  get url() {
    return this.#urls[this.#node];
  }

  /** Moves on to the next node, unless an earlier failure of this one has done so. @param {string} url */
  failed(url) {
    if (url === this.url) this.#node = (this.#node + 1) % this.#urls.length;
  }

  /** @param {string} path */
  openSocket(path) {
    /** @type {SocketClass | undefined} */
    const Socket = this.#hooks.WebSocket ?? globalThis.WebSocket;
    if (!Socket)
      throw new TypeError("There is no WebSocket here. Pass one as the `WebSocket` option, such as `ws`.");
    return new Socket(this.url.replace(/^http/, "ws") + path);
  }

  /** @param {Problem} problem @param {number | null} [retryAfterMs] */
  refusal(problem, retryAfterMs) {
    return new Refusal({ ...problem, detail: this.#hooks.reword?.(problem) ?? problem.detail }, retryAfterMs);
  }

  /** @param {string} path @param {Query} [query] @param {Caller} [as] */
  text(path, query = {}, as = this.token) {
    return this.#request(withQuery(path, query), {}, as, RETRIES);
  }

  /** @param {string} path @param {Query} [query] @param {Caller} [as] @returns {Promise<any>} */
  async get(path, query, as) {
    return JSON.parse(await this.text(path, query, as));
  }

  /** @param {string} method @param {string} path @param {Sending} [sending] @returns {Promise<any>} */
  async call(method, path, { query, body, as = this.token, key = randomHex(), retries = RETRIES } = {}) {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
    const init = { method, headers, body: body instanceof Blob ? body : JSON.stringify(body) };
    return JSON.parse(
      (await this.#request(query ? withQuery(path, query) : path, init, as, retries)) || "null",
    );
  }

  /** @param {string} path @param {RequestInit} init @param {Caller} as @param {number} retries */
  async #request(path, init, as, retries) {
    // Anything else could change the URL's host, and so send the token elsewhere.
    if (!path.startsWith("/")) throw new TypeError(`A path begins with a slash, unlike "${path}".`);
    const token = as === SPECTATOR ? this.token : as;
    const headers = {
      ...init.headers,
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(token && as === SPECTATOR && { "Croupier-Viewer": "spectator" }),
    };
    for (let attempt = 0; ; attempt++) {
      const { url } = this;
      const reply = await exchange(url, path, { ...init, headers }, FIRST_TIMEOUT_MS + 1000 * attempt);
      if (reply?.ok) return reply.text;
      const problem = { ...(problemIn(reply?.text) ?? UNREACHABLE), status: reply?.status };
      if (reply?.status === 401 && token && token === this.token) this.#hooks.tokenRefused?.();
      const isTemporary = (!reply || reply.status >= 502) && !NOT_RETRIED.includes(problem.code);
      if (isTemporary) this.failed(url);
      if (!isTemporary || attempt >= (problem.code === "unavailable" ? retries : RETRIES))
        throw this.refusal(problem, reply?.retryAfterMs);
      await sleep(250 * 2 ** attempt);
    }
  }
}

/** @param {string} path @param {Query} query */
function withQuery(path, query) {
  const given = Object.entries(query).flatMap(([key, value]) => (value == null ? [] : [[key, `${value}`]]));
  return `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`;
}

/** The service's error in a reply. Null if something else answered, such as a proxy. @param {string} [text] */
function problemIn(text = "") {
  try {
    const { code, detail } = JSON.parse(text);
    return typeof code === "string" && typeof detail === "string" ? { code, detail } : null;
  } catch {
    return null;
  }
}

/**
 * Makes one attempt. Returns null if it fails or times out.
 * @param {string} url @param {string} path @param {RequestInit} init @param {number} timeoutMs
 */
async function exchange(url, path, init, timeoutMs) {
  const timeout = new AbortController();
  // Under a page's policy of no referrer, some browsers would hide the `Origin` too.
  const request = { ...init, referrerPolicy: /** @type {const} */ ("same-origin"), signal: timeout.signal };
  const isSlow = SLOW.test(path) || `${init.body}`.includes('"password":'); // a password waits to be hashed
  const giveUpIn = (/** @type {number} */ ms) =>
    setTimeout(() => timeout.abort(), isSlow ? SLOW_TIMEOUT_MS : ms);
  let timer = giveUpIn(timeoutMs);
  try {
    const reply = await fetch(url + path, request);
    clearTimeout(timer);
    timer = giveUpIn(BODY_TIMEOUT_MS);
    const seconds = reply.headers.get("Retry-After") ?? "";
    const retryAfterMs = /^\d+$/.test(seconds) ? 1000 * Number(seconds) : null;
    return { ok: reply.ok, status: reply.status, retryAfterMs, text: await reply.text() };
  } catch {
    if (timeout.signal.aborted && typeof document !== "undefined") await dropDeadConnections(url);
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** After a change of network every idle connection is dead, and a browser would try each in turn. @param {string} url */
function dropDeadConnections(url) {
  const probe = () => fetch(`${url}/healthz`, { cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) });
  return Promise.allSettled(Array.from({ length: CONNECTIONS_TO_A_HOST }, probe));
}
