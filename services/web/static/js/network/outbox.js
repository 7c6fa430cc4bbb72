/**
 * A table's commands that have no answer yet. They outlive a reload.
 *
 * @typedef {import("./api.js").Refusal} Refusal
 * @typedef {import("../types.js").Command} Command
 * @typedef {import("../types.js").Deferral} Deferral
 * @typedef {import("../types.js").View} View
 */

import { forTab } from "../browser/storage.js";
import { randomHex } from "./api.js";

const PREFIX = "unanswered:";

export const tablesWithOutbox = () => forTab.keys(PREFIX).map((key) => key.slice(PREFIX.length));

/** @param {string} table @returns {Command[]} */
export const unanswered = (table) => forTab.get(PREFIX + table) ?? [];

export class Outbox {
  /** Those on the present socket, each with whoever waits for its answer. @type {Map<string, (ok: boolean) => void>} */
  #sent = new Map();
  /** Conditions that came with a command, which a reload forgets. @type {Map<string, (view: View) => boolean>} */
  #conditions = new Map();
  #table;
  #deferrals;
  #closed;

  /**
   * @param {string} table @param {Record<string, Deferral>} deferrals By type of command.
   * @param {(command: Command, refusal?: Refusal) => void} closed Told of each that is accepted or refused.
   */
  constructor(table, deferrals, closed) {
    this.#table = table;
    this.#deferrals = deferrals;
    this.#closed = closed;
  }

  get commands() {
    return unanswered(this.#table);
  }

  /** Those that wait for a connection, or for the rules to allow them. */
  get waiting() {
    return this.commands.filter(({ id }) => !this.#sent.has(id));
  }

  get awaitsAnswer() {
    return this.#sent.size > 0;
  }

  /** Gives its id. A command that is here already isn't added again. @param {Command} command @param {(view: View) => boolean} [when] */
  add(command, when) {
    const text = JSON.stringify(command);
    const twin = this.commands.find(({ id, ...other }) => JSON.stringify(other) === text);
    const id = twin?.id ?? randomHex();
    if (when) this.#conditions.set(id, when);
    if (!twin) this.#keep([...this.commands, { ...command, id }]);
    return id;
  }

  /** False if it is refused. True once it is accepted, or has to wait. @param {string} id @returns {Promise<boolean>} */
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

  /** Those that may go now, which then count as sent. @param {View} view */
  take(view) {
    const ready = this.waiting.filter(({ id, type }) => {
      const condition = this.#conditions.get(id) ?? this.#deferrals[type]?.until;
      // At a closed table nothing will ever be allowed, and its refusal says so.
      return view.status === "closed" || (view.status !== "paused" && (condition?.(view) ?? true));
    });
    for (const { id } of ready) this.#sent.set(id, () => {});
    return ready;
  }

  /** The socket is gone, so all that it had waits for the next. */
  takeBack() {
    for (const resolve of this.#sent.values()) resolve(true);
    this.#sent.clear();
  }

  /** @param {string} id @param {Refusal} [refusal] */
  answered(id, refusal) {
    const command = this.commands.find((one) => one.id === id);
    const passing = ["table_paused", ...(this.#deferrals[command?.type ?? ""]?.refusals ?? [])];
    const waitsOn = passing.includes(refusal?.code ?? ""); // it just missed its moment
    this.#sent.get(id)?.(!refusal || waitsOn);
    this.#sent.delete(id);
    if (!command || waitsOn) return;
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
