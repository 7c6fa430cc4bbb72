/**
 * A table's commands that have no answer yet. Each is sent at its moment, or dropped with a reason.
 *
 * They are kept in sessionStorage, to survive a reload. One that waits for the rules to allow it may wait for
 * days, so it is kept in localStorage, and any of the player's tabs can send it.
 *
 * @typedef {object} Entry
 * @property {Command} command
 * @property {{game: number, isRunning: boolean}} [given] The table's latest game when the command was given.
 * @property {boolean} [hasCondition] Whether it came with a `when`, which only that page knows.
 * @property {boolean} [hasWaited] Whether it has been held back, so that the player may have looked away.
 * @property {boolean} [mayHaveArrived] Whether it has been sent, with no answer.
 * @property {string} [dropped] What became of it, as in "was dropped, because…". It stays until it is dismissed.
 */

/** @import { Command, Deferral, View } from "../types.js" */

import { me } from "../account/me.js";
import { forBrowser, forTab, keepNewest } from "../browser/storage.js";
import { isGameRunning } from "../table/seating.js";
import { described, missedMoment } from "../table/waiting.js";
import { Refusal, randomHex } from "./api.js";

const IN_TAB = "unanswered:";
const IN_BROWSER = "deferred:";
const MOST_TABLES_IN_BROWSER = 100;
const TAKEN_IN_A_PLAYERS_PAUSE = ["end_pause", "leave"];

const ownPrefix = () => `${IN_BROWSER}${me?.id}:`;

/** @param {string} table @returns {Entry[]} */
const entriesOf = (table) => [
  ...(forBrowser.get(ownPrefix() + table)?.entries ?? []),
  // An earlier release stored bare commands.
  ...(forTab.get(IN_TAB + table) ?? []).map((/** @type {any} */ one) => (one.type ? { command: one } : one)),
];

/** @param {string} table */
export const unanswered = (table) =>
  entriesOf(table).flatMap(({ command, dropped }) => (dropped ? [] : [command]));

export function tablesWithOutbox() {
  const inTab = forTab.keys(IN_TAB).map((key) => key.slice(IN_TAB.length));
  const inBrowser = forBrowser.keys(ownPrefix()).map((key) => key.slice(ownPrefix().length));
  return [...new Set([...inTab, ...inBrowser])].filter((table) => unanswered(table).length > 0);
}

export class Outbox {
  /** A callback for each id sent on this socket. @type {Map<string, (ok: boolean) => void>} */
  #sent = new Map();
  /** When each id may be sent. @type {Map<string, (view: View) => boolean>} */
  #conditions = new Map();
  /** The view that `take` was last given. @type {View | null} */
  #view = null;
  #table;
  #deferrals;
  #closed;

  /**
   * @param {string} table @param {Record<string, Deferral>} deferrals By type of command.
   * @param {(command: Command, refusal?: Refusal) => void} closed Called on each final answer, and each drop.
   */
  constructor(table, deferrals, closed) {
    this.#table = table;
    this.#deferrals = deferrals;
    this.#closed = closed;
  }

  get commands() {
    return unanswered(this.#table);
  }

  /** The entries that wait for a connection, for the rules to allow them, or to be dismissed. */
  get waiting() {
    return entriesOf(this.#table).filter(({ command }) => !this.#sent.has(command.id));
  }

  get awaitsAnswer() {
    return this.#sent.size > 0;
  }

  /**
   * Adds a command, unless an equal one is waiting. Returns its id.
   * @param {Command} command @param {(view: View) => boolean} [when]
   */
  add(command, when) {
    const text = JSON.stringify(command);
    const twin = this.commands.find(({ id, ...other }) => JSON.stringify(other) === text);
    const id = twin?.id ?? randomHex();
    if (when) this.#conditions.set(id, when);
    if (twin) return id;
    const given = this.#view ? momentOf(this.#view) : undefined;
    const others = entriesOf(this.#table).filter(
      (one) => !(one.dropped && one.command.type === command.type),
    );
    this.#keep([...others, { command: { ...command, id }, given, hasCondition: when !== undefined }]);
    return id;
  }

  /**
   * Resolves to false if the command is refused, and true if it is accepted or must wait.
   * @param {string} id @returns {Promise<boolean>}
   */
  outcome(id) {
    const earlier = this.#sent.get(id);
    if (!earlier) return Promise.resolve(true);
    return new Promise((resolve) =>
      this.#sent.set(id, (ok) => {
        earlier(ok);
        resolve(ok);
      }),
    );
  }

  /**
   * Returns the commands that may be sent now, and marks them as sent. It drops any whose moment has passed.
   * @param {View} view
   */
  take(view) {
    this.#view = view;
    const ready = [];
    for (const entry of this.waiting.filter(({ dropped }) => !dropped)) {
      const { command, given = momentOf(view), hasCondition } = entry;
      const isOrphaned = hasCondition && !this.#conditions.has(command.id);
      const cause = isOrphaned ? "you left the page" : missedMoment(command, given, view);
      if (cause) {
        this.#drop(entry, cause, view.game);
      } else if (this.#maySend(command, view)) {
        this.#amend(command.id, { given, mayHaveArrived: true });
        this.#sent.set(command.id, () => {});
        ready.push(command);
      } else if (!entry.hasWaited) {
        this.#amend(command.id, { given, hasWaited: true });
      }
    }
    return ready;
  }

  /** Marks every sent command as waiting again, because its socket has closed. */
  requeueSent() {
    for (const resolve of this.#sent.values()) resolve(true);
    this.#sent.clear();
  }

  /** @param {string} id @param {Refusal} [refusal] */
  answered(id, refusal) {
    const entry = entriesOf(this.#table).find(({ command }) => command.id === id);
    const temporary = ["table_paused", ...(this.#deferrals[entry?.command.type ?? ""]?.refusals ?? [])];
    const isDeferred = temporary.includes(refusal?.code ?? "");
    this.#sent.get(id)?.(!refusal || isDeferred);
    this.#sent.delete(id);
    if (!entry) return;
    if (isDeferred) return this.#amend(id, { hasWaited: true, mayHaveArrived: false });
    if (refusal && entry.hasWaited) this.#amend(id, { dropped: `was refused. ${refusal.message}` });
    else this.cancel(id);
    this.#closed(entry.command, refusal);
  }

  /** Forgets a command that is waiting, or one that was dropped. @param {string} id */
  cancel(id) {
    this.#conditions.delete(id);
    this.#keep(entriesOf(this.#table).filter(({ command }) => command.id !== id));
  }

  /** @param {Command} command @param {View} view */
  #maySend({ id, type }, view) {
    if (view.status === "closed") return true; // nothing will ever be allowed, and its refusal says so
    if (view.pause) return view.pause.until !== null && TAKEN_IN_A_PLAYERS_PAUSE.includes(type);
    return (this.#conditions.get(id) ?? this.#deferrals[type]?.until)?.(view) ?? true;
  }

  /** @param {Entry} entry @param {string} cause @param {string} game */
  #drop({ command, mayHaveArrived }, cause, game) {
    const dropped = mayHaveArrived
      ? `had no answer before ${cause}, and won't be sent again.`
      : `was dropped, because ${cause} first.`;
    this.#amend(command.id, { dropped });
    this.#closed(command, new Refusal({ code: "dropped", detail: `${described(game, command)} ${dropped}` }));
  }

  /** @param {string} id @param {Partial<Entry>} changes */
  #amend(id, changes) {
    this.#keep(entriesOf(this.#table).map((one) => (one.command.id === id ? { ...one, ...changes } : one)));
  }

  /** @param {Entry[]} all */
  #keep(all) {
    const entries = all.filter(({ command, hasWaited }) => hasWaited && command.type in this.#deferrals);
    const inTab = all.filter((entry) => !entries.includes(entry));
    forTab.set(IN_TAB + this.#table, inTab.length ? inTab : null);
    forBrowser.set(ownPrefix() + this.#table, entries.length ? { at: Date.now(), entries } : null);
    if (entries.length) keepNewest(forBrowser.keys(IN_BROWSER), MOST_TABLES_IN_BROWSER);
  }
}

/** @param {View} view */
const momentOf = (view) => ({ game: view.game_number, isRunning: isGameRunning(view) });
