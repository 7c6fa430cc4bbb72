/** @import { Gap, Result, Visit } from "../types.js" */

import { me } from "../account/me.js";
import { playerMenuButton } from "../account/player-menu.js";
import { ratingChange, ratingPanel } from "../account/ratings.js";
import { gameAtTable } from "../games/titles.js";
import { askToChallenge } from "../lobby/challenges.js";
import { get } from "../network/api.js";
import { botMark } from "../ui/bot-mark.js";
import { dayFilter } from "../ui/day-filter.js";
import { h } from "../ui/dom.js";
import { listed, moment, ordinal, signed } from "../ui/format.js";
import { lostNote, withGaps } from "../ui/gaps.js";
import { actionButton, bdi, listItem, note } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";

/** A player's finished games, each leading to its replay. @param {Visit} visit */
export async function historyPage({ path: [id], draw }) {
  const [{ name, former_names, bot, house_bot }, ratings] = await Promise.all([
    get(`/v1/players/${id}/profile`),
    get(`/v1/players/${id}/ratings`),
  ]);
  /** @type {Result[]} */
  let results = [];
  /** @type {Gap[]} */
  let gaps = [];
  /** @type {Record<string, string>} */
  const tableNames = {};
  let isPartial = false;

  const days = dayFilter(`/v1/players/${id}/games`, `croupier-${id}-games.csv`, load);

  /** @param {string} [cursor] */
  async function load(cursor) {
    const { span } = days;
    const page = await get(`/v1/players/${id}/games`, { ...span, cursor });
    if (span !== days.span) return; // another day was chosen meanwhile
    const { items, next, partial, names, lost = [] } = page;
    Object.assign(tableNames, names);
    results = cursor ? [...results, ...items] : items;
    gaps = cursor ? [...gaps, ...lost] : lost;
    const rows = withGaps(
      results.map((result) => [result.ended_at, row(result)]),
      gaps,
    );
    isPartial = Boolean(partial || (cursor && isPartial));
    draw("History", [
      h("h1", {}, bot && botMark(), bdi(name), "'s games"),
      partialNote(isPartial || ratings.partial, "games and ratings"),
      former_names.length > 0 && note("Has also played as ", bdi(listed(former_names))),
      h(".ratings", {}, ratings.items.map(ratingPanel)),
      lostNote(ratings.lost, "game", "left out of the charts and the counts of wins"),
      h(
        "section.panel",
        { "aria-label": "Finished games" },
        h(
          ".inline",
          {},
          days.controls(),
          id === me?.id && h("a.button", { href: "#/statement" }, "Statement"),
          id !== me?.id && !house_bot && actionButton("Challenge", () => askToChallenge(name)),
          id && !house_bot && playerMenuButton({ id, name }, "Mute or report", "button"),
        ),
        rows.length
          ? h("ul.listing.ledger", {}, rows)
          : note(isPartial ? "None can be shown just now." : "No finished games."),
        next && actionButton("Show older games", () => load(next)),
      ),
    ]);
  }

  /** @param {import("/static/client/types.js").Played} result */
  function row(result) {
    const { table, game, number, players, winners, reason, refunded = 0, tournament } = result;
    const own = players.find(({ player }) => player === id);
    const net = own ? own.won + refunded - own.paid : 0;
    const undecided = reason === "voided" ? "Voided" : refunded ? "Refunded" : "No winner";
    const place = own && (result.places?.[own.seat] ?? (winners.includes(own.seat) ? 1 : 2));
    const isRanked = new Set(Object.values(result.places ?? {})).size > 2;
    const beaten = isRanked && place ? ordinal(place) : "Lost";
    const fate = !winners.length ? undecided : place === 1 ? "Won" : beaten;
    const team = result.teams?.find((seats) => own && seats.includes(own.seat)) ?? [];
    const others = players.filter((player) => player !== own);
    const [partners, rivals] = [true, false].map((isOnTeam) =>
      listed(others.filter(({ seat }) => team.includes(seat) === isOnTeam).map(({ name }) => name)),
    );
    const { title, kindOfGame } = gameAtTable(game, number, tableNames[table]);
    const change = ratings.changes?.find(
      (/** @type {{game: string, at: number}} */ one) => one.game === game && one.at === result.ended_at,
    );
    const facts = [kindOfGame, moment(result.ended_at), tournament && "tournament"].filter(Boolean);
    return listItem(
      `${table} ${number}`,
      h("span.title", {}, title),
      [
        `${facts.join(" · ")} · `,
        partners && ["with ", bdi(partners), ", "],
        "against ",
        bdi(rivals),
        result.ranks && [" · rated ", change && ratingChange(change)],
      ],
      h("a.button", { href: `#/replay/${table}/${number}` }, "Replay"),
      h("span.figures.net", { class: net > 0 && "gain" }, tournament ? fate : `${fate} ${signed(net)}`),
    );
  }

  await load();
}
