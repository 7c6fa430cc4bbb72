/** The HTTP API, as the signed-in player. */

import { forBrowser } from "./storage.js";

const RETRIES = 4;
const FIRST_PATIENCE_MS = 3000; // for a reply to begin. It grows with each try
const SLOW_PATIENCE_MS = 60_000;
/** Requests that may take long, and one that isn't safe to repeat. */
const SLOW = /\/(verification|export|deck)\b|[?&](at|format)=|^\/v1\/players$/;
const UNREACHABLE = { code: "unreachable", detail: "The card room can't be reached just now." };

/** "`max_buy_in` must be" as "Max buy in must be". @param {string} detail */
const withoutCode = (detail) =>
  detail
    .replace(/`(.*?)`/g, (_, name) => name.replaceAll("_", " "))
    .replace(/^./, (first) => first.toUpperCase());

export class Refusal extends Error {
  /** @param {{code: string, detail: string}} problem */
  constructor({ code, detail }) {
    super(code === "invalid_request" ? withoutCode(detail) : detail);
    this.code = code;
  }

  /** Whether the service is away, so that waiting will mend it. */
  get isOutage() {
    return ["unreachable", "unavailable", "draining"].includes(this.code);
  }
}

/** @returns {string | null} */
export const token = () => forBrowser.get("token");

export const randomHex = (bytes = 16) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (b) => b.toString(16).padStart(2, "0")).join("");

/** @param {string} path @param {Record<string, unknown>} [query] @param {string | null} [as] */
export async function fetchText(path, query = {}, as = token()) {
  const given = Object.entries(query).flatMap(([key, value]) => (value == null ? [] : [[key, `${value}`]]));
  return (await request(`${path}?${new URLSearchParams(given)}`, {}, as)).text();
}

/** @type {(...args: Parameters<typeof fetchText>) => Promise<any>} */
export const get = async (...args) => JSON.parse(await fetchText(...args));

/**
 * The key makes it safe to send again.
 * @param {string} path @param {object} [body] @param {string | null} [as] @returns {Promise<any>}
 */
export async function post(path, body = {}, as = token()) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": randomHex() };
  return (
    await request(
      path,
      { method: "POST", headers, body: body instanceof Blob ? body : JSON.stringify(body) },
      as,
    )
  ).json();
}

/** @param {string} path @param {RequestInit} init @param {string | null} as */
async function request(path, init, as) {
  const headers = { ...init.headers, ...(as && { Authorization: `Bearer ${as}` }) };
  for (let attempt = 0; ; attempt++) {
    const impatient = new AbortController();
    const timer = setTimeout(
      () => impatient.abort(),
      SLOW.test(path) ? SLOW_PATIENCE_MS : FIRST_PATIENCE_MS + 1000 * attempt,
    );
    const reply = await fetch(path, { ...init, headers, signal: impatient.signal }).catch(() => null);
    clearTimeout(timer);
    if (reply?.ok) return reply;
    const problem = (await reply?.json().catch(() => null)) ?? UNREACHABLE;
    const mayPass = (!reply || reply.status >= 502) && problem.code !== "archive_damaged";
    if (!mayPass || attempt === RETRIES) throw new Refusal(problem);
    await new Promise((resume) => setTimeout(resume, 250 * 2 ** attempt));
  }
}

/** @type {Promise<import("./types.js").GameOffer[]> | undefined} */
let offers;

export function gameOffers() {
  offers ??= get("/v1/games", {}, null).then((reply) => reply.items);
  offers.catch(() => {
    offers = undefined;
  });
  return offers;
}
