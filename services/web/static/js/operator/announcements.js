/** The panel in which the operator makes and withdraws announcements. */

import { randomHex } from "../network/api.js";
import { ask as askFirst } from "../ui/dialog.js";
import { button, field, h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { bdi, buttonRow } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { entryList, section } from "./lists.js";
import { ask, change, postAsOperator } from "./session.js";

export async function announcementsPanel() {
  /** @type {{items: {id: number, at: number, text: string}[]}} */
  const { items } = await ask("operator/announcements");
  const entries = items.map(({ id, at, text }) =>
    h(
      "li.entry",
      { "data-key": id },
      h("div", {}, bdi(text), h("span.muted", {}, moment(at))),
      button("Withdraw", () => withdraw(id)),
    ),
  );
  return section(
    "Announcements",
    entryList(entries, "None has been made in the last 30 days."),
    buttonRow(button("Make an announcement", compose)),
  );
}

function compose() {
  const key = randomHex(); // so that pressing again after a lost reply sends no second one
  const input = h("textarea", { name: "text", required: true, maxlength: 1000, rows: 4 });
  const fields = field("Text", input, "It goes to every member's inbox, and stays there for 30 days.");
  askFirst({ title: "Make an announcement", fields, verb: "Send to everyone" }, async ({ text }) => {
    await postAsOperator("operator/announcements", { text }, key);
    tell("The announcement is in every inbox.");
  });
  input.focus();
}

/** @param {number} id */
const withdraw = (id) =>
  askFirst({ title: "Withdraw the announcement", about: "It leaves every inbox." }, () =>
    change("DELETE", `operator/announcements/${id}`),
  );
