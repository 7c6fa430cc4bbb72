/** @typedef {ReturnType<typeof setTimeout> | undefined} Timer */

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Exponential backoff, with jitter. @param {number} failures @param {number} firstMs @param {number} longestMs */
export const backoffMs = (failures, firstMs, longestMs) =>
  Math.min(longestMs, firstMs * 2 ** failures) * (0.5 + Math.random() / 2);
