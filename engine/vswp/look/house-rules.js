/**
 * The panel of house rules: proposals, disputes, and the Dealer's questions.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {{id: number, seat: number, options: object, disputed_by?: number[], upheld?: boolean}} Proposal
 * @typedef {{id: number, query: {text: string, default: number, most: number}, clock: {deadline: number}}} Question
 * @typedef {{dealer?: {player: string, name: string}, proposals?: Proposal[], questions?: Question[]}} RuleBook
 */

import {
  askForOptions,
  button,
  countdown,
  dialog,
  field,
  form,
  h,
  listed,
  submit,
  titled,
} from "/static/js/kit.js";

/** @param {Scene} scene */
export function ruleBook(scene) {
  const { view, me } = scene;
  if (!view.rule_book || view.status === "closed") return null;
  /** @type {RuleBook} */
  const { dealer, proposals = [], questions = [] } = view.rule_book;
  const isDealer = me !== undefined && dealer?.player === me;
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
      view.you && button("Propose rules", () => askForRules(scene)),
      view.host === me && button(dealer ? "Change the Dealer" : "Name a Dealer", () => askForDealer(scene)),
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
function askForRules({ view, send }) {
  const about = "They count from the next game, unless somebody disputes them.";
  askForOptions(view, { title: "Propose rules", about, verb: "Propose" }, (options) =>
    send({ type: "propose_rules", options }, ({ status }) => status !== "playing"),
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
