/** Announces what has just changed in the player's feed, with a link to it. */

/** @import { Feed } from "../network/feed.js" */

import { me } from "../account/me.js";
import { call, get, ignoreRefusal } from "../network/api.js";
import { feed, shownTable } from "../network/feed.js";
import { addressOf } from "../pages/inbox.js";
import { alertPlayer } from "../ui/alerts.js";
import { h } from "../ui/dom.js";
import { tell } from "../ui/toast.js";

/** A player who is looking at the table has seen these happen, so they needn't stay unread. */
const SHOWN_AT_THE_TABLE = ["game_ended", "table_paused", "table_resumed", "opponent_left"];

/** @param {Feed} before */
function announceChanges(before) {
  for (const { table, name } of added(feed.turns, before.turns))
    alertPlayer(`It is your move at ${name}.`, `#/table/${table}`);
  for (const { table, name, wants } of added(feed.questions, before.questions))
    announce(`${name} waits for your ${wants === "ruling" ? "ruling" : "answer"}.`, `#/table/${table}`);
  for (const { table, name } of added(feed.rematches, before.rematches))
    announce(`Another game at ${name}?`, `#/table/${table}`);
  for (const { id, status, table, challenger, opponent } of feed.challenges) {
    const was = before.challenges.find((challenge) => challenge.id === id);
    if (challenger.id !== me?.id) {
      if (!was && status === "open") announce(`${challenger.name} challenges you.`, "#/");
    } else if (table && !was?.table) {
      announceTable(`${opponent.name} has accepted your challenge.`, table);
    }
  }
  const { seek } = feed;
  if (seek?.table && seek.table !== before.seek?.table) announceTable("You have been seated.", seek.table);
  if (seek?.why_failed && !before.seek?.why_failed) tell(seek.why_failed);
  for (const { tournament, name, round, table } of added(feed.tournaments, before.tournaments))
    if (table && table !== shownTable())
      announceTable(`Round ${round} of ${name} begins.`, table, tournament);
  if (feed.unread > before.unread) announceLatestNotice().catch(ignoreRefusal);
}

/** @template {{table: string | null}} T @param {T[]} now @param {T[]} before */
const added = (now, before) => now.filter(({ table }) => !before.some((earlier) => earlier.table === table));

async function announceLatestNotice() {
  /** @type {import("../pages/inbox.js").Notice | undefined} */
  const notice = (await get("/v1/me/notices", { limit: 1 })).items[0];
  if (!notice || notice.read || location.hash === "#/inbox") return;
  const address = addressOf(notice);
  if (!isHere(address) || address === "#/") tell(notice.text, linkTo(address));
  else if (!document.hidden && feed.unread === 1 && SHOWN_AT_THE_TABLE.includes(notice.kind))
    await call("PUT", "/v1/me/notices/read", { through: notice.id });
}

/** @param {string} address */
const isHere = (address) => (location.hash || "#/") === address;

/** @param {string} address */
const linkTo = (address) => !isHere(address) && h("a.button", { href: address }, "Go there");

/** @param {string} text @param {string} address */
function announce(text, address) {
  tell(text, linkTo(address));
  alertPlayer(text, address);
}

/**
 * Announces a new table, and goes there if the player is waiting in the lobby or at its tournament.
 * @param {string} text @param {string} table @param {string} [tournament]
 */
function announceTable(text, table, tournament) {
  const isWaiting = isHere("#/") || isHere(`#/tournament/${tournament}`);
  if (isWaiting && !document.querySelector("dialog[open]")) location.assign(`#/table/${table}`);
  announce(text, `#/table/${table}`);
}

addEventListener("news", (event) => announceChanges(/** @type {CustomEvent<Feed>} */ (event).detail));
