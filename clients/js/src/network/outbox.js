/**
 * A table's commands that have no answer yet. Each is sent at its moment, or dropped with a reason.
 *
 * They are kept in the tab's storage, to survive a reload. One that waits for the rules to allow it may wait for
 * days, so it is kept in the device's storage, and any of the player's tabs can send it.
 *
 * @typedef {object} Entry
 * @property {Command} command
 * @property {Moment} [given] The table's latest game when the command was given.
 * @property {boolean} [hasCondition] Whether it came with a `when`, which only that page knows.
 * @property {boolean} [hasWaited] Whether it has been held back, so that the player may have looked away.
 * @property {boolean} [mayHaveArrived] Whether it has been sent, with no answer.
 * @property {string} [dropped] What became of it, as in "was dropped, because…". It stays until it is dismissed.
 *
 * @typedef {object} Deferral How a type of command waits until the rules allow it.
 * @property {(view: View) => boolean} until
 * @property {string[]} refusals The refusal codes after which the command waits again, instead of failing.
 *
 * @typedef {object} Owner
 * @property {(command: Command, refusal?: Refusal, accepted?: Accepted) => void} closed Called on each final
 *   answer, and each drop. A command that was applied so long ago that it is archived may have neither.
 * @property {Record<string, Deferral>} [deferrals] By type of command.
 * @property {(command: Command) => string} [describe] A command in words, to begin a sentence.
 */

/** @import { Context } from "../context.js" */
/** @import { Accepted, Command, View } from "../types.js" */
/** @import { Moment } from "./moments.js" */

import { Refusal } from "../refusal.js";
import { randomHex } from "./api.js";
import { missedMoment, momentOf, withTurn } from "./moments.js";

const IN_TAB = "unanswered:";
const ON_DEVICE = "deferred:";
const MOST_TABLES_ON_DEVICE = 100;
const TAKEN_IN_A_PLAYERS_PAUSE = ["end_pause", "leave"];

/** @param {Context} context */
const ownPrefix = ({ api }) => `${ON_DEVICE}${api.player}:`;

/** @param {Context} context @param {string} table @returns {Entry[]} */
const entriesOf = (context, table) => [
  ...(context.forDevice.get(ownPrefix(context) + table)?.entries ?? []),
  // An earlier release stored bare commands.
  ...(context.forTab.get(IN_TAB + table) ?? []).map((/** @type {any} */ one) =>
    one.type ? { command: one } : one,
  ),
];

/** @param {Context} context @param {string} table */
export const unanswered = (context, table) =>
  entriesOf(context, table).flatMap(({ command, dropped }) => (dropped ? [] : [command]));

/** @param {Context} context */
export function tablesWithOutbox(context) {
  const own = ownPrefix(context);
  const inTab = context.forTab.keys(IN_TAB).map((key) => key.slice(IN_TAB.length));
  const onDevice = context.forDevice.keys(own).map((key) => key.slice(own.length));
  return [...new Set([...inTab, ...onDevice])].filter((table) => unanswered(context, table).length > 0);
}

/**
 * The error for a command that has no answer and won't be sent again.
 * @param {Entry} entry @param {string} detail
 */
export function abandoned({ command, mayHaveArrived }, detail) {
  const code = mayHaveArrived ? "outcome_unknown" : "dropped";
  return Object.assign(new Refusal({ code, detail }), { command });
}

export class Outbox {
  /** A callback for each id sent on this socket. @type {Map<string, (ok: boolean) => void>} */
  #sent = new Map();
  /** When each id may be sent. @type {Map<string, (view: View) => boolean>} */
  #conditions = new Map();
  /** The view that `take` was last given. @type {View | null} */
  #view = null;
  #context;
  #deferrals;
  #describe;
  #closed;

  /** @param {Context} context @param {string} table @param {Owner} owner */
  constructor(
    context,
    table,
    { closed, deferrals = {}, describe = ({ type }) => `The command \`${type}\`` },
  ) {
    this.table = table;
    this.#context = context;
    this.#deferrals = deferrals;
    this.#describe = describe;
    this.#closed = closed;
  }

  get entries() {
    return entriesOf(this.#context, this.table);
  }

  get commands() {
    return unanswered(this.#context, this.table);
  }

  /** The entries that wait for a connection, for the rules to allow them, or to be dismissed. */
  get waiting() {
    return this.entries.filter(({ command }) => !this.#sent.has(command.id));
  }

  get awaitsAnswer() {
    return this.#sent.size > 0;
  }

  /**
   * Adds a command, unless it is waiting already: one with its `id`, or if it has none, an equal one. Returns its id.
   * @param {Command} command @param {(view: View) => boolean} [when]
   */
  add(command, when) {
    const text = JSON.stringify(command);
    const twin = this.commands.find(({ id, ...other }) =>
      command.id ? id === command.id : JSON.stringify(other) === text,
    );
    const id = twin?.id ?? command.id ?? randomHex();
    if (when) this.#conditions.set(id, when);
    if (twin) return id;
    const given = this.#view ? momentOf(this.#view) : undefined;
    const others = this.entries.filter((one) => !(one.dropped && one.command.type === command.type));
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
      const { given = momentOf(view), hasCondition } = entry;
      // A move that was given with no view is meant for the turn in the first view that comes.
      const command = entry.given || entry.mayHaveArrived ? entry.command : withTurn(entry.command, view);
      const isOrphaned = hasCondition && !this.#conditions.has(command.id);
      const cause = isOrphaned
        ? "you left the page"
        : missedMoment(command, given, view, command.type in this.#deferrals);
      if (cause) {
        this.#drop(entry, cause);
      } else if (this.#maySend(command, view)) {
        this.#amend(command.id, { command, given, mayHaveArrived: true });
        this.#sent.set(command.id, () => {});
        ready.push(command);
      } else if (!entry.hasWaited) {
        this.#amend(command.id, { command, given, hasWaited: true });
      }
    }
    return ready;
  }

  /** Whether it has a view of a table that is still followed, though the connection may be down. */
  get hasView() {
    return this.#view !== null;
  }

  /** Called when the table is no longer followed, so that later commands aren't judged by an outdated view. */
  forgetView() {
    this.#view = null;
  }

  /** Marks every sent command as waiting again, because its socket has closed. */
  requeueSent() {
    for (const resolve of this.#sent.values()) resolve(true);
    this.#sent.clear();
  }

  /** @param {string} id @param {Refusal} [refusal] @param {Accepted} [accepted] */
  answered(id, refusal, accepted) {
    const entry = this.entries.find(({ command }) => command.id === id);
    const temporary = ["table_paused", ...(this.#deferrals[entry?.command.type ?? ""]?.refusals ?? [])];
    const isDeferred = temporary.includes(refusal?.code ?? "");
    this.#sent.get(id)?.(!refusal || isDeferred);
    this.#sent.delete(id);
    if (!entry) return;
    if (isDeferred) return this.#amend(id, { hasWaited: true, mayHaveArrived: false });
    if (refusal && entry.hasWaited) this.#amend(id, { dropped: `was refused. ${refusal.message}` });
    else this.cancel(id);
    this.#closed(entry.command, refusal, accepted);
  }

  /** Forgets a command that is waiting, or one that was dropped. @param {string} id */
  cancel(id) {
    this.#conditions.delete(id);
    this.#keep(this.entries.filter(({ command }) => command.id !== id));
  }

  /** @param {Command} command @param {View} view */
  #maySend({ id, type }, view) {
    if (view.status === "closed") return true; // nothing will ever be allowed, and its refusal says so
    if (view.pause) return view.pause.until !== null && TAKEN_IN_A_PLAYERS_PAUSE.includes(type);
    return (this.#conditions.get(id) ?? this.#deferrals[type]?.until)?.(view) ?? true;
  }

  /** @param {Entry} entry @param {string} cause */
  #drop(entry, cause) {
    const { command, mayHaveArrived } = entry;
    const dropped = mayHaveArrived
      ? `had no answer before ${cause}, and won't be sent again.`
      : `was dropped, because ${cause} first.`;
    this.#amend(command.id, { dropped });
    this.#closed(command, abandoned(entry, `${this.#describe(command)} ${dropped}`));
  }

  /** @param {string} id @param {Partial<Entry>} changes */
  #amend(id, changes) {
    this.#keep(this.entries.map((one) => (one.command.id === id ? { ...one, ...changes } : one)));
  }

  /** @param {Entry[]} all */
  #keep(all) {
    const entries = all.filter(({ command, hasWaited }) => hasWaited && command.type in this.#deferrals);
    const inTab = all.filter((entry) => !entries.includes(entry));
    const { forDevice, forTab } = this.#context;
    forTab.set(IN_TAB + this.table, inTab.length ? inTab : null);
    forDevice.set(ownPrefix(this.#context) + this.table, entries.length ? { at: Date.now(), entries } : null);
    if (entries.length) forDevice.keepNewest(forDevice.keys(ON_DEVICE), MOST_TABLES_ON_DEVICE);
  }
}
