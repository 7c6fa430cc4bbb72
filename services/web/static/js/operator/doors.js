/**
 * The operator's controls for a club's doors: invitations, and links that reset a password.
 *
 * @typedef {{id: string, name: string}} Player
 * @typedef {object} Invitation
 * @property {string} id
 * @property {Player | null} by
 * @property {number} uses
 * @property {number} created_at
 * @property {number} expires_at
 * @property {keyof typeof STATUSES} status
 * @property {Player[]} admitted
 * @property {Player[]} banned
 * @property {Player[]} silenced
 */

import { ask as askQuestion, shareLink } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { counted, moment } from "../ui/format.js";
import { bdi, buttonRow, inputField, note } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";
import { reasonField } from "./card.js";
import { entryList, Pager, section } from "./lists.js";
import { ask, because, change, postAsOperator } from "./session.js";

const DAY_MS = 24 * 60 * 60 * 1000;
const SHOWN_AT_ONCE = 20;
const NAMES_UNFOLDED = 5;
const MODES = {
  open: "Anyone can register. To admit only by invitation, set CROUPIER_REGISTRATION to invited.",
  invited: "Newcomers need an invitation, from you or from a member.",
  closed: "Nobody can register. Invitations work only once CROUPIER_REGISTRATION is invited.",
};
const STATUSES = {
  open: "Open",
  revoked: "Revoked",
  expired: "Expired",
  used_up: "Used up",
  suspended: "Suspended",
};

const pager = new Pager();

/** The mode of registration, and the invitations. @param {() => unknown} redraw */
export async function doorsTab(redraw) {
  /** @type {[{registration: keyof typeof MODES}, {items: Invitation[], next: string | null, partial?: boolean}]} */
  const [{ registration }, { items, next, partial }] = await Promise.all([
    ask("club"),
    ask("operator/invitations", { cursor: pager.cursor, limit: SHOWN_AT_ONCE }),
  ]);
  return [
    section(
      "Registration",
      note(MODES[registration]),
      registration !== "open" && buttonRow(button("Invite", () => invite(redraw), { class: "primary" })),
    ),
    section(
      "Invitations",
      entryList(
        items.map((one) => invitationEntry(one, redraw)),
        "Nobody has made one.",
      ),
      partialNote(partial, "invitations"),
      pager.buttons(next, redraw),
    ),
  ];
}

/** A button for a player's card. @param {import("./card.js").Offer} offer @param {string} id @param {string} name */
export function resetButton(offer, id, name) {
  const makeLink = async (/** @type {Record<string, string>} */ { reason }) => {
    const { link, expires_at } = await postAsOperator(because(`players/${id}/reset`, reason));
    const about = `Whoever opens this gets the account, so send it to nobody else. It works once, until ${moment(expires_at)}.`;
    shareLink("Link for a new password", about, new URL(link).hash);
  };
  return offer("Make a reset link", makeLink, [
    "You get a link with which ",
    bdi(name),
    " sets a new password. Nothing changes until it is used.",
  ]);
}

/** @param {() => unknown} redraw */
function invite(redraw) {
  const whole = { type: "number", required: true, min: 1 };
  const fields = [
    inputField("People it admits", { ...whole, name: "uses", value: 1, max: 1000 }),
    inputField("Days it lasts", { ...whole, name: "days", value: 7, max: 3650 }),
    reasonField("For the record of what staff have done, such as whom it is for."),
  ];
  const about = "While anyone whom a link has admitted is banned or silenced, that link admits nobody else.";
  askQuestion({ title: "Invite to the club", about, fields, verb: "Make a link" }, async (values, box) => {
    const terms = { uses: Number(values.uses), expires_at: Date.now() + Number(values.days) * DAY_MS };
    const { link, uses, expires_at } = await postAsOperator(
      because("operator/invitations", values.reason),
      terms,
    );
    const words = `It admits ${counted(uses, "newcomer")} until ${moment(expires_at)}, and won't be shown again.`;
    box.close();
    shareLink("Invitation", words, new URL(link).hash);
    pager.reset();
    redraw();
  });
}

/** @param {Invitation} invitation @param {() => unknown} redraw */
function invitationEntry(invitation, redraw) {
  const { id, by, uses, created_at, expires_at, status, admitted, banned, silenced } = invitation;
  const isLive = status === "open" || status === "suspended";
  const about = "Its link will admit nobody, for good. Those who have joined by it stay.";
  const fields = () => reasonField("For the record of what staff have done.");
  const revoke = () =>
    askQuestion(
      { title: "Revoke the invitation", about, fields: fields(), verb: "Revoke" },
      async ({ reason }) => {
        await change("DELETE", because(`operator/invitations/${id}`, reason));
        redraw();
      },
    );
  return h(
    "li.entry",
    { "data-key": id },
    h(
      "div",
      {},
      h("strong", {}, `${STATUSES[status]} · ${admitted.length} of ${uses} used`),
      status === "suspended" && [
        h("span", {}, "It admits nobody while these bans or silences last."),
        people("Banned", banned),
        people("Silenced", silenced),
      ],
      people("Admitted", admitted),
      h("span.muted", {}, "Made by ", by ? bdi(by.name) : "you", ` on ${moment(created_at)}`),
      isLive && h("span.muted", {}, `Expires on ${moment(expires_at)}`),
    ),
    // A member's link that counts as used up can open again, once their 30 days have moved on.
    (isLive || (status === "used_up" && admitted.length < uses)) && button("Revoke", revoke),
  );
}

/** A long list is folded. @param {string} label @param {Player[]} players */
function people(label, players) {
  if (players.length <= NAMES_UNFOLDED)
    return players.length > 0 && h("span", {}, `${label} `, names(players));
  return h("details", {}, h("summary", {}, `${label} ${counted(players.length, "player")}`), names(players));
}

/** @param {Player[]} players */
const names = (players) => players.map(({ name }, place) => [place > 0 && ", ", bdi(name)]);
