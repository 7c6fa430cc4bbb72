/**
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").GameOffer} GameOffer
 */

import { guestName, me, refresh, signedIn } from "../account.js";
import { gameOffers, get, post, Refusal } from "../api.js";
import { button, field, form, h, valueOf } from "../dom.js";
import { isk, titled } from "../format.js";
import { lookOf } from "../games/looks.js";
import { attempt, tell } from "../notice.js";
import { sit, usualBuyIn } from "../table/controls.js";
import { askForTable } from "./new-table.js";

const REFRESH_MS = 5000;
const RELAXED = { listed: false, turn_ms: 60_000, bank_ms: 60_000, pause_ms: 7000 };

/** @param {import("../main.js").Visit} visit */
export async function lobbyPage({ signal, draw }) {
  const offers = await gameOffers();
  let name = guestName;
  let pages = 1;

  const playNow = attempt(async (/** @type {GameOffer} */ game) => {
    const { balance } = await signedIn(name);
    if (!balance) throw new Refusal({ code: "insufficient_funds", detail: "Your wallet is empty." });
    const { seats, options } = lookOf(game.id).quickPlay;
    const { id } = await post("/v1/tables", { game: game.id, seats, options, ...RELAXED });
    await sit(id, usualBuyIn());
    for (let seat = 1; seat < seats; seat++) await post(`/v1/tables/${id}/commands`, { type: "add_bot" });
    location.hash = `#/table/${id}`;
  });
  const register = attempt(() => signedIn(name).then(redraw));
  const claim = attempt(() => post("/v1/me/grant").then(refresh).then(redraw));
  const more = attempt(() => {
    pages++;
    return redraw();
  });
  const lookUp = attempt(async (/** @type {Record<string, string>} */ { name }) => {
    const [player] = (await get("/v1/players", { name })).items;
    if (player) location.hash = `#/player/${player.id}`;
    else tell("Nobody has that name.");
  });

  async function redraw() {
    const [open, mine] = await Promise.all([
      listedTables(pages),
      Promise.all((me?.tables ?? []).map((id) => get(`/v1/tables/${id}`))),
    ]);
    const oninput = (/** @type {Event} */ event) => {
      name = valueOf(event);
    };
    const nameInput = h("input", { value: guestName, required: true, maxlength: 64, autocomplete: "nickname", oninput });
    const others = open.tables.filter((view) => !me?.tables.includes(view.id));
    draw("Lobby", [
      h(
        ".welcome",
        {},
        h("h1", {}, "Pull up a chair"),
        h("p.lede", {}, "Three card games for play money. Every deal can be replayed, and checked by anyone."),
        !me && form("inline", register, field("Your name", nameInput), h("button.button", { type: "submit" }, "Keep this name")),
        me?.can_claim && button("Claim today's ISK", claim, { class: "primary" }),
      ),
      h(".tiles", {}, offers.map((game) => tile(game, () => playNow(game), () => askForTable(game, name)))),
      mine.length > 0 && tableList("Your seats", mine, offers),
      tableList("Open tables", others, offers, open.more && button("Show more", more)),
      h(
        "section.panel",
        { "data-key": "look-up" },
        h("h2", {}, "Check anyone's games"),
        form("inline", lookUp, field("Player's name", h("input", { name: "name", required: true })), h("button.button", { type: "submit" }, "Look up")),
      ),
    ]);
  }

  await redraw();
  const quietly = () => document.hidden || refresh().then(redraw).catch(unlessRefused);
  const refreshing = setInterval(() => (signal.aborted ? clearInterval(refreshing) : quietly()), REFRESH_MS);
}

/** A refresh that fails leaves the lobby as it was. @param {unknown} error */
function unlessRefused(error) {
  if (!(error instanceof Refusal)) throw error;
}

/** @param {number} pages */
async function listedTables(pages) {
  /** @type {View[]} */
  const tables = [];
  let cursor = "";
  for (let page = 0; page < pages && cursor !== null; page++) {
    const { items, next } = await get("/v1/tables", { cursor, limit: 20 });
    tables.push(...items);
    cursor = next;
  }
  return { tables, more: cursor !== null };
}

/** @param {GameOffer} game @param {() => unknown} playNow @param {() => unknown} makeTable */
function tile(game, playNow, makeTable) {
  const look = lookOf(game.id);
  const seats = game.min_seats === game.max_seats ? game.min_seats : `${game.min_seats} to ${game.max_seats}`;
  return h(
    "section.tile",
    { "aria-label": game.name, "data-key": game.id },
    h(".showcase", { "aria-hidden": "true" }, look.showcase.map((code) => look.card(code))),
    h("h2", {}, game.name),
    h("p.muted", {}, `${look.blurb} For ${seats} players.`),
    button("Play now against bots", playNow, { class: "primary" }),
    h(".row", {}, button("Make a table", makeTable), h("a.button.quiet", { href: `/rules/${game.id}` }, "Rules")),
  );
}

/** @param {string} title @param {View[]} tables @param {GameOffer[]} offers @param {import("../dom.js").Child} [more] */
function tableList(title, tables, offers, more) {
  const rows = tables.map((view) => {
    const verb = view.you ? "Return" : view.seats.length < view.max_seats ? "Join" : "Watch";
    const facts = [
      offers.find((game) => game.id === view.game)?.name,
      `${view.seats.length} of ${view.max_seats} seats`,
      titled(view.status),
      view.escrow && `${isk(view.escrow)} in Escrow`,
    ];
    return h(
      "li",
      { "data-key": view.id },
      h("div", {}, h("bdi.title", {}, view.name), h("span.muted", {}, facts.filter(Boolean).join(" · "))),
      h("a.button", { href: `#/table/${view.id}`, "aria-label": `${verb}: ${view.name}` }, verb),
    );
  });
  const empty = h("p.muted", {}, "None just now. Make one, and send a friend its link.");
  return h("section.panel", { "data-key": title }, h("h2", {}, title), rows.length ? h("ul.listing", {}, rows) : empty, more);
}
