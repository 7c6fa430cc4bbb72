/** The commands that wait to be sent, each of which can be cancelled. */

/** @import { Command, Deferral } from "../types.js" */

import { lookOf } from "../games/looks.js";
import { ENTROPY_COMMANDS } from "../proof/entropy.js";
import { button, h } from "../ui/dom.js";
import { isk, titled } from "../ui/format.js";
import { bdi } from "../ui/layout.js";

/** @type {Record<string, Deferral>} */
const DEFERRALS = {
  propose_rules: {
    until: ({ status }) => status !== "playing",
    words: "this game ends",
    refusals: ["rules_locked"],
  },
};

/** @param {string} game */
export const deferralsOf = (game) => ({ ...DEFERRALS, ...lookOf(game).deferrals });

/** @type {Record<string, (command: Command) => string>} */
const WORDS = {
  top_up: ({ amount }) => `Top up by ${isk(amount)}`,
  propose_rules: () => "Your proposal",
  kick: () => "Remove a player",
  add_bot: () => "Add a bot",
  start: () => "Deal now",
};

/**
 * @param {string} game @param {Command[]} commands @param {boolean} online @param {(id: string) => void} cancel
 */
export function waitingList(game, commands, online, cancel) {
  const rows = commands
    .filter(({ type }) => !ENTROPY_COMMANDS.includes(type))
    .map((command) => {
      const what = WORDS[command.type]?.(command) ?? lookOf(game).describe?.(command) ?? titled(command.type);
      const until = deferralsOf(game)[command.type]?.words ?? "play goes on";
      const why = online ? `waits until ${until}` : "has no answer yet, and will be sent again";
      return h(
        "li",
        { "data-key": command.id },
        h("span", {}, bdi(what), ` ${why}.`),
        button("Cancel", () => cancel(command.id), { class: "quiet" }),
      );
    });
  return rows.length > 0 && h("ul.waiting", { "aria-label": "Waiting to be sent" }, rows);
}
