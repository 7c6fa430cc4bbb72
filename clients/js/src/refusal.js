/** @typedef {{code: string, detail: string, status?: number | null}} Problem */

/** The service said no, or couldn't be reached. Match on `code`: `message` is for people, and may change. */
export class Refusal extends Error {
  /**
   * You may make one yourself, so that one handler shows your own errors too.
   * @param {{code: string, detail: string, status?: number | null}} problem @param {number | null} [retryAfterMs]
   */
  constructor({ code, detail, status = null }, retryAfterMs = null) {
    super(detail);
    /** One of the API's error codes, or one of the client's own. */
    this.code = code;
    /** The HTTP status. Null if the service gave no answer. */
    this.status = status;
    /** How long the reply's `Retry-After` header asks you to wait. Null if there was none. */
    this.retryAfterMs = retryAfterMs;
    /**
     * For `dropped` and `outcome_unknown`, the command with its `id` and all else that the client added.
     * @type {import("./types.js").Command | null}
     */
    this.command = null;
  }

  /** Whether the service is down for now, so that the request may work later. */
  get isOutage() {
    return ["unreachable", "unavailable", "draining"].includes(this.code);
  }
}

Refusal.prototype.name = "Refusal";

/** A `catch` handler for background work: it ignores a refusal, and rethrows any bug. @param {unknown} error */
export function ignoreRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}
