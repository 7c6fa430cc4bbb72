/** Challenging someone, and answering challenges. */

/** @import { Challenge } from "../types.js" */

import { me } from "../account/me.js";
import { setMuted } from "../account/muting.js";
import { playerMenuButton } from "../account/player-menu.js";
import { offerOf } from "../games/looks.js";
import { call, gameOffers, post } from "../network/api.js";
import { secrets } from "../network/context.js";
import { feed } from "../network/feed.js";
import { amountField, nameField, usualBuyIn } from "../table/seating.js";
import { unusualOptions } from "../table/terms.js";
import { botMark } from "../ui/bot-mark.js";
import { button, field, h, select } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { bdi, inputField, panel } from "../ui/layout.js";
import { attempt, tell } from "../ui/toast.js";
import { askWithBuyIn, fromWallet } from "./buy-in.js";
import { gameField, TURNS, turnLength } from "./new-table.js";

/** @param {string} opponent @param {string} [ownName] The name to register a new player with. */
export async function askToChallenge(opponent, ownName) {
  const games = (await gameOffers()).filter(({ min_seats }) => min_seats === 2);
  const fields = h(
    ".fields",
    {},
    inputField("Opponent's name", { name: "name", value: opponent, required: true, maxlength: 64 }),
    nameField(ownName),
    gameField(games),
    field("Time for a move", select(TURNS, 60_000, { name: "turn" })),
    amountField("Buy-in for each", usualBuyIn(0), 0),
    inputField("Rated", { type: "checkbox", name: "rated" }),
    inputField(
      "Show in the lobby",
      { type: "checkbox", name: "listed" },
      "Otherwise the table is unlisted: only those with its link can watch, and it stays out of public histories.",
    ),
  );
  askWithBuyIn(
    { title: "Challenge a player", fields, verb: "Challenge" },
    {
      amount: ({ amount }) => Number(amount),
      words: (amount, { game = "" }) =>
        `If they accept, your seat takes ${fromWallet(amount)}. A game costs ${isk(offerOf(game)?.entry_fee ?? 0)}.`,
    },
    async ({ name, game, turn, amount, rated, listed }) => {
      const settings = {
        game,
        turn_ms: turn ? Number(turn) : null,
        rematch: "ask",
        rated: Boolean(rated),
        listed: Boolean(listed),
      };
      const offer = { name, settings, buy_in: Number(amount), commitment: secrets.newCommitment() };
      /** @type {Challenge} */
      const { opponent } = await post("/v1/challenges", offer);
      location.assign("#/");
      tell(`You have challenged ${opponent.name}. You both sit down when they accept.`);
    },
  );
}

export function challengeList() {
  const open = feed.challenges.filter(({ status }) => status === "open");
  return open.length > 0 && panel("Challenges", h("ul.listing.wrapping", {}, open.map(row)));
}

/** @param {Challenge & {settings: {hosted?: boolean}}} challenge */
function row({ id, challenger, opponent, settings, entry_fee, buy_in }) {
  const { game, turn_ms, options, rated, listed, hosted } = settings;
  const isOwn = challenger.id === me?.id;
  const accept = attempt(async () => {
    const { table } = await post(`/v1/challenges/${id}/accept`, { commitment: secrets.newCommitment() });
    location.assign(`#/table/${table}`);
  });
  const refuse = attempt(async () => {
    await call("DELETE", `/v1/challenges/${id}`);
    tell(
      isOwn
        ? `You have cancelled your challenge to ${opponent.name}.`
        : `You have declined the challenge from ${challenger.name}.`,
    );
  });
  const mute = attempt(() => setMuted(challenger, true));
  const facts = [
    `${offerOf(game)?.name}${rated ? ", rated" : ""}`,
    turn_ms == null ? "No clock" : `${turnLength(turn_ms)} a move`,
    `${isk(entry_fee)} a game`,
    listed ? "Shown in the lobby" : "Unlisted",
    hosted !== false && `${isOwn ? "You" : "They"} would be the host`,
    ...unusualOptions(game, options ?? {}),
  ];
  const title = isOwn
    ? ["Waiting for ", opponent.bot && botMark(), bdi(opponent.name)]
    : [challenger.bot && botMark(), bdi(challenger.name), " challenges you"];
  const cost = `${isOwn ? "If they accept, your seat takes" : "Accepting takes"} ${fromWallet(buy_in)}.`;
  return h(
    "li",
    { "data-key": id },
    h(
      "div",
      {},
      h("span.title", {}, title, playerMenuButton(isOwn ? opponent : challenger)),
      h("small", {}, facts.filter(Boolean).join(" · ")),
      h("span.buy-in", {}, cost),
    ),
    h(
      "span.row",
      {},
      !isOwn && button("Accept", accept, { class: "primary" }),
      button(isOwn ? "Cancel" : "Decline", refuse),
      !isOwn && button("Mute", mute, { class: "quiet" }),
    ),
  );
}
