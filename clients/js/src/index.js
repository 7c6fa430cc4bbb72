/**
 * All that the package offers. `croupier-client/types` has every shape that the API takes or sends.
 *
 * @typedef {import("./types.js").Command} Command
 * @typedef {import("./feed.js").FeedSnapshot} FeedSnapshot
 * @typedef {import("./table.js").Frame} Frame
 * @typedef {import("./proof/journal-store.js").Fault} JournalFault
 * @typedef {import("./feed.js").LiveFeed} LiveFeed
 * @typedef {import("./client.js").Options} Options
 * @typedef {import("./network/api.js").Query} Query
 * @typedef {import("./storage.js").StorageArea} StorageArea
 * @typedef {import("./table.js").Table} Table
 * @typedef {import("./table.js").TableSnapshot} TableSnapshot
 * @typedef {import("./types.js").View} View
 */

/**
 * @template {string} T
 * @typedef {import("./table.js").CommandOf<T>} CommandOf
 */

export { Croupier } from "./client.js";
export { verifyReceipt } from "./proof/signatures.js";
export { Refusal } from "./refusal.js";
export { isMyTurn } from "./table.js";
