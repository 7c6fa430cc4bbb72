/**
 * The player's notices. Opening the page marks them as read.
 *
 * @typedef {{id: number, at: number, kind: string, text: string, read: boolean, table?: string,
 *   tournament?: string}} Notice
 */

import { me } from "../account/me.js";
import { call, get, ignoreRefusal } from "../network/api.js";
import { feed } from "../network/feed.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { bdi, note } from "../ui/layout.js";

const ALL = 100;

/** @param {import("../types.js").Visit} visit */
export async function inboxPage({ signal, draw }) {
  if (!me) return location.replace("#/sign-in");
  /** The notices that were unread at any time during this visit. @type {Set<number>} */
  const fresh = new Set();

  async function load() {
    const notices = await ownNotices();
    for (const { id, read } of notices) if (!read) fresh.add(id);
    const rows = notices.map((notice) => noticeRow(notice, fresh.has(notice.id), linkFor(notice)));
    draw("Inbox", [
      h("h1", {}, "Inbox"),
      h(
        "section.panel",
        { "aria-label": "Your notices" },
        rows.length
          ? h("ul.listing.notices", {}, rows)
          : h("p", {}, "Nothing has happened while you were away."),
        note("What happens to your seats, entries and ISK in your absence is kept here for 30 days."),
      ),
    ]);
    if (!signal.aborted && !document.hidden && notices.some(({ read }) => !read))
      await call("PUT", "/v1/me/notices/read", { through: notices[0]?.id });
  }

  const loadAnyNew = () => feed.unread && load().catch(ignoreRefusal);
  addEventListener("news", loadAnyNew, { signal });
  document.addEventListener("visibilitychange", loadAnyNew, { signal });
  await load();
}

/** @returns {Promise<Notice[]>} */
export const ownNotices = async () => (await get("/v1/me/notices", { limit: ALL })).items;

/** @param {Notice} notice @param {boolean} isNew @param {import("../ui/dom.js").Child} [link] */
export const noticeRow = ({ id, at, kind, text }, isNew, link) =>
  h(
    "li",
    { "data-key": id },
    h("p", {}, kind === "announcement" && h("strong", {}, "Announcement: "), bdi(text)),
    h("small", {}, isNew && h("strong.new", {}, "New"), moment(at)),
    link,
  );

/** Where the player can see more of what a notice tells. @param {Notice} notice @returns {[string, string]} */
function placeOf({ kind, table, tournament }) {
  if (kind === "announcement") return ["Inbox", "#/inbox"];
  if (tournament) return ["Tournament", `#/tournament/${tournament}`];
  if (table) return ["Table", `#/table/${table}`];
  return ["correction", "grant"].includes(kind) ? ["Statement", "#/statement"] : ["Play", "#/"];
}

/** @param {Notice} notice */
export const addressOf = (notice) => placeOf(notice)[1];

/** @param {Notice} notice */
function linkFor(notice) {
  if (notice.kind === "announcement") return null;
  const [label, href] = placeOf(notice);
  return h("a.button.quiet", { href }, `${label} ›`);
}
