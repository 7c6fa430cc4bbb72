/** The dialogs for sitting down and topping up. */

/** @import { Scene, View } from "../types.js" */

import { canPay } from "../account/grant.js";
import { ensureSignedIn, guestName, isInvited, me } from "../account/me.js";
import { post, Refusal } from "../network/api.js";
import { newCommitment } from "../proof/entropy.js";
import { ask } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { inputField } from "../ui/layout.js";
import { tell } from "../ui/toast.js";

const USUAL_BUY_IN = 1000;

/** @param {string} table @param {number} buyIn @param {number} [seat] */
export const sit = (table, buyIn, seat) =>
  post(`/v1/tables/${table}/commands`, { type: "sit", buy_in: buyIn, seat, commitment: newCommitment() });

/** @param {number} fee */
export const usualBuyIn = (fee) => Math.min(Math.max(USUAL_BUY_IN, 2 * fee), me?.balance ?? Infinity);

/** @param {View} view */
export const ownSeat = (view) => view.seats.find(({ seat }) => seat === view.you?.seat);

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
    if (!view.you && isInvited(view.invited))
      return button("Sit here", () => askToSit(view, seat, seated), {
        class: seat === firstFree && "primary",
        "aria-label": `Sit here, at seat ${seat + 1}`,
      });
    return seat === firstFree && view.host === me?.id && wouldBotSit(view)
      ? button("Add a bot", () => send({ type: "add_bot" }))
      : h("span", {}, view.invited ? "By invitation" : "Free seat");
  };
}

/** @param {View} view @param {number} seat @param {() => void} seated */
function askToSit(view, seat, seated) {
  const { entry_fee: fee, max_buy_in: most } = view;
  if (!canPay(fee)) return;
  const about = `${price(view)} What is left goes back to your wallet when you leave.`;
  const fields = [nameField(), amountField("Buy-in", usualBuyIn(fee), fee, most ?? undefined)];
  const holdsWhile = (/** @type {View} */ now) => now.entry_fee <= fee && now.status !== "closed";
  ask(
    { title: "Take a seat", about, fields, verb: "Sit down", holdsWhile },
    async ({ player = "", amount }) => {
      await ensureSignedIn(player);
      await sit(view.id, Number(amount), seat).catch(async (error) => {
        if (!(error instanceof Refusal && error.code === "own_seat")) throw error;
        await sit(view.id, Number(amount));
        tell("You are back in the seat that you had.");
      });
      seated();
    },
  );
}

/** @param {Scene} scene @param {import("../ui/dom.js").Props} [props] */
export function topUp({ view, send, queued = [] }, props = {}) {
  const stack = ownSeat(view)?.stack ?? 0;
  const room = (view.max_buy_in ?? Infinity) - stack;
  const askFor = () => {
    const fields = amountField("ISK to add", usualBuyIn(view.entry_fee), 1, room);
    ask({ title: "Top up your stack", about: price(view), fields, verb: "Top up" }, ({ amount }) =>
      send({ type: "top_up", amount: Number(amount) }),
    );
  };
  const disabled = room <= 0 || queued.some(({ type }) => type === "top_up");
  return button("Top up", askFor, { disabled, ...props });
}
