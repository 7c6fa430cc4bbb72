/** The dialogs for sitting down and topping up. */

/** @import { Scene, View } from "../types.js" */

import { canPay } from "../account/grant.js";
import { ensureSignedIn, guestName, isInvited, me } from "../account/me.js";
import { post, Refusal } from "../network/api.js";
import { secrets } from "../network/context.js";
import { askAbout } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { inputField } from "../ui/layout.js";
import { tell } from "../ui/toast.js";

const USUAL_BUY_IN = 1000;

/** @param {string} table @param {number} buyIn @param {number} [seat] */
export const sit = (table, buyIn, seat) =>
  post(`/v1/tables/${table}/commands`, {
    type: "sit",
    buy_in: buyIn,
    seat,
    commitment: secrets.newCommitment(),
  });

/** @param {number} fee */
export const usualBuyIn = (fee) => Math.min(Math.max(USUAL_BUY_IN, 2 * fee), me?.balance ?? Infinity);

/** @param {View} view */
export const ownSeat = (view) => view.seats.find(({ seat }) => seat === view.you?.seat);

/** Whether the host has removed this visitor, or keeps them out. @param {View & {barred?: boolean}} view */
export const isBarred = (view) => Boolean(view.barred);

/** Whether the visitor could take a seat, if one were free. @param {View} view */
export const isWelcome = (view) =>
  view.status !== "closed" && !view.closing && !view.tournament && isInvited(view.invited) && !isBarred(view);

/** @param {View} view */
export const firstFreeSeat = (view) => view.seats.filter(({ seat }, place) => seat === place).length;

/** @param {string} label @param {number} usual @param {number} least @param {number} [most] */
export function amountField(label, usual, least, most = Infinity) {
  const max = Math.min(most, me?.balance ?? Infinity);
  const bounds = { min: least, max: max < Infinity && max, value: Math.min(usual, max), required: true };
  return inputField(
    label,
    { type: "number", name: "amount", ...bounds },
    me ? `Your wallet has ${isk(me.balance)}.` : "",
  );
}

export const nameField = (value = guestName) =>
  !me && inputField("Your name", { name: "player", value, required: true, maxlength: 64 });

/** @param {View} view */
function price({ entry_fee, max_buy_in }) {
  const fee = entry_fee
    ? `Each game takes ${isk(entry_fee)} from your stack as it is dealt.`
    : "Games are free.";
  return max_buy_in ? `${fee} A buy-in may take your stack up to ${isk(max_buy_in)}.` : fee;
}

/**
 * @param {Scene} scene @param {() => void} seated Called once the visitor has a seat, and so a login.
 * @param {(view: View) => boolean} wouldBotSit
 */
export function vacancy({ view, send }, seated, wouldBotSit) {
  const firstFree = firstFreeSeat(view);
  return (/** @type {number} */ seat) => {
    if (view.status === "closed" || view.closing) return null;
    if (!view.you && isWelcome(view))
      return button("Sit here", () => askToSit(view, seat, seated), {
        class: seat === firstFree && "primary",
        "aria-label": `Sit here, at seat ${seat + 1}`,
      });
    return seat === firstFree && view.host === me?.id && wouldBotSit(view)
      ? button("Add a bot", () => send({ type: "add_bot" }))
      : h("span", {}, view.invited ? "By invitation" : isBarred(view) ? "Empty seat" : "Free seat");
  };
}

/** @param {View} view @param {number} seat @param {() => void} seated */
function askToSit(view, seat, seated) {
  if (!canPay(view.entry_fee)) return;
  /** The chosen seat, or none if somebody else has taken it. @type {number | undefined} */
  let wanted = seat;

  /** @param {View} now */
  function word(now) {
    const { entry_fee: fee, max_buy_in: most } = now;
    if (now.you) return "You have a seat here already.";
    if (isBarred(now)) return "The host keeps you out of this table, so you can't sit.";
    if (!isWelcome(now)) return "This table takes no more players.";
    if (now.seats.length >= now.max_seats) return "The last seat was taken before you sat down.";
    if (me && me.balance < fee)
      return `A game now costs ${isk(fee)}, and your wallet has ${isk(me.balance)}.`;
    wanted = now.seats.some((taken) => taken.seat === seat) ? undefined : seat;
    const moved = wanted === undefined ? "That seat has been taken, so you will get another. " : "";
    return {
      title: "Take a seat",
      about: `${moved}${price(now)} What is left goes back to your wallet when you leave.`,
      fields: [
        nameField(),
        h("div", { "data-key": "amount" }, amountField("Buy-in", usualBuyIn(fee), fee, most ?? undefined)),
      ],
      verb: "Sit down",
    };
  }

  askAbout(view, word, async ({ player = "", amount }) => {
    await ensureSignedIn(player);
    await sit(view.id, Number(amount), wanted).catch(async (error) => {
      if (!(error instanceof Refusal && error.code === "own_seat")) throw error;
      await sit(view.id, Number(amount));
      tell("You are back in the seat that you had.");
    });
    seated();
  });
}

/** How much more the player's stack may hold. @param {View} view */
const roomInStack = (view) => (view.max_buy_in ?? Infinity) - (ownSeat(view)?.stack ?? 0);

/** @param {Scene} scene @param {import("../ui/dom.js").Props} [props] */
export function topUp({ view, send, queued = [] }, props = {}) {
  /** @param {View} now */
  function word(now) {
    if (ownSeat(now)?.leaving !== false) return "Your seat has been given up, so nothing was added.";
    if (roomInStack(now) <= 0) return "Your stack is as large as this table allows, so nothing was added.";
    const fields = amountField("ISK to add", usualBuyIn(now.entry_fee), 1, roomInStack(now));
    return { title: "Top up your stack", about: price(now), fields, verb: "Top up" };
  }
  const askFor = () => askAbout(view, word, ({ amount }) => send({ type: "top_up", amount: Number(amount) }));
  const disabled = roomInStack(view) <= 0 || queued.some(({ type }) => type === "top_up");
  return button("Top up", askFor, { disabled, ...props });
}

/** The names of the seated players whom this one has muted, and so can't sit in with. @param {View} view */
export const mutedAt = ({ seats, tournament }) =>
  seats
    .filter((seat) => !tournament && !seat.leaving && me?.muted.includes(seat.player))
    .map(({ name }) => name);
