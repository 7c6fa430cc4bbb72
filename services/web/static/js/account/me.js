/** Who is playing in this browser. */

import { playerOf } from "/static/client/network/api.js";
import { forBrowser } from "../browser/storage.js";
import { call, get, ignoreRefusal, ownToken, Refusal, randomHex } from "../network/api.js";
import { isUnauthorized, loginMayHaveChanged, signInWith, signUpWith, syncLogin } from "./login.js";

/** @type {import("../types.js").Me | null} */
export let me = null;

/** Whether this browser is signed in as a banned player, for whom `me` can't be read. */
export let isBanned = false;

let refreshesBegun = 0;
let refreshShown = 0;

const GUEST_NAMES_TRIED = 12;
const newGuestName = () => `Guest ${100_000 + Math.floor(Math.random() * 900_000)}`;

/** The name suggested to a new player. An unfinished sign-up keeps its name. @type {string} */
export const guestName = forBrowser.get("sign-up")?.name ?? newGuestName();

/** Fetches the player again, and fires `account` on the window. */
export async function refresh() {
  if (!ownToken || loginMayHaveChanged) await syncLogin();
  const [asked, number] = [ownToken, ++refreshesBegun];
  try {
    const found = asked && (await get("/v1/me"));
    isBanned = false;
    // Replies can overtake each other, and an older balance mustn't replace a newer one.
    if (asked === ownToken && number > refreshShown) [me, refreshShown] = [found, number];
  } catch (error) {
    isBanned = error instanceof Refusal && error.code === "banned";
    if (!isUnauthorized(error)) throw error;
    await syncLogin();
  }
  if (!ownToken || me?.id !== playerOf(ownToken)) me = null;
  dispatchEvent(new Event("account"));
  return me;
}

/** Returns the player, first registering one with this name if nobody is signed in. @param {string} name */
export async function ensureSignedIn(name) {
  const shown = me;
  if (!(await refresh())) {
    if (shown)
      throw new Refusal({ code: "unauthorized", detail: "You have been signed out on this device." });
    if (!name.trim()) throw new Refusal({ code: "invalid_name", detail: "Your name can't be empty." });
    await signUp(name, {}, name === guestName && /^Guest \d+$/.test(name) ? GUEST_NAMES_TRIED : 1);
  }
  const player = me ?? (await refresh());
  if (!player) throw new Refusal({ code: "unauthorized", detail: "This browser couldn't keep your login." });
  return player;
}

/**
 * Registers a player. The idempotency key is stored first, so that a lost reply can't lose the name.
 * @param {string} name @param {{invitation?: string, password?: string}} rest @param {number} tries
 * @returns {Promise<{name: string, recovery_code?: string}>}
 */
export async function signUp(name, rest, tries = 1) {
  const key = forBrowser.get("sign-up")?.key ?? randomHex();
  forBrowser.set("sign-up", { name, key });
  let login;
  try {
    const retries = tries > 1 ? 0 : undefined;
    login = await call("POST", "/v1/players", { name, ...rest }, null, key, retries);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // While part of the service is down, some names can't be checked. Any made-up name is as good as another.
    if (error.code === "unavailable" && tries > 1) return signUp(newGuestName(), rest, tries - 1);
    if (error.isOutage) throw error;
    forBrowser.set("sign-up", { key });
    if (error.code !== "name_taken" || tries === 1) throw error;
    return signUp(newGuestName(), rest, tries - 1);
  }
  await signUpWith(login.token).finally(() => forBrowser.set("sign-up", null));
  return login;
}

/** @param {string} name @returns {Promise<{id: string, name: string}>} */
export async function playerNamed(name) {
  const [player] = (await get("/v1/players", { name })).items;
  if (!player) throw new Refusal({ code: "not_found", detail: `Nobody has the name "${name.trim()}".` });
  return player;
}

/** Whether the player has no way to sign in again. @param {import("../types.js").Me} player */
export const isGuest = (player) => !(player.has_password || player.has_openid);

/** @param {() => string | Promise<string>} getToken */
export async function signInAs(getToken) {
  await signInWith(getToken);
  await refresh();
}

addEventListener("login-in-doubt", () => syncLogin().catch(ignoreRefusal));

/**
 * Whether a table or tournament with this list of invited players is open to the player.
 * @param {string[] | null} invited
 */
export const isInvited = (invited) => !invited || invited.includes(me?.id ?? "");
