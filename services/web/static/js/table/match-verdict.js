/** Who won the match at a tournament's table, in a sentence for the action bar. */

/** @import { MatchResult } from "./match-result.js" */

import { me } from "../account/me.js";
import { listed } from "../ui/format.js";
import { latePart } from "./late-parts.js";
import { isCounted, matchLookup } from "./match-result.js";

/** @param {import("../types.js").View} view A table that has closed. */
export function matchVerdict(view) {
  return latePart("span.verdict", matchLookup(view), (match) =>
    match && isCounted(match) ? verdict(match) : "This match is over.",
  );
}

/** @param {MatchResult} match */
function verdict({ format, players, placings, decided_by }) {
  if (!placings.length) return "This match was called off, because its tournament was cancelled.";
  const ahead = placings.filter(({ points, eliminated }) => (format === "swiss" ? points > 0 : !eliminated));
  if (!ahead.length) return "Nobody won this match.";
  const names = players
    .filter(({ player }) => ahead.some((placing) => placing.player === player))
    .map(({ player, name }) => (player === me?.id ? "You" : name));
  const who = listed(names.toSorted((one, other) => +(other === "You") - +(one === "You")));
  if (decided_by === "seed") return `The match was drawn. ${who} went through, as the better seed.`;
  if (ahead.every(({ outcome }) => outcome === "drawn")) return `${who} drew this match.`;
  return `${who} won this match${ahead.every(({ outcome }) => outcome === "walkover") ? ", by a walkover" : ""}.`;
}
