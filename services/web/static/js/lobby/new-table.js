/** Making a table, and the form for it. A game's own options come from its JSON Schema. */

import { playerNamed } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { post, Refusal } from "../network/api.js";
import { amountField, nameField, sit, usualBuyIn } from "../table/seating.js";
import { field, h, select } from "../ui/dom.js";
import { counted, isk } from "../ui/format.js";
import { inputField } from "../ui/layout.js";
import { askWithBuyIn, fromWallet } from "./buy-in.js";
import { optionFields, optionsFrom } from "./options-form.js";

const DAY_MS = 86_400_000;

const UNITS_MS = { day: DAY_MS, hour: 3_600_000, minute: 60_000, second: 1000 };

/** A time for a move, in the largest unit that measures it exactly: "90 seconds". @param {number} ms */
export function turnLength(ms) {
  const [unit, size] = Object.entries(UNITS_MS).find(([, size]) => ms % size === 0) ?? ["second", 1000];
  return counted(ms / size, unit);
}

const TURNS_MS = [15_000, 30_000, 60_000, 300_000, DAY_MS, 3 * DAY_MS, 7 * DAY_MS, 14 * DAY_MS];
/** @type {[string | number, string][]} */
export const TURNS = TURNS_MS.map((ms) => [ms, turnLength(ms)]);
TURNS.push(["", "No clock"]);
/** @type {[number, string][]} */
const BANKS = [
  [0, "None"],
  [30_000, "30 seconds"],
  [120_000, "2 minutes"],
];

/** @type {Parameters<typeof askWithBuyIn>[1]} */
const OWN_SEAT = {
  amount: ({ amount }) => Number(amount),
  words: (amount) => `Your seat takes ${fromWallet(amount)}.`,
};

/**
 * Creates a table and sits at it, and returns its id. If sitting fails, the table is closed.
 * @param {object} settings @param {number} buyIn @returns {Promise<string>}
 */
export async function openTable(settings, buyIn) {
  const { id, entry_fee } = await post("/v1/tables", settings);
  try {
    const detail = `A game would cost ${isk(entry_fee)}, so your buy-in must be at least that.`;
    if (buyIn < entry_fee) throw new Refusal({ code: "buy_in_too_small", detail });
    await sit(id, buyIn);
  } catch (error) {
    await post(`/v1/tables/${id}/commands`, { type: "close" });
    throw error;
  }
  return id;
}

/** @param {string} verb What anyone may do if the field is left empty. */
export const invitedField = (verb) =>
  field(
    "Invited players",
    h("textarea", { name: "invited", rows: 2 }),
    `One name to a line. With none, anyone may ${verb}.`,
  );

/**
 * The ids of the host and the invited players, if the form names any.
 * @param {Record<string, string>} values @param {string} maker
 */
export async function invitedFrom({ invited = "" }, maker) {
  const names = invited.split("\n").filter((name) => name.trim());
  const guests = await Promise.all(names.map(playerNamed));
  return guests.length ? [maker, ...guests.map(({ id }) => id)] : undefined;
}

/** @param {import("../types.js").GameOffer} game @param {string} playerName */
export function askForTable(game, playerName) {
  const seats = { min: game.min_seats, max: game.max_seats, value: game.default_seats, required: true };
  const usual = [
    nameField(playerName),
    inputField("Table name", { name: "name", maxlength: 64, placeholder: game.name }),
    inputField("Seats", { type: "number", name: "seats", ...seats }),
    amountField("Your buy-in", usualBuyIn(game.entry_fee), 0),
    field("Time for a move", select(TURNS, 30_000, { name: "turn" })),
    field("Time bank", select(BANKS, 30_000, { name: "bank" })),
    optionFields(game),
  ];
  const limits = [
    inputField("Number of games", { type: "number", name: "games", min: 1, placeholder: "No limit" }),
    inputField("Largest buy-in", { type: "number", name: "cap", min: 1, placeholder: "No limit" }),
    invitedField("sit"),
    inputField("Ask before each new game", {
      type: "checkbox",
      name: "ask",
      checked: lookOf(game.id).isLong,
    }),
    inputField("Rated", { type: "checkbox", name: "rated" }),
    inputField("Show in the lobby", { type: "checkbox", name: "listed", checked: true }),
  ];
  const fields = [
    h(".fields", {}, usual),
    h("fieldset.fields", {}, h("legend", {}, "Who plays, and how long"), limits),
  ];
  const question = { title: `A table of ${game.name}`, fields, verb: "Make the table" };
  askWithBuyIn(question, OWN_SEAT, async (values, box, maker) => {
    const invited = await invitedFrom(values, maker.id);
    const settings = {
      game: game.id,
      name: values.name?.trim() || undefined,
      seats: Number(values.seats),
      listed: "listed" in values,
      rated: "rated" in values || undefined,
      turn_ms: values.turn ? Number(values.turn) : null,
      bank_ms: Number(values.bank),
      options: await optionsFrom(game, box),
      games: Number(values.games) || undefined,
      max_buy_in: Number(values.cap) || undefined,
      invited,
      rematch: "ask" in values ? "ask" : "auto",
    };
    location.hash = `#/table/${await openTable(settings, Number(values.amount))}`;
  });
}

/** @param {import("../types.js").GameOffer[]} games @returns {[id: string, name: string][]} */
export const gameChoices = (games) => games.map(({ id, name }) => [id, name]);

/** @param {import("../types.js").GameOffer[]} games */
export const gameField = (games) => field("Game", select(gameChoices(games), "", { name: "game" }));
