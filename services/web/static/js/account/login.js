/**
 * Whom this page acts as, and the cookie that keeps a browser's login.
 *
 * The service sets the cookie, since Safari erases what scripts have stored after a week without a visit.
 * A token waits in localStorage only until the cookie is seen to work.
 */

import { playerOf } from "/static/client/network/api.js";
import { forBrowser, forTab } from "../browser/storage.js";
import { actAs, call, ownToken, Refusal } from "../network/api.js";

const otherTabs = new BroadcastChannel("croupier:login");

/** Whether this page has checked who is signed in. */
let hasChecked = false;
/** Whether the browser's login may have changed since then. */
export let loginMayHaveChanged = true;
/** @type {Promise<unknown>} */
let lastStep = Promise.resolve();

/** Runs changes to the login one at a time. @param {() => Promise<void>} step */
function serially(step) {
  const outcome = lastStep.then(step);
  lastStep = outcome.catch(() => {});
  return outcome;
}

/**
 * Calls a cookie route. Returns null behind a proxy that changes `Host`, where the service refuses these.
 * @param {string} method @param {string} path @param {import("../network/api.js").Caller} as
 */
const cookieCall = (method, path, as) =>
  call(method, path, undefined, as).catch((error) => {
    if (error instanceof Refusal && error.code === "foreign_page") return null;
    throw error;
  });

/** @returns {Promise<string | null>} */
const tokenInCookie = async () => (await cookieCall("POST", "/v1/cookie/renewal", null))?.token ?? null;

/** @param {unknown} error */
export const isUnauthorized = (error) => error instanceof Refusal && error.code === "unauthorized";

/** Adopts the browser's current login. If another tab has signed in as someone else, this page reloads. */
export const syncLogin = () =>
  serially(async () => {
    loginMayHaveChanged = true;
    const [token, was] = [await currentToken(), ownToken];
    loginMayHaveChanged = false;
    if (hasChecked && token && token !== was) {
      location.reload();
      await new Promise(() => {}); // never resolves, so nothing under way runs as the new player
    }
    hasChecked = true;
    switchTo(token);
    if (was && !token) dispatchEvent(new Event("signed-out"));
  });

/**
 * Signs this browser in, in place of whoever it had. Nothing else looks at the login while `getToken` runs,
 * since that may end the token that this page has.
 * @param {() => string | Promise<string>} getToken
 */
export const signInWith = (getToken) =>
  serially(async () => {
    const token = await getToken();
    await storeToken(token);
    if (forBrowser.get("spare-token") === token) forBrowser.set("spare-token", null);
    switchTo(token);
    otherTabs.postMessage("changed");
  });

/** Signs this browser in as a new guest, unless another tab has signed in meanwhile. @param {string} token */
export async function signUpWith(token) {
  await serially(async () => {
    forBrowser.set("token", token);
    const kept = await currentToken();
    if (kept && playerOf(kept) === playerOf(token)) switchTo(kept);
    otherTabs.postMessage("changed");
  });
  if (!ownToken) await syncLogin();
}

/**
 * Makes this browser forget the player.
 * @param {() => unknown} endSession Revokes the token. Without it, the token goes on working.
 */
export const signOutHere = (endSession = () => {}) =>
  serially(async () => {
    if (!ownToken) return;
    await cookieCall("DELETE", "/v1/cookie", ownToken); // first, while the token still works
    await endSession();
    if (forBrowser.get("token") === ownToken) forBrowser.set("token", null);
    switchTo(null);
    otherTabs.postMessage("changed");
  });

/**
 * The token of a second player, whom another tab registered at the same time. It may be their only one.
 * @returns {string | null}
 */
export const spareToken = () => forBrowser.get("spare-token");

/** The token in the cookie, once any in localStorage has been moved there. */
async function currentToken() {
  const waiting = forBrowser.get("token"); // first, since another tab may be moving it
  const kept = await tokenInCookie();
  if (waiting && !kept) {
    try {
      await storeToken(waiting);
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
async function storeToken(token) {
  await cookieCall("PUT", "/v1/cookie", token);
  if ((await tokenInCookie()) !== token) forBrowser.set("token", token);
  else if (forBrowser.get("token") === token) forBrowser.set("token", null);
}

/** @param {string | null} token */
function switchTo(token) {
  const player = token && playerOf(token);
  if (player && player !== (forTab.get("player") ?? player)) {
    // The commands that another player left waiting in this tab mustn't be sent as this one's.
    for (const key of forTab.keys("unanswered:")) forTab.set(key, null);
  }
  if (player) forTab.set("player", player);
  actAs(token);
}

otherTabs.onmessage = () => dispatchEvent(new Event("login-in-doubt"));
