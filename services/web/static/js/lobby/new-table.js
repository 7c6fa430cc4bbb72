/** The form for a new table. A game's own options come from its JSON Schema. */

import { signedIn } from "../account.js";
import { post } from "../api.js";
import { field, form, h, select, submit } from "../dom.js";
import { attempt, dialog } from "../notice.js";
import { amountField, nameField, sit } from "../table/controls.js";
import { optionFields, optionsFrom } from "./options-form.js";

/** @type {[string | number, string][]} */
const TURNS = [
  [15_000, "15 seconds"],
  [30_000, "30 seconds"],
  [60_000, "1 minute"],
  [300_000, "5 minutes"],
  ["", "No clock"],
];
/** @type {[number, string][]} */
const BANKS = [
  [0, "None"],
  [30_000, "30 seconds"],
  [120_000, "2 minutes"],
];

/** @param {import("../types.js").GameOffer} game @param {string} playerName */
export function askForTable(game, playerName) {
  const create = attempt(async (/** @type {Record<string, string>} */ values) => {
    await signedIn(values.player ?? "");
    const { id } = await post("/v1/tables", {
      game: game.id,
      name: values.name,
      seats: Number(values.seats),
      listed: "listed" in values,
      turn_ms: values.turn ? Number(values.turn) : null,
      bank_ms: Number(values.bank),
      options: await optionsFrom(game, box),
    });
    try {
      await sit(id, Number(values.amount));
    } finally {
      location.hash = `#/table/${id}`;
    }
  });
  const seats = { min: game.min_seats, max: game.max_seats, value: game.default_seats, required: true };
  const box = dialog(
    `A table of ${game.name}`,
    form(
      "stacked",
      create,
      h(
        ".fields",
        {},
        nameField(playerName),
        field("Table name", h("input", { name: "name", maxlength: 64, placeholder: game.name })),
        field("Seats", h("input", { type: "number", name: "seats", ...seats })),
        amountField("Your buy-in", 0),
        field("Time for a move", select(TURNS, 30_000, { name: "turn" })),
        field("Time bank", select(BANKS, 30_000, { name: "bank" })),
        optionFields(game),
        field("Show in the lobby", h("input", { type: "checkbox", name: "listed", checked: true })),
      ),
      submit("Make the table"),
    ),
  );
}
