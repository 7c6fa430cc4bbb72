/** Shows the page that the address names. */

/** @import { Visit } from "./types.js" */

import { refresh } from "./account/me.js";
import { sleep } from "./browser/timers.js";
import { gamePage, loadLooks } from "./games/looks.js";
import { get, Refusal } from "./network/api.js";
import { sendWaitingCommands } from "./network/background-commands.js";
import { followFeed } from "./network/feed.js";
import { byId, h, patch } from "./ui/dom.js";
import "./ui/gesture.js";
import "./ui/masthead.js";
import { accountPage } from "./pages/account.js";
import { historyPage } from "./pages/history.js";
import { leaderboardPage } from "./pages/leaderboard.js";
import { lobbyPage } from "./pages/lobby.js";
import { loginPage } from "./pages/login.js";
import { replayPage } from "./pages/replay.js";
import { signInPage } from "./pages/sign-in.js";
import { statementPage } from "./pages/statement.js";
import { tablePage } from "./pages/table.js";
import { matchPage, tournamentPage } from "./pages/tournament.js";
import { checkJournalSoon } from "./proof/journal-schedule.js";
import { warnOfJournalFaults } from "./proof/journal-warning.js";
import { tell } from "./ui/toast.js";
import "./proof/background-entropy.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["", lobbyPage],
  ["table", tablePage],
  ["replay", replayPage],
  ["player", historyPage],
  ["statement", statementPage],
  ["login", loginPage],
  ["sign-in", signInPage],
  ["account", accountPage],
  ["leaderboard", leaderboardPage],
  ["tournament", tournamentPage],
  ["match", matchPage],
]);

const RETRY_MS = 1000;

let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [address = "", query] = location.hash.slice(2).split("?");
  const [name = "", ...path] = address.split("/").map(encodeURIComponent);
  const table = name === "table" ? path[0] : undefined;
  const page = byId("page");
  /** @type {Visit["draw"]} */
  const draw = (title, content) => {
    if (signal.aborted) return;
    document.title = `${title} · Croupier`;
    patch(page, content);
  };
  for (const open of document.querySelectorAll("dialog")) open.close();
  page.replaceChildren(h("p.loading", { role: "status" }, "Connecting…"));
  page.focus({ preventScroll: true });
  scrollTo(0, 0);
  followFeed(table);
  try {
    await Promise.all([refresh(), loadLooks()]);
    if (!signal.aborted) {
      sendWaitingCommands(table, signal);
      const chosen = PAGES.get(name) ?? gamePage(name) ?? lobbyPage;
      await chosen({ path, query: new URLSearchParams(query), signal, draw });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.isOutage) return waitForTheService(draw, signal);
    const back = h("a.button", { href: "/" }, "Back to the lobby");
    draw("Sorry", h(".panel.narrow", {}, h("h1", {}, "Sorry"), h("p", {}, error.message), back));
  }
}

/**
 * Reloads once the service is back, as a browser never retries a module that failed to load.
 * @param {Visit["draw"]} draw @param {AbortSignal} signal
 */
async function waitForTheService(draw, signal) {
  const words = "The card room can't be reached just now. This page will come back by itself.";
  draw("Connecting", h(".panel.narrow", {}, h("h1", {}, "Connecting…"), h("p", { role: "status" }, words)));
  while (!signal.aborted) {
    await sleep(RETRY_MS);
    const isBack = await get("/v1/tables", { limit: 1 }, null).catch(() => false);
    if (isBack && !signal.aborted) return location.reload();
  }
}

addEventListener("hashchange", show);
addEventListener("signed-out", () => show().then(() => tell("You have been signed out on this device.")));
document.addEventListener("visibilitychange", warnOfJournalFaults);
show().then(warnOfJournalFaults);
checkJournalSoon();
