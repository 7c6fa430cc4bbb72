/**
 * The living rule book: proposals, disputes, and the Dealer's questions.
 *
 * @typedef {import("../types.js").Scene} Scene
 * @typedef {import("../types.js").Proposal} Proposal
 * @typedef {import("../types.js").Question} Question
 */

import { me } from "../account.js";
import { gameOffers } from "../api.js";
import { button, field, form, h, submit } from "../dom.js";
import { listed, titled } from "../format.js";
import { optionFields, optionsFrom } from "../lobby/options-form.js";
import { attempt, dialog } from "../notice.js";
import { countdown } from "./clock.js";

/** @param {Scene} scene */
export function ruleBook(scene) {
  const { view } = scene;
  if (!view.rule_book || view.status === "closed") return null;
  const { dealer, proposals = [], questions = [] } = view.rule_book;
  const isDealer = me !== null && dealer?.player === me.id;
  return h(
    "section.panel.rule-book",
    { "data-key": "rule book", class: proposals.length + questions.length > 0 && "pressing" },
    h("h2", {}, "Rule book"),
    view.options.add_ons?.length > 0 && h("p.muted", {}, described({ add_ons: view.options.add_ons })),
    dealer &&
      h(
        "p.muted",
        {},
        h("bdi", {}, isDealer ? "You" : dealer.name),
        isDealer ? " are" : " is",
        " the Dealer.",
      ),
    questions.map((question) => asked(scene, question, isDealer)),
    proposals.map((proposal) => proposed(scene, proposal)),
    h(
      ".row",
      {},
      view.you &&
        button(
          "Propose rules",
          attempt(() => askForRules(scene)),
        ),
      view.host === me?.id &&
        button(dealer ? "Change the Dealer" : "Name a Dealer", () => askForDealer(scene)),
    ),
  );
}

/** @param {Record<string, any>} options */
function described(options) {
  /** @param {any} value @returns {string} */
  const worded = (value) => {
    if (typeof value === "boolean") return value ? "on" : "off";
    if (!Array.isArray(value)) return `${value}`;
    const decks = value.map((deck) =>
      Array.isArray(deck) ? `a home-made deck of ${deck.length}` : titled(deck),
    );
    return listed(decks) || "none";
  };
  return Object.entries(options)
    .map(([name, value]) => `${titled(name).replace("Add Ons", "Add-ons")}: ${worded(value)}`)
    .join("; ");
}

/** @param {Scene} scene @param {Proposal} proposal */
function proposed({ view, send }, { id, seat, options, disputed_by = [], upheld }) {
  const name = (/** @type {number} */ number) =>
    view.seats.find((taken) => taken.seat === number)?.name ?? "";
  const act = (/** @type {string} */ label, /** @type {string} */ type) =>
    button(label, () => send({ type, proposal: id }));
  const mine = view.you?.seat;
  const answer = disputed_by.some((number) => number === mine)
    ? act("Withdraw the dispute", "withdraw_dispute")
    : !upheld && act("Dispute", "dispute");
  const standing = upheld
    ? "Upheld by the Dealer."
    : disputed_by.length > 0 && `Disputed by ${listed(disputed_by.map(name))}.`;
  return h(
    ".matter",
    { "data-key": id },
    h("p", {}, h("bdi", {}, name(seat)), ` proposes (no. ${id}): `, h("strong", {}, described(options))),
    standing && h("p.muted", {}, standing),
    view.you && (seat === mine ? act("Withdraw", "withdraw_proposal") : answer),
  );
}

/** @param {Scene} scene @param {Question} question @param {boolean} isDealer */
function asked({ send }, { id, query, clock }, isDealer) {
  const rule = (/** @type {number} */ answer) => send({ type: "rule", question: id, answer });
  const bounds = { min: 0, max: query.most, value: query.default, required: true };
  const answers =
    query.most === 1
      ? h(
          ".row",
          {},
          button("Yes", () => rule(1)),
          button("No", () => rule(0)),
        )
      : form(
          "inline",
          ({ answer }) => rule(Number(answer)),
          field("Your ruling", h("input", { type: "number", name: "answer", ...bounds })),
          submit("Rule"),
        );
  return h(
    ".matter",
    { "data-key": id },
    h("p", {}, "For the Dealer: ", h("bdi", {}, query.text), " ", countdown(clock.deadline)),
    isDealer && answers,
  );
}

/** @param {Scene} scene */
async function askForRules({ view, send }) {
  const game = (await gameOffers()).find(({ id }) => id === view.game);
  if (!game) return;
  const propose = attempt(async (/** @type {Record<string, string>} */ values) => {
    const chosen = Object.entries(await optionsFrom(game, values, box, view.options));
    const changed = chosen.filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(view.options[name]),
    );
    box.close();
    send(
      { type: "propose_rules", options: Object.fromEntries(changed) },
      ({ status }) => status !== "playing",
    );
  });
  const box = dialog(
    "Propose rules",
    h("p", {}, "They count from the next game, unless somebody disputes them."),
    form("stacked", propose, h(".fields", {}, optionFields(game, view.options)), submit("Propose")),
  );
}

/** @param {Scene} scene */
function askForDealer({ view, send }) {
  const appoint = (/** @type {Record<string, string>} */ { name }) => {
    box.close();
    send({ type: "name_dealer", name: name?.trim() || null });
  };
  const input = h("input", { name: "name", maxlength: 64, value: view.rule_book?.dealer?.name });
  const box = dialog(
    "Name a Dealer",
    h("p", {}, "The Dealer has no seat and sees no cards, but rules on disputes, objects and whiskey."),
    form(
      "stacked",
      appoint,
      field("Player's name", input, "Leave it empty to do without."),
      submit("Name the Dealer"),
    ),
  );
}
