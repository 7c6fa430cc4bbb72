/** Messages that players have reported. */

import { unlessRefused } from "../network/api.js";
import { button, h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { attempt } from "../ui/notice.js";
import { change } from "./session.js";
import { managePlayer } from "./tools.js";

/** @param {{table: string, message: import("../table/chat.js").Message}} report @param {() => unknown} done */
export function reportEntry({ table, message: { id, at, player, name, text } }, done) {
  const dismiss = () => change("DELETE", `operator/reports/${id}`).then(done);
  const remove = () => change("DELETE", `tables/${table}/chat/${id}`).catch(unlessRefused).then(dismiss);
  return h(
    "li.entry",
    { "data-key": id },
    h(
      "div",
      {},
      h("bdi", {}, text),
      h(
        "span.muted",
        {},
        h("bdi", {}, name),
        ` · ${moment(at)} · `,
        h("a", { href: `/#/table/${table}` }, "table"),
      ),
    ),
    h(
      ".row",
      {},
      button(
        "Player",
        attempt(() => managePlayer(player)),
      ),
      button("Delete", attempt(remove)),
      button("Dismiss", attempt(dismiss)),
    ),
  );
}
