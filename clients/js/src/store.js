/** A value that is replaced and never changed, and those who watch it. It suits React's `useSyncExternalStore`. @template T */
export class Store {
  /** @type {Set<{listener: (value: T) => void}>} */
  #subscriptions = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  get isWatched() {
    return this.#subscriptions.size > 0;
  }

  /** Returns a function that unsubscribes. @param {(value: T) => void} listener */
  subscribe(listener) {
    const subscription = { listener };
    this.#subscriptions.add(subscription);
    return () => void this.#subscriptions.delete(subscription);
  }

  /** @param {Partial<T>} changes */
  change(changes) {
    this.value = { ...this.value, ...changes };
    for (const subscription of [...this.#subscriptions]) {
      if (this.#subscriptions.has(subscription)) callSafely(subscription.listener, this.value);
    }
  }

  unsubscribeAll() {
    this.#subscriptions.clear();
  }
}

/**
 * Calls a user's listener. If it throws, the error is reported as uncaught, and the client's own work goes on.
 * @template T @param {(value: T) => void} listener @param {T} value
 */
export function callSafely(listener, value) {
  try {
    listener(value);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
