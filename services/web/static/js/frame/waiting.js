/** What waits for the player, as one link for each kind of thing. */

/** @typedef {{kind: string, label: string, about: string, address: string}} Waiting */

import { challengesToMe, feed, isSeeking, shownTable } from "../network/feed.js";

/** @param {{deadline: number | null}} turn */
const urgency = ({ deadline }) => deadline ?? Number.MAX_SAFE_INTEGER;

/** The most urgent kind comes first, and each link leads to the most urgent of its kind. @returns {Waiting[]} */
export function whatWaits() {
  const turns = feed.turns.toSorted((one, other) => urgency(one) - urgency(other));
  const rounds = feed.tournaments.filter(
    ({ table }) => table && table !== shownTable() && !turns.some((turn) => turn.table === table),
  );
  const rulings = feed.questions.filter(({ wants }) => wants === "ruling");
  const agreements = feed.questions.filter(({ wants }) => wants === "agreement");
  const challenges = challengesToMe().map(({ challenger }) => ({ name: challenger.name, table: null }));
  return [
    ...linkTo(turns, "Your move", "moves"),
    ...linkTo(rulings, "Your ruling", "rulings"),
    ...linkTo(rounds, `Round ${rounds[0]?.round}`, "rounds"),
    ...linkTo(challenges, "Challenge", "challenges"),
    ...linkTo(agreements, "Your answer", "answers"),
    ...linkTo(feed.rematches, "Rematch", "rematches"),
    ...linkTo(isSeeking() ? [{ name: "looking for a game", table: null }] : [], "Seeking", "seeks"),
  ];
}

/**
 * A thing with no table is at the top of the lobby.
 * @param {{name: string, table: string | null}[]} things @param {string} one @param {string} kind
 * @returns {Waiting[]}
 */
function linkTo([first, ...more], one, kind) {
  if (!first) return [];
  const label = more.length ? `${more.length + 1} ${kind}` : one;
  return [{ kind, label, about: first.name, address: first.table ? `#/table/${first.table}` : "#/" }];
}
