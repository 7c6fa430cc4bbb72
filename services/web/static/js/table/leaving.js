/** The dialog for leaving a table, which says what leaving would do at that moment. */

/** @import { Command, Seat, View } from "../types.js" */
/** @import { Question } from "../ui/dialog.js" */

import { isGameRunning } from "/static/client/network/moments.js";
import { lookOf } from "../games/looks.js";
import { ignoreRefusal } from "../network/api.js";
import { askAbout } from "../ui/dialog.js";
import { dateAndTime, isk } from "../ui/format.js";
import { note } from "../ui/layout.js";
import { isRemoved, seatFacts } from "./seat-facts.js";
import { ownSeat } from "./seating.js";

const PAUSED_BY_OPERATOR = "An operator has paused this table, and nobody can leave until it resumes.";

/** @param {View} view */
export const mayLeave = (view) => ownSeat(view)?.leaving === false || isRemoved(view);

/** Whether the table will deal the player into a new game without asking them first. @param {View} view */
export function willBeDealtIn(view) {
  const mine = ownSeat(view);
  if (!mine || mine.leaving || mine.sitting_out || view.closing || view.tournament) return false;
  return view.rematch === "auto" || (view.status === "waiting" && view.lock_seq === null);
}

/**
 * Asks before leaving. The player sits out meanwhile, so that no new game takes their stake, and sits in again if
 * they decide to stay.
 * @param {{view: View, send: (command: Command) => Promise<unknown>}} table
 * @param {() => Promise<View>} [reread] For a table that isn't on screen.
 */
export function askToLeave({ view, send }, reread) {
  // A proposal that awaits the player's answer holds the next game already, and sitting out would end that hold.
  const isAwaited = view.proposal_outlook.some(({ awaited }) => awaited.includes(view.you?.seat ?? -1));
  const sitsOut = willBeDealtIn(view) && view.status !== "paused" && !isAwaited;
  const address = location.hash;
  let latest = view;
  let isLeaving = false;

  /** @param {View} now @returns {Question | string} */
  function word(now) {
    latest = now;
    const mine = ownSeat(now);
    if (now.tournament && isMatchOver(now)) return "The match is over, so there is nothing to forfeit.";
    if (now.status === "closed") return "The table has closed, and your stack has gone back to your wallet.";
    if (!mine) return "You no longer have a seat at that table.";
    if (!mayLeave(now)) return "You have already left that game.";
    const isNewGame = now.game_number > view.game_number && mine.dealt_in && !now.tournament;
    const sentences = [
      isNewGame && `Game ${now.game_number} has just been dealt to you.`,
      now.pause && pauseWords(now.pause.until, mine),
      ...(now.tournament ? costInTournament(now, mine) : cost(now, mine)),
    ];
    const isMissed = now.game_number > view.game_number && !mine.dealt_in;
    const carryOn = isMissed
      ? `Game ${now.game_number} has begun without you. Close this to join the next.`
      : "No new game is dealt to you while you decide. Close this to play on.";
    const meanwhile =
      mine.deadline !== null
        ? "It is your move, and your clock is running."
        : sitsOut && !isNewGame && carryOn;
    return {
      title: "Leave the table",
      about: sentences.filter(Boolean).join(" "),
      fields: meanwhile && note(meanwhile),
    };
  }

  async function leave() {
    isLeaving = true;
    const isAccepted = await send({ type: "leave" }).catch((error) => {
      isLeaving = false;
      throw error;
    });
    isLeaving = isAccepted !== false;
    return isLeaving;
  }

  const box = askAbout(view, word, leave, reread);
  if (!box || !sitsOut) return;
  const satOut = send({ type: "sit_out" }).catch((error) => ignoreRefusal(error) ?? false);
  box.addEventListener("close", async () => {
    const isStaying = !isLeaving && location.hash === address && ownSeat(latest)?.leaving === false;
    if (isStaying && hasSameTerms(view, latest) && (await satOut) !== false)
      await send({ type: "sit_in" }).catch(ignoreRefusal);
  });
}

/** @param {number | null} until @param {Seat} mine */
function pauseWords(until, mine) {
  if (!until) return PAUSED_BY_OPERATOR;
  return mine.dealt_in && `Leaving ends the pause, but the others needn't move before ${dateAndTime(until)}.`;
}

/** Whether the next game is still one that the player had agreed to. @param {View} before @param {View} now */
const hasSameTerms = (before, now) =>
  now.entry_fee <= before.entry_fee && (now.rematch === "auto" || now.game_number === before.game_number);

/** @param {View} view */
const isMatchOver = ({ status, closing }) => status === "closed" || (status === "settling" && closing);

/** Whether the player is in a game that is running, or whose deal is locked. @param {View} view @param {Seat} mine */
function isAtStake(view, mine) {
  if (view.lock_seq === null) return mine.dealt_in && isGameRunning(view);
  return view.to_reveal.includes(mine.seat) || (!mine.sitting_out && mine.stack >= view.entry_fee);
}

/** @param {View} view @param {Seat} mine */
function cost(view, mine) {
  const { escrow, entry_fee, last_result } = view;
  if (!isAtStake(view, mine)) {
    const isRolledOver =
      escrow > 0 && mine.dealt_in && view.status !== "settling" && !last_result?.winners.length;
    return [
      view.status === "settling"
        ? "Your stack goes back to your wallet, with anything that you have just won."
        : `Your stack of ${isk(mine.stack)} goes back to your wallet.`,
      isRolledOver && `The ${isk(escrow)} that rolled over stays in the Escrow.`,
      view.rated && "Leaving now doesn't affect your rating.",
    ];
  }
  const isLocked = view.lock_seq !== null;
  const people = view.seats.filter(({ bot, dealt_in }) => !bot && (dealt_in || isLocked));
  return [
    isLocked && `The next game is being dealt to you${entry_fee ? `, for ${isk(entry_fee)}` : ""}.`,
    lookOf(view.game).forfeit,
    hasPartner(view, mine) && "Your team goes on without you.",
    view.rated && people.length > 1 && "The game is rated, and leaving counts against you.",
    (escrow > 0 || entry_fee > 0) && "What you paid stays in the Escrow.",
    `Your stack${isLocked ? "" : ` of ${isk(mine.stack)}`} goes back to your wallet once the game is settled.`,
  ];
}

/** @param {View} view @param {Seat} mine */
function costInTournament(view, mine) {
  const { format, hasMoved } = seatFacts(view);
  const you = hasPartner(view, mine) ? "You and your team" : "You";
  const rated = view.rated && isAtStake(view, mine) && "The game is rated, and leaving counts against you.";
  if (!format) return [`${you} forfeit this match, which may put you out of the tournament.`, rated];
  if (format === "knockout") return [`${you} forfeit this match, and are out of the tournament.`, rated];
  if (hasMoved)
    return [`${you} forfeit this match, but stay in the tournament for any rounds that are left.`, rated];
  return [
    `${you} forfeit this match, and are out of the tournament, because you haven't made a move here.`,
    "If you make a move first, you lose only this match.",
    rated,
  ];
}

/** @param {View} view @param {Seat} mine */
const hasPartner = ({ teams }, { seat }) => teams?.some((team) => team.length > 1 && team.includes(seat));
