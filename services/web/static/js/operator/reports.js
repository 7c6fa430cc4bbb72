/** Messages that players have reported. */

import { Refusal } from "../network/api.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actionButton, bdi, buttonRow } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { change } from "./session.js";
import { managePlayer } from "./tools.js";

/** @param {unknown} error */
function ignoreIfGone(error) {
  if (!(error instanceof Refusal && error.code === "not_found")) throw error;
}

/** @param {{table: string, message: import("../table/chat.js").Message}} report @param {() => unknown} done */
export function reportEntry({ table, message: { id, at, player, name, text } }, done) {
  /** @param {string} outcome */
  async function close(outcome) {
    await change("DELETE", `operator/reports/${id}`);
    tell(outcome);
    await done();
  }
  const dismiss = () => close("The report is dismissed, and the message stays.");
  async function remove() {
    await change("DELETE", `tables/${table}/chat/${id}`).catch(ignoreIfGone);
    await close("The message is deleted.");
  }
  return h(
    "li.entry",
    { "data-key": id },
    h(
      "div",
      {},
      bdi(text),
      h("span.muted", {}, bdi(name), ` · ${moment(at)} · `, h("a", { href: `/#/table/${table}` }, "table")),
    ),
    buttonRow(
      actionButton("Player", () => managePlayer(player)),
      actionButton("Delete", remove),
      actionButton("Dismiss", dismiss),
    ),
  );
}
