/** A table's commands that have no answer yet. They are kept in sessionStorage, to survive a reload. */

/** @import { Command, Deferral, View } from "../types.js" */
/** @import { Refusal } from "./api.js" */

import { forTab } from "../browser/storage.js";
import { randomHex } from "./api.js";

const PREFIX = "unanswered:";

export const tablesWithOutbox = () => forTab.keys(PREFIX).map((key) => key.slice(PREFIX.length));

/** @param {string} table @returns {Command[]} */
export const unanswered = (table) => forTab.get(PREFIX + table) ?? [];

export class Outbox {
  /** A callback for each id sent on this socket. @type {Map<string, (ok: boolean) => void>} */
  #sent = new Map();
  /** When each id may be sent. A reload forgets these. @type {Map<string, (view: View) => boolean>} */
  #conditions = new Map();
  #table;
  #deferrals;
  #closed;

  /**
   * @param {string} table @param {Record<string, Deferral>} deferrals By type of command.
   * @param {(command: Command, refusal?: Refusal) => void} closed Called on each final answer.
   */
  constructor(table, deferrals, closed) {
    this.#table = table;
    this.#deferrals = deferrals;
    this.#closed = closed;
  }

  get commands() {
    return unanswered(this.#table);
  }

  /** The commands that wait for a connection, or for the rules to allow them. */
  get waiting() {
    return this.commands.filter(({ id }) => !this.#sent.has(id));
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
    if (!twin) this.#keep([...this.commands, { ...command, id }]);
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

  /** Returns the commands that may be sent now, and marks them as sent. @param {View} view */
  take(view) {
    const ready = this.waiting.filter(({ id, type }) => {
      const condition = this.#conditions.get(id) ?? this.#deferrals[type]?.until;
      // At a closed table nothing will ever be allowed, and its refusal says so.
      return view.status === "closed" || (view.status !== "paused" && (condition?.(view) ?? true));
    });
    for (const { id } of ready) this.#sent.set(id, () => {});
    return ready;
  }

  /** Marks every sent command as waiting again, because its socket has closed. */
  requeueSent() {
    for (const resolve of this.#sent.values()) resolve(true);
    this.#sent.clear();
  }

  /** @param {string} id @param {Refusal} [refusal] */
  answered(id, refusal) {
    const command = this.commands.find((one) => one.id === id);
    const temporary = ["table_paused", ...(this.#deferrals[command?.type ?? ""]?.refusals ?? [])];
    const isDeferred = temporary.includes(refusal?.code ?? "");
    this.#sent.get(id)?.(!refusal || isDeferred);
    this.#sent.delete(id);
    if (!command || isDeferred) return;
    this.cancel(id);
    this.#closed(command, refusal);
  }

  /** @param {string} id */
  cancel(id) {
    this.#conditions.delete(id);
    this.#keep(this.commands.filter((command) => command.id !== id));
  }

  /** @param {Command[]} commands */
  #keep(commands) {
    forTab.set(PREFIX + this.#table, commands.length ? commands : null);
  }
}
