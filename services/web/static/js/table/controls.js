/**
 * What a player can do at a table besides moving.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").Scene} Scene
 */

import { guestName, me, signedIn } from "../account.js";
import { post } from "../api.js";
import { button, field, form, h, submit } from "../dom.js";
import { isk } from "../format.js";
import { lookOf } from "../games/looks.js";
import { attempt, dialog, shareLink } from "../notice.js";
import { newCommitment, partInDeal } from "../proof/entropy.js";

const USUAL_BUY_IN = 1000;

/** @param {string} table @param {number} buyIn @param {number} [seat] */
export const sit = (table, buyIn, seat) =>
  post(`/v1/tables/${table}/commands`, { type: "sit", buy_in: buyIn, seat, commitment: newCommitment() });

export const usualBuyIn = () => Math.min(USUAL_BUY_IN, me?.balance ?? USUAL_BUY_IN);

/** @param {string} label @param {number} least */
export function amountField(label, least) {
  const bounds = { min: least, max: me?.balance, value: usualBuyIn(), required: true };
  return field(
    label,
    h("input", { type: "number", name: "amount", ...bounds }),
    me ? `You have ${isk(me.balance)}.` : "",
  );
}

export const nameField = (value = guestName) =>
  !me && field("Your name", h("input", { name: "player", value, required: true, maxlength: 64 }));

/** @param {Scene} scene @param {() => void} seated Called once the visitor has a seat, and so a login. */
export function vacancy({ view, send }, seated) {
  const firstFree = view.seats.filter(({ seat }, place) => seat === place).length;
  return (/** @type {number} */ seat) => {
    if (view.status === "closed" || view.closing) return null;
    if (!view.you)
      return button("Sit here", () => askToSit(view, seat, seated), {
        class: seat === firstFree && "primary",
        "aria-label": `Sit here, at seat ${seat}`,
      });
    return seat === firstFree && view.host === me?.id
      ? button("Add a bot", () => send({ type: "add_bot" }))
      : h("span", {}, "Free seat");
  };
}

/** @param {View} view @param {number} seat @param {() => void} seated */
function askToSit(view, seat, seated) {
  const take = attempt(async (/** @type {Record<string, string>} */ { player = "", amount }) => {
    await signedIn(player);
    await sit(view.id, Number(amount), seat);
    box.close();
    seated();
  });
  const box = dialog(
    "Take a seat",
    form("stacked", take, nameField(), amountField("Buy-in", 0), submit("Sit down")),
  );
}

/** @param {Scene["send"]} send */
function askToTopUp(send) {
  const add = (/** @type {Record<string, string>} */ { amount }) => {
    box.close();
    send({ type: "top_up", amount: Number(amount) });
  };
  const box = dialog(
    "Top up your stack",
    form("stacked", add, amountField("ISK to add", 1), submit("Top up")),
  );
}

/** @param {string} title @param {string} warning @param {() => void} action */
function confirm(title, warning, action) {
  const go = () => {
    box.close();
    action();
  };
  const box = dialog(title, h("p", {}, warning), button(title, go, { class: "primary" }));
}

/** @param {View} view */
export const invite = (view) =>
  shareLink("Invite a friend", "Anyone with this link can watch, or take a free seat.", `#/table/${view.id}`);

/** @param {Scene} scene */
export function controls(scene) {
  const { view, send } = scene;
  const mine = view.seats.find((seat) => seat.seat === view.you?.seat && !seat.leaving);
  const hosting = me && view.host === me.id && view.status !== "closed" && !view.closing;
  const leave = () =>
    (view.status === "playing" && mine?.dealt_in) || view.to_reveal.length
      ? confirm(
          "Leave the table",
          "You give up any further say in this game. Your stack goes home once it is settled.",
          () => send({ type: "leave" }),
        )
      : send({ type: "leave" });
  const close = () =>
    confirm("Close the table", "Every stack goes home, once any running game is settled.", () =>
      send({ type: "close" }),
    );
  const removals = view.seats
    .filter((seat) => seat.player !== me?.id && !seat.leaving)
    .map(({ seat, name }) =>
      button(`Remove ${name}`, () => send({ type: "kick", seat }), { class: "quiet" }),
    );
  const own = mine && [
    lookOf(view.game).extras?.(scene),
    button("Top up", () => askToTopUp(send)),
    button(mine.sitting_out ? "Sit in" : "Sit out", () =>
      send({ type: mine.sitting_out ? "sit_in" : "sit_out" }),
    ),
    button("Leave", leave),
  ];
  return (
    (mine || hosting) &&
    h(
      "section.panel",
      { "data-key": "controls" },
      h("h2", {}, mine ? "Your seat" : "Your table"),
      h(".row", {}, own),
      mine?.dealt_in && h("p.muted", { "data-key": "deal" }, partInDeal(view)),
      hosting &&
        h(
          "details",
          {},
          h("summary", {}, "As host"),
          h(".row", {}, removals, button("Close the table", close)),
        ),
    )
  );
}
