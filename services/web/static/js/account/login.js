/**
 * Whom this page acts as, and the cookie that keeps a browser's login.
 *
 * The service sets the cookie, since Safari erases what scripts have stored after a week without a visit.
 * A token waits in localStorage only until the cookie is seen to work.
 */

import { forBrowser, forTab } from "../browser/storage.js";
import { actAs, call, ownToken, Refusal } from "../network/api.js";

const otherTabs = new BroadcastChannel("croupier:login");

/** Whether this page has asked who is signed in. */
let hasLooked = false;
/** Whether the browser's login may have changed since then. */
export let isInDoubt = true;
/** @type {Promise<unknown>} */
let lastStep = Promise.resolve();

/** Runs changes to the login one at a time. @param {() => Promise<void>} step */
function inTurn(step) {
  const outcome = lastStep.then(step);
  lastStep = outcome.catch(() => {});
  return outcome;
}

/** @param {string} token */
export const playerOf = (token) => token.split(".")[0] ?? "";

/**
 * Gives null behind a proxy that changes the `Host` header, where the service can't tell that the page is its own.
 * @param {string} method @param {string} path @param {import("../network/api.js").Caller} as
 */
const cookieCall = (method, path, as) =>
  call(method, path, undefined, as).catch((error) => {
    if (error instanceof Refusal && error.code === "foreign_page") return null;
    throw error;
  });

/** @returns {Promise<string | null>} */
const cookiesToken = async () => (await cookieCall("POST", "/v1/cookie/renewal", null))?.token ?? null;

/** @param {unknown} error */
export const isUnauthorized = (error) => error instanceof Refusal && error.code === "unauthorized";

/** Catches up with the browser's login. If another tab has signed in, the page is loaded afresh. */
export const followBrowser = () =>
  inTurn(async () => {
    isInDoubt = true;
    const [token, was] = [await browsersToken(), ownToken];
    isInDoubt = false;
    if (hasLooked && token && token !== was) {
      location.reload();
      await new Promise(() => {}); // so that nothing which the page had begun is done as the new player
    }
    hasLooked = true;
    become(token);
    if (was && !token) dispatchEvent(new Event("signed-out"));
  });

/**
 * Signs this browser in, in place of whoever it had. Nothing else looks at the login while `getToken` runs,
 * since that may end the token that this page has.
 * @param {() => string | Promise<string>} getToken
 */
export const signInWith = (getToken) =>
  inTurn(async () => {
    const token = await getToken();
    await keep(token);
    if (forBrowser.get("spare-token") === token) forBrowser.set("spare-token", null);
    become(token);
    otherTabs.postMessage("changed");
  });

/** Signs this browser in as a new guest, unless another tab has signed in meanwhile. @param {string} token */
export async function signUpWith(token) {
  await inTurn(async () => {
    forBrowser.set("token", token);
    const kept = await browsersToken();
    if (kept && playerOf(kept) === playerOf(token)) become(kept);
    otherTabs.postMessage("changed");
  });
  if (!ownToken) await followBrowser();
}

/** Makes this browser forget the player. @param {() => unknown} endSession Without it, the token goes on working. */
export const signOutHere = (endSession = () => {}) =>
  inTurn(async () => {
    if (!ownToken) return;
    await cookieCall("DELETE", "/v1/cookie", ownToken); // first, since that takes a token which still works
    await endSession();
    if (forBrowser.get("token") === ownToken) forBrowser.set("token", null);
    become(null);
    otherTabs.postMessage("changed");
  });

/**
 * The token of a second player, which turned up while the browser was signed in. It may be a guest's only one.
 * @returns {string | null}
 */
export const spareToken = () => forBrowser.get("spare-token");

/** The token in the cookie, once any in localStorage has been moved there. */
async function browsersToken() {
  const waiting = forBrowser.get("token"); // first, since another tab may be moving it
  const kept = await cookiesToken();
  if (waiting && !kept) {
    try {
      await keep(waiting);
      return /** @type {string} */ (waiting);
    } catch (error) {
      if (!isUnauthorized(error)) throw error;
    }
  }
  if (waiting && kept && playerOf(waiting) !== playerOf(kept)) forBrowser.set("spare-token", waiting);
  if (waiting && forBrowser.get("token") === waiting) forBrowser.set("token", null);
  return kept;
}

/** Puts a token in the cookie. Where cookies don't work, it stays in localStorage instead. @param {string} token */
async function keep(token) {
  await cookieCall("PUT", "/v1/cookie", token);
  if ((await cookiesToken()) !== token) forBrowser.set("token", token);
  else if (forBrowser.get("token") === token) forBrowser.set("token", null);
}

/** @param {string | null} token */
function become(token) {
  const player = token && playerOf(token);
  if (player && player !== (forTab.get("player") ?? player)) {
    // The commands that another player left waiting in this tab mustn't be sent as this one's.
    for (const key of forTab.keys("unanswered:")) forTab.set(key, null);
  }
  if (player) forTab.set("player", player);
  actAs(token);
}

otherTabs.onmessage = () => dispatchEvent(new Event("login-in-doubt"));
