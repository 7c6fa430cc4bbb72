/** The player's name, password, sessions and switches. */

import { providerName } from "../account/club.js";
import { knownPassword, nameInput, newPassword, showRecoveryCode } from "../account/credentials.js";
import { signOutHere, spareToken } from "../account/login.js";
import { isGuest, me, refresh } from "../account/me.js";
import { setMuted } from "../account/muting.js";
import { linkButton } from "../account/openid.js";
import { playerMenuButton } from "../account/player-menu.js";
import { privacyPanel } from "../account/privacy.js";
import { call, get, ignoreRefusal, post } from "../network/api.js";
import { alertSwitches } from "../ui/alerts.js";
import { ask, dialog, shareLink } from "../ui/dialog.js";
import { button, form, h, submit } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actionButton, buttonRow, listItem, panel } from "../ui/layout.js";
import { attempt, tell } from "../ui/toast.js";

/** @typedef {{id: string, created_at: number, device: string, current: boolean}} Session */

const BROWSERS = { Edg: "Edge", OPR: "Opera", Firefox: "Firefox", Chrom: "Chrome", Safari: "Safari" };
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Windows: "Windows",
  Mac: "Mac",
  Linux: "Linux",
};

/** @param {import("../types.js").Visit} visit */
export async function accountPage({ draw, signal }) {
  let mutedShown = "";
  /** @param {string} method @param {string} path @param {object} [body] */
  const change = (method, path, body) => call(method, path, body).then(refresh).then(redraw);
  const rename = attempt(async (/** @type {Record<string, string>} */ { name }) => {
    await change("PATCH", "/v1/me", { name });
    tell("That is your name now, wherever you appear.");
  });

  async function redraw() {
    if (!me) return location.replace("#/sign-in");
    const { name, has_password, has_openid, muted } = me;
    const [guest, safety] = [isGuest(me), waysIn(me)];
    mutedShown = muted.join();
    const [{ items: sessions }, ...mutedPlayers] = await Promise.all([
      get("/v1/sessions"),
      ...muted.map((id) => get(`/v1/players/${id}/profile`)),
    ]);
    draw("Your account", [
      h("h1", {}, "Your account"),
      panel(
        "Name and password",
        form("inline", rename, nameInput(name), submit("Rename", "plain")),
        h("p", {}, safety),
        buttonRow(
          button(has_password ? "Change password" : "Set a password", () => askForPassword(redraw), {
            class: guest && "primary",
          }),
          providerName && !has_openid && linkButton(),
          actionButton("Use another device", () => shareLoginLink().then(redraw)),
          button("Sign out", () => (guest ? warnGuest(redraw) : signOut())),
        ),
      ),
      spareLogin(),
      panel("Alerts", h(".fields", {}, alertSwitches())),
      panel("Where you are signed in", h("ul.listing", {}, sessions.map(sessionRow))),
      mutedPlayers.length > 0 && panel("Muted players", h("ul.listing", {}, mutedPlayers.map(mutedRow))),
      privacyPanel(),
    ]);
  }

  /** @param {Session} session */
  function sessionRow({ id, created_at, device, current }) {
    const title = device ? deviceName(device) : "Where you first played";
    const end = attempt(async () => {
      await change("DELETE", `/v1/sessions/${id}`);
      tell("That device has been signed out.");
    });
    return listItem(
      id,
      h("bdi.title", {}, title),
      `Since ${moment(created_at)}`,
      current ? h("span.muted", {}, "This one") : button("End", end, { "aria-label": `End: ${title}` }),
    );
  }

  /** @param {{id: string, name: string}} player */
  function mutedRow({ id, name }) {
    const unmute = attempt(() => setMuted({ id, name }, false));
    const title = h("span.title", {}, h("bdi", {}, name), playerMenuButton({ id, name }));
    return h("li", { "data-key": id }, h("div", {}, title), button("Unmute", unmute));
  }

  await redraw();
  const followMuting = () => me && me.muted.join() !== mutedShown && redraw().catch(ignoreRefusal);
  addEventListener("account", followMuting, { signal });
}

/** Says how the player can sign in again. @param {import("../types.js").Me} player */
function waysIn({ has_password, has_openid }) {
  const ways = [has_openid && providerName, has_password && "your name and password"].filter(Boolean);
  if (ways.length > 0) return `Sign in on any device with ${ways.join(", or with ")}.`;
  const remedy = providerName ? `Set a password, or link your ${providerName} login,` : "Set a password";
  return `You are a guest: your login lives in this browser alone, which may forget it. ${remedy} to keep your ISK and history.`;
}

function spareLogin() {
  const token = spareToken();
  const about = "Another tab signed this browser in as a second player. That login has been kept for you.";
  const open = () => location.assign(`#/login/${token}`);
  return token && panel("Another login", h("p", {}, about), buttonRow(button("See whose it is", open)));
}

/** @param {string} userAgent */
function deviceName(userAgent) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1],
  );
  return browser && system ? `${browser} on ${system}` : userAgent;
}

/** @param {() => unknown} done */
function askForPassword(done) {
  if (!me) return;
  const { name, has_password } = me;
  const fields = has_password
    ? [
        h("input", { hidden: true, autocomplete: "username", value: name }),
        knownPassword("Current password", "current"),
        newPassword(),
      ]
    : [nameInput(name), newPassword()];
  const about = has_password
    ? "This signs you out everywhere else."
    : "You will sign in with this name, so choose one that you will remember.";
  ask(
    { title: has_password ? "Change password" : "Set a password", about, fields, verb: "Save" },
    async (values) => {
      const wanted = values.name === undefined ? me : await call("PATCH", "/v1/me", { name: values.name });
      const { recovery_code } = await call("PUT", "/v1/me/password", {
        password: values.password,
        current: values.current,
      });
      showRecoveryCode(wanted.name, recovery_code);
      refresh().then(done).catch(ignoreRefusal);
    },
  );
}

async function shareLoginLink() {
  const { token } = await post("/v1/sessions/link");
  const warning = "Open this on your other device. Whoever has it can play as you, so share it with nobody.";
  shareLink("Use another device", warning, `#/login/${token}`);
}

/** @param {() => unknown} protectedNow */
function warnGuest(protectedNow) {
  const protect = () => {
    box.close();
    askForPassword(protectedNow);
  };
  const box = dialog(
    "You would have no way back",
    h(
      "p",
      {},
      "You have no password. Unless you are signed in on another device, signing out loses your name, ISK and seats for good.",
    ),
    buttonRow(
      button("Set a password", protect, { class: "primary" }),
      actionButton("Sign out anyway", () => forget()),
    ),
  );
}

const signOut = attempt(() => forget(() => call("DELETE", "/v1/sessions/current")));

/** @param {() => unknown} [endSession] Left out for a guest, who may have saved their token. */
async function forget(endSession) {
  await signOutHere(endSession);
  location.assign("/");
}
