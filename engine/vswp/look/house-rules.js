/**
 * House rules: the rule book, proposing rules, and the Dealer's questions.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {import("/static/js/kit.js").View} View
 * @typedef {NonNullable<View["rule_book"]>} RuleBook
 * @typedef {NonNullable<RuleBook["proposals"]>[number]} Proposal
 * @typedef {NonNullable<RuleBook["questions"]>[number]} Question
 */

import {
  ask,
  askForOptions,
  button,
  countdown,
  field,
  form,
  h,
  optionsInWords,
  proposalList,
  submit,
} from "/static/js/kit.js";
import { seeTheCards } from "./add-on-decks.js";

/** @param {View} view @returns {RuleBook} */
const bookOf = (view) => view.rule_book ?? {};

/** @param {View} view @param {number} number */
const sitter = (view, number) =>
  view.seats.find(({ seat }) => seat === number)?.name ?? "a player who has left";

/** @param {Record<string, any>} options */
const described = (options) =>
  optionsInWords("vswp", options)
    .map(([title, value]) => `${title}: ${value}`)
    .join("; ");

/** @param {Scene} scene */
export function ruleBook(scene) {
  const { view, me } = scene;
  if (view.status === "closed") return null;
  const { dealer, proposals = [], questions = [] } = bookOf(view);
  const isDealer = me !== undefined && dealer?.player === me;
  const { add_ons } = view.options;
  return h(
    "section.panel.rule-book",
    { "data-key": "rule book", class: proposals.length + questions.length > 0 && "pressing" },
    h("h2", {}, "Rule book"),
    add_ons?.length > 0 && h(".matter", {}, h("p", {}, described({ add_ons })), seeTheCards(add_ons)),
    dealer &&
      h(
        "p.muted",
        {},
        h("bdi", {}, isDealer ? "You" : dealer.name),
        isDealer ? " are" : " is",
        " the Dealer.",
      ),
    questions.map((question) =>
      h(
        "p.matter",
        { "data-key": question.id },
        "The Dealer is asked. ",
        h("bdi", {}, worded(view, question)),
        " ",
        question.clock.deadline !== null && countdown(question.clock.deadline),
      ),
    ),
    proposalList(scene),
    h(
      ".row",
      {},
      view.you && !view.tournament && button("Propose rules", () => askForRules(scene)),
      view.host === me && button(dealer ? "Change the Dealer" : "Name a Dealer", () => askForDealer(scene)),
    ),
  );
}

/** @param {View} view @param {Question} question */
function worded(view, { about, query, proposal }) {
  const disputed = bookOf(view).proposals?.find(({ id }) => id === proposal);
  const change = view.proposal_outlook.find((one) => one.proposal === proposal)?.change;
  if (disputed) return `Does ${sitter(view, disputed.seat)}'s proposal stand? ${change}.`;
  const reach = about === "preference" ? " The ruling counts from the next deal." : "";
  return `For ${sitter(view, query.seat)}: ${query.text}${reach}`;
}

/** Asks for the visitor's answer, if a proposal awaits it. The action bar lists the proposals. @param {Scene} scene */
export function openProposal({ view: { you, proposal_outlook } }) {
  const { length } = proposal_outlook.filter(({ awaited }) => you && awaited.includes(you.seat));
  if (!length) return null;
  return {
    text: `${length > 1 ? `${length} proposals wait` : "A proposal waits"} for your answer.`,
    controls: null,
  };
}

/** The first open question, if the visitor is the Dealer. @param {Scene} scene */
export function dealersQuestion({ view, me, send }) {
  const { dealer, questions: [question] = [] } = bookOf(view);
  if (!question || dealer?.player !== me) return null;
  const { id, query, clock } = question;
  const rule = (/** @type {number} */ answer) => send({ type: "rule", question: id, answer });
  const bounds = { min: 0, max: query.most, value: query.default, required: true };
  const answers =
    query.most === 1
      ? [button("Yes", () => rule(1)), button("No", () => rule(0))]
      : form(
          "bet",
          ({ answer }) => rule(Number(answer)),
          h("input", {
            type: "number",
            name: "answer",
            "aria-label": "Your ruling",
            "data-key": id,
            ...bounds,
          }),
          submit("Rule"),
        );
  return {
    text: worded(view, question),
    controls: [clock.deadline !== null && countdown(clock.deadline), answers],
  };
}

/** @param {Scene} scene */
function askForRules({ view, send }) {
  const about =
    "A proposal is put between games, so during one it waits in this browser until the game ends. It then counts unless somebody disputes it.";
  askForOptions(view, { title: "Propose rules", about, verb: "Propose" }, (options) =>
    send({ type: "propose_rules", options }),
  );
}

/** @param {Scene} scene */
function askForDealer({ view, send }) {
  const about = "The Dealer has no seat and sees no cards, but rules on disputes, objects and whiskey.";
  const input = h("input", { name: "name", maxlength: 64, value: bookOf(view).dealer?.name });
  const fields = field("Player's name", input, "Leave it empty to do without.");
  ask({ title: "Name a Dealer", about, fields, verb: "Name the Dealer" }, ({ name }) =>
    send({ type: "name_dealer", name: name?.trim() || null }),
  );
}
