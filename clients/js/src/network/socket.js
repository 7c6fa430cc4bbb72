/**
 * What the table's socket and the feed's socket have in common.
 *
 * @typedef {object} Socket The part of a WebSocket that the client uses.
 * @property {(text: string) => void} send
 * @property {() => void} close
 * @property {((event: any) => void) | null} onopen
 * @property {((event: any) => void) | null} onmessage
 * @property {((event: any) => void) | null} onerror
 * @property {((event: any) => void) | null} onclose
 * @typedef {new (url: string) => Socket} SocketClass
 */

/** Closes a socket without calling its handlers. @param {Socket | null} socket */
export function closeSocket(socket) {
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.onerror = () => {}; // the `ws` package throws an error that has no handler
  socket.close(); // even in mid-handshake, since a browser opens one socket at a time to a host
}

/**
 * In a browser's page, reports what may have killed a socket or revived the network. Elsewhere it does nothing.
 * @param {{shown: () => void, online: () => void, offline?: () => void}} handlers @param {AbortSignal} signal
 */
export function watchPage({ shown, online, offline }, signal) {
  if (typeof document === "undefined") return;
  document.addEventListener("visibilitychange", () => document.hidden || shown(), { signal });
  addEventListener("online", online, { signal });
  if (offline) addEventListener("offline", offline, { signal });
}
