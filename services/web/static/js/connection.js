/**
 * A table's socket, kept open through reloads, sleep and restarts.
 *
 * A command is kept until it is answered, and sent again under the same id on each new socket. The
 * service applies an id once, so a move is neither lost nor doubled.
 *
 * @typedef {import("./types.js").Command} Command
 * @typedef {import("./types.js").View} View
 * @typedef {object} Update
 * @property {View} view
 * @property {import("./types.js").LogRecord[]} records
 * @property {import("./table/commentary.js").Line[]} story
 * @property {string[]} [receipts]
 * @property {boolean} more
 * @typedef {object} Listener
 * @property {(update: Update) => void} update
 * @property {(code: string, detail: string, command?: Command) => void} refused
 * @property {() => void} changed It went on or off line, or a command was sent or answered.
 */

import { randomHex, token } from "./api.js";
import { patched } from "./patch.js";
import { forTab } from "./storage.js";

const SILENCE_MS = 25_000; // the service sends a heartbeat about every ten seconds
const LONGEST_RETRY_MS = 3000;
const WANTED = { story: true, patches: true, receipts: true };

export class Connection {
  online = false;
  /** @type {WebSocket | null} */
  #socket = null;
  /** The last that came. @type {View | null} */
  #view = null;
  #failures = 0;
  #timer = 0;
  #table;
  #listener;

  /** @param {string} table @param {Listener} listener @param {AbortSignal} signal Ends it. */
  constructor(table, listener, signal) {
    this.#table = table;
    this.#listener = listener;
    // A socket that slept may be dead without knowing it.
    document.addEventListener("visibilitychange", () => document.hidden || this.reopen(), { signal });
    addEventListener("online", () => this.reopen(), { signal });
    addEventListener("offline", () => this.#retry(), { signal });
    signal.addEventListener("abort", () => this.#close());
    this.reopen();
  }

  /** @returns {Command[]} */
  get unanswered() {
    return forTab.get(`unanswered:${this.#table}`) ?? [];
  }

  /** @param {Command} command */
  send(command) {
    const named = { ...command, id: randomHex() };
    this.#keep([...this.unanswered, named]);
    if (this.online) this.#socket?.send(JSON.stringify(named));
  }

  reopen() {
    this.#close();
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(`${scheme}://${location.host}/v1/tables/${this.#table}/live`);
    const hello = {
      type: "hello",
      token: token(),
      after: this.#view?.seq,
      hash: this.#view?.hash,
      ...WANTED,
    };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    socket.onclose = () => this.#retry();
    this.#socket = socket;
    this.#reopenIn(SILENCE_MS);
  }

  /** @param {any} frame */
  #hear(frame) {
    this.#reopenIn(SILENCE_MS);
    if (frame.type === "update") {
      this.#view = frame.view ?? patched(this.#view, frame.patch);
      if (!this.online) for (const command of this.unanswered) this.#socket?.send(JSON.stringify(command));
      this.online = true;
      this.#listener.update({ ...frame, view: this.#view });
    } else if (frame.type === "accepted") {
      this.#failures = 0;
      this.#answered(frame.id);
    } else if (frame.type === "refused") {
      this.#refused(frame);
    } else {
      this.#failures = 0;
    }
  }

  /** @param {{id: string | null, status: number, code: string, detail: string}} refusal */
  #refused({ id, status, code, detail }) {
    if (code.startsWith("archive_")) {
      // Play on without what was missed. A command needs the archive only if it was applied long ago.
      if (id === null) this.#view = null;
      else this.#answered(id);
    }
    if (status === 429 || status >= 500) return this.#retry();
    if (code === "history_diverged") this.#view = null;
    else if (id === null) this.#close();
    this.#listener.refused(code, detail, id === null ? undefined : this.#answered(id));
  }

  /** @param {string} id */
  #answered(id) {
    const command = this.unanswered.find((sent) => sent.id === id);
    this.#keep(this.unanswered.filter((sent) => sent.id !== id));
    return command;
  }

  /** @param {Command[]} commands */
  #keep(commands) {
    forTab.set(`unanswered:${this.#table}`, commands.length ? commands : null);
    this.#listener.changed();
  }

  #retry() {
    this.#close();
    this.#reopenIn(Math.min(LONGEST_RETRY_MS, 200 * 2 ** this.#failures++) * (0.5 + Math.random() / 2));
    this.#listener.changed();
  }

  /** @param {number} ms */
  #reopenIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.reopen(), ms);
  }

  #close() {
    clearTimeout(this.#timer);
    this.online = false;
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    // Closing a socket before it has opened is reported as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }
}
