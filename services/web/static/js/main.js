/** Shows the page that the address names. */

import { refresh } from "./account.js";
import { Refusal } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { gamePage, loadLooks } from "./games/looks.js";
import { historyPage } from "./pages/history.js";
import { lobbyPage } from "./pages/lobby.js";
import { loginPage } from "./pages/login.js";
import { replayPage } from "./pages/replay.js";
import { statementPage } from "./pages/statement.js";
import { tablePage } from "./pages/table.js";

/** @typedef {import("./types.js").Visit} Visit */

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["", lobbyPage],
  ["table", tablePage],
  ["replay", replayPage],
  ["player", historyPage],
  ["statement", statementPage],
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
    await Promise.all([refresh(), loadLooks()]);
    if (!signal.aborted) {
      const chosen = PAGES.get(name) ?? gamePage(name) ?? lobbyPage;
      await chosen({ path, query: new URLSearchParams(query), signal, draw });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const back = h("a.button", { href: "/" }, "Back to the lobby");
    draw("Sorry", h(".panel.narrow", {}, h("h1", {}, "Sorry"), h("p", {}, error.message), back));
  }
}

addEventListener("hashchange", show);
show();
