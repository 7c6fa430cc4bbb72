/**
 * The controls of Viking Secret Wildcard Poker.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 */

import { button, dialog, field, form, h, number, select, submit, titled } from "/static/js/kit.js";
import { GRAPH } from "./multipliers.js";
import { cricketButtons, offerObject, voteForm } from "./objects.js";

/** @param {Scene} scene */
export function actions(scene) {
  const { legal, send, view } = scene;
  if (!view.you || !legal.length) return cricketButtons(scene);
  if (view.state.offer) return voteForm(scene);
  const { base_bet, bets, chips, price } = view.state;
  const [stack, bet] = [chips[view.you.seat], bets[view.you.seat] ?? 0];
  const cost = (/** @type {number} */ total) => (total - bet >= stack ? "all in" : number(total - bet));
  /** @type {Record<string, (move: any) => string>} */
  const labels = {
    check: () => "Check",
    call: () => `Call ${cost(price)}`,
    multiply: ({ to }) => `${titled(to)} ×${GRAPH[to]?.times} · ${cost(base_bet * (GRAPH[to]?.times ?? 1))}`,
    fold: () => "Fold",
  };
  const buttons = legal.map((move) => {
    const look = move.type === "check" || move.type === "call" ? "primary" : "";
    const label = labels[move.type]?.(move);
    return label && button(label, () => send(move), { class: look });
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
    button("All in", () => send({ type: "bet", amount: most }), { class: "quiet" }),
  );
}

/** @param {Scene} scene */
function declare({ send }) {
  const say = (/** @type {Record<string, string>} */ { word }) => {
    box.close();
    send({ type: "declare", word });
  };
  const box = dialog(
    "Call it aloud",
    h("p", {}, "Name a multiplier that is open to you, or most of its name. Anything else folds you."),
    form(
      "stacked",
      say,
      field("Your word", h("input", { name: "word", required: true, maxlength: 200, autocomplete: "off" })),
      submit("Say it"),
    ),
  );
}

/** @param {Scene} scene */
export function extras({ view, send }) {
  const mine = view.seats.find((seat) => seat.seat === view.you?.seat);
  const { players = [], agreed_to_end: agreed = [] } = view.status === "playing" ? view.state : {};
  const inGame = mine?.dealt_in && players.includes(mine.seat);
  const mayAgree = inGame && !agreed.includes(mine.seat);
  return [
    button("Order a drink", () => orderDrink(send, mine?.preferences.drink)),
    inGame && button("Offer an object", () => offerObject(send)),
    mayAgree &&
      button(agreed.length ? "Agree to end the game" : "Offer to end the game", () =>
        send({ type: "agree_to_end" }),
      ),
  ];
}

/** @param {Scene["send"]} send @param {{kind: string, garnishes?: number}} [current] */
function orderDrink(send, current) {
  const order = (/** @type {Record<string, string>} */ { kind, garnishes, name }) => {
    box.close();
    send({ type: "drink", kind, garnishes: Number(garnishes), name: name || undefined });
  };
  /** @type {[string, string][]} */
  const menu = [
    ["whiskey", "Whiskey"],
    ["froofy", "Something froofy"],
    ["none", "Nothing"],
  ];
  const box = dialog(
    "Order a drink",
    h(
      "p",
      {},
      "Whiskey adds 15 to your score from the next deal. Beware of garnishes, and of Tuesday evenings.",
    ),
    form(
      "stacked",
      order,
      field("Drink", select(menu, current?.kind, { name: "kind" })),
      field(
        "Garnishes",
        h("input", { type: "number", name: "garnishes", min: 0, max: 1000, value: current?.garnishes ?? 0 }),
      ),
      field("What is in the glass", h("input", { name: "name", maxlength: 64 }), "Optional, for the Dealer."),
      submit("Order"),
    ),
  );
}
