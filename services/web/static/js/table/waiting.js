/** The commands that wait to be sent: what each waits for, when it is too late, and how it is shown. */

/** @import { Entry } from "../network/outbox.js" */
/** @import { Command, Deferral, View } from "../types.js" */

import { lookOf } from "../games/looks.js";
import { ENTROPY_COMMANDS } from "../proof/entropy.js";
import { button, h } from "../ui/dom.js";
import { isk, titled } from "../ui/format.js";
import { bdi } from "../ui/layout.js";
import { isGameRunning } from "./seating.js";

/** @type {Record<string, Deferral>} */
const DEFERRALS = {
  propose_rules: {
    until: ({ status }) => status !== "playing",
    words: "this game ends",
    refusals: ["rules_locked"],
  },
};

/** The commands that mean the same in any game. Every other one is meant for the game in which it was given. */
const FOR_ANY_GAME = [
  ...["sit", "top_up", "commit_entropy", "reveal_entropy", "sit_out", "sit_in", "leave"],
  ...["start", "add_bot", "invite", "bar", "kick", "close", "name_dealer", "rule"],
  ...["withdraw_proposal", "accept_proposal", "dispute", "withdraw_dispute"],
];

/** @param {string} game */
export const deferralsOf = (game) => ({ ...DEFERRALS, ...lookOf(game).deferrals });

/**
 * What has made it too late to send a command, as in "the game ended". Null if it isn't too late.
 * @param {Command} command @param {NonNullable<Entry["given"]>} given @param {View} view
 */
export function missedMoment({ type, turn }, given, view) {
  if (type === "propose_rules") return view.game_number > given.game ? "the next game began" : null;
  // A move with a `turn` is judged by the service, which also knows whether it has counted already.
  if (turn !== undefined || FOR_ANY_GAME.includes(type)) return null;
  const needsItsGame = given.isRunning || type in deferralsOf(view.game);
  return needsItsGame && !(isGameRunning(view) && view.game_number === given.game) ? "the game ended" : null;
}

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
export const described = (game, command) =>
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
