/**
 * Shows the page that the address names.
 *
 * @typedef {object} Visit
 * @property {string[]} path What follows the page's name in the address.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborted when the visitor moves on.
 * @property {(title: string, content: import("./dom.js").Child) => void} draw
 */

import { refresh } from "./account.js";
import { Refusal } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { deckPage } from "./pages/deck.js";
import { historyPage } from "./pages/history.js";
import { lobbyPage } from "./pages/lobby.js";
import { loginPage } from "./pages/login.js";
import { replayPage } from "./pages/replay.js";
import { tablePage } from "./pages/table.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["table", tablePage],
  ["replay", replayPage],
  ["player", historyPage],
  ["deck", deckPage],
  ["login", loginPage],
]);

let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [address = "", query] = location.hash.slice(2).split("?");
  const [name = "", ...path] = address.split("/").map(encodeURIComponent);
  const page = byId("page");
  /** @type {Visit["draw"]} */
  const draw = (title, content) => {
    if (signal.aborted) return;
    document.title = `${title} · Croupier`;
    patch(page, content);
  };
  for (const open of document.querySelectorAll("dialog")) open.close();
  page.replaceChildren();
  page.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await refresh();
    if (!signal.aborted) {
      await (PAGES.get(name) ?? lobbyPage)({ path, query: new URLSearchParams(query), signal, draw });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const back = h("a.button", { href: "/" }, "Back to the lobby");
    draw("Sorry", h(".panel.narrow", {}, h("h1", {}, "Sorry"), h("p", {}, error.message), back));
  }
}

addEventListener("hashchange", show);
show();
