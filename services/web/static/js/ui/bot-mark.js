import { h } from "./dom.js";

/** Says that a player is a program. It is a picture, which no name can hold. */
export const botMark = () => h("span.bot-mark", { role: "img", "aria-label": "Bot", title: "Bot" });

/** @param {{player: string, name: string, bot: boolean}} who */
export const playerLink = ({ player, name, bot }) => [
  bot && botMark(),
  h("a", { href: `#/player/${player}` }, h("bdi", {}, name)),
];
