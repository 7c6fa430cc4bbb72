/**
 * The player's feed: what their other tables want of them, and their challenges, seek, tournaments and inbox.
 *
 * Each frame fires `feed` on the window. Unless it is the first, `news` follows, with the frame before it as
 * its `detail`. If another of the player's sockets has closed, `hang-up` fires first.
 */

/** @import { Challenge, NextDeal } from "../types.js" */

/**
 * @typedef {object} Feed
 * @property {NextDeal[]} [deals]
 * @property {number} [hang_ups]
 * @property {boolean} [partial]
 * @property {{table: string, name: string, deadline: number | null}[]} turns
 * @property {{table: string, name: string}[]} rematches
 * @property {{table: string, name: string, wants: "ruling" | "agreement"}[]} questions
 * @property {number} [balance]
 * @property {number} unread
 * @property {Challenge[]} challenges
 * @property {number} now
 * @property {{id: string, game: string, stake: number, rating: number, since: number, bots_at: number,
 *   status: string, table: string | null, why_failed: string | null} | null} seek
 * @property {{tournament: string, name: string, round: number, table: string | null}[]} tournaments
 */

import { me, refresh } from "../account/me.js";
import { ignoreRefusal, ownToken } from "./api.js";
import { backoffMs, closeSocket, openSocket } from "./socket.js";

const HANDSHAKE_MS = 1500; // short, since a table's socket may be waiting behind it
const SILENCE_MS = 25_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

/** @type {Feed} */
const NOTHING = {
  now: 0,
  turns: [],
  rematches: [],
  questions: [],
  challenges: [],
  seek: null,
  tournaments: [],
  unread: 0,
};

export let feed = NOTHING;

/** @type {WebSocket | null} */
let socket = null;
/** @type {{token: string | null, shows?: string}} */
let hello = { token: null };
/** False until the first frame, which shows how things stand and so isn't announced. */
let isCurrent = false;
let heardAt = 0;
let failures = 0;
let timer = 0;

export const challengesToMe = () =>
  feed.challenges.filter(({ status, opponent }) => status === "open" && opponent.id === me?.id);

export const isSeeking = () => ["waiting", "paired"].includes(feed.seek?.status ?? "");

export const shownTable = () => hello.shows;

/** @param {string | undefined} shows The table on screen, whose turns the feed leaves out. */
export function followFeed(shows) {
  const wanted = { token: me && ownToken, shows };
  if (wanted.token === hello.token && shows === hello.shows) return;
  /** @template {{table: string}} T @param {T[]} things */
  const elsewhere = (things) => things.filter(({ table }) => table !== shows);
  const [turns, rematches, questions] = [
    elsewhere(feed.turns),
    elsewhere(feed.rematches),
    elsewhere(feed.questions),
  ];
  const kept = wanted.token === hello.token ? { ...feed, turns, rematches, questions, deals: [] } : NOTHING;
  [hello, isCurrent] = [wanted, false];
  show(kept);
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
  heardAt = Date.now();
  if (frame.type === "feed") {
    const before = feed;
    failures = 0;
    if (frame.hang_ups !== before.hang_ups) dispatchEvent(new Event("hang-up"));
    show(frame);
    if (isCurrent) dispatchEvent(new CustomEvent("news", { detail: before }));
    isCurrent = true;
    if (frame.balance !== me?.balance) refresh().catch(ignoreRefusal);
  } else if (frame.code === "unauthorized") {
    close();
    dispatchEvent(new Event("login-in-doubt"));
  } else if (frame.code === "banned") {
    close();
    dispatchEvent(new Event("banned"));
  }
}

/** @param {Feed} latest */
function show(latest) {
  feed = latest;
  dispatchEvent(new Event("feed"));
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
// A phone stops a page's timers while it is out of sight, and the socket may have died meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && heardAt && Date.now() - heardAt > SILENCE_MS) reopen();
});
