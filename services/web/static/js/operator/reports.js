/**
 * Players' reports about other players.
 *
 * @typedef {{id: string, at: number, by: string, by_name: string, player: string, name: string, text: string,
 *   table: string | null, message: import("../table/chat.js").Message | null}} Report
 */

import { Refusal } from "../network/api.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actionButton, bdi, buttonRow } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { managePlayer } from "./player-card.js";
import { change } from "./session.js";

/** @param {unknown} error */
function ignoreIfGone(error) {
  if (!(error instanceof Refusal && error.code === "not_found")) throw error;
}

/** @param {Report} report @param {() => unknown} done */
export function reportEntry({ id, at, by_name, player, name, text, table, message }, done) {
  /** @param {string} which The id of a report, or of a message for all its reports. @param {string} outcome */
  async function close(which, outcome) {
    await change("DELETE", `operator/reports/${which}`);
    tell(outcome);
    await done();
  }
  const dismiss = () =>
    close(id, message ? "The report is dismissed, and the message stays." : "The report is dismissed.");
  /** @param {string} said */
  async function remove(said) {
    await change("DELETE", `tables/${table}/chat/${said}`).catch(ignoreIfGone);
    await close(said, "The message is deleted.");
  }
  return h(
    "li.entry",
    { "data-key": id },
    h(
      "div",
      {},
      h("span", {}, h("strong", {}, bdi(name)), message && [" said: ", bdi(message.text)]),
      h(
        "span.muted",
        {},
        "Reported by ",
        bdi(by_name),
        ` · ${moment(at)}`,
        table && [" · ", h("a", { href: `/#/table/${table}` }, "table")],
      ),
      text && h("span", {}, h("q", {}, bdi(text))),
    ),
    buttonRow(
      actionButton("Player", () => managePlayer(player)),
      message && actionButton("Delete", () => remove(message.id)),
      actionButton("Dismiss", dismiss),
    ),
  );
}
