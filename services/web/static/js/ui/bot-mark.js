import { h } from "./dom.js";
import { bdi } from "./layout.js";

/** Marks a player as a bot. It is an image, so that no name can imitate it. */
export const botMark = () => h("span.bot-mark", { role: "img", "aria-label": "Bot", title: "Bot" });

/** @param {{player: string, name: string, bot: boolean}} who */
export const playerLink = ({ player, name, bot }) => [
  bot && botMark(),
  h("a", { href: `#/player/${player}` }, bdi(name)),
];
