/**
 * Which turn or game a command is meant for, and when it is too late to send it.
 *
 * @typedef {{game: number, isRunning: boolean}} Moment A table's latest game.
 */

/** @import { Command, View } from "../types.js" */

/** The commands that mean the same in any game. Every other one is meant for the game in which it was given. */
const FOR_ANY_GAME = [
  ...["sit", "top_up", "commit_entropy", "reveal_entropy", "sit_out", "sit_in", "leave"],
  ...["start", "add_bot", "invite", "bar", "kick", "close", "name_dealer", "rule"],
  ...["withdraw_proposal", "accept_proposal", "dispute", "withdraw_dispute"],
];

const OTHER_TABLE_COMMANDS = [
  ...["request_pause", "accept_pause", "decline_pause", "end_pause", "propose_rules"],
  ...["pause", "resume", "void", "unlist"],
];

/** Whether a command is one of a game's moves, and not one of the table's own. @param {Command} command */
export const isGamesMove = ({ type }) => !FOR_ANY_GAME.includes(type) && !OTHER_TABLE_COMMANDS.includes(type);

/** Whether a game has been dealt and has no result yet, even if it is paused. @param {View} view */
export const isGameRunning = (view) => view.game_number > (view.last_result?.number ?? 0);

/** @param {View} view @returns {Moment} */
export const momentOf = (view) => ({ game: view.game_number, isRunning: isGameRunning(view) });

/**
 * Ties a move to the view's turn, so that it can't count for a later one. Other commands are left as they are.
 * @param {Command} command @param {View} view
 * @param {string[]} [unlisted] Types of move that answer a turn, though `legal` never has them.
 * @returns {Command}
 */
export function withTurn(command, { you }, unlisted = []) {
  const isMove = you?.legal.some(({ type }) => type === command.type) || unlisted.includes(command.type);
  return isMove ? { ...command, turn: command.turn ?? you?.turn } : command;
}

/**
 * What has made it too late to send a command, as in "the game ended". Null if it isn't too late.
 * @param {Command} command @param {Moment} given @param {View} view
 * @param {boolean} isDeferrable Whether it is of a type that waits until the rules allow it.
 */
export function missedMoment({ type, turn }, given, view, isDeferrable) {
  if (type === "propose_rules") return view.game_number > given.game ? "the next game began" : null;
  // A move with a `turn` is judged by the service, which also knows whether it has counted already.
  if (turn !== undefined || FOR_ANY_GAME.includes(type)) return null;
  const needsItsGame = given.isRunning || isDeferrable;
  return needsItsGame && !(isGameRunning(view) && view.game_number === given.game) ? "the game ended" : null;
}
