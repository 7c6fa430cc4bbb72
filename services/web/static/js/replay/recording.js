/**
 * One game's log, and the table as it stood at any step of it.
 *
 * @typedef {Awaited<ReturnType<typeof fetchRecording>>} Recording
 * @typedef {string} Viewpoint Whose cards are shown: a seat's number, `ALL`, or "" for a spectator.
 */

/** @import { LogRecord, Seat, View } from "../types.js" */

import { me } from "../account/me.js";
import { fetchText, get, SPECTATOR } from "../network/api.js";
import { evidence } from "../network/context.js";
import { RECENT_RECORDS } from "../table/commentary.js";
import { noteDepartures } from "../table/outcome.js";
import { checkChain, checkReceipts, checkReveal, checkSignature, judgement } from "./checks.js";

const ALL = "all";
const NO_STEP = ["set_entropy", "commit_entropy", "confirm_transfer"];

/** @param {string} table @param {number} game */
export async function fetchRecording(table, game) {
  // Read first: another tab may still be playing, and a later receipt would be newer than the log.
  const seen = evidence.seenAt(table, game);
  const [text, verdict] = await Promise.all([
    fetchText(`/v1/tables/${table}/export`, { game }),
    get(`/v1/tables/${table}/verification`, { game }),
  ]);
  const lines = text.trim().split("\n");
  const [header, ...log] = lines.map((line) => JSON.parse(line));
  /** @type {LogRecord[]} */
  const records = log.slice(log.findLastIndex(({ type }) => type === "game_started"));
  const started =
    /** @type {{players: number[], table: {seats: Seat[], settings: {game: string}, match?: object}}} */ (
      records[0].data
    );
  const dealtIn = started.table.seats.filter(({ seat }) => started.players.includes(seat));
  const mine = dealtIn.find(({ player }) => player === me?.id)?.seat;
  const receipts = checkReceipts(seen, log);
  if (receipts.ok === false) evidence.dispute(table);
  return {
    table,
    game,
    kind: started.table.settings.game,
    isMatch: Boolean(started.table.match),
    text,
    hasEvidence: evidence.seenAt(table).length > 0,
    records,
    steps: stepsOf(records),
    names: new Map(
      dealtIn.map(({ seat, player, name }) => [seat, header.names?.[player] ?? (name || `Seat ${seat + 1}`)]),
    ),
    mine,
    findings: [
      ...judgement(verdict),
      ...checkReveal(seen, records[0], mine),
      checkChain(header.previous, log),
      await checkSignature(header, log),
      receipts,
    ],
  };
}

/** The last record of each commit in which something happened. @param {LogRecord[]} records */
function stepsOf(records) {
  let command = "";
  return records.flatMap(({ type, data, seq }, place) => {
    if (type === "commanded") command = data.command;
    const endsCommit = (records[place + 1]?.type ?? "commanded") === "commanded";
    return endsCommit && !NO_STEP.includes(command) ? [seq] : [];
  });
}

/** The viewpoints that this visitor may choose, with the most revealing last. @param {Recording} recording */
export function viewpoints({ records, names, mine }) {
  const over = records.some(({ type }) => type === "game_ended");
  /** @type {[Viewpoint, string][]} */
  const choices = [["", "A spectator"]];
  for (const [seat, name] of names) if (over || seat === mine) choices.push([`${seat}`, name]);
  if (over) choices.push([ALL, "All cards up"]);
  return choices;
}

/** @param {Recording} recording @param {number} step @param {Viewpoint} viewpoint */
export async function fetchMoment({ table, records, steps, names, mine }, step, viewpoint) {
  const [path, at] = [`/v1/tables/${table}`, steps[step]];
  const past = records.filter(({ seq }) => seq <= at);
  const gone = past.flatMap(({ type, data }) => (type === "player_left" ? [data.seat] : []));
  const seats = [...names.keys()].filter(
    (seat) => [ALL, `${seat}`].includes(viewpoint) && !gone.includes(seat),
  );
  const after = Math.max(records[0].seq - 1, at - RECENT_RECORDS);
  const listener = viewpoint === ALL ? { all: true } : { seat: seats[0] };
  /** @type {[{items: import("../table/commentary.js").Line[]}, ...View[]]} */
  const [story, ...views] = await Promise.all([
    get(`${path}/story`, { after, limit: at - after, ...listener }, viewpoint ? undefined : SPECTATOR),
    ...(seats.length ? seats.map((seat) => get(path, { at, seat })) : [get(path, { at }, SPECTATOR)]),
  ]);
  /** @type {import("../table/felt.js").FeltScene} */
  const scene = {
    view: views.find(({ you }) => you?.seat === mine) ?? views[0],
    hands: new Map(views.flatMap(({ you }) => (you ? [[you.seat, you.hand]] : []))),
    legal: [],
    isReplay: true,
    send: async () => false,
    departures: noteDepartures(new Map(), past),
    opened: viewpoint === ALL ? past : undefined,
  };
  return { scene, lines: story.items };
}
