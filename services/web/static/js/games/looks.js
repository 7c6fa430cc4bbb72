/** How each game is drawn. A game with no look of its own is still playable, plainly. */

import { card, fan, lettering } from "../cards/frame.js";
import { button, h } from "../dom.js";
import { titled } from "../format.js";
import { videtwolle } from "./videtwolle.js";
import { vidrasso } from "./vidrasso.js";
import { vswp } from "./vswp.js";

/** @type {import("../types.js").Look} */
const plain = {
  blurb: "",
  showcase: [],
  quickPlay: { seats: 2, options: {} },
  card: (code) => card(code, "black", lettering(code, 50, 78, 22)),
  cardName: (code) => code,
  holding: ({ hands }, seat) => fan("Hand", hands.get(seat)?.map(plain.card)),
  badges: () => [],
  centre: ({ view }) => h("code", {}, JSON.stringify(view.state)),
  prompt: () => "Your move.",
  actions: ({ legal, send }) =>
    legal.map((move) => button(titled(Object.values(move).join(" ")), () => send(move))),
  explanation: () => null,
};

const LOOKS = new Map(Object.entries({ videtwolle, vidrasso, vswp }));

/** @param {string} game */
export const lookOf = (game) => LOOKS.get(game) ?? plain;
