/**
 * The socket of a player's feed, which tells what their tables want of them, and of their challenges, seek,
 * tournaments and inbox. While it is open, this device adds entropy to the deals that it names.
 *
 * @typedef {object} FeedListener
 * @property {(feed: Feed) => void} feed
 * @property {(refusal: Refusal) => void} refused The token was refused, or the player is banned. The socket is closed.
 */

/** @import { Context } from "../context.js" */
/** @import { Refusal } from "../refusal.js" */
/** @import { Timer } from "../timers.js" */
/** @import { Feed } from "../types.js" */
/** @import { Socket } from "./socket.js" */

import { BackgroundEntropy } from "../proof/background-entropy.js";
import { backoffMs } from "../timers.js";
import { closeSocket, watchPage } from "./socket.js";

const HANDSHAKE_MS = 1500; // short, since a table's socket may be waiting behind it
const SILENCE_MS = 25_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

export class FeedConnection {
  /** @type {Socket | null} */
  #socket = null;
  /** @type {{token: string | null, shows?: string}} */
  #hello = { token: null };
  /** Aborted when the feed is no longer followed with that hello. */
  #following = new AbortController();
  /** @type {number | undefined} */
  #hangUps;
  #heardAt = 0;
  #failures = 0;
  /** @type {Timer} */
  #timer;
  #context;
  #listener;
  #entropy;

  /** @param {Context} context @param {FeedListener} listener */
  constructor(context, listener) {
    this.#context = context;
    this.#listener = listener;
    this.#entropy = new BackgroundEntropy(context);
    context.onTableClosed = () => this.#entropy.contribute();
  }

  /**
   * Follows the feed of the player whose token this is, or with null stops.
   * @param {string | null} token @param {string} [shows] A table whose turns and deals the feed leaves out.
   */
  follow(token, shows) {
    if (token !== this.#hello.token) this.#hangUps = undefined;
    this.#hello = { token, shows };
    this.#entropy.follow([]);
    this.#following.abort();
    this.#following = new AbortController();
    // A phone stops a page's timers while it is out of sight, and the socket may have died meanwhile.
    const shown = () => this.#heardAt && Date.now() - this.#heardAt > SILENCE_MS && this.#reopen();
    if (token) watchPage({ shown, online: () => this.#reopen() }, this.#following.signal);
    this.#reopen();
  }

  #reopen() {
    this.#close();
    if (!this.#hello.token) return;
    const { api } = this.#context;
    const { url } = api;
    const socket = api.openSocket("/v1/me/live");
    const retry = () => {
      api.failed(url);
      this.#close();
      this.#after(backoffMs(this.#failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS), () => this.#reopen());
    };
    socket.onopen = () => {
      socket.send(JSON.stringify({ type: "hello", ...this.#hello }));
      this.#after(SILENCE_MS, retry);
    };
    socket.onmessage = ({ data }) => {
      this.#after(SILENCE_MS, retry);
      this.#onFrame(JSON.parse(data));
    };
    socket.onclose = socket.onerror = retry;
    this.#socket = socket;
    this.#after(HANDSHAKE_MS * Math.min(1 + this.#failures / 2, 3), retry);
  }

  /** @param {any} frame */
  #onFrame(frame) {
    this.#heardAt = Date.now();
    if (frame.type === "feed") {
      this.#failures = 0;
      if (frame.hang_ups !== this.#hangUps) {
        this.#hangUps = frame.hang_ups;
        this.#entropy.allowAnotherCommitment();
        for (const table of this.#context.liveTables) table.commitAgain();
      }
      this.#entropy.follow(frame.deals ?? []);
      this.#listener.feed(frame);
    } else if (["unauthorized", "banned"].includes(frame.code)) {
      this.#close();
      this.#listener.refused(this.#context.api.refusal(frame));
    }
  }

  /** @param {number} ms @param {() => void} action */
  #after(ms, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }

  #close() {
    clearTimeout(this.#timer);
    closeSocket(this.#socket);
    this.#socket = null;
  }
}
