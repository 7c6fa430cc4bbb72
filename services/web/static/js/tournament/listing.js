/** Tournaments in a list. */

/** @import { Tournament } from "../types.js" */

import { me } from "../account/me.js";
import { offerOf } from "../games/looks.js";
import { get } from "../network/api.js";
import { h } from "../ui/dom.js";
import { counted, isk, moment, titled } from "../ui/format.js";
import { actionButton, buttonRow, listItem, panel } from "../ui/layout.js";
import { askForTournament } from "./form.js";

const LISTED = 20;
const LATELY_FINISHED = 3;

/** The player's own tournaments, then others that are open or running, then the latest to finish. */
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

/** @param {Tournament[]} tournaments @param {() => string} name The name to register a new player with. */
export function tournamentList(tournaments, name) {
  return panel(
    "Tournaments",
    tournaments.length > 0 && h("ul.listing", {}, tournaments.map(row)),
    buttonRow(
      actionButton("Hold a tournament", () => askForTournament(name())),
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
export const facts = ({ game, format, entry_fee, entrants, status, rounds }) => [
  `${offerOf(game)?.name ?? game}, ${format === "swiss" ? "Swiss" : "knockout"}`,
  status === "open" && rounds && counted(rounds, "round"),
  entry_fee ? `${isk(entry_fee)} to enter` : "Free",
  counted(entrants, "entrant"),
];

/** @param {Tournament} tournament */
function row(tournament) {
  const { id, name, joined } = tournament;
  const words = [...facts(tournament), stage(tournament), joined && "You entered"]
    .filter(Boolean)
    .join(" · ");
  return listItem(
    id,
    h("bdi.title", {}, name),
    words,
    h("a.button", { href: `#/tournament/${id}`, "aria-label": `See: ${name}` }, "See"),
  );
}
