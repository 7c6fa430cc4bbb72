/** A tournament, live, and the games of one of its matches. */

/** @import { Send } from "../tournament/controls.js" */
/** @import { Result, Round, Tournament, Visit } from "../types.js" */

import { anyoneWithLink } from "../account/club.js";
import { me, refresh } from "../account/me.js";
import { save } from "../browser/download.js";
import { poll } from "../browser/timers.js";
import { turnLength } from "../lobby/new-table.js";
import { fetchText, get, ignoreRefusal, post } from "../network/api.js";
import { unusualOptions } from "../table/terms.js";
import { hostControls, ownControls } from "../tournament/controls.js";
import { facts, stage } from "../tournament/listing.js";
import { bracket, standings } from "../tournament/results.js";
import { shareLink } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { counted, isk, listed, ordinal } from "../ui/format.js";
import { actionButton, bdi, buttonRow, note } from "../ui/layout.js";

const REFRESH_MS = 1500;

/** @type {Record<string, string>} */
const CANCELLATIONS = {
  host: "Its host called it off.",
  operator: "The operator called it off.",
  too_few: "Too few had entered by its start.",
  never_started: "Its host never started it.",
  no_winner: "It ended without a winner, since too few came to play.",
};

/** @param {Visit} visit */
export async function tournamentPage({ path: [id], signal, draw }) {
  const path = `/v1/tournaments/${id}`;
  /** @type {Tournament} */
  let shown;
  /** @type {Round[]} */
  const rounds = [];

  async function load() {
    /** @type {Tournament} */
    const latest = await get(path);
    if (shown && latest.seq <= shown.seq) return;
    const numbers = Array.from({ length: latest.round }, (_, place) => place + 1);
    const changing = numbers.filter(
      (number) => !rounds[number - 1]?.matches.every(({ placings }) => placings.length),
    );
    const fresh = await Promise.all(changing.map((number) => get(`${path}/rounds/${number}`)));
    if (shown && latest.seq <= shown.seq) return;
    for (const round of fresh) rounds[round.number - 1] = round;
    if (shown && ["finished", "cancelled"].includes(latest.status)) refresh().catch(ignoreRefusal);
    shown = latest;
    const panels = [standings(shown), bracket(shown, rounds)];
    const isBracketFirst = shown.format === "knockout" && shown.status === "running";
    draw(shown.name, [heading(shown, send), isBracketFirst ? panels.reverse() : panels]);
  }

  /** @type {Send} */
  function send(type, partner) {
    const command = type === "join" ? { type, commits: true, partner } : { type };
    return post(`${path}/commands`, command).then(refresh).then(load);
  }

  await load();
  poll(REFRESH_MS, signal, () => load().catch(ignoreRefusal));
}

/** @param {Tournament} tournament @param {Send} send */
function heading(tournament, send) {
  const { id, name, game, status, prizes, settings, table } = tournament;
  const terms = [
    `${counted(settings.games, "game")} a match`,
    `${turnLength(settings.turn_ms)} a move`,
    tournament.team_size > 1 && `Teams of ${tournament.team_size}`,
    settings.rated && "Rated",
    settings.invited && "By invitation",
    ...unusualOptions(game, settings.options),
  ];
  const download = async () =>
    save(`croupier-tournament-${id}.jsonl`, await fetchText(`/v1/tournaments/${id}/export`));
  const share = () =>
    shareLink("Share this tournament", `${anyoneWithLink()} can follow it.`, `#/tournament/${id}`);
  return [
    h("h1", {}, bdi(name)),
    h(
      "section.panel",
      { "data-key": "terms", "aria-label": "The tournament" },
      h("p.situation", { role: "status" }, situation(tournament)),
      note([...facts(tournament), ...terms].filter(Boolean).join(" · ")),
      status === "open" && prizes.some(Boolean) && note(`Prizes so far: ${listed(prizes.map(isk))}.`),
      buttonRow(
        table && h("a.button.primary", { href: `#/table/${table}` }, "Go to your table"),
        ownControls(tournament, send),
        tournament.host === me?.id && hostControls(tournament, send),
        button("Share", share, { class: "quiet" }),
        tournament.round > 0 && actionButton("Download its log", download, { class: "quiet" }),
      ),
    ),
  ];
}

/** @param {Tournament} tournament */
function situation(tournament) {
  const { status, standings, table, cancellation } = tournament;
  const own = standings.find(({ player }) => player === me?.id);
  if (cancellation) return `${CANCELLATIONS[cancellation]} Every entry fee has been refunded.`;
  if (status === "finished") {
    const paid = own?.prize ? `, and won ${isk(own.prize)}` : own?.refunded ? ", and got your fee back" : "";
    const joint = standings.find(({ ahead_by }) => ahead_by !== "shared")?.place ?? 1;
    const came = own && ordinal(own.place > joint ? own.place : 1);
    const yours = own ? ` You came ${came} of ${standings.at(-1)?.place}${paid}.` : "";
    const winners = standings.filter(({ place }) => place <= joint).map(({ name }) => name);
    return [bdi(listed(winners)), ` ${winners.length > 1 ? "have" : "has"} won.${yours}`];
  }
  if (tournament.left_out.includes(me?.id ?? ""))
    return `${stage(tournament)}. There was no partner for you, so your entry fee has been refunded.`;
  if (!own || table) return `${stage(tournament)}.`;
  if (own.disqualified) return `${stage(tournament)}. You have been disqualified.`;
  if (own.eliminated || own.withdrawn) return `${stage(tournament)}. You play no more.`;
  return `${stage(tournament)}. Keep this page open, and it will take you to your ${status === "open" ? "" : "next "}table.`;
}

/** @param {Visit} visit */
export async function matchPage({ path: [table], draw }) {
  const [view, { items }] = await Promise.all([get(`/v1/tables/${table}`), get(`/v1/tables/${table}/games`)]);
  if (items.length === 1) return location.replace(`#/replay/${table}/1`);
  const rows = items.map((/** @type {Result} */ { number, winners, players }) => {
    const names = players.filter(({ seat }) => winners.includes(seat)).map(({ name }) => name);
    return h(
      "li",
      {},
      h(
        "div",
        {},
        h("span.title", {}, `Game ${number}`),
        h("bdi.muted", {}, names.length ? `Won by ${listed(names)}` : "No winner"),
      ),
      h("a.button", { href: `#/replay/${table}/${number}` }, "Replay"),
    );
  });
  draw(view.name, [
    h("h1", {}, bdi(view.name)),
    h(
      "section.panel",
      { "aria-label": "Its games" },
      rows.length ? h("ul.listing", {}, rows) : h("p", {}, "It was decided before any game was played."),
      view.tournament && h("a.button", { href: `#/tournament/${view.tournament}` }, "Back to the tournament"),
    ),
  ]);
}
