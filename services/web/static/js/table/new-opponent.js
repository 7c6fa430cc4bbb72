/** At a table that was made by quick pairing or a challenge: whether the opponent has gone, and finding another. */

/** @import { Scene, View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { me, refresh } from "../account/me.js";
import { sleep } from "../browser/timers.js";
import { offerOf } from "../games/looks.js";
import { turnLength } from "../lobby/new-table.js";
import { askForPairing } from "../lobby/pairing.js";
import { get, post } from "../network/api.js";
import { secrets } from "../network/context.js";
import { askAbout } from "../ui/dialog.js";
import { isk, listed } from "../ui/format.js";
import { actionButton, bdi } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";
import { ownSeat } from "./seating.js";

const GAMES_BOUGHT = 20; // by a seeker, if their wallet has that much
const OPENING_RECORDS = 10;
const WALLET_CHECKS = 10;
const WALLET_CHECK_MS = 200;

/** Whether the player sits at such a table, and no game is running or due. @param {View} view */
const isStalled = (view) =>
  view.host === null &&
  view.invited !== null &&
  !view.tournament &&
  ownSeat(view)?.leaving === false &&
  view.status === "waiting" &&
  view.game_number > 0 &&
  view.next_deal_at === null;

/** Whether too few are left for another game. @param {View} view */
export const isDeserted = (view) =>
  isStalled(view) && view.seats.length < (offerOf(view.game)?.min_seats ?? 2);

/** The other players of the last game. @param {View} view */
const opponents = ({ last_result }) => (last_result?.players ?? []).filter(({ player }) => player !== me?.id);

/** Whether the player has muted an opponent, and so can have no rematch. @param {View} view */
const hasMutedOne = (view) => opponents(view).some(({ player }) => me?.muted.includes(player));

/** The other seated players who have closed the table's page. @param {Scene} scene */
const absentees = ({ view, connected }) =>
  view.seats.filter(
    ({ player }) => player !== me?.id && connected?.includes(me?.id ?? "") && !connected.includes(player),
  );

/** Says who has left the table, or is away from it, if that is what holds up the next game. @param {Scene} scene */
export function whoHasGone(scene) {
  const { view } = scene;
  if (isDeserted(view)) {
    const gone = opponents(view).filter(({ player }) => !view.seats.some((seat) => seat.player === player));
    const names = gone.length ? listed(gone.map(({ name }) => name)) : "Your opponent";
    return `${names} ${gone.length > 1 ? "have" : "has"} left the table.`;
  }
  const away = isStalled(view) ? absentees(scene).filter(({ sitting_out }) => sitting_out) : [];
  if (!away.length) return null;
  return `${listed(away.map(({ name }) => name))} ${away.length > 1 ? "are" : "is"} away, and may not come back.`;
}

/** Offers a game elsewhere, if the player would otherwise be waiting for someone. @param {Scene} scene */
export function newOpponentButton(scene) {
  const { view, send } = scene;
  const isWaiting =
    isStalled(view) && (whoHasGone(scene) || !ownSeat(view)?.sitting_out || hasMutedOne(view));
  const offered = isWaiting && nextGame(view, 0);
  if (!offered) return null;
  let next = offered;

  /** @param {View} now */
  function word(now) {
    const mine = ownSeat(now);
    if (!mine) return "You no longer have a seat at this table.";
    if (!isStalled(now)) return "Another game is starting at this table, so you are still seated.";
    const home = `You leave this table, and your stack of ${isk(mine.stack)} goes back to your wallet. `;
    return { title: next.title, about: [home, next.about], verb: next.verb };
  }

  const leaveAndGo = async () => {
    if (!(await send({ type: "leave" }))) return false;
    await stackIsHome(view.id);
    // A new page closes every dialog, so the next step waits for the lobby.
    addEventListener("hashchange", attempt(next.begin), { once: true });
    location.assign("#/");
  };
  const askFirst = async () => {
    next = nextGame(view, await firstBuyIn(view.id)) ?? next;
    askAbout(view, word, leaveAndGo);
  };
  return actionButton(next.title, askFirst, { class: isDeserted(view) && "primary" });
}

/** What the players sat down with when the table was made. @param {string} table @returns {Promise<number>} */
async function firstBuyIn(table) {
  /** @type {import("../types.js").LogRecord[]} */
  const records = (await get(`/v1/tables/${table}/events`, { limit: OPENING_RECORDS })).items;
  return records.find(({ type }) => type === "player_seated")?.data.amount ?? 0;
}

/**
 * The nearest thing to this table's game that can be had elsewhere.
 * @param {View} view @param {number} buyIn For a challenge.
 * @returns {{title: string, about: Child, verb: string, begin: () => Promise<unknown>} | null}
 */
function nextGame(view, buyIn) {
  const { game, entry_fee: stake, turn_ms, bank_ms, max_timeouts, rematch, rated, listed, options } = view;
  const offer = offerOf(game);
  if (!offer) return null;
  const [rival] = opponents(view);
  const isPaired = rated && listed && bank_ms === turn_ms && offer.clocks_ms.includes(turn_ms ?? 0);
  if (!isPaired && rival && !hasMutedOne(view) && view.max_seats === 2) {
    const settings = { game, turn_ms, bank_ms, max_timeouts, rematch, rated, listed, options };
    const buy_in = Math.max(buyIn, stake);
    return {
      title: "Challenge again",
      about: [
        "Then ",
        bdi(rival.name),
        ` is challenged to the same game, with a buy-in of ${isk(buy_in)} each.`,
      ],
      verb: "Leave and challenge",
      begin: () =>
        post("/v1/challenges", {
          name: rival.name,
          settings,
          buy_in: buy_in,
          commitment: secrets.newCommitment(),
        }),
    };
  }
  const title = "New opponent";
  if (!(rated && turn_ms && offer.stakes.includes(stake) && offer.clocks_ms.includes(turn_ms))) {
    const about = "Then you choose a stake and a clock for a rated game.";
    return { title, about, verb: "Leave and choose", begin: async () => askForPairing(offer, "") };
  }
  return {
    title,
    about:
      `Then you wait for a rated game of ${offer.name}, at ${isk(stake)} a game and ${turnLength(turn_ms)} a move. ` +
      `You sit down with ${isk(GAMES_BOUGHT * stake)}, or all that you have if that is less.`,
    verb: "Leave and find one",
    begin: () => post("/v1/me/seek", { game, stake, turn_ms, commitment: secrets.newCommitment() }),
  };
}

/** Waits a little for a stack to reach the wallet, since it pays for the next seat. @param {string} table */
async function stackIsHome(table) {
  for (let checks = WALLET_CHECKS; checks && (await refresh())?.tables.includes(table); checks--)
    await sleep(WALLET_CHECK_MS);
}
