/**
 * Whom this page acts as, and the cookie that keeps a browser's login.
 *
 * The service sets the cookie, since Safari erases what scripts have stored after a week without a visit.
 * A token waits in localStorage only until the cookie is seen to work.
 */

import { actAs, acting, call, Refusal } from "./api.js";
import { forBrowser, forTab } from "./storage.js";

const otherTabs = new BroadcastChannel("croupier:login");

/** Whether this page has asked who is signed in. */
let hasLooked = false;
/** @type {Promise<unknown>} */
let lastStep = Promise.resolve();

/** Runs changes to the login one at a time. @param {() => Promise<void>} step */
function inTurn(step) {
  const outcome = lastStep.then(step);
  lastStep = outcome.catch(() => {});
  return outcome;
}

/** @param {string} token */
const playerOf = (token) => token.split(".")[0] ?? "";

/**
 * Gives null behind a proxy that changes the `Host` header, where the service can't tell that the page is its own.
 * @param {string} method @param {string} path @param {import("./api.js").Caller} as
 */
const cookieCall = (method, path, as) =>
  call(method, path, undefined, as).catch((error) => {
    if (error instanceof Refusal && error.code === "foreign_page") return null;
    throw error;
  });

/** @returns {Promise<string | null>} */
const cookiesPlayer = async () => (await cookieCall("POST", "/v1/cookie/renewal", null))?.player ?? null;

/** @param {unknown} error */
export const isUnauthorized = (error) => error instanceof Refusal && error.code === "unauthorized";

/** Catches up with the browser's login. If that has become another player's, the page is loaded afresh. */
export const followBrowser = () =>
  inTurn(async () => {
    const [login, was] = [await browsersLogin(), acting];
    if (hasLooked && login && login.player !== was?.player) {
      // Until then the page goes on naming its own player, so the service refuses whatever it had begun.
      location.reload();
      await new Promise(() => {});
    }
    hasLooked = true;
    become(login);
    if (was && !login) dispatchEvent(new Event("signed-out"));
  });

/** Signs this browser in, in place of whoever it had. @param {string} token */
export const signInWith = (token) =>
  inTurn(async () => {
    const login = await keep(token);
    if (forBrowser.get("spare-token") === token) forBrowser.set("spare-token", null);
    become(login);
    otherTabs.postMessage("changed");
  });

/** Signs this browser in as a new guest, unless another tab has signed in meanwhile. @param {string} token */
export async function signUpWith(token) {
  await inTurn(async () => {
    forBrowser.set("token", token);
    const login = await browsersLogin();
    if (login?.player === playerOf(token)) become(login);
    otherTabs.postMessage("changed");
  });
  if (!acting) await followBrowser();
}

/** Makes this browser forget the player. Their token itself goes on working. */
export const signOutHere = () =>
  inTurn(async () => {
    if (!acting) return;
    await cookieCall("DELETE", "/v1/cookie", acting);
    if (acting.token && forBrowser.get("token") === acting.token) forBrowser.set("token", null);
    become(null);
    otherTabs.postMessage("changed");
  });

/**
 * The token of a second player, which turned up while the browser was signed in. It may be a guest's only one.
 * @returns {string | null}
 */
export const spareToken = () => forBrowser.get("spare-token");

/** The login in the cookie, once any token in localStorage has been moved there. */
async function browsersLogin() {
  const waiting = forBrowser.get("token"); // first, since another tab may be moving it
  const player = await cookiesPlayer();
  if (waiting && !player) {
    try {
      return await keep(waiting);
    } catch (error) {
      if (!isUnauthorized(error)) throw error;
    }
  }
  if (waiting && player && playerOf(waiting) !== player) forBrowser.set("spare-token", waiting);
  if (waiting && forBrowser.get("token") === waiting) forBrowser.set("token", null);
  return player ? { player } : null;
}

/**
 * Puts a token in the cookie. Where cookies don't work, the token stays in localStorage instead.
 * @param {string} token @returns {Promise<import("./api.js").Login>}
 */
async function keep(token) {
  const player = playerOf(token);
  await cookieCall("PUT", "/v1/cookie", token);
  const isKept = (await cookiesPlayer()) === player;
  if (!isKept) forBrowser.set("token", token);
  else if (forBrowser.get("token") === token) forBrowser.set("token", null);
  return isKept ? { player } : { player, token };
}

/** @param {import("./api.js").Login | null} login */
function become(login) {
  if (login && login.player !== (forTab.get("player") ?? login.player)) {
    // The commands that another player left waiting in this tab mustn't be sent as this one's.
    for (const key of forTab.keys("unanswered:")) forTab.set(key, null);
  }
  if (login) forTab.set("player", login.player);
  actAs(login);
}

otherTabs.onmessage = () => dispatchEvent(new Event("login-in-doubt"));
