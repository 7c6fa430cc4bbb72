/**
 * @typedef {object} Options
 * @property {string | string[]} url The service's address, such as `https://cards.example`. With a list of its nodes,
 *   the client moves on to the next when one fails.
 * @property {string | null} [token] A player's token. Without one, you are a spectator until you register or sign in.
 * @property {SocketClass} [WebSocket] For Node 20, which has none of its own: pass the `ws` package's.
 * @property {StorageArea} [storage] Where entropy, receipts and keys are kept, such as `localStorage`. By default, in memory.
 * @property {StorageArea} [tabStorage] Where unanswered commands are kept, such as `sessionStorage`. By default, in memory.
 * @property {(fault: JournalFault) => void} [onJournalFault] Called once for each fault that a check of the journal
 *   finds. By default, it is logged as a warning.
 */

/** @import { Query } from "./network/api.js" */
/** @import { SocketClass } from "./network/socket.js" */
/** @import { Fault as JournalFault } from "./proof/journal-store.js" */
/** @import { StorageArea } from "./storage.js" */
/** @import { Head, Registered, Registration, SignedIn, IdTokenSignIn, SignIn } from "./types.js" */

import { Context } from "./context.js";
import { LiveFeed } from "./feed.js";
import { Api, playerOf } from "./network/api.js";
import { JsonStore } from "./storage.js";
import { callSafely } from "./store.js";
import { Table } from "./table.js";

/** A client of a Croupier service, which acts as one player or as a spectator. Making one opens no connection. */
export class Croupier {
  /** A table that is in use is held by its socket, and any other may be collected. @type {Map<string, WeakRef<Table>>} */
  #tables = new Map();
  #api;
  #context;
  #onJournalFault;

  /** Throws a `TypeError` unless `url` is an HTTP or HTTPS address. @param {Options} options */
  constructor({ url, token = null, WebSocket, storage, tabStorage, onJournalFault = warn }) {
    const urls = [url].flat().map(baseUrl);
    if (!urls.length) throw new TypeError("`url` can't be an empty list.");
    const api = new Api(urls, { WebSocket });
    api.token = token;
    // One page may use two services, and one tab two players.
    const prefix = `croupier:${urls[0]}:`;
    const forDevice = new JsonStore(
      () => storage,
      () => prefix,
    );
    const forTab = new JsonStore(
      () => tabStorage,
      () => `${prefix}${api.player}:`,
    );
    this.#api = api;
    this.#context = new Context(api, forDevice, forTab, () => this.#reportFaults());
    this.#onJournalFault = onJournalFault;
    /** The player's feed. @readonly */
    this.feed = new LiveFeed(this.#context);
  }

  /**
   * The token that requests and sockets use. Store it, to be the same player next time. When you set it, open
   * tables and the feed reconnect with the new one.
   * @returns {string | null}
   */
  get token() {
    return this.#api.token;
  }

  set token(token) {
    if (token === this.#api.token) return;
    const tables = this.#knownTables();
    if ((token && playerOf(token)) !== this.#api.player) for (const table of tables) table.playerWillChange();
    this.#api.token = token;
    for (const follower of [...tables, this.feed]) follower.tokenChanged();
  }

  /**
   * Registers a new player, and acts as them from now on.
   * @param {string} name @param {Omit<Registration, "name">} [rest] Such as a `password` or an `invitation`.
   * @returns {Promise<Registered>}
   */
  register(name, rest = {}) {
    return this.#enter("/v1/players", { ...rest, name });
  }

  /**
   * Opens a session by `POST /v1/sessions`, and acts as that player from now on.
   * @param {SignIn | IdTokenSignIn} credentials @returns {Promise<SignedIn>}
   */
  signIn(credentials) {
    return this.#enter("/v1/sessions", credentials);
  }

  /**
   * Calls a route that returns JSON.
   * @template [T=any] @param {string} path @param {Query} [query] @returns {Promise<T>}
   */
  get(path, query) {
    return this.#api.get(path, query);
  }

  /**
   * Posts JSON, with an idempotency key.
   * @template [T=any] @param {string} path @param {object} [body] @returns {Promise<T>}
   */
  post(path, body = {}) {
    return this.request("POST", path, { body });
  }

  /**
   * Calls any route. A `body` is sent as JSON, unless it is a Blob. `key` is the idempotency key, which is random
   * by default. Resolves to null if the reply is empty.
   * @template [T=any]
   * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method @param {string} path
   * @param {{query?: Query, body?: object, key?: string}} [options]
   * @returns {Promise<T>}
   */
  request(method, path, { query, body, key } = {}) {
    return this.#api.call(method, path, { query, body, key });
  }

  /**
   * Calls a route that returns text, such as an export.
   * @param {string} path @param {Query} [query] @returns {Promise<string>}
   */
  text(path, query) {
    return this.#api.text(path, query);
  }

  /**
   * The table with this id. The same id gives the same object, and no socket opens until you use it, so you may
   * call this while rendering.
   * @param {string} id @returns {Table}
   */
  table(id) {
    if (typeof id !== "string" || !/^[\w-]+$/.test(id)) throw new TypeError(`"${id}" isn't a table's id.`);
    const known = this.#tables.get(id)?.deref();
    if (known) return known;
    for (const [other, reference] of this.#tables) if (!reference.deref()) this.#tables.delete(other);
    const table = new Table(this.#context, id);
    this.#tables.set(id, new WeakRef(table));
    return table;
  }

  /**
   * A commitment to new entropy, for the `commitment` of a challenge, an acceptance or a seek. The client reveals
   * the entropy if it is following that table or the feed when the deal is locked.
   * @returns {string}
   */
  newCommitment() {
    return this.#context.secrets.newCommitment();
  }

  /**
   * Verifies a receipt for a table against the service's keys. Resolves to the record that it names, or to null
   * if it is invalid.
   * @param {string} receipt @param {string} table @returns {Promise<Head | null>}
   */
  verifyReceipt(receipt, table) {
    return this.#context.keys.signedHead(receipt, table);
  }

  /**
   * Asks now for proof that the games which this client saw settled are in the journal. Resolves to the games that
   * are still unproved or being settled, and all the faults found so far.
   * @returns {Promise<{pending: {table: string, game: number}[], faults: JournalFault[]}>}
   */
  async checkJournal() {
    const { journalChecker, journalStore } = this.#context;
    await Promise.all(Array.from(this.#context.liveTables, (live) => live.receiptsKept()));
    await journalChecker.check();
    this.#reportFaults();
    const pending = journalStore.pendingGames().map(({ table, game }) => ({ table, game }));
    for (const table of this.#knownTables()) {
      const { view } = table.getSnapshot();
      if (view?.status === "settling") pending.push({ table: table.id, game: view.game_number });
    }
    return { pending, faults: journalStore.faults() };
  }

  /** Closes every table and the feed, and stops checking the journal. The player keeps their seats. */
  close() {
    this.feed.close();
    for (const table of this.#knownTables()) table.close();
    this.#context.journalSchedule.stop();
  }

  /** @param {string} path @param {object} body */
  async #enter(path, body) {
    const reply = await this.#api.call("POST", path, { body, as: null });
    this.token = reply.token;
    return reply;
  }

  #knownTables() {
    return [...this.#tables.values()].flatMap((reference) => reference.deref() ?? []);
  }

  #reportFaults() {
    for (const fault of this.#context.journalStore.takeUntoldFaults())
      callSafely(this.#onJournalFault, fault);
  }
}

/** @param {JournalFault} fault */
const warn = ({ why }) => console.warn(`croupier-client: ${why}`);

/** @param {string} url */
function baseUrl(url) {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (
    !parsed ||
    !["http:", "https:"].includes(parsed.protocol) ||
    parsed.search ||
    parsed.hash ||
    parsed.username
  )
    throw new TypeError(`\`url\` must be like "https://cards.example", and not "${url}".`);
  return parsed.origin + parsed.pathname.replace(/\/+$/, "");
}
