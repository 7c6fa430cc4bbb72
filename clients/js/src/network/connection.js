/**
 * A table's socket, kept open through reloads, sleep, restarts and networks that go silent.
 *
 * A command stays in the outbox until it is answered, and is sent again under the same id on each new socket.
 * The service applies an id once, so a move is neither lost nor doubled.
 *
 * @typedef {Frame & {view: View, records: LogRecord[]}} Update An `update` frame, with any patch applied.
 * @typedef {{story?: boolean, details?: boolean, chat?: boolean, presence?: boolean}} Wanted Fields of the hello.
 * @typedef {object} Listener
 * @property {(update: Update) => void} update
 * @property {(refusal: Refusal) => void} refused The service refused the socket itself, and not a command.
 * @property {() => void} lost The socket was lost, and another will be opened.
 * @property {(frame: Chat | Presence) => void} [social]
 */

/** @import { Refusal } from "../refusal.js" */
/** @import { Timer } from "../timers.js" */
/** @import { Accepted, Chat, Update as Frame, Record as LogRecord, Presence, View } from "../types.js" */
/** @import { Api } from "./api.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Socket } from "./socket.js" */

import { backoffMs } from "../timers.js";
import { patched } from "./json-patch.js";
import { closeSocket, watchPage } from "./socket.js";

const SILENCE_MS = 13_000; // the service sends a heartbeat about every ten seconds
const SILENCE_IN_A_GAME_MS = 3000; // after which a player in a timed game asks for a heartbeat
const FIRST_TIMEOUT_MS = 1800; // for an answer, and for each step of opening a socket
const LONGEST_TIMEOUT_MS = 5000;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;

export class Connection {
  online = false;
  /** While the table can't be reached, this device's time when it was last heard from. @type {number | null} */
  lostAt = null;
  #heardAt = Date.now();
  /** @type {Socket | null} */
  #socket = null;
  /** The node that the socket leads to. */
  #url = "";
  /** The latest view. @type {View | null} */
  #view = null;
  #failures = 0;
  #timeoutMs = FIRST_TIMEOUT_MS;
  /** @type {Timer} */
  #silence;
  /** @type {Timer} */
  #overdue;
  #api;
  #outbox;
  #wanted;
  #listener;
  #signal;

  /**
   * @param {Api} api @param {Outbox} outbox @param {Wanted} wanted @param {Listener} listener
   * @param {AbortSignal} signal Closes the connection for good.
   */
  constructor(api, outbox, wanted, listener, signal) {
    this.#api = api;
    this.#outbox = outbox;
    this.#wanted = wanted;
    this.#listener = listener;
    this.#signal = signal;
    const reopen = () => this.reopen(); // a socket that slept may be dead without knowing it
    watchPage({ shown: reopen, online: reopen, offline: () => this.#retry() }, signal);
    signal.addEventListener("abort", () => this.#close());
    this.reopen();
  }

  /** Sends the outbox's commands that may be sent now. */
  flush() {
    if (!this.online || !this.#view) return;
    for (const command of this.#outbox.take(this.#view)) this.#socket?.send(JSON.stringify(command));
    if (this.#outbox.awaitsAnswer && !this.#overdue) this.#expectAnswer();
  }

  reopen() {
    this.#close();
    if (this.#signal.aborted) return;
    this.#url = this.#api.url;
    const socket = this.#api.openSocket(`/v1/tables/${this.#outbox.table}/live`);
    const hello = {
      type: "hello",
      token: this.#api.token,
      after: this.#view?.seq,
      hash: this.#view?.hash,
      patches: true,
      receipts: true,
      renames: true,
      ...this.#wanted,
    };
    socket.onopen = () => {
      socket.send(JSON.stringify(hello));
      this.#giveUpIn(2 * this.#timeoutMs); // a backlog may be long
    };
    socket.onmessage = ({ data }) => this.#onFrame(JSON.parse(data));
    socket.onclose = socket.onerror = () => this.#retry();
    this.#socket = socket;
    this.#giveUpIn(this.#timeoutMs);
  }

  /** @param {any} frame */
  #onFrame(frame) {
    if (frame.type === "update") this.#view = frame.view ?? patched(this.#view, frame.patch);
    this.#expectFrame();
    if (frame.type !== "refused") this.#heardAt = Date.now();
    if (frame.type === "update") {
      this.online = true;
      this.lostAt = null;
      this.flush();
      if (!this.#signal.aborted) this.#listener.update({ ...frame, view: this.#view });
    } else if (frame.type === "refused") {
      this.#refused(frame);
    } else if (["chat", "presence"].includes(frame.type)) {
      this.#listener.social?.(frame);
    } else {
      this.#failures = 0;
      if (frame.type === "accepted") this.#answered(frame.id, undefined, frame);
      if (!this.#outbox.awaitsAnswer) this.#timeoutMs = FIRST_TIMEOUT_MS;
    }
  }

  #expectFrame() {
    const view = this.#view;
    const mayMissATurn = view?.you && view.turn_ms !== null && (view.deadline ?? view.next_deal_at) !== null;
    if (!mayMissATurn) return this.#giveUpIn(SILENCE_MS);
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => {
      this.#socket?.send(JSON.stringify({ type: "heartbeat" }));
      this.#giveUpIn(this.#timeoutMs);
    }, SILENCE_IN_A_GAME_MS);
  }

  /** @param {{id: string | null, status: number, code: string, detail: string}} problem */
  #refused({ id, status, code, detail }) {
    if (code.startsWith("archive_")) {
      // Play on without what was missed. A command needs the archive only if it was applied long ago.
      if (id === null) this.#view = null;
      else this.#answered(id);
    }
    if (status === 429 || status >= 500) return this.#retry();
    const refusal = this.#api.refusal({ code, detail, status });
    if (id !== null) return this.#answered(id, refusal);
    if (code === "history_diverged") this.#view = null;
    else this.#close();
    this.#listener.refused(refusal);
  }

  /** @param {string} id @param {Refusal} [refusal] @param {Accepted} [accepted] */
  #answered(id, refusal, accepted) {
    clearTimeout(this.#overdue);
    this.#overdue = undefined;
    this.#outbox.answered(id, refusal, accepted);
    if (this.#outbox.awaitsAnswer && !this.#overdue) this.#expectAnswer();
  }

  #expectAnswer() {
    this.#overdue = setTimeout(() => this.#giveUp(), this.#timeoutMs);
  }

  /** @param {number} ms */
  #giveUpIn(ms) {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#giveUp(), ms);
  }

  /** Opens a new socket at once, with a longer time-out in case the network is only slow. */
  #giveUp() {
    this.#timeoutMs = Math.min(LONGEST_TIMEOUT_MS, this.#timeoutMs * 1.3);
    this.#api.failed(this.#url);
    this.reopen();
    this.#reportLoss();
  }

  #retry() {
    this.#api.failed(this.#url);
    this.#close();
    const waitMs = backoffMs(this.#failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    this.#silence = setTimeout(() => this.reopen(), waitMs);
    this.#reportLoss();
  }

  #reportLoss() {
    this.lostAt = this.#heardAt;
    this.#listener.lost();
  }

  #close() {
    clearTimeout(this.#silence);
    clearTimeout(this.#overdue);
    this.#overdue = undefined;
    this.online = false;
    this.#outbox.requeueSent();
    closeSocket(this.#socket);
    this.#socket = null;
  }
}
