/** The dialogs in which the operator adjusts a wallet or annuls games. */

/** @import { Gap, Result } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { Refusal, randomHex } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, field, form, h, patch, select, submit } from "../ui/dom.js";
import { isk, listed, moment } from "../ui/format.js";
import { bdi, buttonRow, inputField } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";
import { ask, postAsOperator } from "./session.js";

/**
 * A correction that awaits confirmation. `effect` says what it will do, and `outcome` what it did.
 * @typedef {{path: string, body: object, effect: Child, outcome: (reply: any) => Child}} Proposal
 */

const RERATING = "Everyone's ratings are then worked out again. No ISK moves. This can't be undone.";
const RERATED = " The ratings change once a worker has gone through the journal again.";

/** @param {string} player */
export const adjustWallet = (player) =>
  correct(
    "Adjust the wallet",
    [
      field(
        "Change",
        select(
          [
            ["take", "Take ISK"],
            ["add", "Add ISK"],
          ],
          "take",
          { name: "change" },
        ),
      ),
      inputField("Amount, in ISK", { name: "amount", type: "number", min: 1, required: true }),
    ],
    "The player sees it in their statement. It is logged for good.",
    async (values) => {
      const { name, balance } = await ask(`players/${player}`);
      const [isTaking, size] = [values.change === "take", Number(values.amount)];
      if (isTaking && size > balance) throw refusal(`That wallet holds only ${isk(balance)}.`);
      const amount = isTaking ? -size : size;
      return {
        path: `players/${player}/adjustments`,
        body: { amount },
        effect: [
          `${isk(size)} will be ${isTaking ? "taken from" : "added to"} `,
          bdi(name),
          `'s wallet, which goes from ${isk(balance)} to ${isk(balance + amount)}. No other wallet changes.`,
        ],
        outcome: (wallet) => [bdi(name), `'s wallet now holds ${isk(wallet.balance)}.`],
      };
    },
  );

/** @param {string} player @param {string} name */
export const annulPlayer = (player, name) =>
  correct("Annul all their games", [], "It is logged for good.", async () => ({
    path: "operator/annulments",
    body: { player },
    effect: [
      "Every rated game that ",
      bdi(name),
      ` has finished so far will stop counting, for them and for all who played in it. Later games will count. ${RERATING}`,
    ],
    outcome: () => [bdi(name), "'s games are annulled.", RERATED],
  }));

/** @param {string} table */
export const annulGame = (table) =>
  correct(
    "Annul a game",
    inputField("Game's number", { name: "game", type: "number", min: 1, required: true }),
    "It is logged for good.",
    async (values) => {
      const game = Number(values.game);
      return {
        path: "operator/annulments",
        body: { table, game },
        effect: [`Game ${game}, `, await described(table, game), `, will stop counting. ${RERATING}`],
        outcome: () => [`Game ${game} is annulled.`, RERATED],
      };
    },
  );

/** Who played a rated game, and when. It refuses any other game. @param {string} table @param {number} game */
async function described(table, game) {
  /** @type {string | null} */
  let cursor = "";
  while (cursor !== null) {
    /** @type {{items: Result[], lost?: Gap[], next: string | null}} */
    const { items, lost = [], next } = await ask(`tables/${table}/games`, { cursor, limit: 200 });
    if (lost.some((gap) => gap.game === game)) return "whose records can't be read";
    const result = items.find(({ number }) => number === game);
    if (result && !result.ranks) throw refusal("That game wasn't rated.");
    if (result) {
      const names = listed(result.players.map(({ name }) => name));
      return ["which ", bdi(names), ` finished on ${moment(result.ended_at)}`];
    }
    cursor = next;
  }
  throw refusal(`This table has no finished game ${game}.`);
}

/** @param {string} detail */
const refusal = (detail) => new Refusal({ code: "not_possible", detail });

/**
 * Asks for a correction's terms and reason, says what it will do, and makes it once that is confirmed.
 * @param {string} title @param {Child} fields @param {string} reasonHint
 * @param {(values: Record<string, string>) => Promise<Proposal>} propose
 */
function correct(title, fields, reasonHint, propose) {
  // All attempts share one key, so the dialog makes one correction at most, even if a reply is lost.
  const key = randomHex();
  const reasonField = inputField("Reason", { name: "reason", required: true, maxlength: 500 }, reasonHint);
  const terms = h("div", {}, form("stacked", attempt(review), fields, reasonField, submit("Review")));
  const verdict = h(".stacked.correction", { role: "status", tabindex: -1 });
  const box = dialog(title, terms, verdict);

  /** Shows this in place of the form, or with null the form again. @param {Child} content */
  function show(content) {
    box.querySelector(".complaint")?.replaceChildren();
    terms.hidden = content !== null;
    patch(verdict, content);
    (content === null ? terms.querySelector("input") : verdict)?.focus();
  }

  /** @param {Record<string, string>} values */
  async function review({ reason = "", ...values }) {
    const { path, body, effect, outcome } = await propose(values);
    const perform = attempt(async () => {
      show(h("p", {}, outcome(await postAsOperator(path, { ...body, reason }, key))));
    });
    show([
      h("p", {}, effect),
      h("p", {}, "Reason: ", bdi(reason)),
      buttonRow(
        button("Back", () => show(null)),
        button(`Yes, ${title.toLowerCase().replace(" a ", " this ")}`, perform),
      ),
    ]);
  }
}
