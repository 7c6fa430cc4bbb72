/**
 * The player's feed: their turns and deals at other tables, their challenges, seek and tournaments. Each
 * change fires `feed` on the window. If another of the player's sockets has closed, `hang-up` fires first.
 */

/** @import { Challenge, NextDeal } from "../types.js" */

/**
 * @typedef {object} Feed
 * @property {NextDeal[]} [deals]
 * @property {number} [hang_ups]
 * @property {boolean} [partial]
 * @property {{table: string, name: string, deadline: number | null}[]} turns
 * @property {Challenge[]} challenges
 * @property {number} now
 * @property {{id: string, game: string, stake: number, rating: number, since: number, bots_at: number,
 *   status: string, table: string | null, why_failed: string | null} | null} seek
 * @property {{tournament: string, name: string, round: number, table: string | null}[]} tournaments
 */

import { me } from "../account/me.js";
import { alertPlayer } from "../ui/alerts.js";
import { tell } from "../ui/toast.js";
import { ownToken } from "./api.js";
import { backoffMs, closeSocket, openSocket } from "./socket.js";

const HANDSHAKE_MS = 1500; // short, since a table's socket may be waiting behind it
const SILENCE_MS = 25_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

/** @type {Feed} */
const NOTHING = { now: 0, turns: [], challenges: [], seek: null, tournaments: [] };

export let feed = NOTHING;

/** @type {WebSocket | null} */
let socket = null;
/** @type {{token: string | null, shows?: string}} */
let hello = { token: null };
/** False until the first frame, which shows how things stand and so isn't announced. */
let isCurrent = false;
let failures = 0;
let timer = 0;

export const challengesToMe = () =>
  feed.challenges.filter(({ status, opponent }) => status === "open" && opponent.id === me?.id);

/** @param {string | undefined} shows The table on screen, whose turns the feed leaves out. */
export function followFeed(shows) {
  const wanted = { token: me && ownToken, shows };
  if (wanted.token === hello.token && shows === hello.shows) return;
  const turns = feed.turns.filter(({ table }) => table !== shows);
  show(wanted.token === hello.token ? { ...feed, turns, deals: [] } : NOTHING);
  [hello, isCurrent] = [wanted, false];
  reopen();
}

function reopen() {
  close();
  if (!hello.token) return;
  socket = openSocket("/v1/me/live");
  socket.onopen = () => {
    socket?.send(JSON.stringify({ type: "hello", ...hello }));
    after(SILENCE_MS, retry);
  };
  socket.onmessage = ({ data }) => onFrame(JSON.parse(data));
  socket.onclose = retry;
  after(HANDSHAKE_MS * Math.min(1 + failures / 2, 3), retry);
}

/** @param {any} frame */
function onFrame(frame) {
  after(SILENCE_MS, retry);
  if (frame.type === "feed") {
    const before = feed;
    failures = 0;
    if (frame.hang_ups !== before.hang_ups) dispatchEvent(new Event("hang-up"));
    show(frame);
    if (isCurrent) announceChanges(before);
    isCurrent = true;
  } else if (frame.code === "unauthorized") {
    close();
    dispatchEvent(new Event("login-in-doubt"));
  } else if (frame.code === "banned") {
    close();
  }
}

/** @param {Feed} latest */
function show(latest) {
  feed = latest;
  dispatchEvent(new Event("feed"));
}

/** @param {Feed} before */
function announceChanges(before) {
  for (const { table, name } of feed.turns) {
    if (!before.turns.some((turn) => turn.table === table))
      alertPlayer(`It is your move at ${name}.`, `#/table/${table}`);
  }
  for (const { id, status, table, challenger, opponent } of feed.challenges) {
    const was = before.challenges.find((challenge) => challenge.id === id);
    if (challenger.id !== me?.id) {
      if (!was && status === "open") announce(`${challenger.name} challenges you.`, "#/");
    } else if (table && !was?.table) {
      announceTable(`${opponent.name} has accepted your challenge.`, table);
    } else if (status === "declined" && was?.status === "open") {
      tell(`${opponent.name} has declined your challenge.`);
    }
  }
  const { seek } = feed;
  if (seek?.table && seek.table !== before.seek?.table) announceTable("You have been seated.", seek.table);
  if (seek?.why_failed && !before.seek?.why_failed) tell(seek.why_failed);
  for (const { tournament, name, round, table } of feed.tournaments) {
    const isNew = table && !before.tournaments.some((earlier) => earlier.table === table);
    if (isNew && table !== hello.shows) announceTable(`Round ${round} of ${name} begins.`, table, tournament);
  }
}

/** @param {string} text @param {string} address */
function announce(text, address) {
  tell(text);
  alertPlayer(text, address);
}

/**
 * Announces a new table, and goes there if the player is waiting in the lobby or at its tournament.
 * @param {string} text @param {string} table @param {string} [tournament]
 */
function announceTable(text, table, tournament) {
  announce(text, `#/table/${table}`);
  const isWaiting = ["", "#/", `#/tournament/${tournament}`].includes(location.hash);
  if (isWaiting && !document.querySelector("dialog[open]")) location.assign(`#/table/${table}`);
}

function retry() {
  close();
  after(backoffMs(failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS), reopen);
}

/** @param {number} ms @param {() => void} action */
function after(ms, action) {
  clearTimeout(timer);
  timer = setTimeout(action, ms);
}

function close() {
  clearTimeout(timer);
  closeSocket(socket);
  socket = null;
}

addEventListener("account", () => followFeed(hello.shows));
addEventListener("online", () => reopen());
