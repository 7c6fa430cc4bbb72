/**
 * The controls of Viking Secret Wildcard Poker.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 */

import { ask, button, field, form, h, listed, number, select, submit, titled } from "/static/js/kit.js";
import { GRAPH } from "./multipliers.js";
import { cricketButtons, offerObject, voteForm, whileThisGameRuns } from "./objects.js";

const ENDING =
  "Once everyone agrees, the game ends with the hand, and the most chips wins. You can't take this back.";

/** @param {Scene} scene */
export function actions(scene) {
  const { legal, send, view } = scene;
  if (!view.you || !legal.length) return cricketButtons(scene);
  if (view.state.offer) return voteForm(scene);
  const { costs } = view.you.insight;
  const stack = view.state.chips[view.you.seat];
  /** @param {string} name @param {number} cost */
  const priced = (name, cost) => [
    name,
    " ",
    h("span.cost", {}, cost < stack ? number(cost) : `${number(cost)}, all in`),
  ];
  /** @type {Record<string, (move: any) => import("/static/js/kit.js").Child>} */
  const labels = {
    check: () => "Check",
    call: () => priced("Call", costs.call),
    multiply: ({ to }) => priced(`${titled(to)} ×${GRAPH[to]?.times}`, costs[to]),
    fold: () => "Fold",
  };
  const buttons = legal.map((move) => {
    const look = move.type === "check" || move.type === "call" ? "primary" : "";
    const label = labels[move.type]?.(move);
    return label && button(label, () => send(move), { class: look, "data-key": move.to ?? move.type });
  });
  const amounts = legal.flatMap((move) => (move.type === "bet" ? [move.amount] : []));
  const aloud =
    legal.some((move) => move.type === "multiply") &&
    button("Call it aloud…", () => declare(scene), { class: "quiet" });
  return [
    buttons,
    amounts.length > 0 && betForm(scene, Math.min(...amounts), Math.max(...amounts)),
    aloud,
    cricketButtons(scene),
  ];
}

/** @param {Scene} scene @param {number} least @param {number} most */
function betForm({ view, send }, least, most) {
  const suggested = Math.min(most, Math.max(least, Math.round(view.state.pot / 20) * 10));
  const bounds = { min: least, max: most, value: suggested, required: true };
  return form(
    "bet",
    ({ amount }) => send({ type: "bet", amount: Number(amount) }),
    h("input", {
      type: "number",
      name: "amount",
      "aria-label": "Chips to bet",
      "data-key": view.you?.turn,
      ...bounds,
    }),
    submit("Bet", "plain"),
    button(["All in ", h("span.cost", {}, number(most))], () => send({ type: "bet", amount: most }), {
      class: "quiet",
    }),
  );
}

/** @param {Scene} scene */
function declare({ send, legal, view }) {
  const open = legal.flatMap(({ to }) =>
    to ? [`${titled(to)} costs ${number(view.you?.insight.costs[to])}`] : [],
  );
  const about = `Name a multiplier that is open to you, or most of its name: ${listed(open)}. Anything else folds you.`;
  const fields = field(
    "Your word",
    h("input", { name: "word", required: true, maxlength: 200, autocomplete: "off" }),
  );
  const holdsWhile = (/** @type {Scene["view"]} */ now) => now.you?.turn === view.you?.turn;
  ask({ title: "Call it aloud", about, fields, verb: "Say it", holdsWhile }, ({ word }) =>
    send({ type: "declare", word }),
  );
}

/** @param {Scene} scene */
export function extras(scene) {
  const { view, send, queued = [] } = scene;
  const mine = view.seats.find((seat) => seat.seat === view.you?.seat);
  const { players = [], agreed_to_end: agreed = [] } = view.status === "playing" ? view.state : {};
  const inGame = mine?.dealt_in && players.includes(mine.seat);
  const mayAgree = inGame && !agreed.includes(mine.seat);
  const ending = agreed.length ? "Agree to end the game" : "Offer to end the game";
  const question = { title: ending, about: ENDING, holdsWhile: whileThisGameRuns(view) };
  const isOffering = queued.some(({ type }) => type === "offer_object"); // the rules take one between two hands
  return [
    button("Order a drink", () => orderDrink(send, mine?.preferences.drink)),
    inGame && button("Offer an object", () => offerObject(scene), { disabled: isOffering }),
    mayAgree && button(ending, () => ask(question, () => send({ type: "agree_to_end" }))),
  ];
}

/** @param {Scene["send"]} send @param {{kind?: string, garnishes?: number}} [current] */
function orderDrink(send, current) {
  /** @type {[string, string][]} */
  const menu = [
    ["whiskey", "Whiskey"],
    ["froofy", "Something froofy"],
    ["none", "Nothing"],
  ];
  const about =
    "Whiskey adds 15 to your score from the next deal. Beware of garnishes, and of Tuesday evenings.";
  const garnishes = { type: "number", name: "garnishes", min: 0, max: 1000, value: current?.garnishes ?? 0 };
  const fields = [
    field("Drink", select(menu, current?.kind, { name: "kind" })),
    field("Garnishes", h("input", garnishes)),
    field("What is in the glass", h("input", { name: "name", maxlength: 64 }), "Optional, for the Dealer."),
  ];
  ask({ title: "Order a drink", about, fields, verb: "Order" }, ({ kind, garnishes, name }) =>
    send({ type: "drink", kind, garnishes: Number(garnishes), name: name || undefined }),
  );
}
