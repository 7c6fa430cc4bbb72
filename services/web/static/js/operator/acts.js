/**
 * Puts an act of staff into words.
 *
 * @typedef {{id: string, at: number, by: string, by_name: string, what: string, player?: string,
 *   player_name?: string, table?: string, tournament?: string, detail?: string, reason?: string}} Act
 */

import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { bdi } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/** The words between who acted and whom they acted on. @type {Record<string, string>} */
const DEEDS = {
  adjust: "adjusted the wallet of",
  announce: "made an announcement",
  annul: "annulled games",
  ban: "banned",
  cancel_tournament: "cancelled a tournament",
  close_table: "closed a table",
  create_table: "made an exhibition table",
  create_tournament: "made a tournament",
  delete_message: "deleted a message by",
  dismiss_report: "dismissed a report about",
  disqualify: "disqualified",
  erase: "erased",
  grant: "granted ISK to",
  invite: "made an invitation",
  kick: "kicked",
  mend: "mended the wallet of",
  name_moderator: "gave the role of moderator to",
  pause: "paused a table",
  remove_moderator: "took the role of moderator from",
  remove_name: "took a name away from",
  reset_password: "made a link to reset the password of",
  resume: "resumed a table",
  revoke: "revoked the logins of",
  revoke_invitation: "revoked an invitation",
  silence: "silenced",
  start_tournament: "started a tournament",
  unban: "lifted the ban on",
  unlist_table: "unlisted a table",
  unlist_tournament: "unlisted a tournament",
  unsilence: "ended the silence of",
  void: "voided a game",
  withdraw_announcement: "withdrew an announcement",
};

/** The acts that name a player only at times, as the owner of what was acted on. */
const OWNED = ["annul", "revoke_invitation"];

/** @param {Act} act @param {(player: string) => Promise<unknown>} [openPlayer] */
export function actEntry(
  { id, at, by_name, what, player, player_name, table, tournament, detail, reason },
  openPlayer,
) {
  const deed = `${DEEDS[what] ?? `sent “${what}”`}${player && OWNED.includes(what) ? " of" : ""}`;
  const name = bdi(player_name);
  const subject =
    player && openPlayer
      ? h("button.named", { type: "button", onclick: attempt(() => openPlayer(player)) }, name)
      : name;
  return h(
    "li.entry",
    { "data-key": id },
    h(
      "div",
      {},
      h("span", {}, h("strong", {}, bdi(by_name)), ` ${deed} `, player && subject),
      reason && h("span", {}, h("q", {}, bdi(reason))),
      h(
        "span.muted",
        {},
        [moment(at), detail].filter(Boolean).join(" · "),
        table && [" · ", h("a", { href: `/#/table/${table}` }, "table")],
        tournament && [" · ", h("a", { href: `/#/tournament/${tournament}` }, "tournament")],
      ),
    ),
  );
}
