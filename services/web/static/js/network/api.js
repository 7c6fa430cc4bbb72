/**
 * The HTTP API, as the signed-in player.
 *
 * @typedef {import("/static/client/network/api.js").Caller} Caller
 */

import { context } from "./context.js";

export { randomHex, SPECTATOR } from "/static/client/network/api.js";
export { ignoreRefusal, Refusal } from "/static/client/refusal.js";

const { api } = context;

/** The token that this tab acts with, even if another tab signs in as someone else. @type {string | null} */
export let ownToken = null;

/** @param {string | null} token */
export function actAs(token) {
  ownToken = api.token = token;
}

/** @param {string} path @param {Record<string, any>} [query] @param {Caller} [as] */
export const fetchText = (path, query, as) => api.text(path, query, as);

/** @param {string} path @param {Record<string, any>} [query] @param {Caller} [as] */
export const get = (path, query, as) => api.get(path, query, as);

/**
 * Sends a request, which the idempotency `key` makes safe to retry. `retries` applies to `unavailable`.
 * @param {string} method @param {string} path @param {object} [body] @param {Caller} [as]
 * @param {string} [key] @param {number} [retries]
 */
export const call = (method, path, body, as, key, retries) =>
  api.call(method, path, { body, as, key, retries });

/** @param {string} path @param {object} [body] @param {Caller} [as] */
export const post = (path, body = {}, as = ownToken) => call("POST", path, body, as);

/** @type {Promise<import("../types.js").GameOffer[]> | undefined} */
let offers;

export function gameOffers() {
  offers ??= get("/v1/games", {}, null).then((reply) => reply.items);
  offers.catch(() => {
    offers = undefined;
  });
  return offers;
}
