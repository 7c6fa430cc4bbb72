/**
 * How a table stands.
 *
 * @typedef {object} TableSnapshot
 * @property {View | null} view The latest view. Null until the first comes.
 * @property {boolean} online Whether the socket is open and has caught up. If not, `view` may be old.
 * @property {Command[]} pending Your commands that have no answer yet, or that `view` doesn't show yet.
 * @property {Refusal | null} error Why the service refused the socket, such as `not_found` or `unauthorized`.
 * @property {string | null} historyChanged Why the log isn't the one that this client saw before. Play goes on.
 */

/**
 * What `listen` gives. An update has its whole `view`, and never only a patch.
 *
 * @typedef {Update | Chat | Presence} Frame
 */

/**
 * What `send` takes. The table's own commands have their fields checked, and a game's moves may have any.
 *
 * @template {string} T
 * @typedef {T extends TableCommand["type"] ? Extract<TableCommand, {type: T}> : Command} CommandOf
 */

/**
 * @typedef {object} Sending A command whose promise isn't settled.
 * @property {Command} command
 * @property {number} [seq] Once it is accepted, the record that a view must reach to show it.
 * @property {Promise<View>} promise
 * @property {(view: View) => void} resolve
 * @property {(error: unknown) => void} reject
 *
 * @typedef {object} Wait
 * @property {(view: View) => unknown} check
 * @property {(view: View) => void} resolve
 * @property {(error: unknown) => void} reject
 */

/** @import { Context } from "./context.js" */
/** @import { Update, Wanted } from "./network/connection.js" */
/** @import { Timer } from "./timers.js" */
/** @import { Accepted, Chat, Command, Presence, TableCommand, View } from "./types.js" */

import { randomHex } from "./network/api.js";
import { LiveTable } from "./network/live-table.js";
import { isGamesMove, withTurn } from "./network/moments.js";
import { abandoned, Outbox } from "./network/outbox.js";
import { ENTROPY_COMMANDS } from "./proof/entropy.js";
import { Refusal } from "./refusal.js";
import { callSafely, Store } from "./store.js";

const LINGER_MS = 5000; // so that one socket serves a series of calls
const LONGEST_FRAME_BYTES = 64 * 1024; // the service hangs up on a longer one, which would be resent for ever
const LONGEST_ID = 64;

/** @type {TableSnapshot} */
const UNSEEN = { view: null, online: false, pending: [], error: null, historyChanged: null };

/** Whether the table waits for your move. @param {View} view @returns {boolean} */
export const isMyTurn = ({ you, to_act }) => you !== null && to_act.includes(you.seat);

/**
 * One table, live. Its socket is open while it has a subscriber, a listener or a call under way, and for five
 * seconds more. Meanwhile it reconnects, checks the log's hashes, keeps receipts, and adds entropy to each deal.
 */
export class Table {
  #store = new Store(UNSEEN);
  /** @type {Set<{listener: (frame: Frame) => void, wanted: Wanted}>} */
  #listeners = new Set();
  /** By id. @type {Map<string, Sending>} */
  #sendings = new Map();
  /** @type {Set<Wait>} */
  #waits = new Set();
  /** @type {{live: LiveTable, wanted: Wanted, closing: AbortController} | null} */
  #open = null;
  /** @type {Timer} */
  #lingering;
  #context;
  #outbox;

  /** @internal @param {Context} context @param {string} id */
  constructor(context, id) {
    /** The table's id. @readonly */
    this.id = id;
    this.#context = context;
    this.#outbox = new Outbox(context, id, { closed: (...answer) => this.#answered(...answer) });
  }

  /**
   * Calls the listener after each change. Returns a function that unsubscribes.
   * @type {(listener: (snapshot: TableSnapshot) => void) => () => void}
   */
  subscribe = (listener) => {
    this.#connect();
    const unsubscribe = this.#store.subscribe(listener);
    return () => {
      unsubscribe();
      this.#lingerIfUnused();
    };
  };

  /** How the table stands. It is the same object until something changes. @type {() => TableSnapshot} */
  getSnapshot = () => this.#store.value;

  /**
   * Calls the listener with each update and its records. When the socket reconnects, no record is repeated,
   * and none is skipped unless the service's archive fails. `wanted` asks for the story in each update, and for
   * chat and presence frames, which every listener then gets. Returns a function that stops listening.
   * @param {(frame: Frame) => void} listener
   * @param {{story?: boolean, chat?: boolean, presence?: boolean}} [wanted]
   * @returns {() => void}
   */
  listen(listener, wanted = {}) {
    const listening = { listener, wanted };
    this.#connect(wanted);
    this.#listeners.add(listening);
    return () => {
      this.#listeners.delete(listening);
      this.#lingerIfUnused();
    };
  }

  /**
   * Sends a command or a move, again after each reconnection until it is answered. It is applied at most once.
   * Resolves to a view that shows it, or rejects with a `Refusal`. A move is tied to the turn in the latest view
   * unless you give its `turn`, and `sit` gets a commitment to entropy unless you give one.
   * @template {string} T
   * @param {{type: T} & CommandOf<T>} command @param {{signal?: AbortSignal}} [options] Aborting stops any further sending.
   * @returns {Promise<View>}
   */
  async send(command, { signal } = {}) {
    signal?.throwIfAborted();
    const id = command?.id ?? randomHex();
    const full = this.#completed(command, id);
    const sending = this.#sendings.get(id) ?? this.#begin(full);
    const abort = () => this.#abandon(sending, "it was aborted");
    signal?.addEventListener("abort", abort);
    return this.#withReceipts(sending.promise.finally(() => signal?.removeEventListener("abort", abort)));
  }

  /**
   * Resolves to the first view that passes the check, beginning with the latest. By then, `receipts` has those of
   * the games that it shows as settled, unless the service is slow to give them.
   * @param {(view: View) => unknown} check @param {{signal?: AbortSignal}} [options]
   * @returns {Promise<View>}
   */
  async waitFor(check, { signal } = {}) {
    signal?.throwIfAborted();
    this.#connect();
    const { promise, resolve, reject } = withResolvers();
    const wait = { check, resolve, reject };
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    this.#waits.add(wait);
    this.#settle();
    return this.#withReceipts(promise).finally(() => {
      signal?.removeEventListener("abort", abort);
      this.#waits.delete(wait);
      this.#lingerIfUnused();
    });
  }

  /** The signed receipts that this client has verified and kept for the table, oldest first. @returns {string[]} */
  get receipts() {
    return this.#context.evidence.seenAt(this.id).flatMap(({ receipt }) => receipt ?? []);
  }

  /**
   * Fetches the table's log, and adds the hashes and receipts that this client saw. Save it for `croupier verify`.
   * @returns {Promise<string>}
   */
  evidence() {
    return this.#context.evidence.file(this.id);
  }

  /** Closes the socket now, ends every subscription, and rejects the calls under way. You keep any seat. */
  close() {
    this.#store.unsubscribeAll();
    this.#listeners.clear();
    this.#stopFollowing();
    this.#abandonAll("the client was closed");
    for (const { reject } of this.#waits)
      reject(new Refusal({ code: "closed", detail: "The client was closed." }));
  }

  /** Commands that one player gave mustn't be sent as another's. @internal */
  playerWillChange() {
    this.#stopFollowing();
    this.#abandonAll("the player changed");
    this.#store.change({ view: null, pending: [] });
  }

  /** @internal */
  tokenChanged() {
    if (this.#open) this.#open.live.connection.reopen();
    else if (this.#isInUse) this.#connect();
  }

  get #isInUse() {
    return this.#store.isWatched || this.#listeners.size + this.#sendings.size + this.#waits.size > 0;
  }

  /** @param {Wanted} [more] */
  #connect(more = {}) {
    clearTimeout(this.#lingering);
    this.#lingering = undefined;
    const asked = [more, ...Array.from(this.#listeners, ({ wanted }) => wanted)];
    const names = /** @type {const} */ (["story", "chat", "presence"]).filter(
      (name) => asked.some((one) => one[name]) && !this.#open?.wanted[name],
    );
    const wanted = Object.assign(this.#open?.wanted ?? {}, ...names.map((name) => ({ [name]: true })));
    if (this.#open && names.length) this.#open.live.connection.reopen();
    this.#open ??= this.#follow(wanted);
    return this.#open.live;
  }

  /** @param {Wanted} wanted */
  #follow(wanted) {
    const closing = new AbortController();
    /** @type {import("./network/live-table.js").TableListener} */
    const listener = {
      update: (update) => this.#updated(update),
      social: (frame) => this.#tell(frame),
      lost: () => this.#store.value.online && this.#store.change({ online: false }),
      refused: (error) => this.#refused(error),
      historyChanged: (historyChanged) => {
        // The log may never again reach the records that were acknowledged.
        for (const sending of this.#sendings.values()) sending.seq &&= 0;
        this.#store.change({ historyChanged });
      },
    };
    return {
      live: new LiveTable(this.#context, this.#outbox, wanted, listener, closing.signal),
      wanted,
      closing,
    };
  }

  #disconnect() {
    clearTimeout(this.#lingering);
    this.#lingering = undefined;
    this.#open?.closing.abort();
    this.#open = null;
    if (this.#store.value.online) this.#store.change({ online: false });
  }

  #stopFollowing() {
    this.#outbox.forgetView();
    this.#disconnect();
  }

  /** @param {Promise<View>} promise */
  async #withReceipts(promise) {
    const view = await promise;
    await this.#open?.live.receiptsKept();
    return view;
  }

  #lingerIfUnused() {
    if (this.#open && !this.#isInUse) this.#lingering ??= setTimeout(() => this.#stopFollowing(), LINGER_MS);
  }

  /** @param {Update} update */
  #updated(update) {
    this.#settle({ view: update.view, online: !update.more, error: null });
    this.#tell(update);
  }

  /** @param {Frame} frame */
  #tell(frame) {
    for (const { listener } of [...this.#listeners]) callSafely(listener, frame);
  }

  /** @param {Refusal} error */
  #refused(error) {
    this.#disconnect();
    this.#abandonAll("the socket was refused", error);
    for (const { reject } of this.#waits) reject(error);
    this.#store.change({ error });
  }

  /** Checks a command, and adds what the service needs to know besides. @param {Command} given @param {unknown} id */
  #completed(given, id) {
    /** @type {Command} */
    const command = { ...given, id };
    const { type } = command;
    if (typeof type !== "string" || !type) throw new TypeError("A command needs a `type`.");
    if (["hello", "heartbeat"].includes(type)) throw new TypeError(`\`${type}\` isn't a command.`);
    if (typeof id !== "string" || !id || id.length > LONGEST_ID)
      throw new TypeError(`A command's \`id\` is text of 1 to ${LONGEST_ID} characters.`);
    if (type === "sit" && command.commitment === undefined)
      command.commitment = this.#context.secrets.newCommitment();
    const { view, online } = this.#store.value;
    // Once the table isn't followed, its last view speaks only for a move that was taken from it.
    const isMeantForView = this.#outbox.hasView || view?.you?.legal.some((move) => move === given);
    const unlisted = !online && isGamesMove(command) ? [type] : [];
    const full = view && isMeantForView ? withTurn(command, view, unlisted) : command;
    if (new TextEncoder().encode(JSON.stringify(full)).length > LONGEST_FRAME_BYTES)
      throw new Refusal({ code: "too_large", detail: "A command on a socket can have at most 64 KiB." });
    return full;
  }

  /** @param {Command} command */
  #begin(command) {
    const live = this.#connect();
    /** @type {Sending} */
    const sending = { command, ...withResolvers() };
    this.#sendings.set(command.id, sending);
    live.send(command);
    this.#settle({});
    return sending;
  }

  /** @param {Command} command @param {Refusal} [refusal] @param {Accepted} [accepted] */
  #answered({ id, type }, refusal, accepted) {
    this.#outbox.cancel(id); // it would keep a refused command, for a page to show
    if (ENTROPY_COMMANDS.includes(type) && !this.#sendings.has(id)) return;
    const sending = this.#sendings.get(id);
    if (sending && refusal) {
      this.#sendings.delete(id);
      sending.reject(refusal);
    } else if (sending) {
      sending.seq = accepted?.seq ?? 0;
    }
    this.#settle({});
  }

  /** @param {string} cause @param {Refusal} [error] */
  #abandonAll(cause, error) {
    for (const sending of [...this.#sendings.values()]) this.#abandon(sending, cause, error);
  }

  /** @param {Sending} sending @param {string} cause @param {Refusal} [error] Given if it was never sent. */
  #abandon({ command, seq, resolve, reject }, cause, error) {
    const entry = this.#outbox.entries.find((one) => one.command.id === command.id) ?? { command };
    const { view } = this.#store.value;
    this.#sendings.delete(command.id);
    this.#outbox.cancel(command.id);
    if (seq !== undefined && view) resolve(view);
    else if (error && !entry.mayHaveArrived) reject(error);
    else reject(abandoned(entry, `The command \`${command.type}\` had no answer before ${cause}.`));
    this.#settle({});
  }

  /** Publishes any changes, and settles the calls that the view satisfies. @param {Partial<TableSnapshot>} [changes] */
  #settle(changes) {
    const { view, online } = { ...this.#store.value, ...changes };
    if (view && online) {
      for (const [id, { seq, resolve }] of this.#sendings) {
        if (seq === undefined || seq > view.seq) continue;
        this.#sendings.delete(id);
        resolve(view);
      }
      for (const { check, resolve, reject } of this.#waits) {
        try {
          if (check(view)) resolve(view);
        } catch (error) {
          reject(error);
        }
      }
    }
    if (changes) this.#store.change({ ...changes, pending: this.#pending() });
    this.#lingerIfUnused();
  }

  /** The commands under way, with any that an earlier page left in the outbox. */
  #pending() {
    const left = this.#outbox.commands.filter(
      ({ id, type }) => !this.#sendings.has(id) && !ENTROPY_COMMANDS.includes(type),
    );
    return [...left, ...Array.from(this.#sendings.values(), ({ command }) => command)];
  }
}

/** Node 20 lacks `Promise.withResolvers`. */
function withResolvers() {
  /** @type {(view: View) => void} */
  let resolve = () => {};
  /** @type {(error: unknown) => void} */
  let reject = () => {};
  /** @type {Promise<View>} */
  const promise = new Promise((...settlers) => {
    [resolve, reject] = settlers;
  });
  return { promise, resolve, reject };
}
