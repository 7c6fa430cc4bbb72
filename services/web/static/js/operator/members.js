/** The tab that lists the members: all of them, those who are online, the banned, or the moderators. */

/** @import { Standing } from "./player-card.js" */

import { button, entered, h } from "../ui/dom.js";
import { bdi, inputField } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";
import { attempt } from "../ui/toast.js";
import { entryList, Pager } from "./lists.js";
import { badges, banInWords, facts, managePlayer } from "./player-card.js";
import { ask, isOperator } from "./session.js";

const TYPING_PAUSE_MS = 250;
const GROUPS = [
  { id: "all", label: "All", ifNone: "Nobody has joined yet." },
  { id: "online", label: "Online", ifNone: "Nobody is online." },
  { id: "banned", label: "Banned", ifNone: "Nobody is banned." },
  { id: "moderators", label: "Moderators", ifNone: "There are none. To name one, open a member under All." },
];

const pager = new Pager();
let [group, search] = ["all", ""];
let typing = 0;

/** Chooses the group that the tab shows, from its first page. @param {string} id */
export function showGroup(id) {
  [group, search] = [id, ""];
  pager.reset();
}

/** @param {() => unknown} redraw */
export async function membersTab(redraw) {
  const groups = GROUPS.filter(({ id }) => id !== "moderators" || isOperator());
  if (!groups.some(({ id }) => id === group)) showGroup("all");
  /** @type {{items: Standing[], next: string | null, partial?: boolean}} */
  const { items, next, partial } =
    group === "moderators"
      ? await moderators()
      : await ask("operator/members", { group, search, cursor: pager.cursor });

  /** @param {string} id */
  function choose(id) {
    showGroup(id);
    redraw();
  }

  /** @param {Event} event */
  function oninput(event) {
    search = entered(event);
    pager.reset();
    clearTimeout(typing);
    typing = setTimeout(redraw, TYPING_PAUSE_MS);
  }

  const choices = groups.map(({ id, label }) =>
    button(label, () => choose(id), { "aria-pressed": `${id === group}` }),
  );
  const searchProps = { type: "search", maxlength: 200, value: search, oninput, "data-key": group };
  const ifNone = search ? "Nobody's name has that in it." : groups.find(({ id }) => id === group)?.ifNone;
  return h(
    "section.panel.stacked",
    { "aria-label": "Members" },
    h(".member-groups", { role: "group", "aria-label": "Whom to list" }, choices),
    group !== "moderators" && inputField("Any part of a name", searchProps),
    partialNote(partial, "members"),
    entryList(items.map(memberEntry), ifNone ?? ""),
    (next || pager.cursor) && pager.buttons(next, redraw),
  );
}

async function moderators() {
  /** @type {{items: {id: string}[], partial?: boolean}} */
  const { items, partial } = await ask("operator/moderators");
  return { items: await Promise.all(items.map(({ id }) => ask(`players/${id}`))), next: null, partial };
}

/** @param {Standing} member */
export const memberEntry = (member) =>
  h(
    "li",
    { "data-key": member.id },
    h(
      "button.member",
      { type: "button", onclick: attempt(() => managePlayer(member.id)) },
      h("span", {}, h("strong", {}, bdi(member.name)), badges(member)),
      h("span.muted", {}, member.banned ? banInWords(member) : facts(member)),
    ),
  );
