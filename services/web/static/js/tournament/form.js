/** The form for a new tournament. */

import { signedIn } from "../account/me.js";
import { gameField, invitedFrom, TURNS } from "../lobby/new-table.js";
import { gameOffers, post } from "../network/api.js";
import { nameField } from "../table/seating.js";
import { ask } from "../ui/dialog.js";
import { field, h, select } from "../ui/dom.js";

/** @type {[string, string][]} */
const FORMATS = [
  ["knockout", "Knockout: lose once, and you are out"],
  ["swiss", "Swiss: everyone plays every round"],
];

/** @param {string} playerName */
export async function askForTournament(playerName) {
  const games = await gameOffers();
  const fields = h(
    ".fields",
    {},
    nameField(playerName),
    field("Tournament name", h("input", { name: "name", maxlength: 64 })),
    gameField(games),
    field("Format", select(FORMATS, "knockout", { name: "format" })),
    field(
      "Entry fee",
      h("input", { type: "number", name: "fee", min: 0, value: 100, required: true }),
      "The fees are the prizes.",
    ),
    field(
      "Games in a match",
      h("input", { type: "number", name: "games", min: 1, max: 20, value: 1, required: true }),
    ),
    field(
      "Time for a move",
      select(
        TURNS.filter(([ms]) => ms),
        30_000,
        { name: "turn" },
      ),
    ),
    field(
      "Starts",
      h("input", { type: "datetime-local", name: "starts" }),
      "Leave it empty to start it yourself. A set time can't be changed.",
    ),
    field(
      "Invited players",
      h("textarea", { name: "invited", rows: 2 }),
      "One name to a line. With none, anyone may join.",
    ),
    field("Rated", h("input", { type: "checkbox", name: "rated" })),
    field("Show in the lobby", h("input", { type: "checkbox", name: "listed", checked: true })),
  );
  ask({ title: "A new tournament", fields, verb: "Make the tournament" }, async (values) => {
    const host = await signedIn(values.player ?? "");
    const { id } = await post("/v1/tournaments", {
      game: values.game,
      format: values.format,
      name: values.name?.trim() || undefined,
      entry_fee: Number(values.fee),
      games: Number(values.games),
      turn_ms: Number(values.turn),
      starts_at: values.starts ? new Date(values.starts).getTime() : undefined,
      invited: await invitedFrom(values, host.id),
      rated: "rated" in values,
      listed: "listed" in values,
    });
    location.hash = `#/tournament/${id}`;
  });
}
