/** Quick pairing: asking for a rated game, and waiting for it. */

import { ensureSignedIn } from "../account/me.js";
import { offerOf } from "../games/looks.js";
import { call, post } from "../network/api.js";
import { feed } from "../network/feed.js";
import { newCommitment } from "../proof/entropy.js";
import { botsPlayFor } from "../table/house-bots.js";
import { nameField } from "../table/seating.js";
import { ask } from "../ui/dialog.js";
import { field, h, select } from "../ui/dom.js";
import { duration, isk } from "../ui/format.js";
import { actionButton, buttonRow, panel } from "../ui/layout.js";
import { partnerField, partnerFrom } from "./partner.js";

const USUAL_CLOCK_MS = 30_000;

/**
 * How far the service's clock was ahead of this device's when the seek first arrived.
 * @type {{id: string, skew: number} | null}
 */
let heard = null;

/** @param {import("../types.js").GameOffer} game @param {string} playerName */
export function askForPairing(game, playerName) {
  const fields = h(
    ".fields",
    {},
    nameField(playerName),
    field("Stake", select(choices(game.stakes, isk), game.stakes[0], { name: "stake" })),
    field("Time for a move", select(choices(game.clocks_ms, duration), USUAL_CLOCK_MS, { name: "turn" })),
    game.has_teams && partnerField(),
  );
  const about = "A rated game against someone near your strength. You sit down with enough for 20 games.";
  ask(
    { title: `Play ${game.name} with people`, about, fields, verb: "Find a game" },
    async ({ player = "", stake, turn, partner }) => {
      await ensureSignedIn(player);
      await post("/v1/me/seek", {
        game: game.id,
        stake: Number(stake),
        turn_ms: Number(turn),
        commitment: newCommitment(),
        partner: await partnerFrom(partner),
      });
      scrollTo(0, 0);
    },
  );
}

export function seekPanel() {
  const { seek, now } = feed;
  if (!seek || !["waiting", "paired"].includes(seek.status)) return null;
  if (heard?.id !== seek.id) heard = { id: seek.id, skew: now - Date.now() };
  const isLong = Date.now() + heard.skew >= seek.bots_at;
  const words = `${offerOf(seek.game)?.name} for ${isk(seek.stake)}, near your rating of ${seek.rating}.`;
  return panel(
    "Looking for a game…",
    h("p", { role: "status" }, words, isLong && " Nobody else is waiting for it just now."),
    buttonRow(
      isLong &&
        botsPlayFor(offerOf(seek.game), seek.stake) &&
        actionButton("Play bots instead", () => call("PUT", "/v1/me/seek/bots"), { class: "primary" }),
      actionButton("Stop looking", () => call("DELETE", "/v1/me/seek")),
    ),
  );
}

/** @param {number[]} values @param {(value: number) => string} label @returns {[number, string][]} */
const choices = (values, label) => values.map((value) => [value, label(value)]);
