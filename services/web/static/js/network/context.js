/** Sets up `croupier-client` for our pages, whose origin serves the API too. */

import { Context } from "/static/client/context.js";
import { Api } from "/static/client/network/api.js";
import { forBrowser, forTab } from "../browser/storage.js";

/** "`max_buy_in` must be" as "Max buy in must be". @param {string} detail */
const withoutCode = (detail) =>
  detail
    .replace(/`(.*?)`/g, (_, name) => name.replaceAll("_", " "))
    .replace(/^./, (first) => first.toUpperCase());

/** A refusal in a player's words. @param {{code: string, detail: string}} problem */
function reword({ code, detail }) {
  if (code === "unreachable") return "The card room can't be reached just now.";
  return ["invalid_request", "invalid_deck"].includes(code) ? withoutCode(detail) : detail;
}

const fire = (/** @type {string} */ name) => () => void dispatchEvent(new Event(name));

const api = new Api([location.origin], { reword, tokenRefused: fire("login-in-doubt") });

export const context = new Context(api, forBrowser, forTab, fire("journal-checked"));
export const { evidence, journalChecker, journalSchedule, journalStore, keys, secrets } = context;
