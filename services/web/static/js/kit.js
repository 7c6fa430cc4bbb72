/**
 * All that a game's look may import. It is public: later versions keep every name here.
 *
 * @typedef {import("./types.js").Child} Child
 * @typedef {import("./types.js").Look} Look
 * @typedef {import("./types.js").OptionControl} OptionControl
 * @typedef {import("./types.js").Scene} Scene
 * @typedef {import("./types.js").View} View
 * @typedef {import("./types.js").Visit} Visit
 */

export { post } from "./api.js";
export { back, card, faceDown, fan, lettering, mark, offered, slot } from "./cards/frame.js";
export { playingCard, playingCardName, SUITS } from "./cards/playing.js";
export { button, field, form, h, select, submit, svg } from "./dom.js";
export { isk, listed, nameAt, number, titled } from "./format.js";
export { askForOptions } from "./lobby/options-form.js";
export { dialog } from "./notice.js";
export { countdown } from "./table/clock.js";
