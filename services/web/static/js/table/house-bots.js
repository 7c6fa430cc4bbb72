/** Whether the house's bots play for a stake, so that they are offered only where they would sit. */

/** @import { GameOffer, View } from "../types.js" */

import { get, Refusal, SPECTATOR } from "../network/api.js";

/**
 * Whether any bot plays this game for this stake, at its default options.
 * @param {GameOffer | undefined} game @param {number} stake
 */
export const botsPlayFor = (game, stake) =>
  Object.values(game?.max_bot_stakes ?? {}).some((most) => stake <= most);

/**
 * Returns a function that says whether a bot would sit at a table. Only the service can tell, so it is asked
 * whenever the options or proposals change. The function returns false until the reply comes.
 * @param {() => void} answered
 */
export function botsAtTable(answered) {
  let latest = { terms: "", wouldSit: false };

  /** @param {string} table @param {typeof latest} question */
  async function ask(table, question) {
    try {
      question.wouldSit = (await get(`/v1/tables/${table}/bots`, {}, SPECTATOR)).items.length > 0;
      answered();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      question.terms = ""; // so that it is asked again when the table is next drawn
    }
  }

  return (/** @type {View} */ { id, options, rule_book }) => {
    const terms = JSON.stringify([options, rule_book?.proposals]);
    if (terms !== latest.terms) {
      latest = { terms, wouldSit: false };
      ask(id, latest);
    }
    return latest.wouldSit;
  };
}
