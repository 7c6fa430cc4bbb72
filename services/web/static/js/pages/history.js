/** @typedef {import("../types.js").Result} Result */

import { me } from "../account/me.js";
import { ratingPanel } from "../account/ratings.js";
import { saveCsv } from "../browser/download.js";
import { askToChallenge } from "../lobby/challenges.js";
import { fetchText, gameOffers, get } from "../network/api.js";
import { botMark } from "../ui/bot-mark.js";
import { dayFilter } from "../ui/day-filter.js";
import { button, h } from "../ui/dom.js";
import { listed, moment, ordinal, signed } from "../ui/format.js";
import { attempt } from "../ui/notice.js";
import { partialNote } from "../ui/partial.js";

/** A player's finished games, each leading to its replay. @param {import("../types.js").Visit} visit */
export async function historyPage({ path: [id], draw }) {
  const [offers, { name, former_names, bot, house_bot }, ratings] = await Promise.all([
    gameOffers(),
    get(`/v1/players/${id}/profile`),
    get(`/v1/players/${id}/ratings`),
  ]);
  /** @type {Result[]} */
  let results = [];
  let isPartial = false;
  /** @type {{since?: number, until?: number}} */
  let span = {};

  const download = attempt(async () =>
    saveCsv(
      `croupier-${id}-games.csv`,
      await fetchText(`/v1/players/${id}/games`, { ...span, format: "csv" }),
    ),
  );

  /** @param {typeof span} day */
  function choose(day) {
    span = day;
    attempt(load)();
  }

  /** @param {string} [cursor] */
  async function load(cursor) {
    const { items, next, partial } = await get(`/v1/players/${id}/games`, { ...span, cursor });
    results = cursor ? [...results, ...items] : items;
    isPartial = Boolean(partial || (cursor && isPartial));
    draw("History", [
      h("h1", {}, bot && botMark(), h("bdi", {}, name), "'s games"),
      partialNote(isPartial || ratings.partial, "games and ratings"),
      former_names.length > 0 && h("p.muted", {}, "Has also played as ", h("bdi", {}, listed(former_names))),
      h(".ratings", {}, ratings.items.map(ratingPanel)),
      h(
        "section.panel",
        { "aria-label": "Finished games" },
        h(
          ".inline",
          {},
          dayFilter(choose),
          button("Download as CSV", download),
          id === me?.id && h("a.button", { href: "#/statement" }, "Statement"),
          id !== me?.id &&
            !house_bot &&
            button(
              "Challenge",
              attempt(() => askToChallenge(name)),
            ),
        ),
        results.length ? h("ul.listing", {}, results.map(row)) : h("p.muted", {}, "No finished games."),
        next &&
          button(
            "Show older games",
            attempt(() => load(next)),
          ),
      ),
    ]);
  }

  /** @param {Result} result */
  function row(result) {
    const {
      table,
      game,
      number,
      players,
      winners,
      ended_at,
      reason,
      refunded = 0,
      tournament,
      ranks,
    } = result;
    const own = players.find(({ player }) => player === id);
    const net = own ? own.won + refunded - own.paid : 0;
    const undecided = reason === "voided" ? "Voided" : refunded ? "Refunded" : "No winner";
    const place = own && (result.places?.[own.seat] ?? (winners.includes(own.seat) ? 1 : 2));
    const isRanked = new Set(Object.values(result.places ?? {})).size > 2;
    const fate = !winners.length
      ? undecided
      : place === 1
        ? "Won"
        : isRanked && place
          ? ordinal(place)
          : "Lost";
    const team = result.teams?.find((seats) => own && seats.includes(own.seat)) ?? [];
    const others = players.filter((player) => player !== own);
    const [partners, rivals] = [true, false].map((isOnTeam) =>
      listed(others.filter(({ seat }) => team.includes(seat) === isOnTeam).map(({ name }) => name)),
    );
    return h(
      "li",
      { "data-key": `${table} ${number}` },
      h(
        "div",
        {},
        h("span.title", {}, `${offers.find((offer) => offer.id === game)?.name ?? game}, game ${number}`),
        h(
          "span.muted",
          {},
          `${moment(ended_at)}${tournament ? " · tournament" : ""}${ranks ? " · rated" : ""} · `,
          partners && ["with ", h("bdi", {}, partners), ", "],
          "against ",
          h("bdi", {}, rivals),
        ),
      ),
      h("span.net", { class: net > 0 && "gain" }, tournament ? fate : `${fate} ${signed(net)}`),
      h("a.button", { href: `#/replay/${table}/${number}` }, "Replay"),
    );
  }

  await load();
}
