import { bdi } from "../ui/layout.js";
import { offerOf } from "./looks.js";

/**
 * How a list names one game: by its table and number. `kindOfGame` is null if the title already says it.
 * @param {string} game The game's id. @param {number} number @param {string} [tableName]
 */
export function gameAtTable(game, number, tableName) {
  const gameName = offerOf(game)?.name ?? game;
  const name = tableName || gameName;
  return { title: [bdi(name), `, game ${number}`], kindOfGame: name === gameName ? null : gameName };
}
