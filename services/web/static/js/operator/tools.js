/**
 * The dialogs in which the operator acts on a table or a player.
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

import { ignoreRefusal } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, h, patch } from "../ui/dom.js";
import { counted, isk } from "../ui/format.js";
import { actionButton, bdi, buttonRow, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";
import { adjustWallet, annulGame, annulPlayer } from "./corrections.js";
import { ask, change, postAsOperator } from "./session.js";

const REFRESH_MS = 1500;

/** @param {Outline} table */
export const about = ({ fault, game, status, closing, listed, address }) =>
  fault
    ? `Unreadable: ${fault}`
    : [game, status, closing && "closing", !listed && "unlisted", address && `made from ${address}`]
        .filter(Boolean)
        .join(" · ");

/**
 * A dialog that keeps reloading a table or a player. An action with a `warning` asks for confirmation first.
 * Each says when it is done, since some take effect only after the game in play.
 * @template T
 * @param {string} title @param {() => Promise<T>} load
 * @param {(found: T, act: (label: string, action: () => Promise<unknown>, warning?: string) => Node) =>
 *   import("../ui/dom.js").Child} draw
 */
async function liveDialog(title, load, draw) {
  const body = h(".stacked");
  const outcome = h("p.done", { role: "status" });
  let isAsking = false;
  let loads = 0;

  async function show() {
    const number = ++loads;
    const found = await load();
    if (number === loads && !isAsking) patch(body, draw(found, act));
  }

  function showAgain() {
    isAsking = false;
    return show();
  }

  /** @param {string} label @param {() => Promise<unknown>} action @param {string} [warning] */
  function act(label, action, warning) {
    const perform = attempt(async () => {
      outcome.replaceChildren();
      await action().finally(showAgain);
      outcome.replaceChildren(`Done: ${label.toLowerCase()}.`);
    });
    const choices = buttonRow(
      actionButton("Back", showAgain),
      button(`Yes, ${label.toLowerCase()}`, perform),
    );
    const askFirst = () => {
      isAsking = true;
      outcome.replaceChildren();
      patch(body, [h("p", {}, warning), choices]);
    };
    return button(label, warning ? askFirst : perform);
  }

  await show();
  const box = dialog(title, outcome, body);
  box.querySelector(".dialog-head button")?.replaceChildren("Done"); // "Close" means the table here
  const refreshing = setInterval(() => show().catch(ignoreRefusal), REFRESH_MS);
  box.addEventListener("close", () => clearInterval(refreshing));
}

/** @param {string} id */
export const manageTable = (id) =>
  liveDialog(
    "Table",
    () => ask(`operator/tables/${id}`),
    (/** @type {Outline} */ table, act) => {
      /** @param {string} type @param {object} [fields] */
      const send = (type, fields) => () => postAsOperator(`tables/${id}/commands`, { type, ...fields });
      const [isOpen, isPaused] = [table.status !== "closed", table.status === "paused"];
      const closing = isPaused
        ? "Any game in play is called off and refunded, and every stack goes home."
        : "Every stack goes home once any game in play is over. Void that game to close at once.";
      return [
        h("div", {}, h("a", { href: `/#/table/${id}` }, bdi(table.name)), note(about(table))),
        buttonRow(
          isOpen && (isPaused ? act("Resume", send("resume")) : act("Pause", send("pause"))),
          table.in_game &&
            act("Void the game", send("void"), "Nobody wins, and what was paid into it goes back."),
          table.listed &&
            act(
              "Unlist",
              send("unlist"),
              "The table leaves the lobby, and its games leave public histories, for good.",
            ),
          isOpen && (isPaused || !table.closing) && act("Close the table", send("close"), closing),
          button("Annul a game", () => annulGame(id)),
        ),
        h(
          "ul.entries",
          {},
          table.seats.map(({ seat, player, name, is_bot }) =>
            h(
              "li.entry",
              { "data-key": player },
              h("div", {}, bdi(name)),
              buttonRow(
                act(
                  "Kick",
                  send("kick", { seat, player }),
                  `${name} loses the seat, once any game in play is over.`,
                ),
                table.tournament &&
                  act(
                    "Disqualify",
                    () =>
                      postAsOperator(`tournaments/${table.tournament}/commands`, {
                        type: "disqualify",
                        player,
                      }),
                    `${name} is put out of this tournament, with any partner, and wins nothing.`,
                  ),
                !is_bot && act("Ban", () => postAsOperator(`players/${player}/ban`), banWarning(name)),
              ),
            ),
          ),
        ),
      ];
    },
  );

/** @param {string} id */
export const managePlayer = (id) =>
  liveDialog(
    "Player",
    () => ask(`players/${id}`),
    ({ name, banned, silenced, balance, tables }, act) => [
      h(
        "div",
        {},
        bdi(name),
        note(`${banned ? "Banned" : "Not banned"} · ${isk(balance)} · ${counted(tables.length, "seat")}`),
      ),
      buttonRow(
        banned
          ? act("Unban", () => postAsOperator(`players/${id}/unban`))
          : act("Ban", () => postAsOperator(`players/${id}/ban`), banWarning(name)),
        act(silenced ? "Let them chat" : "Silence", () =>
          change(silenced ? "DELETE" : "PUT", `operator/silenced/${id}`),
        ),
        button("Adjust the wallet", () => adjustWallet(id)),
        button("Annul all their games", () => annulPlayer(id, name)),
      ),
    ],
  );

/** @param {string} name */
const banWarning = (name) =>
  `${name} is shut out, taken out of every game and tournament, and keeps their ISK.`;
