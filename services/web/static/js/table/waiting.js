/** The commands that wait to be sent: what each waits for, and how it is shown. */

/** @import { Entry } from "/static/client/network/outbox.js" */
/** @import { Command, Deferral } from "../types.js" */

import { ENTROPY_COMMANDS } from "/static/client/proof/entropy.js";
import { lookOf } from "../games/looks.js";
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
const deferralsOf = (game) => ({ ...DEFERRALS, ...lookOf(game).deferrals });

/** What an outbox needs to know of a game. @param {string} game */
export const waitingRules = (game) => ({
  deferrals: deferralsOf(game),
  describe: (/** @type {Command} */ command) => described(game, command),
});

/** @type {Record<string, (command: Command) => string>} */
const WORDS = {
  top_up: ({ amount }) => `Top up by ${isk(amount)}`,
  propose_rules: () => "Your proposal",
  kick: () => "Remove a player",
  add_bot: () => "Add a bot",
  start: () => "Deal now",
  request_pause: () => "Your request for a pause",
  end_pause: () => "Resume",
};

/** A command in words. @param {string} game @param {Command} command */
const described = (game, command) =>
  WORDS[command.type]?.(command) ?? lookOf(game).describe?.(command) ?? titled(command.type);

/** @param {string} game @param {Entry[]} entries @param {boolean} online @param {(id: string) => void} cancel */
export function waitingList(game, entries, online, cancel) {
  const rows = entries
    .filter(({ command }) => !ENTROPY_COMMANDS.includes(command.type))
    .map(({ command, dropped }) => {
      const until = deferralsOf(game)[command.type]?.words ?? "play goes on";
      const why = online ? `waits until ${until}.` : "has no answer yet, and will be sent again.";
      return h(
        "li",
        { "data-key": command.id, class: dropped && "dropped" },
        h("span", {}, bdi(described(game, command)), ` ${dropped ?? why}`),
        button(dropped ? "Dismiss" : "Cancel", () => cancel(command.id), { class: "quiet" }),
      );
    });
  return rows.length > 0 && h("ul.waiting", { "aria-label": "Waiting to be sent" }, rows);
}
