/** The HTTP API, as the operator. Their token lasts as long as the tab. */

import { forTab } from "../browser/storage.js";
import { call, get } from "../network/api.js";

/** @returns {string | null} */
export const token = () => forTab.get("operator");

/** @param {string | null} given */
export const keepToken = (given) => forTab.set("operator", given);

/** @param {string} path @param {Record<string, unknown>} [query] */
export const ask = (path, query = {}) => get(`/v1/${path}`, query, token());

/** @param {string} path @param {object} [body] @param {string} [key] The idempotency key. */
export const postAsOperator = (path, body = {}, key = undefined) =>
  call("POST", `/v1/${path}`, body, token(), key);

/** @param {"PUT" | "DELETE"} method @param {string} path */
export const change = (method, path) => call(method, `/v1/${path}`, undefined, token());
