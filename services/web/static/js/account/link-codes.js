/** The secret in a link that signs in, admits a newcomer or resets a password. */

import { forTab } from "../browser/storage.js";

/**
 * Moves a link's secret out of the address, and so out of the browser's history. The tab keeps it for a reload.
 * @param {string} page @param {string[]} path The rest of the link. @returns {string[]} That, or the one kept.
 */
export function takeFromLink(page, path) {
  if (path[0]) forTab.set(page, path.join("/"));
  history.replaceState(null, "", `#/${page}`);
  return forTab.get(page)?.split("/") ?? [];
}

/** @param {string} page */
export const forgetLink = (page) => forTab.set(page, null);
