/** The form for a new tournament. */

import { ensureSignedIn } from "../account/me.js";
import { gameField, invitedField, invitedFrom, TURNS } from "../lobby/new-table.js";
import { gameOffers, post } from "../network/api.js";
import { nameField } from "../table/seating.js";
import { ask } from "../ui/dialog.js";
import { entered, field, h, select } from "../ui/dom.js";
import { inputField } from "../ui/layout.js";

const MOST_ROUNDS = 20;
const TIMED_TURNS = TURNS.filter(([ms]) => ms);
/** @type {[string, string][]} */
const FORMATS = [
  ["knockout", "Knockout"],
  ["swiss", "Swiss"],
];

/** @param {string} playerName */
export async function askForTournament(playerName) {
  const games = await gameOffers();
  const rounds = inputField(
    "Rounds",
    { type: "number", name: "rounds", min: 1, max: MOST_ROUNDS, placeholder: "Automatic" },
    "Leave it empty for as many as a knockout would take: 3 for 8 entrants at tables of two.",
  );
  /** Only a Swiss's rounds can be chosen. @param {string} format */
  const offerRounds = (format) => {
    rounds.hidden = format !== "swiss";
    rounds.querySelector("input")?.toggleAttribute("disabled", format !== "swiss");
  };
  const onchange = (/** @type {Event} */ event) => offerRounds(entered(event));
  offerRounds("knockout");
  const fields = h(
    ".fields",
    {},
    nameField(playerName),
    inputField("Tournament name", { name: "name", maxlength: 64 }),
    gameField(games),
    field(
      "Format",
      select(FORMATS, "knockout", { name: "format", onchange }),
      "In a knockout, one loss puts you out. In a Swiss, everyone plays every round.",
    ),
    rounds,
    inputField(
      "Entry fee",
      { type: "number", name: "fee", min: 0, value: 100, required: true },
      "The fees are the prizes.",
    ),
    inputField("Games in a match", {
      type: "number",
      name: "games",
      min: 1,
      max: 20,
      value: 1,
      required: true,
    }),
    field("Time for a move", select(TIMED_TURNS, 30_000, { name: "turn" })),
    inputField(
      "Starts",
      { type: "datetime-local", name: "starts" },
      "Leave it empty to start it yourself. A set time can't be changed.",
    ),
    invitedField("join"),
    inputField("Rated", { type: "checkbox", name: "rated" }),
    inputField("Show in the lobby", { type: "checkbox", name: "listed", checked: true }),
  );
  ask({ title: "A new tournament", fields, verb: "Make the tournament" }, async (values) => {
    const host = await ensureSignedIn(values.player ?? "");
    const { id } = await post("/v1/tournaments", {
      game: values.game,
      format: values.format,
      name: values.name?.trim() || undefined,
      rounds: Number(values.rounds) || undefined,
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
