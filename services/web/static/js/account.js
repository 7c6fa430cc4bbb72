/** Who is playing in this browser. */

import { get, post, Refusal, token } from "./api.js";
import { dialog, shareLink } from "./dialog.js";
import { button, byId, h, patch } from "./dom.js";
import { isk } from "./format.js";
import { forBrowser } from "./storage.js";

/** @type {import("./types.js").Me | null} */
export let me = null;

export async function refresh() {
  try {
    me = token() ? await get("/v1/me") : null;
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "unauthorized")) throw error;
    forBrowser.set("token", null);
    me = null;
  }
  draw();
  return me;
}

/** The player, who is registered under this name if there is none yet. @param {string} name */
export async function signedIn(name) {
  if (!(await refresh())) {
    if (!name.trim()) throw new Refusal({ code: "invalid_name", detail: "Your name can't be empty." });
    await get("/healthz"); // what follows can't be repeated, so it mustn't go into a dead connection
    forBrowser.set("token", (await post("/v1/players", { name })).token);
  }
  const player = me ?? (await refresh());
  if (!player) throw new Refusal({ code: "unauthorized", detail: "This browser couldn't keep your login." });
  return player;
}

/** @param {string} name @returns {Promise<{id: string, name: string}>} */
export async function playerNamed(name) {
  const [player] = (await get("/v1/players", { name })).items;
  if (!player) throw new Refusal({ code: "not_found", detail: `Nobody has the name "${name.trim()}".` });
  return player;
}

/** @param {string} theirs */
export async function adopt(theirs) {
  forBrowser.set("token", theirs);
  await refresh();
}

export const guestName = `Guest ${1000 + Math.floor(Math.random() * 9000)}`;

function draw() {
  patch(
    byId("account"),
    me && [
      h("a", { href: `#/player/${me.id}` }, "History"),
      h(
        "button.purse",
        { type: "button", onclick: showAccount },
        h("bdi", {}, me.name),
        h("strong", {}, isk(me.balance)),
      ),
    ],
  );
}

function showAccount() {
  const carry = () => {
    box.close();
    const warning =
      "Open this on your other device. Whoever has it can play as you, so share it with nobody.";
    shareLink("Use another device", warning, `#/login/${token()}`);
  };
  const signOut = () => {
    forBrowser.set("token", null);
    location.assign("/");
  };
  const box = dialog(
    "Your login",
    h("p", {}, "It is kept in this browser alone. Save its link before you sign out, or the name is lost."),
    h(".row", {}, button("Use another device", carry, { class: "primary" }), button("Sign out", signOut)),
  );
}
