/**
 * A table's card. A moderator can only close or unlist the table, and ban those who sit at it.
 *
 * @typedef {{seat: number, player: string, name: string, is_bot: boolean}} Sitter
 * @typedef {object} Outline
 * @property {string} id
 * @property {string | null} address
 * @property {string | null} fault
 * @property {string | null} name
 * @property {string | null} game
 * @property {string | null} status
 * @property {boolean | null} listed
 * @property {boolean | null} closing
 * @property {boolean | null} in_game
 * @property {Sitter[]} seats
 * @property {string | null} tournament
 */

import { button, h } from "../ui/dom.js";
import { bdi, buttonRow, note } from "../ui/layout.js";
import { banButton } from "./ban.js";
import { openCard } from "./card.js";
import { annulGame } from "./corrections.js";
import { ask, because, isOperator, postAsOperator } from "./session.js";

/** @import { Action, Offer } from "./card.js" */

/** @param {Outline} table */
export const about = ({ fault, game, status, closing, listed, address }) =>
  fault
    ? `Unreadable: ${fault}`
    : [game, status, closing && "closing", !listed && "unlisted", address && `made from ${address}`]
        .filter(Boolean)
        .join(" · ");

/** @param {string} id */
export const manageTable = (id) => openCard("Table", () => ask(`operator/tables/${id}`), draw);

/** @param {string} path The table's or the tournament's. @param {object} command @returns {Action} */
const sending =
  (path, command) =>
  ({ reason }) =>
    postAsOperator(because(`${path}/commands`, reason), command);

/** @param {Outline} table @param {Offer} offer */
function draw(table, offer) {
  /** @param {string} type */
  const send = (type) => sending(`tables/${table.id}`, { type });
  const [isOpen, isPaused] = [table.status !== "closed", table.status === "paused"];
  const closing = isPaused
    ? "Any game in play is called off and refunded, and every stack goes home."
    : `Every stack goes home once any game in play is over.${isOperator() ? " Void that game to close at once." : ""}`;
  const pauseOrResume = isPaused
    ? offer("Resume", send("resume"), "Play goes on, and every clock has the time that it had left.")
    : offer("Pause", send("pause"), "Clocks, deals and payouts stop until you resume the table.");
  return [
    h("div", {}, h("a", { href: `/#/table/${table.id}` }, bdi(table.name)), note(about(table))),
    buttonRow(
      isOperator() && [
        isOpen && pauseOrResume,
        table.in_game &&
          offer("Void the game", send("void"), "Nobody wins, and what was paid into it goes back."),
      ],
      table.listed &&
        offer(
          "Unlist",
          send("unlist"),
          "The table leaves the lobby, and its games leave public histories, for good.",
        ),
      isOpen && (isPaused || !table.closing) && offer("Close the table", send("close"), closing),
      isOperator() && button("Annul a game", () => annulGame(table.id)),
    ),
    h(
      "ul.entries",
      {},
      table.seats.map((sitter) => seatEntry(table, sitter, offer)),
    ),
  ];
}

/** @param {Outline} table @param {Sitter} sitter @param {Offer} offer */
function seatEntry({ id, tournament }, { seat, player, name, is_bot }, offer) {
  const kick = sending(`tables/${id}`, { type: "kick", seat, player });
  const disqualify = sending(`tournaments/${tournament}`, { type: "disqualify", player });
  return h(
    "li.entry",
    { "data-key": player },
    h("div", {}, bdi(name)),
    buttonRow(
      isOperator() && [
        offer("Kick", kick, [bdi(name), " loses the seat, once any game in play is over."]),
        tournament &&
          offer("Disqualify", disqualify, [
            bdi(name),
            " is put out of this tournament, with any partner, and wins nothing.",
          ]),
      ],
      !is_bot && banButton(offer, player, name),
    ),
  );
}
