/**
 * A tournament's standings, and its rounds side by side.
 *
 * @typedef {import("../types.js").Tournament} Tournament
 * @typedef {import("../types.js").Round} Round
 */

import { me } from "../account.js";
import { playerLink } from "../bot-mark.js";
import { h } from "../dom.js";
import { isk, listed, signed } from "../format.js";

/** @param {Tournament} tournament */
export function standings({ standings, status, format, prizes }) {
  const hasScores = format === "swiss" && standings.some(({ seed }) => seed);
  const hasPrizes = status !== "cancelled" && status !== "open" && prizes.some(Boolean);
  const headings = ["#", "Player", hasScores && "Points", hasScores && "Opp.", hasPrizes && "Prize"];
  const rows = standings.map((one, place) =>
    h(
      "tr",
      { "data-key": one.player, class: one.player === me?.id && "own" },
      h("td", {}, place + 1),
      h(
        "th",
        { scope: "row" },
        playerLink(one),
        h("small", {}, one.withdrawn ? " withdrew" : one.eliminated && status === "running" && " out"),
      ),
      hasScores && [h("td", {}, one.points), h("td", {}, one.tie_break)],
      hasPrizes && h("td", { class: one.prize > 0 && "gain" }, prizes[place] ? isk(prizes[place]) : ""),
    ),
  );
  return h(
    "section.panel",
    { "data-key": "standings" },
    h("h2", {}, ["open", "cancelled"].includes(status) ? "Entrants" : "Standings"),
    rows.length
      ? h(
          "table.ranking",
          {},
          h(
            "thead",
            {},
            h(
              "tr",
              {},
              headings.map((text) => text && h("th", { scope: "col" }, text)),
            ),
          ),
          h("tbody", {}, rows),
        )
      : h("p.muted", {}, "Nobody yet."),
    hasScores &&
      h("p.muted", {}, "A win or a bye is 2 points, and a draw 1. Ties go by the opponents' points."),
  );
}

/** @param {Tournament} tournament @param {Round[]} rounds */
export function bracket({ standings, status, format, settings }, rounds) {
  const names = new Map(standings.map(({ player, name }) => [player, name]));

  /** @param {import("../types.js").Match} match @param {Round} round */
  function card({ table, players, placings }, round) {
    const lines = players.map((player) => {
      const placing = placings.find((one) => one.player === player);
      const hasWon = placing && (format === "swiss" ? placing.points === 2 : !placing.eliminated);
      return h(
        ".contender",
        { class: [hasWon && "through", player === me?.id && "own"] },
        h("bdi", {}, names.get(player)),
        placing &&
          h(
            "span",
            {},
            hasWon && h("span.unseen", {}, "won, "),
            placing.forfeited ? "forfeit" : signed(placing.net),
          ),
      );
    });
    const links = placings.length
      ? h("a", { href: `#/match/${table}` }, settings.games > 1 ? "Replays" : "Replay")
      : round.is_open &&
        status === "running" &&
        h("a", { href: `#/table/${table}` }, players.includes(me?.id ?? "") ? "Play" : "Watch");
    return h("li.match", { "data-key": table }, lines, links);
  }

  const columns = rounds.map((round) =>
    h(
      ".round",
      { "data-key": round.number },
      h("h3", {}, `Round ${round.number}`),
      h(
        "ul",
        {},
        round.matches.map((match) => card(match, round)),
      ),
      round.byes.length > 0 &&
        h("p.muted", {}, "Bye: ", h("bdi", {}, listed(round.byes.map((id) => names.get(id) ?? "")))),
    ),
  );
  return (
    rounds.length > 0 &&
    h(
      "section.panel",
      { "data-key": "rounds" },
      h("h2", {}, format === "swiss" ? "Rounds" : "Bracket"),
      h(".bracket", { role: "group", "aria-label": "The rounds", tabindex: 0 }, columns),
    )
  );
}
