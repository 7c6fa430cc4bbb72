/** A game's tile in the lobby, with its buttons for starting to play. */

/** @import { GameOffer } from "../types.js" */

import { canPay } from "../account/grant.js";
import { ensureSignedIn } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { post } from "../network/api.js";
import { botsPlayFor } from "../table/house-bots.js";
import { usualBuyIn } from "../table/seating.js";
import { button, h } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { buttonRow, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";
import { fromWallet } from "./buy-in.js";
import { askForTable, openTable } from "./new-table.js";
import { askForPairing } from "./pairing.js";

const RELAXED = { listed: false, turn_ms: 60_000, bank_ms: 60_000, pause_ms: 7000 };

const playNow = attempt(async (/** @type {GameOffer} */ game, /** @type {string} */ name) => {
  await ensureSignedIn(name);
  if (!canPay(game.entry_fee)) return;
  const { quickPlay, isLong } = lookOf(game.id);
  const { seats, options } = quickPlay ?? { seats: game.default_seats, options: {} };
  const settings = { game: game.id, seats, options, rematch: isLong ? "ask" : "auto", ...RELAXED };
  const id = await openTable(settings, usualBuyIn(game.entry_fee));
  try {
    for (let seat = 1; seat < seats; seat++) await post(`/v1/tables/${id}/commands`, { type: "add_bot" });
  } finally {
    location.hash = `#/table/${id}`;
  }
});

/** @param {number} fee @param {boolean} hasBots */
function price(fee, hasBots) {
  const stack = usualBuyIn(fee);
  const seat = hasBots && stack >= fee ? ` Playing now takes ${fromWallet(stack)}.` : "";
  return `${fee ? `${isk(fee)} a game` : "Free"}.${seat}`;
}

/** @param {GameOffer} game @param {() => string} name The name to register a new player with. */
export function tile(game, name) {
  const look = lookOf(game.id);
  const hasBots = botsPlayFor(game, game.entry_fee);
  const seats = game.min_seats === game.max_seats ? game.min_seats : `${game.min_seats} to ${game.max_seats}`;
  return h(
    "section.tile",
    { "aria-label": game.name, "data-key": game.id },
    h(
      ".showcase",
      { "aria-hidden": "true" },
      look.showcase.map((code) => look.card(code)),
    ),
    h("h2", {}, game.name),
    note(`${look.blurb} For ${seats} players.`),
    h("p.price", {}, price(game.entry_fee, hasBots)),
    hasBots && button("Play now against bots", () => playNow(game, name()), { class: "primary" }),
    button("Play with people", () => askForPairing(game, name()), { class: !hasBots && "primary" }),
    buttonRow(
      button("Make a table", () => askForTable(game, name())),
      game.rules && h("a.button.quiet", { href: game.rules, target: "_blank" }, "Rules"),
    ),
  );
}
