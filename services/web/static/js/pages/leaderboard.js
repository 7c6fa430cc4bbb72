import { me } from "../account/me.js";
import { playerMenuButton } from "../account/player-menu.js";
import { gameOffers, get } from "../network/api.js";
import { playerLink } from "../ui/bot-mark.js";
import { h } from "../ui/dom.js";
import { lostNote } from "../ui/gaps.js";
import { actionButton, buttonRow, note } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";

/** @typedef {{player: string, name: string, bot: boolean, rating: number, games: number,
 * deviation: number, cautious: number}} Leader */

/** @param {import("../types.js").Visit} visit */
export async function leaderboardPage({ path: [chosen], draw }) {
  const offers = await gameOffers();
  const game = chosen ?? offers[0]?.id;
  /** @type {Leader[]} */
  const leaders = [];
  /** @type {import("../types.js").Gap[]} */
  const gaps = [];
  let isPartial = false;
  const tabs = offers.map(({ id, name }) =>
    h(
      "a.button",
      { href: `#/leaderboard/${id}`, class: id === game && "primary", "aria-current": id === game && "page" },
      name,
    ),
  );

  /** @param {string} [cursor] */
  async function load(cursor) {
    const { items, next, partial, lost = [] } = await get("/v1/leaderboard", { game, cursor });
    leaders.push(...items);
    gaps.push(...lost);
    isPartial ||= Boolean(partial);
    const isWhole = !isPartial && !gaps.length;
    const rows = leaders.map((leader, place) => row(leader, isWhole ? place + 1 : "?"));
    const headings = ["#", "Player", "At least", "Rating", "Games"].map((text) =>
      h("th", { scope: "col" }, text),
    );
    draw("Leaderboards", [
      h("h1", {}, "Leaderboards"),
      partialNote(isPartial, "players"),
      lostNote(gaps, "player", "left out"),
      h(
        "section.panel",
        { "aria-label": "The best rated" },
        buttonRow(tabs),
        leaders.length > 0 &&
          h("table.ranking", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)),
        note(
          `${leaders.length || !isWhole ? "" : "Nobody yet. "}It takes five rated games to be listed. `,
          "Players are ranked by the least that their rating is likely to be, so a lucky start counts for less than a long record.",
        ),
        next && actionButton("Show more", () => load(next)),
      ),
    ]);
  }

  await load();
}

/** @param {Leader} leader @param {number | string} place */
const row = (leader, place) =>
  h(
    "tr",
    { class: leader.player === me?.id && "own" },
    h("td", {}, place),
    h("th", { scope: "row" }, playerLink(leader), playerMenuButton({ id: leader.player, name: leader.name })),
    h("td", {}, h("strong", {}, leader.cautious)),
    h("td", {}, leader.rating, h("small", {}, ` ±${2 * leader.deviation}`)),
    h("td", {}, leader.games),
  );
