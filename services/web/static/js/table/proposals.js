/** The open proposals to change a table's rules, and a player's answers to them. */

/** @import { Proposal } from "/static/client/types.js" */
/** @import { ProposalOutlook, Scene, View } from "../types.js" */

import { lookOf } from "../games/looks.js";
import { button, h } from "../ui/dom.js";
import { bdi } from "../ui/layout.js";
import { matter, sitters } from "./matters.js";
import { ownSeat } from "./seating.js";

/** Every open proposal, with what will become of it and the buttons that answer it. @param {Scene} scene */
export function proposalList(scene) {
  const { view } = scene;
  const rows = view.proposal_outlook.map((outlook) => {
    const proposal = /** @type {Proposal} */ (
      view.rule_book?.proposals?.find(({ id }) => id === outlook.proposal)
    );
    const who =
      proposal.seat === view.you?.seat ? "You propose " : [sitters(view, [proposal.seat]), " proposes "];
    return matter(
      proposal.id,
      [who, h("strong", {}, bdi(outlook.change))],
      [prospect(view, proposal, outlook), answersSoFar(view, proposal, outlook)],
      [answers(scene, proposal, outlook), previews(view, proposal)],
    );
  });
  return rows.length > 0 && h("ul.matters", { "aria-label": "Proposals", "data-key": "proposals" }, rows);
}

/** @param {View} view @param {Proposal} proposal @param {ProposalOutlook} outlook */
function prospect(view, { disputed_by, upheld }, { adopted_in, lapses }) {
  if (disputed_by) return ["Disputed by ", sitters(view, disputed_by), ", so it doesn't count."];
  const ruling = upheld ? "Upheld by the Dealer. " : "";
  if (lapses) return `${ruling}It clashes with a proposal that comes first, so it will lapse.`;
  if (adopted_in !== null) return `${ruling}It counts from game ${adopted_in}.`;
  return view.closing || view.games !== null
    ? `${ruling}The table closes before it could count.`
    : `${ruling}It doesn't fit the other rules, so it doesn't count.`;
}

/** @param {View} view @param {Proposal} proposal @param {ProposalOutlook} outlook */
const answersSoFar = (view, { accepted_by }, { awaited }) => [
  accepted_by && [" Accepted by ", sitters(view, accepted_by), "."],
  awaited.length > 0 && [" Waiting for ", sitters(view, awaited), "."],
];

/** @param {Scene} scene @param {Proposal} proposal @param {ProposalOutlook} outlook */
function answers({ view, send }, { id, seat, disputed_by = [], upheld }, { may_accept }) {
  const mine = ownSeat(view);
  if (!mine || mine.leaving) return null;
  /** @param {string} label @param {string} type @param {string} [look] */
  const act = (label, type, look) => button(label, () => send({ type, proposal: id }), { class: look });
  if (seat === mine.seat) return act("Withdraw", "withdraw_proposal");
  if (disputed_by.includes(mine.seat)) return act("Withdraw the dispute", "withdraw_dispute");
  return [
    may_accept.includes(mine.seat) && !disputed_by.length && act("Accept", "accept_proposal", "primary"),
    !upheld && act("Dispute", "dispute"),
  ];
}

/** The game's own controls for a closer look at a change. @param {View} view @param {Proposal} proposal */
const previews = (view, { options, drops, keeps }) =>
  Object.entries(options).map(([name, value]) => {
    const preview = lookOf(view.game).optionControls?.[name]?.preview;
    if (!Array.isArray(value)) return preview?.(value);
    const added = value.filter((_, place) => !keeps?.[name]?.includes(place));
    return preview?.([...added, ...(drops?.[name] ?? [])]);
  });
