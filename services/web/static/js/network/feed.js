/**
 * The player's feed: what their other tables want of them, and their challenges, seek, tournaments and inbox.
 *
 * Each frame fires `feed` on the window. Unless it is the first, `news` follows, with the frame before it as
 * its `detail`.
 *
 * @typedef {Omit<import("/static/client/types.js").Feed, "type" | "tables" | "balance">} Feed
 */

import { FeedConnection } from "/static/client/network/feed.js";
import { me, refresh } from "../account/me.js";
import { ignoreRefusal, ownToken } from "./api.js";
import { context } from "./context.js";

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

/** @type {{token: string | null, shows?: string}} */
let followed = { token: null };
/** False until the first frame, which shows how things stand and so isn't announced. */
let isCurrent = false;

const connection = new FeedConnection(context, {
  feed(latest) {
    const before = feed;
    show(latest);
    if (isCurrent) dispatchEvent(new CustomEvent("news", { detail: before }));
    isCurrent = true;
    if (latest.balance !== me?.balance) refresh().catch(ignoreRefusal);
  },
  refused: ({ code }) => dispatchEvent(new Event(code === "banned" ? "banned" : "login-in-doubt")),
});

export const challengesToMe = () =>
  feed.challenges.filter(({ status, opponent }) => status === "open" && opponent.id === me?.id);

export const isSeeking = () => ["waiting", "paired"].includes(feed.seek?.status ?? "");

export const shownTable = () => followed.shows;

/** @param {string | undefined} shows The table on screen, whose turns the feed leaves out. */
export function followFeed(shows) {
  const token = me && ownToken;
  if (token === followed.token && shows === followed.shows) return;
  /** @template {{table: string}} T @param {T[]} things */
  const elsewhere = (things) => things.filter(({ table }) => table !== shows);
  const [turns, rematches, questions] = [
    elsewhere(feed.turns),
    elsewhere(feed.rematches),
    elsewhere(feed.questions),
  ];
  const kept = token === followed.token ? { ...feed, turns, rematches, questions, deals: [] } : NOTHING;
  [followed, isCurrent] = [{ token, shows }, false];
  show(kept);
  connection.follow(token, shows);
}

/** @param {Feed} latest */
function show(latest) {
  feed = latest;
  dispatchEvent(new Event("feed"));
}

addEventListener("account", () => followFeed(followed.shows));
