/**
 * How the feed stands.
 *
 * @typedef {object} FeedSnapshot
 * @property {Feed | null} feed The latest frame. Null until the first, and while nobody is signed in.
 * @property {Refusal | null} error Why the service has ended the feed: `unauthorized` or `banned`.
 */

/** @import { Context } from "./context.js" */
/** @import { Refusal } from "./refusal.js" */
/** @import { Feed } from "./types.js" */

import { FeedConnection } from "./network/feed.js";
import { Store } from "./store.js";

/**
 * All that waits for the player: turns, challenges, tournaments and their balance. Its socket is open while it has
 * a subscriber, and meanwhile the client adds entropy to the deals of every table where the player sits.
 */
export class LiveFeed {
  /** @type {Store<FeedSnapshot>} */
  #store = new Store(/** @type {FeedSnapshot} */ ({ feed: null, error: null }));
  #api;
  #connection;

  /** @internal @param {Context} context */
  constructor(context) {
    this.#api = context.api;
    this.#connection = new FeedConnection(context, {
      feed: (feed) => this.#store.change({ feed, error: null }),
      refused: (error) => this.#store.change({ error }),
    });
  }

  /**
   * Calls the listener after each change. Returns a function that unsubscribes.
   * @type {(listener: (snapshot: FeedSnapshot) => void) => () => void}
   */
  subscribe = (listener) => {
    if (!this.#store.isWatched) this.#connection.follow(this.#api.token);
    const unsubscribe = this.#store.subscribe(listener);
    return () => {
      unsubscribe();
      if (!this.#store.isWatched) this.#connection.follow(null);
    };
  };

  /** How the feed stands. It is the same object until something changes. @type {() => FeedSnapshot} */
  getSnapshot = () => this.#store.value;

  /** Closes the socket, and ends every subscription. */
  close() {
    this.#store.unsubscribeAll();
    this.#connection.follow(null);
  }

  /** @internal */
  tokenChanged() {
    if (this.#store.isWatched) this.#connection.follow(this.#api.token);
    this.#store.change({ feed: null, error: null });
  }
}
