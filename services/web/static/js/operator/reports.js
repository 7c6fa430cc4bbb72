/** Messages that players have reported. */

import { ignoreRefusal } from "../network/api.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actionButton, bdi, buttonRow } from "../ui/layout.js";
import { change } from "./session.js";
import { managePlayer } from "./tools.js";

/** @param {{table: string, message: import("../table/chat.js").Message}} report @param {() => unknown} done */
export function reportEntry({ table, message: { id, at, player, name, text } }, done) {
  const dismiss = () => change("DELETE", `operator/reports/${id}`).then(done);
  const remove = () => change("DELETE", `tables/${table}/chat/${id}`).catch(ignoreRefusal).then(dismiss);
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
