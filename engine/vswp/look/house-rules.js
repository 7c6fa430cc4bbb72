/**
 * House rules: proposals, disputes, and the Dealer's questions.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {import("/static/js/kit.js").View} View
 * @typedef {{id: number, seat: number, options: Record<string, any>, from_game: number, disputed_by?: number[],
 *   upheld?: boolean}} Proposal
 * @typedef {{seat: number, text: string, default: number, most: number}} Query
 * @typedef {{id: number, about: string, query: Query, clock: {deadline: number}, proposal?: number}} Question
 * @typedef {{dealer?: {player: string, name: string}, proposals?: Proposal[], questions?: Question[]}} RuleBook
 */

import {
  ask,
  askForOptions,
  button,
  countdown,
  field,
  form,
  h,
  listed,
  optionsInWords,
  submit,
} from "/static/js/kit.js";
import { seeTheCards } from "./add-on-decks.js";

/** @param {View} view @returns {RuleBook} */
const bookOf = (view) => view.rule_book;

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
        countdown(question.clock.deadline),
      ),
    ),
    proposals.map((proposal) => proposed(scene, proposal)),
    h(
      ".row",
      {},
      view.you && button("Propose rules", () => askForRules(scene)),
      view.host === me && button(dealer ? "Change the Dealer" : "Name a Dealer", () => askForDealer(scene)),
    ),
  );
}

/** @param {Scene} scene @param {Proposal} proposal */
function proposed({ view, send }, { id, seat, options, from_game, disputed_by = [], upheld }) {
  const act = (/** @type {string} */ label, /** @type {string} */ type) =>
    button(label, () => send({ type, proposal: id }));
  const mine = view.you?.seat;
  const answer = disputed_by.some((number) => number === mine)
    ? act("Withdraw the dispute", "withdraw_dispute")
    : !upheld && act("Dispute", "dispute");
  const standing = disputed_by.length
    ? `Disputed by ${listed(disputed_by.map((number) => sitter(view, number)))}, so it doesn't count.`
    : `${upheld ? "Upheld by the Dealer. " : ""}It counts from game ${Math.max(from_game, view.game_number + 1)}.`;
  return h(
    ".matter",
    { "data-key": id },
    h("p", {}, h("bdi", {}, sitter(view, seat)), " proposes ", h("strong", {}, described(options))),
    h("p.muted", {}, standing),
    h(
      ".row",
      {},
      view.you && (seat === mine ? act("Withdraw", "withdraw_proposal") : answer),
      seeTheCards(options.add_ons),
    ),
  );
}

/** @param {View} view @param {Question} question */
function worded(view, { about, query, proposal }) {
  const disputed = bookOf(view).proposals?.find(({ id }) => id === proposal);
  if (disputed)
    return `Does ${sitter(view, disputed.seat)}'s proposal stand? ${described(disputed.options)}.`;
  const reach = about === "preference" ? " The ruling counts from the next deal." : "";
  return `For ${sitter(view, query.seat)}: ${query.text}${reach}`;
}

/** Someone else's proposal, while there is time to dispute it. @param {Scene} scene */
export function openProposal({ view, send }) {
  const mine = view.you?.seat;
  const proposal = bookOf(view).proposals?.find(
    ({ seat, disputed_by, upheld }) => seat !== mine && !disputed_by && !upheld,
  );
  if (mine === undefined || !proposal || view.status === "playing") return null;
  return {
    text: `${sitter(view, proposal.seat)} proposes ${described(proposal.options)}.`,
    controls: button("Dispute", () => send({ type: "dispute", proposal: proposal.id })),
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
  return { text: worded(view, question), controls: [countdown(clock.deadline), answers] };
}

/** @param {Scene} scene */
function askForRules({ view, send }) {
  const about =
    "A proposal is put between games. Unless somebody disputes it, it counts from the game that it names.";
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
