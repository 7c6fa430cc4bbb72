export { sleep } from "/static/client/timers.js";

/**
 * Calls `action` every `ms` while the tab is visible, until the signal aborts.
 * @param {number} ms @param {AbortSignal} signal @param {() => unknown} action
 */
export function poll(ms, signal, action) {
  const timer = setInterval(() => (signal.aborted ? clearInterval(timer) : document.hidden || action()), ms);
}
