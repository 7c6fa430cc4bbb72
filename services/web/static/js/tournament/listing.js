/**
 * Tournaments in a list.
 *
 * @typedef {import("../types.js").Tournament} Tournament
 */

import { me } from "../account/me.js";
import { offerOf } from "../games/looks.js";
import { get } from "../network/api.js";
import { button, h } from "../ui/dom.js";
import { isk, moment, titled } from "../ui/format.js";
import { attempt } from "../ui/notice.js";
import { askForTournament } from "./form.js";

const LISTED = 20;
const LATELY_FINISHED = 3;

/** The player's own, then the others that are on, then the latest to finish. */
export async function currentTournaments() {
  const pages = await Promise.all([
    me ? get("/v1/me/tournaments") : { items: [] },
    get("/v1/tournaments", { limit: LISTED }),
    get("/v1/tournaments", { status: "finished", limit: LATELY_FINISHED }),
  ]);
  /** @type {Tournament[]} */
  const tournaments = [...new Map(pages.flatMap(({ items }) => items).map((one) => [one.id, one])).values()];
  return { tournaments, isPartial: pages.some(({ partial }) => partial) };
}

/** @param {Tournament[]} tournaments @param {() => string} name What a newcomer would be called. */
export function tournamentList(tournaments, name) {
  return h(
    "section.panel",
    { "data-key": "tournaments" },
    h("h2", {}, "Tournaments"),
    tournaments.length > 0 && h("ul.listing", {}, tournaments.map(row)),
    h(
      ".row",
      {},
      button(
        "Hold a tournament",
        attempt(() => askForTournament(name())),
      ),
      h("a.button.quiet", { href: "#/leaderboard" }, "Leaderboards"),
    ),
  );
}

/** @param {Tournament} tournament */
export function stage({ status, round, rounds, starts_at }) {
  if (status === "running") return `Round ${round} of ${rounds}`;
  if (status === "open") return starts_at ? `Starts ${moment(starts_at)}` : "Open for entries";
  return titled(status);
}

/** @param {Tournament} tournament */
export const facts = ({ game, format, entry_fee, entrants }) => [
  `${offerOf(game)?.name ?? game}, ${format === "swiss" ? "Swiss" : "knockout"}`,
  entry_fee ? `${isk(entry_fee)} to enter` : "Free",
  `${entrants} ${entrants === 1 ? "entrant" : "entrants"}`,
];

/** @param {Tournament} tournament */
function row(tournament) {
  const { id, name, joined } = tournament;
  const words = [...facts(tournament), stage(tournament), joined && "You entered"]
    .filter(Boolean)
    .join(" · ");
  return h(
    "li",
    { "data-key": id },
    h("div", {}, h("bdi.title", {}, name), h("span.muted", {}, words)),
    h("a.button", { href: `#/tournament/${id}`, "aria-label": `See: ${name}` }, "See"),
  );
}
