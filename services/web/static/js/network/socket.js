/** What the table's socket and the feed's socket have in common. */

/** @param {string} path */
export const openSocket = (path) =>
  new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`);

/** Closes a socket without calling its handlers. @param {WebSocket | null} socket */
export function closeSocket(socket) {
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close(); // even in mid-handshake, since a browser opens one socket at a time to a host
}

/** Exponential backoff, with jitter. @param {number} failures @param {number} firstMs @param {number} longestMs */
export const backoffMs = (failures, firstMs, longestMs) =>
  Math.min(longestMs, firstMs * 2 ** failures) * (0.5 + Math.random() / 2);
