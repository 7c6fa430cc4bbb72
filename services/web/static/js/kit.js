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

export { post, Refusal } from "./api.js";
export { back, card, faceDown, fan, lettering, mark, offered, slot, smallCard } from "./cards/frame.js";
export { playingCard, playingCardName, SUITS, smallPlayingCard } from "./cards/playing.js";
export { ask, dialog } from "./dialog.js";
export { button, field, form, h, select, submit, svg } from "./dom.js";
export { isk, listed, nameAt, number, titled } from "./format.js";
export { offerOf } from "./games/looks.js";
export { askForOptions } from "./lobby/options-form.js";
export { countdown } from "./table/clock.js";
export { optionsInWords } from "./table/terms.js";
