/**
 * A player's card: how they stand, where they sit, and all that staff can do to them.
 *
 * @typedef {object} Standing
 * @property {string} id
 * @property {string} name
 * @property {number} created_at
 * @property {boolean} online
 * @property {boolean} moderator
 * @property {boolean} silenced
 * @property {boolean} banned
 * @property {string | null} ban_reason
 * @property {number | null} banned_until
 * @property {boolean} banned_by_operator
 * @property {string[]} tables
 * @property {string[]} tournaments
 * @property {boolean} ended
 * @property {{id: string, name: string} | null} invited_by
 * @property {number} [balance] Only the operator is told.
 */

/** @import { Child } from "../ui/dom.js" */
/** @import { Action, Offer } from "./card.js" */
/** @import { Outline } from "./table-card.js" */

import { ignoreRefusal } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { counted, isk, moment } from "../ui/format.js";
import { actionButton, bdi, buttonRow, note } from "../ui/layout.js";
import { actEntry } from "./acts.js";
import { banButton } from "./ban.js";
import { openCard } from "./card.js";
import { adjustWallet, annulPlayer } from "./corrections.js";
import { resetButton } from "./doors.js";
import { eraseButton } from "./erasure.js";
import { entryList } from "./lists.js";
import { ask, because, change, isOperator, postAsOperator } from "./session.js";
import { showStatement } from "./statement.js";
import { about, manageTable } from "./table-card.js";

const MOST_SEATS_SHOWN = 10;
const MOST_ACTS_SHOWN = 100;

/** @param {string} id */
export const managePlayer = (id) => openCard("Player", () => load(id), draw);

/** @param {Standing} player */
export const badges = ({ online, moderator, silenced, banned, ended }) =>
  Object.entries({
    Online: online,
    Moderator: moderator,
    Silenced: silenced,
    Banned: banned,
    "Account ended": ended,
  })
    .filter(([, applies]) => applies)
    .map(([label]) => [" ", h("span.standing", { class: label.toLowerCase().replace(" ", "-") }, label)]);

/** @param {Standing} player */
export function facts({ created_at, balance, tables }) {
  const joined = `Joined ${new Date(created_at).toLocaleDateString([], { dateStyle: "medium" })}`;
  return [joined, balance !== undefined && isk(balance), counted(tables.length, "seat")]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Standing} player */
export const banInWords = ({ banned_until, ban_reason }) => [
  banned_until ? `Banned until ${moment(banned_until)}` : "Banned with no end",
  ban_reason && [": ", h("q", {}, bdi(ban_reason))],
];

/** @param {string} id */
async function load(id) {
  /** @type {Standing} */
  const player = await ask(`players/${id}`);
  /** @type {(Outline | undefined)[]} */
  const seats = await Promise.all(
    player.tables
      .slice(0, MOST_SEATS_SHOWN)
      .map((table) => ask(`operator/tables/${table}`).catch(ignoreRefusal)),
  );
  return { player, seats: seats.flatMap((table) => table ?? []) };
}

/** @param {{player: Standing, seats: Outline[]}} found @param {Offer} offer */
function draw({ player, seats }, offer) {
  const { id, name, moderator, ended } = player;
  return [
    h(
      "div",
      {},
      h("a.card-name", { href: `/#/player/${id}` }, bdi(name)),
      badges(player),
      note(facts(player)),
      player.invited_by && note("Invited by ", bdi(player.invited_by.name)),
      player.banned && h("p", {}, banInWords(player)),
      player.banned_by_operator && !isOperator() && note("Only the operator can change this ban."),
    ),
    isOperator() || !moderator
      ? buttonRow(conduct(player, offer))
      : note("Only the operator can act on a moderator."),
    seatList(player, seats),
    isOperator() && [
      part(
        "ISK and games",
        actionButton("Statement", () => showStatement(id, name)),
        !ended && button("Adjust the wallet", () => adjustWallet(id)),
        button("Annul all their games", () => annulPlayer(id, name)),
      ),
      part(
        "Account",
        actionButton("Record", () => showActs(id)),
        !ended && account(player, offer),
      ),
    ],
  ];
}

/** @param {string} title @param {...Child} buttons */
const part = (title, ...buttons) => h("div", { "data-key": title }, h("h3", {}, title), buttonRow(buttons));

/** @param {"PUT" | "DELETE"} method @param {string} path @returns {Action} */
const changing =
  (method, path) =>
  ({ reason }) =>
    change(method, because(path, reason));

/** @param {string} path @returns {Action} */
const posting =
  (path) =>
  ({ reason }) =>
    postAsOperator(because(path, reason));

/** What a moderator can do too. @param {Standing} player @param {Offer} offer */
function conduct({ id, name, banned, banned_by_operator, silenced, ended }, offer) {
  const silence = `operator/silenced/${id}`;
  return [
    (isOperator() || !banned_by_operator) && [
      banned && offer("Unban", posting(`players/${id}/unban`), [bdi(name), " is let back in."]),
      banButton(offer, id, name, banned ? "Change the ban" : "Ban"),
    ],
    silenced
      ? offer("End the silence", changing("DELETE", silence), [bdi(name), " can write to others again."])
      : offer("Silence", changing("PUT", silence), [bdi(name), " can still play, but can write to nobody."]),
    !ended &&
      offer("Remove the name", posting(`operator/names/${id}/remove`), [
        bdi(name),
        " gets a neutral name in place of this one, and is told.",
      ]),
  ];
}

/** @param {Standing} player @param {Offer} offer */
function account({ id, name, moderator }, offer) {
  const role = `operator/moderators/${id}`;
  return [
    moderator
      ? offer("Remove as moderator", changing("DELETE", role), [bdi(name), " is an ordinary member again."])
      : offer("Name as moderator", changing("PUT", role), [
          bdi(name),
          " can then silence and ban members, handle reports, and close or unlist tables, with their own login.",
        ]),
    resetButton(offer, id, name),
    eraseButton(offer, id, name),
  ];
}

/** @param {Standing} player @param {Outline[]} seats */
function seatList({ tables, tournaments }, seats) {
  const entries = [
    ...seats.map((table) =>
      h(
        "li.entry",
        { "data-key": table.id },
        h("div", {}, bdi(table.name), h("span.muted", {}, about({ ...table, address: null }))),
        actionButton("Manage", () => manageTable(table.id)),
      ),
    ),
    ...tournaments.map((id) =>
      h(
        "li.entry",
        { "data-key": id },
        h("a", { href: `/#/tournament/${id}` }, `Tournament ${id.slice(0, 8)}`),
      ),
    ),
  ];
  const unshown = tables.length - seats.length;
  return (
    entries.length + unshown > 0 &&
    h(
      "div",
      { "data-key": "seats" },
      h("h3", {}, "Seats"),
      h("ul.entries", {}, entries),
      unshown > 0 && note(`And ${counted(unshown, "other table")}.`),
    )
  );
}

/** @param {string} player */
async function showActs(player) {
  /** @type {{items: import("./acts.js").Act[], next: string | null}} */
  const { items, next } = await ask("operator/acts", { player, limit: MOST_ACTS_SHOWN });
  dialog(
    "Record",
    entryList(
      items.map((act) => actEntry(act)),
      "Staff have done nothing to this player.",
    ),
    next && note(`These are the latest ${MOST_ACTS_SHOWN} acts.`),
  );
}
