/** Shows the page that the address names. */

/** @import { Visit } from "./types.js" */

import { loadClub, registration } from "./account/club.js";
import { me, refresh } from "./account/me.js";
import { whySignedOut } from "./account/privacy.js";
import { sleep } from "./browser/timers.js";
import { gamePage, loadLooks } from "./games/looks.js";
import { get, ownToken, Refusal } from "./network/api.js";
import { sendWaitingCommands } from "./network/background-commands.js";
import { journalSchedule } from "./network/context.js";
import { followFeed } from "./network/feed.js";
import { byId, h, patch } from "./ui/dom.js";
import "./ui/gesture.js";
import "./frame/announcements.js";
import { showPage } from "./frame/frame.js";
import { accountPage } from "./pages/account.js";
import { bannedPage } from "./pages/banned.js";
import { doorPage } from "./pages/door.js";
import { historyPage } from "./pages/history.js";
import { inboxPage } from "./pages/inbox.js";
import { joinPage } from "./pages/join.js";
import { leaderboardPage } from "./pages/leaderboard.js";
import { lobbyPage } from "./pages/lobby.js";
import { loginPage } from "./pages/login.js";
import { openIdPage } from "./pages/openid.js";
import { replayPage } from "./pages/replay.js";
import { resetPage } from "./pages/reset.js";
import { signInPage } from "./pages/sign-in.js";
import { statementPage } from "./pages/statement.js";
import { tablePage } from "./pages/table.js";
import { matchPage, tournamentPage } from "./pages/tournament.js";
import { tournamentsPage } from "./pages/tournaments.js";
import { warnOfJournalFaults } from "./proof/journal-warning.js";
import { tell } from "./ui/toast.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["", lobbyPage],
  ["table", tablePage],
  ["replay", replayPage],
  ["player", historyPage],
  ["statement", statementPage],
  ["login", loginPage],
  ["sign-in", signInPage],
  ["openid", openIdPage],
  ["join", joinPage],
  ["reset", resetPage],
  ["account", accountPage],
  ["inbox", inboxPage],
  ["tournaments", tournamentsPage],
  ["leaderboard", leaderboardPage],
  ["tournament", tournamentPage],
  ["match", matchPage],
]);

/** The only pages that a club shows to a stranger. */
const WAYS_IN = ["join", "login", "openid", "reset", "sign-in"];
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
    patch(page, content);
    showPage(title);
  };
  for (const open of document.querySelectorAll("dialog")) open.close();
  page.replaceChildren(h("p.loading", { role: "status" }, "Connecting…"));
  page.focus({ preventScroll: true });
  scrollTo(0, 0);
  followFeed(table);
  const visit = { path, query: new URLSearchParams(query), signal, draw };
  try {
    await Promise.all([refresh(), loadLooks(), loadClub()]);
    if (!signal.aborted) {
      sendWaitingCommands(table, signal);
      const mayEnter = me || registration === "open" || WAYS_IN.includes(name);
      await (mayEnter ? (PAGES.get(name) ?? gamePage(name) ?? lobbyPage) : doorPage)(visit);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.isOutage) return waitForTheService(draw, signal, error);
    if (error.code === "banned" && name === "reset") return resetPage(visit);
    if (error.code === "banned") return bannedPage(draw, error.message);
    const back = h("a.button", { href: "/" }, "Back to the lobby");
    draw("Sorry", h(".panel.narrow", {}, h("h1", {}, "Sorry"), h("p", {}, error.message), back));
  }
}

/**
 * Reloads once the service is back, as a browser never retries a module that failed to load.
 * @param {Visit["draw"]} draw @param {AbortSignal} signal @param {Refusal} outage
 */
async function waitForTheService(draw, signal, outage) {
  const words = `${outage.message} This page will come back by itself.`;
  draw("Connecting", h(".panel.narrow", {}, h("h1", {}, "Connecting…"), h("p", { role: "status" }, words)));
  while (!signal.aborted) {
    await sleep(RETRY_MS);
    const isBack = await probe().then(
      () => true,
      (error) => !error.isOutage,
    );
    if (isBack && !signal.aborted) return location.reload();
  }
}

/** Makes a request that fails during an outage. A club's lobby won't do: it refuses a stranger at any time. */
function probe() {
  if (ownToken) return get("/v1/me");
  return registration === "open" ? get("/v1/tables", { limit: 1 }) : refresh();
}

addEventListener("hashchange", show);
addEventListener("admitted", show);
addEventListener("banned", () => location.reload());
addEventListener("signed-out", () => show().then(() => tell(whySignedOut())));
addEventListener("journal-checked", warnOfJournalFaults);
document.addEventListener("visibilitychange", warnOfJournalFaults);
show().then(warnOfJournalFaults);
journalSchedule.checkSoon();
