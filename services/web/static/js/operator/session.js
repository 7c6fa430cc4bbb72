/** The HTTP API, as the operator or a moderator. The operator's token lasts as long as the tab. */

import { me, refresh } from "../account/me.js";
import { forTab } from "../browser/storage.js";
import { call, get, ignoreRefusal, ownToken } from "../network/api.js";

/** @type {"operator" | "moderator" | null} */
let role = null;

export const isOperator = () => role === "operator";

/** The token that this tab was given, if any. @returns {string | null} */
export const givenToken = () => forTab.get("operator");

/** The token that this page acts with. Without a given one, a moderator's own login serves. */
export const token = () => givenToken() ?? (me?.moderator ? ownToken : null);

/** @param {string | null} given */
export function keepToken(given) {
  role = null;
  forTab.set("operator", given);
}

/** Keeps the token of a link such as `/operator#token=…`, and takes it out of the address. */
export function takeTokenFromAddress() {
  // A plus sign is part of a token, and must not be read as a space.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (given === null) return;
  history.replaceState(null, "", location.pathname);
  keepToken(given.trim() || null);
}

/** Finds out who is using the page. Returns false if nobody has signed in. */
export async function identify() {
  if (role) return true;
  if (!givenToken()) await refresh().catch(ignoreRefusal);
  const asked = token();
  const found = asked && (await ask("operator/role")).role;
  if (asked === token()) role = found;
  return Boolean(role);
}

/** A path that carries the reason for an act, if there is one. @param {string} path @param {string} [reason] */
export const because = (path, reason) => (reason ? `${path}?${new URLSearchParams({ reason })}` : path);

/** @param {string} path @param {Record<string, unknown>} [query] */
export const ask = (path, query = {}) => get(`/v1/${path}`, query, token());

/** @param {string} path @param {object} [body] @param {string} [key] The idempotency key. */
export const postAsOperator = (path, body = {}, key = undefined) =>
  call("POST", `/v1/${path}`, body, token(), key);

/** @param {"PUT" | "DELETE"} method @param {string} path */
export const change = (method, path) => call(method, `/v1/${path}`, undefined, token());
