/** Quick pairing: asking for a rated game, and waiting for it. */

import { me } from "../account/me.js";
import { offerOf } from "../games/looks.js";
import { call, post } from "../network/api.js";
import { secrets } from "../network/context.js";
import { feed } from "../network/feed.js";
import { botsPlayFor } from "../table/house-bots.js";
import { nameField } from "../table/seating.js";
import { field, h, select } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { actionButton, buttonRow, panel } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { askWithBuyIn, fromWallet } from "./buy-in.js";
import { turnLength } from "./new-table.js";
import { partnerField, partnerFrom } from "./partner.js";

const USUAL_CLOCK_MS = 30_000;
const GAMES_BOUGHT = 20; // as in the service's seeks.py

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
    field(
      "Time for a move",
      select(
        choices(
          game.clocks_ms.toSorted((one, other) => one - other),
          turnLength,
        ),
        USUAL_CLOCK_MS,
        { name: "turn" },
      ),
    ),
    game.has_teams && partnerField(),
  );
  const about = [
    `A rated game against someone near your strength. You bring enough for up to ${GAMES_BOUGHT} games.`,
    hasSentChallenge() && " Being paired cancels your challenges to quick games.",
  ];
  askWithBuyIn(
    { title: `Play ${game.name} with people`, about, fields, verb: "Find a game" },
    {
      amount: ({ stake }) => Math.min(GAMES_BOUGHT * Number(stake), me?.balance ?? Infinity),
      words: (amount, { stake }) =>
        amount < Number(stake)
          ? `A game takes ${fromWallet(Number(stake))}.`
          : `Being paired takes ${fromWallet(amount)}${me ? "" : ", or all of it if it holds less"}.`,
    },
    async ({ stake, turn, partner }) => {
      await post("/v1/me/seek", {
        game: game.id,
        stake: Number(stake),
        turn_ms: Number(turn),
        commitment: secrets.newCommitment(),
        partner: await partnerFrom(partner),
      });
      scrollTo(0, 0);
    },
  );
}

const hasSentChallenge = () =>
  feed.challenges.some(({ status, challenger }) => status === "open" && challenger.id === me?.id);

async function stopLooking() {
  await call("DELETE", "/v1/me/seek");
  tell("You have stopped looking for a game. Nothing was taken from your wallet.");
}

export function seekPanel() {
  const { seek, now } = feed;
  if (!seek || !["waiting", "paired"].includes(seek.status)) return null;
  if (heard?.id !== seek.id) heard = { id: seek.id, skew: now - Date.now() };
  const { buy_in } = /** @type {typeof seek & {buy_in: number}} */ (seek);
  const isLong = Date.now() + heard.skew >= seek.bots_at;
  const words = `${offerOf(seek.game)?.name} for ${isk(seek.stake)}, near your rating of ${seek.rating}.`;
  return panel(
    "Looking for a game…",
    h("p", { role: "status" }, words, isLong && " Nobody else is waiting for it just now."),
    seek.status === "waiting" && h("p.buy-in", {}, `Being paired takes ${fromWallet(buy_in)}.`),
    buttonRow(
      isLong &&
        botsPlayFor(offerOf(seek.game), seek.stake) &&
        actionButton("Play bots instead", () => call("PUT", "/v1/me/seek/bots"), { class: "primary" }),
      actionButton("Stop looking", stopLooking),
    ),
  );
}

/** @param {number[]} values @param {(value: number) => string} label @returns {[number, string][]} */
const choices = (values, label) => values.map((value) => [value, label(value)]);
